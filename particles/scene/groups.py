"""Groups: the particles that the interacting solvers start with."""

from typing import Literal

from particles.scene.look import Look
from particles.scene.params import FAR, ORIGIN, VAST, Interval, Vector, param, with_limits
from particles.scene.points import PointData
from particles.scene.shapes import Shaped

GroupShape = Literal[
    "point", "sphere", "box", "disc", "ring", "cone", "line", "mesh", "picture", "text", "svg", "curve", "plummer",
    "galaxy", "file", "points",
]  # fmt: skip


_GALAXY = {"when": ("shape", ("galaxy",)), "section": "Shape"}


class Group(Shaped):
    """Particles that are there from the start. Fluids and grains fill a solid shape at their own spacing."""

    shape: GroupShape = param("sphere", "How the particles are laid out.", section="Shape")
    position: Vector = with_limits(Shaped, "position", (-VAST, VAST))
    radius: float = with_limits(Shaped, "radius", (0, VAST))
    size: Vector = with_limits(Shaped, "size", (0, VAST))
    length: float = with_limits(Shaped, "length", (0, VAST))
    thickness: float = with_limits(Shaped, "thickness", (0, VAST))
    scale: float = with_limits(Shaped, "scale", (1e-6, VAST))
    data: PointData = param(
        {},
        "Each particle's position and, optionally, its velocity and mass. Without these, `file` gives them.",
        widget="arrays",
        when=("shape", ("points",)),
        section="Shape",
    )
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
        "Of all of them together. A file or `data` ignores it: each row has its own mass, or 1 kg.",
        unit="kg",
        limits=(0, 1e36),
        slider=(0.01, 100),
        log=True,
    )
    velocity: Vector = param(ORIGIN, "Added to each particle's own.", unit="m/s", slider=(-5, 5))
    scatter: float = param(0.0, "Adds a random velocity of up to this.", unit="m/s", limits=(0, FAR), slider=(0, 5))
    halo: float = param(0.7, "Share of the mass in a dark halo, whose value is 0.", limits=(0, 0.99), **_GALAXY)
    bulge: float = param(0.2, "Share of the stars in the central bulge.", limits=(0, 1), **_GALAXY)
    arms: int = param(0, "Spiral arms that the disc starts with.", limits=(0, 8), **_GALAXY)
    warmth: float = param(
        1.3, "Toomre's Q: below 1 the disc breaks into clumps, above 2 it grows no arms.", limits=(0, 4), **_GALAXY
    )
    shades: Interval = param(
        (0.1, 1.0),
        "The look's value at the centre and at the rim.",
        limits=(0, 1),
        widget="interval",
        when=("shape", ("plummer", "galaxy")),
        section="Shape",
    )

    look: Look | None = param(None, "How its particles look; by default, as the scene's `look` says.", section="Look")

    def __hash__(self) -> int:
        """Leaves out `data`, which can't be hashed."""
        return hash(tuple(value for key, value in self if key != "data"))
