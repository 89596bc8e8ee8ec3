"""How particles look."""

from typing import Literal

from particles.scene.drivers import Driver
from particles.scene.params import FAR, VAST, Curve, File, Gradient, Interval, Model, param

Along = Literal["life", "speed", "value"]
Shape = Literal["glow", "disc", "puff", "flame", "flare", "star", "ring", "sphere", "mesh", "liquid"]

GENERATED_SHAPES = ("puff", "flame", "flare", "star", "ring")  # sprites whose pictures are built in
SPRITE_SHAPES = ("glow", "disc", *GENERATED_SHAPES)

_ALONG = "life, speed, or value: a random number in an effect, and the solver's own quantity elsewhere."
_DRIVERS = {"section": "Drivers"}


class Look(Model):
    """How particles look. A particle gives the same light in both renderers: its colour times its area."""

    size: float = param(0.02, "Diameter.", unit="m", limits=(0, VAST), slider=(0.0005, 2), log=True)
    size_variation: float = param(0.0, "Share by which a particle may be smaller.", limits=(0, 1))
    size_curve: Curve = param(1.0, "Multiplies the size.", limits=(0, 100), slider=(0, 2), widget="curve")
    size_by: Along = param("life", f"What runs along the size curve: {_ALONG}")
    color: Gradient = param("#9cc8ff", "Colour and opacity.", widget="gradient")
    color_by: Along = param("life", f"What runs along the gradient: {_ALONG}")
    speed_range: Interval = param(
        (0.0, 5.0), "The speeds at a curve's two ends.", unit="m/s", limits=(0, FAR), slider=(0, 20), widget="interval"
    )
    brightness: float = param(1.0, "Multiplies the colour.", limits=(0, FAR), slider=(0.001, 100), log=True)
    twinkle: float = param(0.0, "How deeply each particle flickers.", limits=(0, 1))
    stretch: float = param(
        0.0, "Draws each particle along this much of its motion.", unit="s", limits=(0, 10), slider=(0, 0.3)
    )
    shape: Shape = param(
        "glow",
        "A soft glow, a flat disc, a built-in picture, a solid sphere or mesh, or part of one refracting surface.",
        section="Sprite",
    )
    mesh: File = param(
        None, "The mesh that each particle is.", widget="file", section="Sprite", when=("shape", ("mesh",))
    )
    blend: Literal["additive", "alpha"] = param(
        "additive",
        "Light adds up, or nearer particles cover farther ones.",
        section="Sprite",
        when=("shape", SPRITE_SHAPES),
    )
    lit: bool = param(False, "The lamp and nearby fire light it, and it casts and takes shadows.", section="Sprite")
    distortion: float = param(
        0.0, "How much it bends the picture behind it, as hot air does.", limits=(0, 1), section="Sprite"
    )
    texture: File = param(None, "A picture to draw in place of the shape.", widget="file", section="Sprite")
    flipbook: tuple[int, int] = param(
        (1, 1), "Columns and rows of frames in the texture.", limits=(1, 64), slider=(1, 16), section="Sprite"
    )
    flipbook_cycles: float = param(
        1.0,
        "Times that the frames play in a life; at 0, each particle keeps a random one.",
        limits=(0, 1000),
        slider=(0, 10),
        section="Sprite",
    )
    angle: Interval = param(0.0, "Turn at birth.", unit="°", limits=(-360, 360), widget="interval", section="Sprite")
    spin: Interval = param(0.0, "Rate of turning.", unit="°/s", slider=(-360, 360), widget="interval", section="Sprite")
    softness: float = param(
        0.0,
        "Distance over which a particle fades into a drawn collider.",
        unit="m",
        limits=(0, FAR),
        slider=(0, 1),
        section="Sprite",
    )
    ribbon: float = param(
        0.0,
        "Length of the ribbon that an effect's particle leaves.",
        unit="s",
        limits=(0, 60),
        slider=(0, 4),
        section="Sprite",
    )
    ribbon_texture: File = param(
        None, "A picture along the ribbon, whose right end is the particle.", widget="file", section="Sprite"
    )
    size_driver: Driver | None = param(None, "Multiplies the size.", **_DRIVERS)
    opacity_driver: Driver | None = param(None, "Multiplies the opacity.", **_DRIVERS)
    brightness_driver: Driver | None = param(None, "Multiplies the brightness.", **_DRIVERS)
    color_driver: Driver | None = param(None, "The place along the gradient, in place of `color_by`.", **_DRIVERS)
    angle_driver: Driver | None = param(None, "Adds to a texture's angle, in whole turns.", **_DRIVERS)
    frame_driver: Driver | None = param(None, "A flipbook's frame: 0 is the first, and 1 the last.", **_DRIVERS)

    @property
    def drivers(self) -> tuple[Driver | None, ...]:
        """In the order of kernels/drawable.h's enum Driven."""
        multipliers = self.size_driver, self.opacity_driver, self.brightness_driver
        return *multipliers, self.color_driver, self.angle_driver, self.frame_driver

    @property
    def files(self) -> tuple[File, ...]:
        return self.mesh, self.texture, self.ribbon_texture

    @property
    def is_driven(self) -> bool:
        multiplied = self.size_driver or self.opacity_driver or self.brightness_driver
        return bool(multiplied or self.color_driver or self.angle_driver or self.frame_driver)

    @property
    def needs_birth_place(self) -> bool:
        return any(driver and driver.needs_birth_place for driver in self.drivers)
