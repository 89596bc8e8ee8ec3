"""Forces. Each `kind` has a function of that name in kernels/world/forces.h, which gets these keys as a struct."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from particles.scene.drivers import Driver
from particles.scene.params import FAR, ORIGIN, UP, Color, Direction, File, Interval, Item, Vector, check_corners, param
from particles.scene.shapes import WAVE, Points, Shape, ShapeName

_STRENGTH = {"unit": "m/s²", "slider": (-20, 20)}
_RATE = {"unit": "/s", "limits": (0, FAR), "slider": (0, 10)}
_LENGTH = {"unit": "m", "limits": (1e-4, FAR), "slider": (0.01, 20), "log": True}
_TURN = {"unit": "s", "limits": (0, 1e9), "slider": (0, 10), "section": "Timing"}

ANY_AGE = (0.0, FAR)


class BaseForce(Item):
    """What every force has. Forces are accelerations: mass doesn't enter."""

    kind: str = param("", "Which force this is.")
    position: Vector = param(ORIGIN, "Its centre, from which it falls off.", unit="m", slider=(-5, 5))
    falloff: Literal["none", "linear", "smooth", "inverse-square"] = param(
        "none",
        "With q = distance / reach: 1, 1 − q, (1 − q²)², or 1 / (1 + q²). The middle two end at the reach.",
        section="Range",
    )
    reach: float = param(
        2.0,
        "The falloff's distance.",
        when=("falloff", ("linear", "smooth", "inverse-square")),
        section="Range",
        **_LENGTH,
    )
    emitters: tuple[str, ...] = param(
        (), "Names of the emitters and groups that it acts on; none means all.", widget="names", section="Range"
    )
    ages: Interval = param(
        ANY_AGE,
        "The ages at which it acts.",
        unit="s",
        limits=(0, FAR),
        slider=(0, 10),
        widget="interval",
        section="Range",
    )
    mask: Driver | None = param(None, "Multiplies it, by each particle's age, speed or place.", section="Range")

    @property
    def is_masked(self) -> bool:
        return self.mask is not None or self.ages != ANY_AGE


class Gravity(BaseForce):
    """a = acceleration."""

    kind: Literal["gravity"] = param("gravity", "Which force this is.")
    acceleration: Vector = param((0.0, -9.81, 0.0), "The same everywhere.", **_STRENGTH)


class Drag(BaseForce):
    """a = −strength × velocity."""

    kind: Literal["drag"] = param("drag", "Which force this is.")
    strength: float = param(1.0, "Rate at which speed decays.", **_RATE)


class Wind(BaseForce):
    """a = strength × (the wind's velocity − the particle's)."""

    kind: Literal["wind"] = param("wind", "Which force this is.")
    velocity: Vector = param((2.0, 0.0, 0.0), "Of the air.", unit="m/s", slider=(-10, 10))
    strength: float = param(1.0, "Rate at which particles take it up.", **_RATE)


class Attractor(BaseForce):
    """a = strength × d / (|d|² + radius²)^1.5, where d points to the centre: Plummer's softened gravity."""

    kind: Literal["attractor"] = param("attractor", "Which force this is.")
    strength: float = param(5.0, "Pull at 1 m from a point-like core; negative repels.", unit="m³/s²", slider=(-20, 20))
    radius: float = param(0.3, "Of the soft core.", **_LENGTH)


class Vortex(BaseForce):
    """a = (strength × axis × r − pull × r + lift × radius × axis / 2) × 2 radius / (|r|² + radius²).

    r points from the axis to the particle. The swirl and the pull peak at `radius`, and the lift on the axis.
    """

    kind: Literal["vortex"] = param("vortex", "Which force this is.")
    axis: Direction = param(UP, "The swirl is anticlockwise, seen from its tip.", slider=(-1, 1), widget="direction")
    strength: float = param(5.0, "Around the axis.", **_STRENGTH)
    pull: float = param(0.0, "Towards the axis.", **_STRENGTH)
    lift: float = param(0.0, "Along the axis.", **_STRENGTH)
    radius: float = param(1.0, "Of the core.", **_LENGTH)


class Curl(BaseForce):
    """Curl noise: the curl of a sum of drifting plane waves, so it has no divergence (Kraichnan, 1970)."""

    kind: Literal["curl"] = param("curl", "Which force this is.")
    strength: float = param(2.0, "Root mean square of the first octave.", **_STRENGTH)
    scale: float = param(2.0, "Wavelength of the first octave.", **_LENGTH)
    speed: float = param(0.1, "How quickly the pattern changes.", unit="/s", limits=(-1000, 1000), slider=(0, 2))
    octaves: int = param(2, "Layers of ever finer swirls.", limits=(1, 4))
    roughness: float = param(0.5, "Strength of each octave against the one before.", limits=(0, 1))


class Spring(BaseForce):
    """a = strength × (birth place − position) − damping × velocity. For effects only."""

    kind: Literal["spring"] = param("spring", "Which force this is.")
    strength: float = param(10.0, "Stiffness.", unit="/s²", limits=(0, FAR), slider=(0, 100))
    damping: float = param(2.0, "Rate at which speed decays.", **_RATE)


class Goal(BaseForce, Shape):
    """a = strength × (the particle's own place on a shape − position) − damping × velocity.

    A goal that starts later takes over from those that started before, so particles morph from shape to shape.
    """

    kind: Literal["goal"] = param("goal", "Which force this is.")
    shape: ShapeName = param("point", "What particles gather on, evenly.", section="Shape")
    strength: float = param(25.0, "Stiffness.", unit="/s²", limits=(0, FAR), slider=(0, 200))
    damping: float = param(
        10.0, "Rate at which speed decays. At 2 √strength, nothing overshoots.", **_RATE | {"slider": (0, 30)}
    )
    shuffle: float = param(
        0.0, "At 0, particles that were born together gather together. At 1, each goes anywhere.", limits=(0, 1)
    )
    inherit_color: bool = param(
        True, "Particles take the colour of their place.", when=("shape", ("mesh", "picture", "svg"))
    )
    color: Color | None = param(None, "Particles take this tint, times that of their place.", widget="color")
    start: float = param(0.0, "When it begins.", **_TURN)
    duration: float = param(0.0, "How long until it lets go; 0 is for ever.", **_TURN)
    repeat: float = param(0.0, "Time from one start to the next; 0 starts once.", **_TURN | {"slider": (0, 30)})
    transition: float = param(1.0, "Time to fade in and to let go. A start at 0 with no stagger has no fade.", **_TURN)
    stagger: float = param(0.0, "Each particle's start and end come up to this much later.", **_TURN)

    @property
    def tints(self) -> bool:
        return self.color is not None or (self.inherit_color and self.shape in ("mesh", "picture", "svg"))


class Follow(BaseForce):
    """a = pull × (the nearest point of a curve − position) + strength × (speed × its direction − velocity).

    Beyond the ends of an open curve, particles carry straight on.
    """

    kind: Literal["follow"] = param("follow", "Which force this is.")
    speed: float = param(2.0, "Along the curve; negative runs backwards.", unit="m/s", slider=(-10, 10))
    strength: float = param(8.0, "Rate at which particles take up that speed.", **_RATE | {"slider": (0, 30)})
    pull: float = param(20.0, "Stiffness towards the curve.", unit="/s²", limits=(0, FAR), slider=(0, 200))
    rotation: Vector = param(ORIGIN, "Turn about x, then y, then z.", unit="°", slider=(-180, 180), section="Curve")
    scale: float = param(
        1.0,
        "Multiplies the points; an SVG is this many metres wide.",
        limits=(1e-6, FAR),
        slider=(0.01, 100),
        log=True,
        section="Curve",
    )
    file: File = param(None, "An SVG, whose paths take the place of the points.", widget="file", section="Curve")
    points: Points = param(
        WAVE, "What the curve runs through.", unit="m", slider=(-5, 5), widget="points", section="Curve"
    )
    smooth: bool = param(True, "Bend through the points, or run straight between them.", section="Curve")
    closed: bool = param(False, "Join the last point to the first.", section="Curve")


class LiquidFlow(BaseForce):
    """a = depth × (strength × (the liquid's velocity − the particle's) + buoyancy). For effects only.

    The depth is 0 in the air, a half at the surface, and 1 below it. So spray flies, bubbles rise, and foam floats.
    """

    kind: Literal["liquid"] = param("liquid", "Which force this is.")
    strength: float = param(30.0, "Rate at which particles take up its flow.", **_RATE | {"slider": (0, 100)})
    buoyancy: Vector = param((0.0, 30.0, 0.0), "Under the surface. Less than gravity lets them sink.", **_STRENGTH)


class GasFlow(BaseForce):
    """a = strength × (the gas's velocity − the particle's).

    Beyond the gas's box, the velocity at the nearest wall dies away within half of the box's length.
    """

    kind: Literal["gas"] = param("gas", "Which force this is.")
    strength: float = param(10.0, "Rate at which particles take up its flow.", **_RATE | {"slider": (0, 100)})


class VectorField(BaseForce):
    """a = strength × the array, interpolated linearly; zero outside min..max."""

    kind: Literal["field"] = param("field", "Which force this is.")
    file: File = param(None, "An .npy array [z][y][x][3] or [y][x][2], or an .fga file.", widget="file")
    min: Vector | None = param(
        None, "Where the first sample lies; by default the file's bounds, or −1.", unit="m", slider=(-5, 5)
    )
    max: Vector | None = param(
        None, "Where the last sample lies; by default the file's bounds, or 1.", unit="m", slider=(-5, 5)
    )
    strength: float = param(1.0, "Multiplies the array.", slider=(-10, 10))

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if self.min and self.max:
            check_corners(self.min, self.max)
        return self


EXAMPLE_CODE = """\
// param stiffness = 4 [0, 20] Pull towards the centre.
acceleration = -stiffness * position;
"""


class Code(BaseForce):
    """A force written in OpenCL C. It runs only in a scene that the user trusts."""

    kind: Literal["code"] = param("code", "Which force this is.")
    code: str = param(
        EXAMPLE_CODE,
        "Statements that set `acceleration` and `drag` from `position`, `velocity`, `age`, `time` and `random`.",
        widget="code",
    )
    file: File = param(None, "A file to take the statements from instead.", widget="file")
    values: dict[str, float] = param({}, "Values for the code's `// param NAME = DEFAULT [LEAST, MOST] help` lines.")


Force = Annotated[
    Gravity
    | Drag
    | Wind
    | Attractor
    | Vortex
    | Curl
    | Spring
    | Goal
    | Follow
    | LiquidFlow
    | GasFlow
    | VectorField
    | Code,
    Field(discriminator="kind"),
]
