"""The settings of the `granular` solver."""

from typing import Literal

from particles.scene.params import Model, param


class Granular(Model):
    """Spheres that push each other apart like damped springs, and grip each other by Coulomb friction."""

    radius: float = param(
        0.02,
        "Of the largest grain. Groups are filled at a little over twice this, and it sets the look's size.",
        unit="m",
        limits=(1e-5, 1e3),
        slider=(0.002, 0.2),
        log=True,
    )
    variation: float = param(
        0.15, "Share by which a grain may be smaller. Equal grains settle into crystals.", limits=(0, 0.5)
    )
    density: float = param(
        2600.0,
        "Of a grain's material. It sets their mass where they come from an emitter or meet a liquid.",
        unit="kg/m³",
        limits=(50, 1e5),
        slider=(200, 8000),
    )
    friction: float = param(
        0.5,
        "Coulomb's coefficient between grains, and against the bounds. A collider has its own.",
        limits=(0, 10),
        slider=(0, 1.5),
    )
    rolling: float = param(
        0.15,
        "Resistance to rolling, as of grains that aren't quite round: the greatest torque, over load times radius.",
        limits=(0, 10),
        slider=(0, 0.5),
    )
    bounce: float = param(0.4, "Share of the speed of approach that two grains keep.", limits=(0.15, 1))
    sound_speed: float = param(
        20.0,
        "How fast a push travels through the grains. More makes them harder, and takes as many more sub-steps.",
        unit="m/s",
        limits=(0.01, 1e4),
        slider=(2, 100),
        log=True,
    )
    value: Literal["layer", "load"] = param(
        "layer", "The look's value: a grain's place in the order of filling, bottom first, or how hard it is squeezed."
    )
