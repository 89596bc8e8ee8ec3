"""Drivers: a value for each particle, from its age, speed or place. kernels/driver.h evaluates them."""

from typing import Literal

from particles.scene.params import FAR, ORIGIN, Curve, Direction, Interval, Model, Vector, param

DriverInput = Literal["life", "age", "speed", "position", "distance", "travel", "noise", "random"]


class Driver(Model):
    """Gives each particle a value. Its input runs through the range, and that along the curve."""

    by: DriverInput = param(
        "life",
        "The input: the share of its life that is over; its age or speed; how far it is from `position` along `axis`, "
        "or in any direction; how far from its birth place; or noise or its own random number, from 0 to 1.",
    )
    range: Interval = param(
        (0.0, 1.0),
        "The inputs at the curve's two ends. One number makes a hard edge.",
        slider=(-5, 5),
        widget="interval",
    )
    sweep: float = param(0.0, "Moves the range with time, as a wipe does.", unit="/s", slider=(-2, 2))
    curve: Curve = param(((0.0, 0.0), (1.0, 1.0)), "The value along the range.", slider=(0, 2), widget="curve")
    position: Vector = param(
        ORIGIN,
        "Where the input is measured from.",
        unit="m",
        slider=(-5, 5),
        when=("by", ("position", "distance", "noise")),
    )
    axis: Direction = param(
        (1.0, 0.0, 0.0), "Along which the input rises.", slider=(-1, 1), widget="direction", when=("by", ("position",))
    )
    at_birth: bool = param(False, "Go by where an effect's particle was born, not where it is.")
    noise: float = param(0.0, "Adds noise of up to this, either way, to the input.", limits=(0, FAR), slider=(0, 2))
    noise_scale: float = param(
        0.5, "Size of the noise's patches.", unit="m", limits=(1e-4, FAR), slider=(0.01, 20), log=True
    )
    noise_speed: float = param(0.0, "How quickly the noise changes.", unit="/s", limits=(-1000, 1000), slider=(0, 2))

    @property
    def needs_birth_place(self) -> bool:
        return self.at_birth or self.by == "travel"
