"""What the solvers share whose particles are all there from the start, and never die."""

import logging
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.errors import InputError
from particles.scene.model import Scene
from particles.solvers.base import Saved, Solver, State
from particles.solvers.cloud import Cloud, Ramps
from particles.solvers.groups import Start, groups_origin
from particles.solvers.world.layout import Layout, world_structure
from particles.solvers.world.world import World


@dataclass(frozen=True)
class BodyPlan:
    """A solver's kernels, built with the scene's forces and colliders."""

    layout: Layout
    program: Program


Plan = TypeVar("Plan", bound=BodyPlan)


class BodySolver(Solver[Plan]):
    """Holds the world and the particles. A solver may reorder them, or swap the arrays for others, between steps.

    `position` and `velocity` are float4. Position's w is the solver's own, and starts as the mass; velocity's w is the
    look's "value". `identity` has each slot's id, which is its row in `Start`.
    """

    # The attributes that make up the state: arrays, and values that JSON can hold.
    KEPT: ClassVar[tuple[str, ...]] = ("position", "velocity", "identity")
    BYTES: ClassVar[int] = 36  # for each particle, in the three arrays here
    FIXED_BYTES: ClassVar[int] = 2**17  # ample for ramps, parameter blocks and gauges

    def __init__(self, runtime: Runtime, scene: Scene, plan: Plan, start: Start) -> None:
        self.runtime, self.plan = runtime, plan
        self.world = World(runtime, plan.layout)
        self.count = len(start.mass)
        self.position = runtime.upload(_with_w(start.position, start.mass))
        self.velocity = runtime.upload(_with_w(start.velocity, start.value))
        self.identity = runtime.upload(np.arange(self.count, dtype=np.uint32))
        self._mass = start.mass
        self.start_notices = start.notices
        for notice in start.notices:
            logging.getLogger("particles").warning(notice)
        self._ramps = Ramps(runtime)
        # The picture's light goes with the particles' total area.
        self.size_scale: float = (self.nominal_count(scene) / self.count) ** 0.5 if scene.count and self.count else 1.0

    @classmethod
    def structure(cls, scene: Scene) -> object:
        return world_structure(scene)

    @classmethod
    def origin(cls, scene: Scene) -> object:
        return groups_origin(scene)

    def adopt(self, scene: Scene, plan: Plan) -> None:
        self.plan = plan
        self.world.use(plan.layout)

    def clouds(self, scene: Scene) -> list[Cloud]:
        ramps = self._ramps.of(scene.look)
        return [
            Cloud(
                scene.look, ramps, self.count, self.position, self.velocity, self.identity, self.size_scale, scene.seed
            )
        ]

    def alive(self, *, wait: bool = False) -> int:
        return self.count

    def read(self, time: float) -> State:
        slots = np.empty(self.count, np.int64)
        slots[self.runtime.download(self.identity, self.count)] = np.arange(self.count)
        return State(
            position=self.runtime.download(self.position, self.count)[slots, :3],
            velocity=self.runtime.download(self.velocity, self.count)[slots, :3],
            id=np.arange(self.count, dtype=np.uint64),
            age=np.full(self.count, time, np.float32),
            mass=self._mass.copy(),
        )

    def save(self) -> Saved:
        kept = {name: getattr(self, name) for name in self.KEPT}
        copies = {name: self.runtime.download(item) if isinstance(item, Array) else item for name, item in kept.items()}
        return copies | self.world.save()

    def restore(self, saved: Saved) -> None:
        for name in self.KEPT:
            current, values = getattr(self, name), saved.get(name)
            if values is None or (isinstance(current, Array) and not _matches(values, current)):
                raise InputError(f"The saved '{name}' doesn't fit this scene's particles. Start the scene afresh.")
            if not isinstance(current, Array):
                setattr(self, name, values)
            elif values.size:
                self.runtime.write(current, values)
        self.world.restore(saved)
        self.runtime.finish()


def _matches(values: object, array: Array) -> bool:
    return isinstance(values, np.ndarray) and (values.shape, values.dtype) == (array.shape, array.dtype)


def _with_w(vectors: NDArray[np.float32], w: NDArray[np.float32]) -> NDArray[np.float32]:
    rows = np.empty((len(vectors), 4), np.float32)
    rows[:, :3], rows[:, 3] = vectors, w
    return rows
