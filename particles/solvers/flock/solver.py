"""The `flock` solver."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from particles.compute.grid import GRID, Grid
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.scene.flock import MOST_PREDATORS, Flock
from particles.scene.look import Look
from particles.scene.solvers import SolverName
from particles.scene.systems import System
from particles.solvers import groups
from particles.solvers.attributes import Attribute, Attributes
from particles.solvers.base import Tick
from particles.solvers.blocks import block_of, pack_block
from particles.solvers.dense.plan import DensePlan
from particles.solvers.dense.set import dense_attributes
from particles.solvers.dense.solver import DenseSolver
from particles.solvers.drawable import Drawable, Ramps
from particles.solvers.particle_set import ParticleSet
from particles.solvers.reduction import Reduction
from particles.solvers.saved import Saved, part
from particles.solvers.state import Arrays
from particles.solvers.world.layout import Layout

_FEATHERS = 128  # dots that draw one predator
_WING_BEATS = 2.5  # in a second
_DIVE_SECONDS = 8.0
_DIVES = 1024  # after which they repeat, so that a float32 can count them
_LONGEST_RANGE = 768  # birds in three cells that are all looked at: about 1,000 neighbours
_PREDATOR_ARRAYS = ("predator_position", "predator_velocity")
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


class FlockSolver(DenseSolver):
    ATTRIBUTES = dense_attributes(
        Attribute("neighbours", public=True, packed_with="position"),  # that it saw; −1 less that, if it is an estimate
    )
    POSITION_W = "neighbours"
    HEALTH = {"order": "share", "neighbours": "birds", "speed": "m/s"}  # noqa: RUF012

    def __init__(self, runtime: Runtime, system: System, plan: DensePlan) -> None:
        super().__init__(runtime, system, plan, groups.lay_out(system))
        self._survey = runtime.zeros(2, np.float32, 4)
        self.predator_position = runtime.upload(_perches(system.settings))
        self.predator_velocity = runtime.zeros(MOST_PREDATORS, np.float32, 4)
        self.steps = 0
        self._feathers = [runtime.empty(MOST_PREDATORS * _FEATHERS, np.float32, 4) for _ in range(2)]
        self._predator_ramps = Ramps(runtime)
        self._reduction = Reduction(runtime)

    @classmethod
    def scratch_bytes(cls, system: System, capacity: int) -> list[int]:
        return [Grid.bytes_for(capacity)]

    @classmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> DensePlan:
        Grid.program(runtime)
        layout, defines = (
            Layout(system.surroundings, walls=True),
            {"MOST_PREDATORS": MOST_PREDATORS, "FEATHERS": _FEATHERS},
        )
        birds = layout.program(
            runtime, "flock/birds.cl", structs=(SETTINGS, GRID), defines=defines, attributes=cls.ATTRIBUTES
        )
        return DensePlan.make(runtime, system, parents, layout, {"birds": birds})

    def allocate(self, capacity: int) -> None:
        self._grid = Grid(self.runtime, capacity)

    def substeps(self, tick: Tick) -> Iterator[float]:
        self.world.advance(tick)
        particles, program = self.particles, self.plan.programs["birds"]
        if particles.count:
            settings, shared = self._settings(tick), (self._survey, self.predator_position)
            particles.sort(self._grid, tick.system.settings.radius / self._fineness, self.box_of(tick.system))
            birds, moved = particles.arguments, (particles.spare["position"], particles.spare["velocity"])
            program["flock_survey"](1, settings, *self.world.arguments, *birds, *shared, self.predator_velocity)
            program["flock_follow"].splittable()(particles.count, settings, *self._grid.arguments, *birds, moved[1])
            program["flock_step"].splittable()(
                particles.count, settings, *self.world.arguments, *birds, *shared, *moved
            )
            particles.swap("position", "velocity")
            self.steps += 1
        self.emit(tick, 1.0)
        yield 1.0

    def drawables(self, system: System) -> list[Drawable]:
        birds, flock = super().drawables(system), system.settings
        if not flock.predators:
            return birds
        look = _predator_look(system.look.blend, flock.predator_size, flock.predator_color)
        dots, beat, (position, velocity) = (
            flock.predators * _FEATHERS,
            self.steps * system.step * _WING_BEATS % 1,
            self._feathers,
        )
        predators = self.predator_position, self.predator_velocity
        self.plan.programs["birds"]["flock_feathers"](
            dots, dots, flock.predator_size, beat, *predators, position, velocity
        )
        return [*birds, Drawable(look, self._predator_ramps.of(look), dots, position, velocity)]

    def health(self, *, wait: bool = False) -> dict[str, float]:
        means = self._measure(wait)
        return {"order": math.hypot(*means[:3]), "neighbours": means[4], "speed": means[3]} if means else {}

    def notices(self, *, wait: bool = False) -> list[str]:
        means = self._measure(wait)
        crowded = (
            "Some birds are so crowded that they heed an even sample of their neighbours. "
            "Lower flock.radius, or raise flock.separation."
        )
        return super().notices() + [crowded] * bool(means and means[5])

    def read(self, particles: ParticleSet) -> Arrays:
        arrays = super().read(particles)
        seen = arrays["neighbours"]
        return arrays | {"neighbours": np.where(seen < 0, -1 - seen, seen)}

    def save(self) -> Saved:
        predators = {name: self.runtime.download(getattr(self, name)) for name in _PREDATOR_ARRAYS}
        return super().save() | predators | {"steps": self.steps}

    def restore(self, saved: Saved, tick: Tick) -> None:
        super().restore(saved, tick)
        self.steps = part(saved, "steps", 0)
        for name in _PREDATOR_ARRAYS:
            setattr(self, name, self.runtime.upload(part(saved, name, np.empty((MOST_PREDATORS, 4), np.float32))))

    def from_format_1(self, saved: Saved, tick: Tick) -> Saved:
        return super().from_format_1(saved, tick) | {name: saved.get(name) for name in (*_PREDATOR_ARRAYS, "steps")}

    def sampled_share(self) -> float:
        """The share of the birds that didn't look at every neighbour in the last step. It waits for the device."""
        return (self._measure(wait=True) or [0.0] * 6)[5]

    @property
    def _fineness(self) -> float:
        """More birds make the same flock in finer detail: distances between neighbours shrink, as do their delays."""
        return float(self.size_scale ** (-2 / 3))

    def _settings(self, tick: Tick) -> Packed:
        flock, dt, fineness = tick.system.settings, tick.dt, self._fineness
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
            count=self.particles.count,
            longest_range=max(_LONGEST_RANGE, _AFFORDABLE_PAIRS // self.particles.count),
            seed=tick.system.seed,
            steps=self.steps % 2**32,
        )

    def _measure(self, wait: bool) -> list[float] | None:
        return self._reduction.means(
            self.plan.programs["birds"]["flock_measure"], self.particles.count, *self.particles.arguments, wait=wait
        )


def _perches(flock: Flock) -> NDArray[np.float32]:
    """Where the predators start: in a ring, high in the birds' range."""
    angles = np.arange(MOST_PREDATORS) * math.pi * (3 - math.sqrt(5))
    ring = np.stack([-np.cos(angles), np.ones(MOST_PREDATORS), np.sin(angles)], axis=1) * math.sqrt(0.5)
    return np.pad(ring * flock.range + flock.roost, ((0, 0), (0, 1))).astype(np.float32)


@lru_cache(maxsize=4)
def _predator_look(blend: str, wingspan: float, color: str) -> Look:
    return Look.model_validate({"size": 0.055 * wingspan, "color": color, "blend": blend, "shape": "disc"})
