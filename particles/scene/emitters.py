"""Emitters: what gives birth to particles, for any solver."""

from particles.scene.drivers import Driver
from particles.scene.gas import HOTTEST
from particles.scene.look import Look
from particles.scene.params import FAR, ORIGIN, Gradient, Interval, Vector, param
from particles.scene.shapes import Shaped, ShapeName
from particles.scene.solvers import Trigger

LONGEST_LIFE = 3600.0

_BIRTHS = {"section": "Births"}
_MOTION = {"section": "Motion"}
_SPEED = {"unit": "m/s", "slider": (-10, 10), **_MOTION}
_GAS = {"section": "Gas"}
_PARENT = {"section": "Sub-emitter"}


class Emitter(Shaped):
    """A source of particles. With a `parent` it is a sub-emitter: its shape goes wherever the parent's particles do."""

    shape: ShapeName = param("point", "Where particles are born, evenly.", section="Shape")

    rate: float = param(
        1000.0,
        "Births, evenly spaced in time; for a sub-emitter, from each parent particle.",
        unit="/s",
        limits=(0, 1e11),
        slider=(0, 1e7),
        log=True,
        **_BIRTHS,
    )
    burst: int = param(
        0,
        "Births all at once: at the start, or at each death or collision of a parent particle.",
        limits=(0, 4e9),
        slider=(0, 1e6),
        log=True,
        **_BIRTHS,
    )
    burst_interval: float = param(
        0.0, "Time between bursts; 0 bursts once.", unit="s", limits=(0, FAR), slider=(0, 10), **_BIRTHS
    )
    distance_rate: float = param(
        0.0,
        "Births for each metre that the emitter moves; in a trail, that the parent particle does.",
        unit="/m",
        limits=(0, 1e9),
        slider=(0, 1e5),
        log=True,
        **_BIRTHS,
    )
    start: float = param(0.0, "When it begins.", unit="s", limits=(0, 1e9), slider=(0, 20), **_BIRTHS)
    duration: float = param(
        0.0, "How long it emits; 0 is for ever.", unit="s", limits=(0, 1e9), slider=(0, 20), **_BIRTHS
    )
    prewarm: float = param(
        0.0,
        "Moves the start this much earlier, to before the first frame.",
        unit="s",
        limits=(0, LONGEST_LIFE),
        slider=(0, 20),
        **_BIRTHS,
    )
    lifetime: Interval = param(
        2.0,
        "How long a particle lives.",
        unit="s",
        limits=(0.001, LONGEST_LIFE),
        slider=(0.05, 30),
        log=True,
        widget="interval",
        **_BIRTHS,
    )

    follow_count: bool = param(
        True, "Lets the scene's count multiply its births. A lone flash, with burst = 1, never does.", **_BIRTHS
    )
    expire: bool = param(
        False, "Ends a liquid's, grain's, bird's or body's life at its lifetime. Otherwise it stays.", **_BIRTHS
    )
    mass: float = param(
        0.001, "Of each body, for gravity.", unit="kg", limits=(0, 1e32), slider=(1e-6, 1), log=True, **_BIRTHS
    )

    smoke: float = param(
        2.0, "Density that each point inside gains in a second.", unit="/s", limits=(0, 1e4), slider=(0, 20), **_GAS
    )
    heat: float = param(
        200.0,
        "Kelvins above the air's temperature, which it holds the gas inside at, or beyond.",
        unit="K",
        limits=(-200, HOTTEST),
        slider=(0, 2000),
        **_GAS,
    )
    fuel: float = param(
        0.0, "Fuel that each point inside gains in a second.", unit="/s", limits=(0, 1e4), slider=(0, 50), **_GAS
    )
    noise: float = param(0.0, "How patchy its smoke, heat and fuel are.", limits=(0, 1), **_GAS)
    noise_scale: float = param(
        0.2,
        "Size of the patches, and of `scatter`'s.",
        unit="m",
        limits=(1e-4, FAR),
        slider=(0.01, 5),
        log=True,
        **_GAS,
    )
    noise_speed: float = param(2.0, "How quickly they change.", unit="/s", limits=(0, 1000), slider=(0, 10), **_GAS)

    velocity: Vector = param(ORIGIN, "Velocity at birth; it turns with the emitter.", **_SPEED)
    spread: float = param(0.0, "Half-angle of the cone around the velocity.", unit="°", limits=(0, 180), **_MOTION)
    outward: float = param(0.0, "Speed along the shape's normal, or away from its centre.", **_SPEED)
    orbit: float = param(0.0, "Speed around the shape's y axis, anticlockwise from above; or along a curve.", **_SPEED)
    speed_variation: float = param(0.0, "Share by which a particle may be slower.", limits=(0, 1), **_MOTION)
    scatter: float = param(
        0.0, "Adds a random velocity of up to this.", unit="m/s", limits=(0, FAR), slider=(0, 5), **_MOTION
    )
    inherit_velocity: float = param(
        0.0, "Share of the emitter's velocity, or of the parent particle's.", limits=(-10, 10), slider=(0, 1), **_MOTION
    )
    speed_driver: Driver | None = param(None, "Multiplies the velocity at birth. For effects only.", section="Drivers")
    hold: Driver | None = param(
        None,
        "Particles stay where they are born until this falls: each leaves at its own value between 1 and 0. "
        "Those of a single burst start to age only then. For effects only.",
        section="Drivers",
    )

    parent: str = param("", "The name of the emitter or group whose particles give birth to these.", **_PARENT)
    trigger: Trigger = param(
        "death",
        "When a parent particle gives birth. A liquid's gives spray at crests, bubbles where it traps air, "
        "and foam at both.",
        **_PARENT,
    )
    delay: float = param(
        0.0,
        "Wait from the trigger to the birth. A trail starts when its parent particle is this old.",
        unit="s",
        limits=(0, LONGEST_LIFE),
        slider=(0, 5),
        **_PARENT,
    )
    inherit_color: bool = param(False, "Take the tint that the parent particle was born with.", **_PARENT)

    palette: Gradient = param(
        "#ffffff", "Each particle is tinted for life by a random colour of this.", widget="gradient", section="Look"
    )
    look: Look = param({}, "How its particles look.", section="Look")

    @property
    def waits_ageless(self) -> bool:
        """Whether its held particles don't age. Only a single burst's can wait, since no births need their slots.

        A hold that goes by age would never end.
        """
        repeats = self.rate or self.distance_rate or self.burst_interval or self.parent
        return bool(self.hold and self.hold.by not in ("age", "life") and not repeats)
