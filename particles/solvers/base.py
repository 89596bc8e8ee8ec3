"""The interface that every solver stands behind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.scene.params import Vector
from particles.solvers.cloud import Cloud, SplatTarget

Plan = TypeVar("Plan")

# A solver's whole state: arrays, and values that JSON can hold exactly.
Saved = dict[str, Any]


@dataclass(frozen=True)
class Pointer:
    """The line under the mouse. `pull` is 1 to attract and −1 to repel."""

    origin: Vector
    direction: Vector
    pull: float


@dataclass(slots=True)
class Tick:
    """One step."""

    scene: Scene  # with its keyframes applied as at the end of the step, and `count` settled for the device
    time: float  # at the step's start
    dt: float
    pointer: Pointer | None = None
    splat: SplatTarget | None = None  # without depths; a solver may draw into it, and then marks its clouds `splatted`


@dataclass(frozen=True)
class State:
    """The live particles, in order of id. Metres, seconds and kilograms."""

    position: NDArray[np.float32]  # (n, 3)
    velocity: NDArray[np.float32]  # (n, 3)
    id: NDArray[np.uint64]
    age: NDArray[np.float32]
    mass: NDArray[np.float32]  # 1 where the solver has no use for masses

    def __len__(self) -> int:
        return len(self.id)


@dataclass(frozen=True)
class Footprint:
    """Bytes of device memory: in all, and in the largest single buffer."""

    total: int
    largest: int


class Solver(ABC, Generic[Plan]):
    """What moves the particles.

    Numbers arrive with each `Tick`. Structure, which is whatever needs a compiler or a file, arrives as a plan, made
    by `prepare` on any thread and put to use by `adopt`, so that the window keeps running meanwhile.
    """

    # The names and units of `health`'s figures, the most telling first.
    HEALTH: ClassVar[dict[str, str]] = {}

    @abstractmethod
    def __init__(self, runtime: Runtime, scene: Scene, plan: Plan) -> None:
        """Allocate, and lay out the particles of time 0."""

    @classmethod
    @abstractmethod
    def nominal_count(cls, scene: Scene) -> int:
        """How many particles the scene has as it is written, leaving `scene.count` aside."""

    @classmethod
    @abstractmethod
    def footprint(cls, scene: Scene) -> Footprint:
        """The memory that the scene will need, worked out before any is allocated."""

    @classmethod
    @abstractmethod
    def structure(cls, scene: Scene) -> object:
        """Equal for two scenes that one plan serves. It is called on every edit, so it reads no file."""

    @classmethod
    @abstractmethod
    def prepare(cls, runtime: Runtime, scene: Scene) -> Plan:
        """Read files and build programs. It must not use the queue."""

    @abstractmethod
    def adopt(self, scene: Scene, plan: Plan) -> None:
        """Carry on with a new structure."""

    @classmethod
    def origin(cls, scene: Scene) -> object:
        """What the particles of time 0 depend on. An edit that changes it starts the scene again."""
        return None

    @classmethod
    def rehearse(cls, plan: Plan) -> None:
        """Have the driver finish compiling, on a thread that can afford the wait; see `Program.precompile`."""

    def retune(self, scene: Scene) -> None:
        """Note the scene as it is written, without its keyframes: at the start, and after every edit."""

    def warm_up(self, scene_at: Callable[[float], Scene]) -> Iterator[None]:
        """Do whatever comes before time 0, yielding where a frame may be drawn. A restored solver skips this."""
        yield from ()

    @abstractmethod
    def step(self, tick: Tick) -> None:
        """Queue one step, without waiting for the device."""

    @abstractmethod
    def clouds(self, scene: Scene) -> list[Cloud]:
        """The particles, for drawing."""

    @abstractmethod
    def alive(self, *, wait: bool = False) -> int | None:
        """How many particles there are. Without `wait` it may be a few frames old, or not known yet."""

    def health(self, *, wait: bool = False) -> dict[str, float]:
        """The solver's checks on itself. Without `wait` it starts a measurement, and returns the last that arrived."""
        return {}

    def notices(self) -> list[str]:
        """Sentences about settings that the solver had to clamp."""
        return []

    @abstractmethod
    def read(self, time: float) -> State:
        """Wait for the device, and copy the particles to the host."""

    @abstractmethod
    def save(self) -> Saved:
        """Everything that `restore` needs to carry on with the very same bits."""

    @abstractmethod
    def restore(self, saved: Saved) -> None:
        """Take up a state that a solver for the same scene saved."""
