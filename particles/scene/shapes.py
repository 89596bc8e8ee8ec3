"""The places where particles start: shared by emitters and groups."""

from typing import Literal, Self

from pydantic import model_validator

from particles.scene.params import FAR, ORIGIN, File, Item, Vector, param
from particles.scene.solvers import SolverName

MOST_LETTERS = 1000


def _for(*shapes: str) -> dict[str, object]:
    return {"when": ("shape", shapes), "section": "Shape"}


class Shaped(Item):
    """Discs, rings and cones have y as their axis, a line runs along x, and pictures and text face +z."""

    solver: SolverName | None = param(None, "What moves its particles; by default, the scene's solver.")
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
        **_for("disc", "ring", "line", "picture", "text", "galaxy"),
    )
    hollow: bool = param(False, "Use the surface only.", **_for("sphere", "box", "cone"))
    file: File = param(
        None, "The mesh, point cloud, picture or table.", widget="file", **_for("mesh", "picture", "file", "points")
    )
    text: str = param("particles", "The words.", **_for("text"))
    font: File = param(None, "A TrueType or OpenType font.", widget="file", **_for("text"))
    scale: float = param(
        1.0,
        "Multiplies a file's coordinates; pictures and text are this many metres wide.",
        limits=(1e-6, FAR),
        slider=(0.01, 100),
        log=True,
        **_for("mesh", "picture", "text", "file", "points"),
    )
    weight: Literal["auto", "alpha", "brightness"] = param(
        "auto", "What makes a pixel likely; auto takes alpha if the picture has any.", **_for("picture")
    )

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        if len(self.text) > MOST_LETTERS:
            raise ValueError(f"text can have at most {MOST_LETTERS:,} characters")
        return self
