"""The `flock` solver."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from particles.compute.grid import GRID, Grid
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.scene.flock import MOST_PREDATORS, Flock
from particles.scene.look import Look
from particles.scene.model import Scene
from particles.solvers import groups
from particles.solvers.base import Footprint, Tick
from particles.solvers.bodies import BodyPlan, BodySolver
from particles.solvers.cloud import Cloud, Ramps
from particles.solvers.gauge import Gauge
from particles.solvers.world.blocks import block_of, pack_block
from particles.solvers.world.layout import Layout

_FEATHERS = 128  # dots that draw one predator
_WING_BEATS = 2.5  # in a second
_DIVE_SECONDS = 8.0
_DIVES = 1024  # after which they repeat, so that a float32 can count them
_LONGEST_RANGE = 768  # birds in three cells that are all looked at: about 1,000 neighbours
_AFFORDABLE_PAIRS = 50_000_000  # a small flock may be denser still

SETTINGS = block_of(
    Flock,
    dt="float",
    aligned_share="float",
    accorded_share="float",
    paced_share="float",
    wandered="float",
    blind_cosine="float",
    clearance="float",
    hunt="float",
    count="uint",
    longest_range="uint",
    seed="uint",
    steps="uint",
)


class FlockSolver(BodySolver[BodyPlan]):
    HEALTH = {"order": "", "neighbours": "", "speed": "m/s"}  # noqa: RUF012
    KEPT = (*BodySolver.KEPT, "predator_position", "predator_velocity", "steps")

    def __init__(self, runtime: Runtime, scene: Scene, plan: BodyPlan) -> None:
        start = groups.lay_out(scene)
        super().__init__(runtime, scene, plan, start)
        count = self.count
        runtime.write(self.position, np.pad(start.position, ((0, 0), (0, 1))))  # no neighbours yet
        # More birds make the same flock in finer detail: distances between neighbours shrink, and so do their delays.
        self._fineness: float = self.size_scale ** (-2 / 3) if self.size_scale else 1.0
        self._grid = Grid(runtime, count)
        self._sorted = runtime.empty(count, np.float32, 4), runtime.empty(count, np.float32, 4)
        self._sorted_identity = runtime.empty(count, np.uint32)
        self._survey = runtime.zeros(2, np.float32, 4)
        self.predator_position = runtime.upload(_perches(scene.flock))
        self.predator_velocity = runtime.zeros(MOST_PREDATORS, np.float32, 4)
        self.steps = 0
        self._feathers = [runtime.empty(MOST_PREDATORS * _FEATHERS, np.float32, 4) for _ in range(2)]
        self._predator_ramps = Ramps(runtime)
        self._gauge = Gauge(runtime, count)

    @classmethod
    def nominal_count(cls, scene: Scene) -> int:
        return groups.written_count(scene)

    @classmethod
    def footprint(cls, scene: Scene) -> Footprint:
        count = max(groups.planned_count(scene), 1)
        return Footprint(2 * cls.BYTES * count + Grid.bytes_for(count) + cls.FIXED_BYTES, 16 * count)

    @classmethod
    def prepare(cls, runtime: Runtime, scene: Scene) -> BodyPlan:
        Grid.program(runtime)
        layout, defines = Layout(scene, walls=True), {"MOST_PREDATORS": MOST_PREDATORS, "FEATHERS": _FEATHERS}
        return BodyPlan(layout, layout.program(runtime, "flock/birds.cl", structs=(SETTINGS, GRID), defines=defines))

    @classmethod
    def rehearse(cls, plan: BodyPlan) -> None:
        plan.program.precompile()

    def step(self, tick: Tick) -> None:
        if not self.count:
            return
        self.world.advance(tick)
        scene, program, settings, world = tick.scene, self.plan.program, self._settings(tick), self.world.arguments
        box = (scene.bounds.min, scene.bounds.max) if scene.bounds else None
        source, target = (self.position, self.velocity, self.identity), (*self._sorted, self._sorted_identity)
        self._grid.sort(self.count, scene.flock.radius / self._fineness, box, source, target)
        shared = self._survey, self.predator_position
        program["flock_survey"](1, settings, *world, *self._sorted, *shared, self.predator_velocity)
        program["flock_step"](self.count, settings, *self._grid.arguments, *world, *target, *shared, *source[:2])
        self.identity, self._sorted_identity = self._sorted_identity, self.identity
        self.steps += 1

    def clouds(self, scene: Scene) -> list[Cloud]:
        birds, flock = super().clouds(scene), scene.flock
        if not flock.predators:
            return birds
        look = _predator_look(scene.look.blend, flock.predator_size, flock.predator_color)
        dots, beat, (position, velocity) = (
            flock.predators * _FEATHERS,
            self.steps * scene.step * _WING_BEATS % 1,
            self._feathers,
        )
        predators = self.predator_position, self.predator_velocity
        self.plan.program["flock_feathers"](dots, dots, flock.predator_size, beat, *predators, position, velocity)
        return [*birds, Cloud(look, self._predator_ramps.of(look), dots, position, velocity)]

    def health(self, *, wait: bool = False) -> dict[str, float]:
        means = self._measure(wait)
        return {"order": math.hypot(*means[:3]), "neighbours": means[4], "speed": means[3]} if means else {}

    def notices(self) -> list[str]:
        means = self._measure(wait=False)
        if not means or not means[5]:
            return []
        return [
            "Some birds are so crowded that they heed an even sample of their neighbours. "
            "Lower flock.radius, or raise flock.separation."
        ]

    def sampled_share(self) -> float:
        """The share of the birds that didn't look at every neighbour in the last step. It waits for the device."""
        return (self._measure(wait=True) or [0.0] * 6)[5]

    def _settings(self, tick: Tick) -> Packed:
        flock, dt, fineness = tick.scene.flock, tick.dt, self._fineness
        return pack_block(
            SETTINGS,
            flock,
            dt=dt,
            radius=flock.radius / fineness,
            separation=flock.separation * fineness,
            cohesion=flock.cohesion * fineness,
            aligned_share=-math.expm1(-flock.alignment * fineness * dt),
            accorded_share=-math.expm1(-flock.alignment * flock.accord * dt),
            paced_share=-math.expm1(-flock.pace * dt),
            wandered=flock.wander * math.sqrt(fineness * dt),
            blind_cosine=math.cos(math.radians(flock.view / 2)) if flock.view < 360 else -2.0,
            clearance=flock.radius / 2,
            hunt=tick.time / _DIVE_SECONDS % _DIVES,
            count=self.count,
            longest_range=max(_LONGEST_RANGE, _AFFORDABLE_PAIRS // self.count),
            seed=tick.scene.seed,
            steps=self.steps % 2**32,
        )

    def _measure(self, wait: bool) -> list[float] | None:
        return self._gauge.means(self.plan.program["flock_measure"], self.position, self.velocity, wait=wait)


def _perches(flock: Flock) -> NDArray[np.float32]:
    """Where the predators start: in a ring, high in the birds' range."""
    angles = np.arange(MOST_PREDATORS) * math.pi * (3 - math.sqrt(5))
    ring = np.stack([-np.cos(angles), np.ones(MOST_PREDATORS), np.sin(angles)], axis=1) * math.sqrt(0.5)
    return np.pad(ring * flock.range + flock.roost, ((0, 0), (0, 1))).astype(np.float32)


@lru_cache(maxsize=4)
def _predator_look(blend: str, wingspan: float, color: str) -> Look:
    return Look.model_validate({"size": 0.055 * wingspan, "color": color, "blend": blend, "shape": "disc"})
