"""Groups: the particles that the interacting solvers start with."""

from typing import Literal

from particles.scene.params import FAR, ORIGIN, Vector, param
from particles.scene.shapes import Shaped

GroupShape = Literal[
    "point", "sphere", "box", "disc", "ring", "cone", "line", "mesh", "picture", "text", "plummer", "galaxy", "file"
]


class Group(Shaped):
    """Particles that are there from the start. Fluids and grains fill a solid shape at their own spacing."""

    shape: GroupShape = param("sphere", "How the particles are laid out.", section="Shape")
    count: int = param(
        1000,
        "How many, unless a spacing or a file decides.",
        limits=(0, 2e9),
        slider=(1, 1e7),
        log=True,
        widget="count",
    )
    mass: float = param(
        1.0,
        "Of all of them together, unless a file gives masses.",
        unit="kg",
        limits=(0, 1e12),
        slider=(0.01, 100),
        log=True,
    )
    velocity: Vector = param(ORIGIN, "Added to each particle's own.", unit="m/s", slider=(-5, 5))
    scatter: float = param(0.0, "Adds a random velocity of up to this.", unit="m/s", limits=(0, FAR), slider=(0, 5))
