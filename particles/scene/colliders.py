"""Colliders. Each `kind` has a function in kernels/world/colliders.h, which gets these keys as a struct."""

from typing import Annotated, Literal

from pydantic import Field

from particles.scene.params import FAR, ORIGIN, UP, Color, Direction, File, Item, Vector, param
from particles.scene.playback import Playback

_BOUNCING = {"when": ("response", ("bounce",)), "section": "Contact"}


class BaseCollider(Item):
    """What every collider has."""

    kind: str = param("", "Which collider this is.")
    position: Vector = param(ORIGIN, "Its centre, or any point of a plane.", unit="m", slider=(-5, 5))
    response: Literal["bounce", "stick", "kill"] = param(
        "bounce",
        "What becomes of a particle that hits it. Only an effect's can stick; the others bounce instead.",
        section="Contact",
    )
    bounce: float = param(0.5, "Share of the normal speed that is kept.", limits=(0, 1), **_BOUNCING)
    friction: float = param(
        0.0,
        "Coulomb's coefficient: sliding speed lost for each unit of normal impulse.",
        limits=(0, 10),
        slider=(0, 1),
        **_BOUNCING,
    )
    emitters: tuple[str, ...] = param(
        (),
        "Names of the emitters and groups whose particles meet it; none means all.",
        widget="names",
        section="Contact",
    )
    visible: bool = param(False, "Draw it, and hide the particles behind it.", section="Look")
    color: Color = param("#30343c", "Of its surface.", widget="color", when=("visible", (True,)), section="Look")
    gloss: float = param(
        0.0,
        "How much it mirrors the environment. Pale colours become metal, and dark ones glass.",
        limits=(0, 1),
        when=("visible", (True,)),
        section="Look",
    )
    holdout: bool = param(
        False, "It hides the particles behind it and stays clear, for the real object to show through.", section="Look"
    )


class Plane(BaseCollider):
    """An endless floor or wall. Particles stay on the side that the normal points to."""

    kind: Literal["plane"] = param("plane", "Which collider this is.")
    normal: Direction = param(UP, "Points away from the solid side.", slider=(-1, 1), widget="direction")


class Closed(BaseCollider):
    """A collider with an inside."""

    container: bool = param(False, "Keep particles inside it, not outside.")


class Sphere(Closed):
    """A ball. No particle is fast enough to pass through it."""

    kind: Literal["sphere"] = param("sphere", "Which collider this is.")
    radius: float = param(0.5, "Radius.", unit="m", limits=(1e-4, FAR), slider=(0.01, 5))


class Box(Closed):
    """A box. No particle is fast enough to pass through it."""

    kind: Literal["box"] = param("box", "Which collider this is.")
    size: Vector = param((1.0, 1.0, 1.0), "Edge lengths.", unit="m", limits=(1e-4, FAR), slider=(0.01, 10))
    rotation: Vector = param(ORIGIN, "Turn about x, then y, then z.", unit="°", slider=(-180, 180))


class Mesh(Closed):
    """Any mesh, through a baked field of signed distances."""

    kind: Literal["mesh"] = param("mesh", "Which collider this is.")
    file: File = param(None, "A PLY, OBJ, STL or glTF file.", widget="file")
    rotation: Vector = param(ORIGIN, "Turn about x, then y, then z.", unit="°", slider=(-180, 180))
    scale: float = param(1.0, "Multiplies the file's coordinates.", limits=(1e-6, FAR), slider=(0.01, 100), log=True)
    resolution: Literal[32, 64, 128, 256] = param(64, "Samples of the distance field along the longest side.")
    animation: Playback = param({}, "How a glTF file's animation plays.", section="Animation")


Collider = Annotated[Plane | Sphere | Box | Mesh, Field(discriminator="kind")]
