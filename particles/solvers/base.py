"""The interface that every solver stands behind."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.scene.params import Vector
from particles.scene.shapes import Shaped
from particles.scene.solvers import SolverName
from particles.scene.systems import Origin, System
from particles.solvers.attributes import Attributes
from particles.solvers.drawable import Drawable, SplatTarget
from particles.solvers.liquid_field import LiquidField
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import Saved as Saved
from particles.solvers.state import Arrays
from particles.solvers.state import State as State
from particles.solvers.volume import DeviceVolume

Plan = TypeVar("Plan")

_SLOW = 1.0  # m/s


@dataclass(frozen=True)
class Pointer:
    """The line under the mouse. `pull` is 1 to attract and −1 to repel."""

    origin: Vector
    direction: Vector
    pull: float


@dataclass(slots=True)
class Tick:
    """One step of one system."""

    system: System  # with its keyframes applied as at the end of the step
    time: float  # at the step's start
    dt: float
    pointer: Pointer | None = None
    splat: SplatTarget | None = (
        None  # without depths; a solver may draw into it, and then marks its drawables `splatted`
    )
    peers: Mapping[SolverName, "Tick"] = field(default_factory=dict)  # this step of each system that is running
    solver: "Solver[Any] | None" = None  # that takes it

    def particles_of(self, origin: Origin) -> ParticleSet | None:
        """The set that holds an emitter's or group's particles, unless its system has yet to start."""
        peer = self.peers.get(origin.solver)
        return peer.solver.particle_sets()[origin] if peer and peer.solver else None

    def multiplier_of(self, origin: Origin) -> float:
        """How many of an emitter's or group's particles stand for one of the scene as written."""
        peer = self.peers.get(origin.solver)
        return peer.solver.multiplier_of(origin, peer) if peer and peer.solver else 1.0

    def volume(self) -> DeviceVolume | None:
        """The scene's gas, unless it has none or that has yet to start."""
        return next(filter(None, (peer.solver.volume() for peer in self.peers.values() if peer.solver)), None)


@dataclass(frozen=True)
class Footprint:
    """Bytes of device memory: in all, and in the largest single buffer."""

    total: int
    largest: int


class Solver(ABC, Generic[Plan]):
    """What moves one system's particles.

    Numbers arrive with each `Tick`. Structure, which is whatever needs a compiler or a file, arrives as a plan, made
    by `prepare` on any thread and put to use by `adopt`, so that the window keeps running meanwhile.
    """

    ATTRIBUTES: ClassVar[Attributes]
    DERIVED: ClassVar[tuple[str, ...]] = ()  # what `read` works out from them, and so can't be written

    # The names and units of `health`'s figures, the most telling first.
    HEALTH: ClassVar[dict[str, str]] = {}

    @abstractmethod
    def __init__(self, runtime: Runtime, system: System, plan: Plan) -> None:
        """Allocate, and lay out the particles of time 0."""

    @classmethod
    @abstractmethod
    def expected(cls, system: System) -> dict[Origin, float]:
        """How many particles each emitter and group has alive as it is written, leaving the scene's count aside."""

    @classmethod
    @abstractmethod
    def mean_lives(cls, system: System) -> dict[Origin, float]:
        """Seconds for which each emitter's particles live, where the scene's numbers tell."""

    @classmethod
    @abstractmethod
    def footprint(cls, system: System) -> Footprint:
        """The memory that the system will need, worked out before any is allocated."""

    @classmethod
    def fitted(cls, runtime: Runtime, scene: Scene) -> Scene:
        """`scene` with whatever the solver sizes by the device settled, other than the count. It may refuse."""
        return scene

    @classmethod
    @abstractmethod
    def structure(cls, system: System) -> object:
        """Equal for two systems that one plan serves. It is called on every edit, so it reads no file."""

    @classmethod
    @abstractmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> Plan:
        """Read files and build programs, without using the queue. `parents` has each of the scene's solvers."""

    @abstractmethod
    def adopt(self, system: System, plan: Plan) -> None:
        """Carry on with a new structure."""

    @classmethod
    def initial_conditions(cls, system: System) -> object:
        """What the particles of time 0 depend on. An edit that changes it starts the scene again."""
        return None

    @classmethod
    def finest_length(cls, system: System, item: Shaped) -> float | None:
        """What positions must resolve for an emitter's or group's particles: by default, their move in one step."""
        return max(math.hypot(*getattr(item, "velocity", ())), _SLOW) * system.step

    @classmethod
    @abstractmethod
    def precompile(cls, plan: Plan) -> None:
        """Have the driver finish compiling, on a thread that can afford the wait; see `Program.precompile`."""

    @abstractmethod
    def retune(self, system: System) -> None:
        """Note the system as it is written, without its keyframes: at the start, and after every edit."""

    @abstractmethod
    def warm_up_times(self, system: System) -> list[float]:
        """When the system starts, and the ends of its steps from then up to time 0. A restored solver isn't asked."""

    def check_start(self, tick: Tick) -> None:
        """Refuse particles that can't start where they are. A restored solver isn't asked."""

    @abstractmethod
    def start(self, tick: Tick) -> None:
        """Begin at the first of those times, with any bursts that are due then. The tick takes no time."""

    def spawn(self, tick: Tick) -> None:
        """Queue the births that the last step's events cause. Every system does this before any takes its step."""

    @abstractmethod
    def step(self, tick: Tick) -> None:
        """Queue one step. Only a system whose number of particles the device decides may wait for it."""

    @abstractmethod
    def particle_sets(self) -> Mapping[Origin, ParticleSet]:
        """Where each emitter's and group's particles are. Several may share a set."""

    def multiplier_of(self, origin: Origin, tick: Tick) -> float:
        """By how much the scene's count has multiplied an emitter's or group's living particles."""
        return 1.0

    @abstractmethod
    def drawables(self, system: System) -> list[Drawable]:
        """The particles, for drawing."""

    @abstractmethod
    def alive(self, *, wait: bool = False) -> int | None:
        """How many particles there are. Without `wait` it may be a few frames old, or not known yet."""

    def health(self, *, wait: bool = False) -> dict[str, float]:
        """The solver's checks on itself. Without `wait` it starts a measurement, and returns the last that arrived."""
        return {}

    def notices(self, *, wait: bool = False) -> list[str]:
        """Sentences about what the solver had to clamp, drop or approximate. Without `wait`, a few frames late."""
        return []

    def liquid_field(self) -> LiquidField | None:
        """The liquid as its last step left it, if this solver has any."""
        return None

    def volume(self, ahead: float = 0.0) -> DeviceVolume | None:
        """The gas as its last step left it, if this solver has any; or for drawing, moved on by `ahead` seconds."""
        return None

    def write_volume(self, arrays: Arrays) -> None:
        """Overwrite the gas's fields with arrays that `checked_fields` has passed."""

    def approach_volume(self, goal: Self, motion: float, matter: float) -> None:
        """Move the gas's velocity, and what that carries, by those shares towards another run's of the same scene."""

    def checkpoint_bytes(self) -> int:
        """What `save` keeps on the device besides particle sets."""
        return 0

    def read(self, particles: ParticleSet) -> Arrays:
        """One of its sets on the host, with whatever the solver works out from the attributes."""
        return particles.read()

    def written(self, names: Collection[str]) -> None:
        """Catch up with attributes that a user has overwritten."""

    @abstractmethod
    def save(self) -> Saved:
        """Everything that `restore` needs to carry on with the very same bits.

        A `ParticleSet` in it stands for its particles, which the engine copies to the host or within the device.
        """

    @abstractmethod
    def restore(self, saved: Saved, tick: Tick) -> None:
        """Take up a saved state, at the moment of `tick`.

        A seek calls this on a running solver, so it must forget all that came later, late readings too.
        It may come from a file, so check it as solvers/saved.py does.
        """

    @abstractmethod
    def from_format_1(self, saved: Saved, tick: Tick) -> Saved:
        """The state in a snapshot of format 1, as `save` gives it now."""
