"""The places where particles start or gather: shared by emitters, groups and goals."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from particles.scene.params import FAR, ORIGIN, File, Item, Vector, param
from particles.scene.playback import Playback
from particles.scene.solvers import SolverName

MOST_LETTERS = 1000
MOST_POINTS = 1000

ShapeName = Literal["point", "sphere", "box", "disc", "ring", "cone", "line", "mesh", "picture", "text", "svg", "curve"]
Weight = Literal["auto", "alpha", "brightness", "darkness"]
Alignment = Literal["left", "center", "right"]

FROM_FILES = ("mesh", "picture", "svg")
SAMPLED = (*FROM_FILES, "text", "curve")  # these are drawn from a table, and the others from a formula

WAVE: tuple[Vector, ...] = ((-2.0, 0.0, 0.0), (-0.7, 0.7, 0.0), (0.7, -0.7, 0.0), (2.0, 0.0, 0.0))


def _enough(points: tuple[Vector, ...]) -> tuple[Vector, ...]:
    if len(points) > MOST_POINTS or len(set(points)) < 2:
        raise ValueError(f"must have 2 to {MOST_POINTS:,} points [x, y, z], not all in one place")
    return points


Points = Annotated[tuple[Vector, ...], AfterValidator(_enough)]


def _for(*shapes: str) -> dict[str, object]:
    return {"when": ("shape", shapes), "section": "Shape"}


class Shape(Item):
    """Discs, rings and cones have y as their axis, a line runs along x, and pictures, SVGs and text face +z."""

    shape: str = param("point", "Where particles start.", section="Shape")
    position: Vector = param(ORIGIN, "The shape's centre, or a cone's tip.", unit="m", slider=(-5, 5), section="Shape")
    rotation: Vector = param(ORIGIN, "Turn about x, then y, then z.", unit="°", slider=(-180, 180), section="Shape")
    radius: float = param(
        0.5,
        "Radius; of a cone, at its base.",
        unit="m",
        limits=(0, FAR),
        slider=(0, 5),
        **_for("sphere", "disc", "ring", "cone", "plummer", "galaxy"),
    )
    size: Vector = param((1.0, 1.0, 1.0), "Edge lengths.", unit="m", limits=(0, FAR), slider=(0, 10), **_for("box"))
    length: float = param(
        1.0, "A line's length, or a cone's height.", unit="m", limits=(0, FAR), slider=(0, 10), **_for("line", "cone")
    )
    thickness: float = param(
        0.0,
        "Depth across a flat or thin shape.",
        unit="m",
        limits=(0, FAR),
        slider=(0, 1),
        **_for("disc", "ring", "line", "picture", "text", "svg", "curve", "galaxy"),
    )
    hollow: bool = param(False, "Use the surface only.", **_for("sphere", "box", "cone"))
    file: File = param(
        None,
        "The mesh, point cloud, picture, SVG or table. A curve takes an SVG's paths in place of its points.",
        widget="file",
        **_for(*FROM_FILES, "curve", "file", "points"),
    )
    points: Points = param(
        WAVE, "What the curve runs through.", unit="m", slider=(-5, 5), widget="points", **_for("curve")
    )
    smooth: bool = param(True, "Bend through the points, or run straight between them.", **_for("curve"))
    closed: bool = param(False, "Join the last point to the first.", **_for("curve"))
    text: str = param("particles", "The words.", **_for("text"))
    typeface: str = param(
        "", 'An installed font, as in "Arial Bold"; by default Roboto Bold.', widget="typeface", **_for("text")
    )
    font: File = param(
        None, "A TrueType or OpenType file, to use in place of the typeface.", widget="file", **_for("text")
    )
    align: Alignment = param("center", "How the lines line up with each other.", **_for("text"))
    letter_spacing: float = param(
        0.0,
        "Room added between letters, as a share of the font's size.",
        limits=(-0.5, 10),
        slider=(-0.1, 1),
        **_for("text"),
    )
    line_spacing: float = param(
        1.0, "Multiplies the distance between lines.", limits=(0, 10), slider=(0.5, 3), **_for("text")
    )
    scale: float = param(
        1.0,
        "Multiplies a file's coordinates; pictures, SVGs and text are this many metres wide.",
        limits=(1e-6, FAR),
        slider=(0.01, 100),
        log=True,
        **_for(*SAMPLED, "file", "points"),
    )
    weight: Weight = param(
        "auto", "What makes a pixel likely; auto takes alpha if the picture has any.", **_for("picture", "svg")
    )
    lighten: bool = param(
        False, "Make black white and dark colours light, so that a logo for paper glows.", **_for("picture", "svg")
    )
    animation: Playback = param(
        {}, "How a glTF file's animation plays.", when=("shape", ("mesh",)), section="Animation"
    )

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        if len(self.text) > MOST_LETTERS:
            raise ValueError(f"text can have at most {MOST_LETTERS:,} characters")
        return self

    @property
    def lacks_file(self) -> bool:
        return self.shape in FROM_FILES and self.file is None

    @property
    def table_keys(self) -> object:
        """Equal for two shapes that are drawn from the same table."""
        lettering = self.text, self.typeface, self.font, self.align, self.letter_spacing, self.line_spacing
        curve, clip = (self.points, self.smooth, self.closed), (self.animation.play, self.animation.clip)
        return self.shape in SAMPLED and (self.shape, self.file, self.weight, self.lighten, lettering, curve, clip)


class _Solved(Item):
    solver: SolverName | None = param(None, "What moves its particles; by default, the scene's solver.")


class Shaped(Shape, _Solved):
    """A shape in which particles start."""
