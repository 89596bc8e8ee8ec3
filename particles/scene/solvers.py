"""What each solver makes of a scene's keys. Other code asks this table, and never compares a solver's name."""

from dataclasses import dataclass
from typing import Literal

SolverName = Literal["effects", "fluid", "nbody", "flock", "granular", "gas"]
Trigger = Literal["death", "collision", "trail", "spray", "foam", "bubbles"]

EVENTS: tuple[Trigger, ...] = ("death", "collision")  # these fire a child's `burst`; the others run at its `rate`
WHITEWATER: tuple[Trigger, ...] = ("spray", "foam", "bubbles")


@dataclass(frozen=True)
class SolverTraits:
    title: str  # for its particles, in the overlay
    settings: str | None = None  # the scene's key for its table
    interacting: bool = True  # its particles act on each other, can start as groups, and stay within the bounds
    astronomical: bool = False  # it works with the lengths and steps of planets
    liquid: bool = False  # it offers its particles as a field, which carries effects and buoys grains
    volume: bool = False  # it has a grid in place of particles, which its emitters feed
    spacing: str | None = None  # the setting that spaces its particles, if it fills shapes on a lattice
    triggers: tuple[Trigger, ...] = ("death", "trail")  # on which its particles can give birth
    unused: tuple[str, ...] = ()  # keys, as TABLE.KEY, and kinds of force, that have no effect on it


_GAS_ONLY = tuple(f"emitter.{key}" for key in ("smoke", "heat", "fuel", "noise", "noise_scale", "noise_speed"))
_EFFECTS_ONLY = ("force.spring", "force.liquid", "emitter.hold", "emitter.speed_driver")
_NOT_IN_CROWDS = (*_EFFECTS_ONLY, *_GAS_ONLY)
_PARTICLES_ONLY = (
    *(f"emitter.{key}" for key in ("lifetime", "follow_count", "expire", "mass", "spread", "look")),
    *("force.goal", "force.gas"),
)
_SCHEDULE = ("emitter.rate", "emitter.burst", "emitter.burst_interval", "emitter.distance_rate")

# In the order in which their systems step.
SOLVERS: dict[SolverName, SolverTraits] = {
    "fluid": SolverTraits(
        "Liquid",
        "fluid",
        liquid=True,
        spacing="spacing",
        triggers=("death", "trail", *WHITEWATER),
        unused=(*_NOT_IN_CROWDS, *_SCHEDULE, "emitter.mass", "group.mass"),
    ),
    "granular": SolverTraits("Grains", "granular", spacing="radius", unused=(*_NOT_IN_CROWDS, "emitter.mass")),
    "nbody": SolverTraits("Bodies", "nbody", astronomical=True, unused=_NOT_IN_CROWDS),
    "flock": SolverTraits("Flock", "flock", unused=(*_NOT_IN_CROWDS, "emitter.mass")),
    "gas": SolverTraits(
        "Gas", "gas", interacting=False, volume=True, triggers=(), unused=(*_EFFECTS_ONLY, *_SCHEDULE, *_PARTICLES_ONLY)
    ),
    "effects": SolverTraits(
        "Effect",
        interacting=False,
        triggers=("death", "collision", "trail"),
        unused=("emitter.mass", "emitter.expire", *_GAS_ONLY),
    ),
}
SPACINGS = tuple((traits.settings, traits.spacing) for traits in SOLVERS.values() if traits.spacing)
