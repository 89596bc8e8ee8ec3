"""A mesh collider whose file is animated. Each step, a kernel writes its present pose into the world's tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed, Struct
from particles.formats.animated_distance import COARSENESS, AnimatedField, bake_animation
from particles.formats.readers.common import Floats
from particles.formats.readers.gltf_animation import clip_of
from particles.scene.colliders import Mesh
from particles.solvers.world.tables import LATTICE

_BAKED_FRAME = Struct("BakedFrame", distances=LATTICE, velocities=LATTICE, later="float")


@dataclass(frozen=True, eq=False)
class PoseTable:
    """`values` is room for one pose: its distances, then its velocities."""

    values: Floats
    field: AnimatedField

    @property
    def radius(self) -> float:
        """The distance from the origin to the farthest corner of any frame."""
        low = self.field.minima
        high = low + self.field.cell * (np.array(self.field.distances.shape[:0:-1]) - 1)
        return float(np.linalg.norm(np.maximum(np.abs(low), np.abs(high)), axis=1).max())


def pose_table(collider: Mesh) -> PoseTable | None:
    """Return None unless an animation plays."""
    if not collider.file or not clip_of(collider.file, collider.animation):
        return None
    field = bake_animation(collider.file, collider.animation.clip, collider.resolution)
    return PoseTable(np.zeros(4 * field.distances[0].size, np.float32), field)


def pose_program(runtime: Runtime) -> Program:
    return runtime.program("world/pose.cl", structs=[_BAKED_FRAME])


class AnimatedMesh:
    """The pose is a function of time alone, so there is nothing to save."""

    lattice: Packed  # of the present pose's distances
    flow: dict[str, Any]  # for the collider's Movement

    def __init__(self, runtime: Runtime, field: AnimatedField, tables: Array, start: int) -> None:
        self._field, self._tables, self._start = field, tables, start
        self._baked = runtime.upload(field.distances.ravel()), runtime.upload(field.velocities.ravel())
        self._pose = pose_program(runtime)["pose"]
        self._posed: object = None

    def pose(self, collider: Mesh, time: float) -> None:
        field, last = self._field, len(self._field.minima) - 1
        progress = collider.animation.progress(time, field.duration)
        place, pace = min(max(progress, 0), 1) * last, collider.animation.speed * (0 <= progress <= 1)
        frame = min(int(place), last - 1)
        share, samples = place - frame, field.distances[0].size
        origin = field.minima[frame] + (field.minima[frame + 1] - field.minima[frame]) * share
        self.lattice = _lattice(field.distances, origin, field.cell, self._start)
        self.flow = {
            "flow": _lattice(field.distances, origin, field.cell, self._start + samples),
            "flow_scale": collider.scale,
            "flow_speed": abs(pace) * collider.scale * float(field.top_speeds[frame : frame + 2].max()),
        }
        if (place, pace) != self._posed:
            self._posed = place, pace
            frames = (self._frame(number, (place - number) * field.duration / last) for number in (frame, frame + 1))
            self._pose(samples, *self._baked, *frames, share, pace, self.lattice, self._tables)

    def _frame(self, number: int, later: float) -> Packed:
        field, origin = self._field, self._field.minima[number]
        return _BAKED_FRAME.pack(
            distances=_lattice(field.distances, origin, field.cell, number * field.distances[0].size),
            velocities=_lattice(field.velocities, origin, COARSENESS * field.cell, number * field.velocities[0].size),
            later=later,
        )


def _lattice(frames: Floats, origin: Floats, cell: float, start: int) -> Packed:
    last = [side - 1 for side in frames.shape[3:0:-1]]
    return LATTICE.pack(origin=origin, density=[1 / cell] * 3, last=last, start=start)
