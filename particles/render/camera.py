"""The camera: the user's moves on top of the scene's own, and the view that results. Plain floats, for speed."""

import math
from dataclasses import dataclass, replace

from particles.scene.params import VAST, Vector
from particles.scene.view import Camera

Matrix = tuple[float, ...]  # 16 numbers, column after column, as OpenGL and ImGuizmo take them

Rows = tuple[tuple[float, float, float, float], ...]

_AT_REST: Rows = ((0.0, 0.0, 0.0, 0.0),) * 3
_DEGREES_PER_HEIGHT = 200.0  # turned by a drag as long as the picture is high
_ZOOM_PER_NOTCH = 0.88
_NEAR_SHARE = 0.01  # of the distance to the target
_FAR_SHARE = 1e4
_NEAREST = 1e-3


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _mixed(a: Vector, of_a: float, b: Vector, of_b: float) -> Vector:
    return a[0] * of_a + b[0] * of_b, a[1] * of_a + b[1] * of_b, a[2] * of_a + b[2] * of_b


@dataclass(frozen=True, slots=True)
class View:
    """View space is x right, y up, and depth forward, in metres."""

    size: tuple[int, int]
    eye: Vector
    right: Vector
    up: Vector
    forward: Vector
    focal: float  # pixels for each metre, at a depth of 1 m
    distance: float  # from the eye to the camera's target
    orthographic: bool = False  # everything has the scale that the target has
    aperture: float = 0.0  # the lens's diameter
    focus: float = 1.0  # the depth that is sharp
    shutter: float = 0.0  # simulated seconds over which motion blurs
    rates: Rows = _AT_REST  # how fast `rows` change, for each simulated second

    @classmethod
    def of(cls, camera: Camera, time: float, size: tuple[int, int]) -> "View":
        yaw, pitch = math.radians((camera.yaw + camera.orbit * time) % 360), math.radians(camera.pitch)
        sin_yaw, cos_yaw, sin_pitch, cos_pitch = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
        back = sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch
        (x, y, z), distance = camera.target, camera.distance
        right, up = (cos_yaw, 0.0, -sin_yaw), (-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch)
        if camera.roll:
            sine, cosine = math.sin(math.radians(camera.roll)), math.cos(math.radians(camera.roll))
            right, up = _mixed(right, cosine, up, sine), _mixed(up, cosine, right, -sine)
        height = size[0] / camera.aspect if camera.aspect else size[1]
        return cls(
            size,
            eye=(x + back[0] * distance, y + back[1] * distance, z + back[2] * distance),
            right=right,
            up=up,
            forward=(-back[0], -back[1], -back[2]),
            focal=height / 2 / math.tan(math.radians(camera.fov) / 2),
            distance=distance,
            orthographic=camera.projection == "orthographic",
            aperture=camera.aperture,
            focus=camera.focus or distance,
        )

    def moving_to(self, later: "View", time: float, shutter: float) -> "View":
        """This view with its shutter open, on its way to being `later` after a very short `time`."""
        rates = [
            [(end - start) / time for start, end in zip(*rows, strict=True)]
            for rows in zip(self.rows, later.rows, strict=True)
        ]
        return replace(self, shutter=shutter, rates=tuple((x, y, z, w) for x, y, z, w in rates))

    @property
    def blurs(self) -> bool:
        return bool(self.aperture or self.shutter)

    @property
    def foreshortening(self) -> tuple[float, float]:
        """(a, b), such that a metre at some depth covers focal / (a × depth + b) pixels."""
        return (0.0, self.distance) if self.orthographic else (1.0, 0.0)

    @property
    def near(self) -> float:
        return self.distance * _NEAR_SHARE

    @property
    def far(self) -> float:
        """Where `projection_matrix` ends. Particles are drawn at any distance."""
        return self.distance * _FAR_SHARE

    @property
    def rows(self) -> Rows:
        """Right, up and forward. Each gives one coordinate of view space, as dot(xyz, position) + w."""
        return tuple((*axis, -dot(axis, self.eye)) for axis in (self.right, self.up, self.forward))

    @property
    def view_matrix(self) -> Matrix:
        """From the world to OpenGL's eye space, which looks down -z."""
        columns = zip(*self.rows, (0.0, 0.0, 0.0, 1.0), strict=True)
        return tuple(number for x, y, depth, w in columns for number in (x, y, -depth, w))

    @property
    def projection_matrix(self) -> Matrix:
        near, far = self.near, self.far
        if self.orthographic:
            scale = 2 * self.focal / self.distance
            return (
                *(scale / self.size[0], 0.0, 0.0, 0.0),
                *(0.0, scale / self.size[1], 0.0, 0.0),
                *(0.0, 0.0, 2 / (near - far), 0.0),
                *(0.0, 0.0, (near + far) / (near - far), 1.0),
            )
        return (
            *(2 * self.focal / self.size[0], 0.0, 0.0, 0.0),
            *(0.0, 2 * self.focal / self.size[1], 0.0, 0.0),
            *(0.0, 0.0, (near + far) / (near - far), -1.0),
            *(0.0, 0.0, 2 * near * far / (near - far), 0.0),
        )

    def ray(self, x: float, y: float) -> tuple[Vector, Vector]:
        """The origin and unit direction of the ray through a point of the picture, from 0 to 1 from its top left."""
        across, above = (x - 0.5) * self.size[0] / self.focal, (0.5 - y) * self.size[1] / self.focal
        if self.orthographic:
            x, y, z = (
                eye + (right * across + up * above) * self.distance
                for eye, right, up in zip(self.eye, self.right, self.up, strict=True)
            )
            return (x, y, z), self.forward
        scale = 1 / math.hypot(across, above, 1.0)
        dx, dy, dz = (
            (forward + right * across + up * above) * scale
            for forward, right, up in zip(self.forward, self.right, self.up, strict=True)
        )
        return self.eye, (dx, dy, dz)


class Navigation:
    """The user's orbit, pan and zoom, as offsets, so that a keyframed camera still moves under them.

    A drag's `dx` and `dy` are in heights of the picture, to the right and downwards.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._yaw = self._pitch = 0.0
        self._zoom = 1.0
        self._shift: Vector = (0.0, 0.0, 0.0)

    @property
    def moved(self) -> bool:
        return bool(self._yaw or self._pitch or self._zoom != 1.0 or any(self._shift))

    def orbit(self, dx: float, dy: float) -> None:
        self._yaw -= dx * _DEGREES_PER_HEIGHT
        self._pitch += dy * _DEGREES_PER_HEIGHT

    def pan(self, dx: float, dy: float, view: View) -> None:
        """Whatever is as deep as the target follows the pointer."""
        metres = view.distance * view.size[1] / view.focal
        x, y, z = (
            shift + (up * dy - right * dx) * metres
            for shift, right, up in zip(self._shift, view.right, view.up, strict=True)
        )
        self._shift = x, y, z

    def zoom(self, amount: float) -> None:
        """Come nearer by `amount` notches of the wheel."""
        self._zoom *= math.pow(_ZOOM_PER_NOTCH, min(max(amount, -100), 100))

    def apply(self, camera: Camera) -> Camera:
        if not self.moved:
            return camera
        pitch = min(max(camera.pitch + self._pitch, -90.0), 90.0)
        distance = min(max(camera.distance * self._zoom, _NEAREST), VAST)
        # Forget any move past a limit, so that the way back starts at once.
        self._pitch, self._zoom = pitch - camera.pitch, distance / camera.distance
        (x, y, z), (dx, dy, dz) = camera.target, self._shift
        target = x + dx, y + dy, z + dz
        return camera.model_copy(
            update={"yaw": camera.yaw + self._yaw, "pitch": pitch, "distance": distance, "target": target}
        )
