"""How each collider moves, turns and grows during a step, by keyframes or because the user drags it."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.structs import Struct
from particles.scene.animation import Track
from particles.scene.colliders import Box, Collider, Mesh, Plane, Sphere
from particles.scene.geometry import turn_between, unit
from particles.scene.keyframes import Keyframes
from particles.scene.params import ORIGIN
from particles.scene.paths import replaced, value_at
from particles.scene.systems import Surroundings
from particles.solvers.blocks import BASIS, pack_basis
from particles.solvers.world.tables import LATTICE

# kernels/world/movement.h uses it. The pose is that at the end of the step, and the rates are per second.
MOVEMENT = Struct(
    "Movement",
    centre="float3",
    velocity="float3",
    spin="float3",  # radians, about this axis
    extent="float3",  # a box's half sizes; otherwise the radius of a ball that holds the collider
    growth="float3",  # of the extent
    axes=BASIS,
    reach="float",  # from the centre to the farthest point
    imparted="float",  # the share of its velocity that it hands on: under 1 if an edit covers more than this step's way
    is_box="uint",
    moves="uint",
    flow=LATTICE,  # an animated mesh's velocities, in its file's frame...
    flow_scale="float",  # ...and its scale; 0 for any other collider
    own_start="uint",  # where this struct lies in the tables
)

LONGEST_PAUSE = 0.25  # seconds between the edits of one drag

_RIGID = {"flow": LATTICE.blank(), "flow_scale": 0.0, "flow_speed": 0.0}
_ENDLESS = 1e18
_MOST_SHRUNK = 1e-3  # of its final size, where a loop's wrap would have a collider start the step from under nothing

# Rows: the position; the rotation in degrees, or a plane's normal; the half sizes, radius or scale.
Pose = NDArray[np.float64]


class Movements:
    """Follows a scene's colliders from step to step.

    What keyframes move is a function of time. For the rest, it remembers where each collider was and when that changed.
    """

    def __init__(
        self, colliders_of: Callable[[Surroundings], dict[str, Collider]], mesh_radii: dict[str, float]
    ) -> None:
        self._colliders_of, self._mesh_radii = colliders_of, mesh_radii
        self.top_speed = 0.0  # in the last step, of any surface; a plane's tilting is left out, since it has no edge
        self._poses: dict[str, Pose] = {}  # after the last step, with NaN for the numbers that have keyframes
        self._edited: dict[str, float] = {}  # the end of the last step in which an edit moved it
        self._seen: tuple[object, ...] = ()
        self._keyframes: tuple[Keyframes, ...] = ()
        self._tracks: list[Track] = []

    def advance(
        self, scene: Surroundings, begin: float, dt: float, flows: dict[str, dict[str, Any]], first: int
    ) -> bytes | None:
        """Return a Movement for each collider, or None if all keep still. `scene` is that at the end of the step.

        `flows` has more members for those that are animated. The first Movement will lie at `first` in the tables.
        """
        animated = any(flow["flow_speed"] for flow in flows.values())
        seen, self.top_speed = (scene.collider, scene.bounds, scene.keyframe), 0.0
        if (
            self._seen
            and not (self._tracks or animated)
            and all(new is old for new, old in zip(seen, self._seen, strict=True))
        ):
            return None
        self._seen = seen
        if scene.keyframe is not self._keyframes:
            tracks = (Track.bind(scene, keys) for keys in scene.keyframe if not keys.muted)
            self._keyframes = scene.keyframe
            self._tracks = [track for track in tracks if track.steps[0] in ("collider", "bounds")]
        end = begin + dt
        rewound = self._colliders_of(self._less(scene, (track.keys.travel(begin, end) for track in self._tracks)))
        unkeyed = self._colliders_of(self._less(scene, (math.nan for _ in self._tracks)))
        changed = animated or any(track.keys.jumps(begin, end) for track in self._tracks)
        paths = []
        for member, collider in self._colliders_of(scene).items():
            stop, pose = _pose_of(collider), _pose_of(unkeyed[member])
            edit = np.nan_to_num(pose - self._poses.get(member, pose))
            start = _pose_of(rewound[member]) - edit
            self._poses[member] = pose
            imparted = self._note_edit(member, end, dt) if edit.any() else 1.0
            changed |= not np.array_equal(start, stop)
            paths.append((collider, start, stop, self._mesh_radii.get(member, 1.0), imparted))
        if not (changed and dt):
            return None
        movements = [_movement(*path, dt) for path in paths]
        for index, (member, movement) in enumerate(zip(rewound, movements, strict=True)):
            movement |= flows.get(member, _RIGID) | {"own_start": first + index * MOVEMENT.size // 4}
            movement["moves"] |= bool(movement["flow_speed"])
        self.top_speed = max(map(_top_speed, movements))
        return b"".join(MOVEMENT.pack_from(movement) for movement in movements)

    def save(self) -> dict[str, Any]:
        poses = {
            member: [None if math.isnan(number) else number for number in pose.ravel().tolist()]
            for member, pose in self._poses.items()
        }
        return {"poses": poses, "edited": dict(self._edited)}

    def restore(self, saved: dict[str, Any]) -> None:
        self._poses = {member: np.array(pose, float).reshape(3, 3) for member, pose in saved["poses"].items()}
        self._edited, self._seen = dict(saved["edited"]), ()

    def _less(self, scene: Surroundings, amounts: Iterable[Any]) -> Surroundings:
        """Return `scene` with an amount taken from each value that keyframes move."""
        original = scene
        for track, amount in zip(self._tracks, amounts, strict=True):
            value = np.subtract(value_at(original, track.steps), amount).tolist()
            scene = replaced(scene, track.steps, tuple(value) if isinstance(value, list) else value)
        return scene

    def _note_edit(self, member: str, end: float, dt: float) -> float:
        """Return the share of this step's speed that is real.

        A drag edits once a frame, which may be once in several steps. A lone edit says where, but not how fast.
        """
        pause = end - self._edited.get(member, -math.inf)
        self._edited[member] = end
        if pause < 1.5 * dt:
            return 1.0
        return dt / pause if 0 < pause <= LONGEST_PAUSE else 0.0


def is_history(saved: Any) -> bool:
    """Return whether something from a file has the form of what `Movements.save` returns."""

    def is_number(value: Any) -> bool:
        return type(value) in (int, float) and abs(value) <= 1e12

    def is_pose(pose: Any) -> bool:
        return isinstance(pose, list) and len(pose) == 9 and all(part is None or is_number(part) for part in pose)

    return isinstance(saved, dict) and all(
        isinstance(saved.get(key), dict) and all(map(fits, saved[key].values()))
        for key, fits in (("poses", is_pose), ("edited", is_number))
    )


def reach_of(collider: Collider, mesh_radius: float) -> float:
    """Return the distance from a collider's position to its farthest point. `mesh_radius` is that at scale 1."""
    extent = _pose_of(collider)[2] * mesh_radius
    return _ENDLESS if isinstance(collider, Plane) else math.hypot(*extent) if isinstance(collider, Box) else extent[0]


def _pose_of(collider: Collider) -> Pose:
    match collider:
        case Plane():
            return np.array([collider.position, collider.normal, (1.0,) * 3])
        case Sphere():
            return np.array([collider.position, ORIGIN, (collider.radius,) * 3])
        case Box():
            return np.array([collider.position, collider.rotation, np.divide(collider.size, 2)])
        case Mesh():
            return np.array([collider.position, collider.rotation, (collider.scale,) * 3])


def _movement(collider: Collider, start: Pose, stop: Pose, radius: float, imparted: float, dt: float) -> dict[str, Any]:
    """Return the members of a MOVEMENT. `radius` is that of a mesh at scale 1."""
    first, last = tuple(start[1].tolist()), tuple(stop[1].tolist())
    is_plane, is_box = isinstance(collider, Plane), isinstance(collider, Box)
    extent = stop[2] * radius
    turn = np.zeros(3) if first == last else _tilt(first, last) if is_plane else np.array(turn_between(first, last))
    return {
        "centre": stop[0],
        "velocity": (stop[0] - start[0]) / dt,
        "spin": turn / dt,
        "extent": extent,
        "growth": (extent - np.maximum(start[2] * radius, _MOST_SHRUNK * extent)) / dt,
        "axes": pack_basis(last if isinstance(collider, Box | Mesh) else ORIGIN),
        "reach": reach_of(collider, radius),
        "imparted": imparted,
        "is_box": is_box,
        "moves": not np.array_equal(start, stop),
    }


def _top_speed(movement: dict[str, Any]) -> float:
    turning = math.hypot(*movement["spin"]) * movement["reach"] if movement["reach"] < _ENDLESS else 0.0
    deforming = abs(movement["growth"]).max() + movement["flow_speed"]
    return float(movement["imparted"] * (math.hypot(*movement["velocity"]) + turning + deforming))


def _tilt(first: Any, last: Any) -> NDArray[np.float64]:
    """Return the axis, as long as the angle in radians, of the shortest turn from one direction to another."""
    axis = np.cross(unit(first), unit(last))
    sine = math.hypot(*axis)
    return np.asarray(axis * (math.atan2(sine, np.dot(unit(first), unit(last))) / max(sine, 1e-12)), float)
