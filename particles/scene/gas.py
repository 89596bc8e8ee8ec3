"""The settings of the `gas` solver, and the grid that they describe."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import model_validator

from particles.scene.params import FAR, Color, Gradient, Model, Vector, check_corners, param

AIR_TEMPERATURE = 293.0  # kelvins; every `heat` counts from here
FEWEST_CELLS = 4  # along the longest side
HOTTEST = 10_000.0

SliceField = Literal["none", "smoke", "heat", "fuel", "speed", "vorticity", "pressure", "expansion"]

# Each field's unit, and the value that a slice shows brightest unless `slice_range` names another.
SLICE_SCALES: dict[SliceField, tuple[str, float]] = {
    "smoke": ("", 1.0),
    "heat": ("K", 2000.0),
    "fuel": ("", 1.0),
    "speed": ("m/s", 5.0),
    "vorticity": ("/s", 50.0),
    "pressure": ("Pa", 5.0),
    "expansion": ("/s", 10.0),
}

_CELLS = {"limits": (FEWEST_CELLS, FAR), "slider": (16, 512), "log": True}
_RATE = {"unit": "/s", "limits": (0, 1000), "slider": (0, 5)}
_GAIN = {"limits": (0, 1000), "slider": (0, 4)}
_SLICED = {"when": ("slice", tuple(SLICE_SCALES)), "section": "Slice"}


class GasBudget(Model):
    """The resolution where none is given, by kind of device. An integrated GPU gets the geometric mean."""

    cpu: int = param(48, "On a CPU.", **_CELLS)
    gpu: int = param(192, "On a discrete GPU, as far as its memory allows.", **_CELLS)


class GasLook(Model):
    """How the smoke and the fire look."""

    color: Color = param("#c8c8c8", "Of the smoke. An emitter's palette tints it.", widget="color", section="Smoke")
    density: float = param(
        8.0,
        "A metre of smoke with a density of 1 lets exp(−this) of the light through.",
        unit="/m",
        limits=(0, FAR),
        slider=(0.1, 200),
        log=True,
        section="Smoke",
    )
    shadow: float = param(1.0, "Multiplies the density by which smoke shades itself.", **_GAIN, section="Smoke")
    ambient: float = param(1.0, "Multiplies the sky's light on the smoke.", **_GAIN, section="Smoke")
    anisotropy: float = param(
        0.2, "Above 0, smoke is brighter against the lamp; below, with it.", limits=(-0.9, 0.9), section="Smoke"
    )
    edge_fade: float = param(
        0.08,
        "Share of the box's longest side over which the gas fades out before an open wall.",
        limits=(0, 0.5),
        section="Smoke",
    )

    fire: Literal["black-body", "gradient"] = param(
        "black-body", "Hot gas glows as a black body does, or in colours of your own.", section="Fire"
    )
    fire_color: Gradient = param(
        [[0.25, "#0010ff00"], [0.6, "#1060ff"], [1, "#b0e8ff"]],
        "The light and the opacity of the flames, from the air's temperature to the flame's.",
        widget="gradient",
        when=("fire", ("gradient",)),
        section="Fire",
    )
    temperature_scale: float = param(
        1.0,
        "Multiplies the temperature that picks the colour: less is redder, and more is whiter.",
        limits=(0.25, 10),
        slider=(0.5, 3),
        when=("fire", ("black-body",)),
        section="Fire",
    )
    brightness: float = param(
        6.0,
        "The light of thick fire at 2,000 K, or at the gradient's white.",
        limits=(0, FAR),
        slider=(0.01, 100),
        log=True,
        section="Fire",
    )
    flame_density: float = param(
        2.0,
        "How thick a flame is without any smoke, as `density` measures it.",
        unit="/m",
        limits=(0, FAR),
        slider=(0.1, 200),
        log=True,
        section="Fire",
    )
    glow: float = param(
        1.0, "Multiplies the fire's light on smoke, colliders and lit particles.", **_GAIN, section="Fire"
    )

    slice: SliceField = param("none", "Shows one field on a plane, in place of the gas.", section="Slice")
    slice_axis: Literal["x", "y", "z"] = param("z", "The axis that the plane faces.", **_SLICED)
    slice_place: float = param(0.5, "Where the plane lies, across the box.", limits=(0, 1), **_SLICED)
    slice_range: float = param(
        0.0,
        "The value that shows brightest; 0 picks a usual one. Negative values are blue.",
        limits=(0, FAR),
        slider=(0, 3000),
        log=True,
        **_SLICED,
    )

    @property
    def slice_scale(self) -> tuple[str, float]:
        """The unit of the slice's field, and the value that shows brightest."""
        unit, usual = SLICE_SCALES.get(self.slice, ("", 1.0))
        return unit, self.slice_range or usual


class Gas(Model):
    """A box of air, in which emitters release smoke, heat and fuel."""

    min: Vector = param((-2.0, 0.0, -2.0), "The box's lowest corner.", unit="m", slider=(-10, 10))
    max: Vector = param((2.0, 5.0, 2.0), "Its highest corner.", unit="m", slider=(-10, 10))
    resolution: int | None = param(None, "Cubic cells along the longest side; by default, the budget's.", **_CELLS)
    budget: GasBudget = param({}, "The resolution where none is given.", section="Budget")
    walls: Literal["open", "floor", "closed"] = param(
        "open", "Gas passes through every wall, through all but the floor, or through none."
    )

    buoyancy: float = param(
        1.0, "Multiplies the lift that hot air has on Earth.", limits=(-1000, 1000), slider=(0, 5), section="Motion"
    )
    weight: float = param(
        0.0, "Pulls smoke with a density of 1 down; negative lifts it.", unit="m/s²", slider=(-5, 5), section="Motion"
    )
    vorticity: float = param(
        2.0,
        "Vorticity confinement: spins up the smallest eddies, which a grid wears down.",
        **_RATE | {"slider": (0, 20)},
        section="Motion",
    )
    turbulence: float = param(
        0.0, "Stirs the smoke and the fire at random.", unit="m/s²", limits=(0, FAR), slider=(0, 30), section="Motion"
    )
    turbulence_scale: float = param(
        0.3, "Size of its largest swirls.", unit="m", limits=(1e-4, FAR), slider=(0.02, 5), log=True, section="Motion"
    )
    turbulence_speed: float = param(1.0, "How quickly they change.", **_RATE, section="Motion")
    drag: float = param(0.0, "Rate at which all of the air slows down.", **_RATE, section="Motion")
    viscosity: float = param(
        0.0,
        "Kinematic viscosity. That of real air, 0.000015, is too little to show.",
        unit="m²/s",
        limits=(0, 1000),
        slider=(0, 0.02),
        section="Motion",
    )

    dissipation: float = param(0.2, "Rate at which smoke fades.", **_RATE, section="Fading")
    cooling: float = param(0.5, "Rate at which heat fades.", **_RATE, section="Fading")
    radiation: float = param(
        0.5, "Adds this to the cooling at a heat of 1,000 K, and eight times it at 2,000 K.", **_RATE, section="Fading"
    )

    ignition: float = param(
        200.0,
        "The heat above which fuel burns. It reaches its full rate at one and a half times this.",
        unit="K",
        limits=(0, HOTTEST),
        slider=(0, 1500),
        section="Combustion",
    )
    burn_rate: float = param(
        4.0,
        "Rate at which fuel burns. Where there is more than 1, only that much finds air.",
        **_RATE | {"slider": (0, 20)},
        section="Combustion",
    )
    flame_heat: float = param(
        2000.0,
        "The heat that burning drives the gas towards.",
        unit="K",
        limits=(1, HOTTEST),
        slider=(500, 4000),
        section="Combustion",
    )
    soot: float = param(0.5, "The smoke that a fuel of 1 leaves.", **_GAIN, section="Combustion")
    expansion: float = param(
        0.5, "Volumes by which gas swells as a fuel of 1 burns.", limits=(0, 1000), slider=(0, 10), section="Combustion"
    )

    substeps: int = param(1, "Parts into which each step is cut.", limits=(1, 16), slider=(1, 4), section="Accuracy")
    cycles: int = param(
        2, "Multigrid cycles of each pressure solve.", limits=(1, 16), slider=(1, 6), section="Accuracy"
    )

    look: GasLook = param({}, "How the smoke and the fire look.", section="Look")

    @model_validator(mode="after")
    def _check_box(self) -> Self:
        check_corners(self.min, self.max)
        if max(high - low for low, high in zip(self.min, self.max, strict=True)) < 1e-3:
            raise ValueError("the box from min to max must be at least 0.001 m long")
        return self


@dataclass(frozen=True)
class GasGrid:
    """Whole cubic cells. The shorter sides are rounded to those, about their middle; the floor stays where it is."""

    low: Vector
    cell: float
    size: tuple[int, int, int]

    @classmethod
    def of(cls, gas: Gas, resolution: int | None = None) -> Self:
        sides = [high - low for low, high in zip(gas.min, gas.max, strict=True)]
        cell = max(sides) / (resolution or gas.resolution or gas.budget.cpu)
        nx, ny, nz = (max(round(side / cell), 2) for side in sides)
        x, y, z = gas.min
        return cls((x + (sides[0] - nx * cell) / 2, y, z + (sides[2] - nz * cell) / 2), cell, (nx, ny, nz))

    @property
    def high(self) -> Vector:
        x, y, z = (low + cells * self.cell for low, cells in zip(self.low, self.size, strict=True))
        return x, y, z

    @property
    def cells(self) -> int:
        return self.size[0] * self.size[1] * self.size[2]

    @property
    def longest(self) -> float:
        return max(self.size) * self.cell

    @property
    def description(self) -> str:
        return " × ".join(f"{cells:,}" for cells in self.size) + " cells"
