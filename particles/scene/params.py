"""How a parameter is declared, once. Validation, widgets, kernel blocks and the reference all derive from it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
)

FAR = 1e6  # the largest magnitude of a length, speed or strength; its cube still fits a float32
VAST = 1e15  # the largest length among bodies in orbit, some 7,000 au; its square still fits a float32
MOST_STOPS = 64

Widget = Literal[
    "auto", "direction", "interval", "color", "curve", "gradient", "file", "code", "count", "names", "arrays", "keys",
    "points", "typeface",
]  # fmt: skip


@dataclass(frozen=True)
class Spec:
    """What is known about a parameter besides its type and default."""

    help: str
    unit: str = ""
    limits: tuple[float, float] = (-FAR, FAR)  # allowed, for every number in the value
    slider: tuple[float, float] | None = None  # the usual part of that range
    log: bool = False  # the slider is logarithmic
    widget: Widget = "auto"
    when: tuple[str, tuple[object, ...]] | None = None  # it matters only while that key has one of these values
    section: str = ""  # groups the keys of a large table

    def applies_to(self, model: "Model") -> bool:
        return self.when is None or getattr(model, self.when[0]) in self.when[1]


def param(default: Any, help: str, **spec: Any) -> Any:
    """Declare a field of a model. The keywords are `Spec`'s."""
    field = Field(default, description=help)
    field.metadata.append(Spec(help, **spec))
    if not isinstance(default, bool | str | dict) and default != ():
        field.metadata.append(BeforeValidator(_refuse_truth))
    return field


class Model(BaseModel):
    """A table of a scene. Models are immutable: an edit makes a new one, so `is` tells what changed."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, defer_build=True)

    @field_validator("*", mode="after")
    @classmethod
    def _check_limits(cls, value: object, info: ValidationInfo) -> object:
        spec = specs(cls)[str(info.field_name)]
        low, high = spec.limits
        numbers = [stop[1] for stop in value] if spec.widget == "curve" and isinstance(value, tuple) else value
        for leaf in _leaves(numbers):
            if isinstance(leaf, int | float) and not isinstance(leaf, bool) and not low <= leaf <= high:
                raise ValueError(f"must be from {low:,.10g} to {high:,.10g} {spec.unit}".rstrip() + f", not {leaf}")
        return value


@cache
def specs(model: type[Model]) -> dict[str, Spec]:
    """The `Spec` of each of a model's keys, in order."""
    return {
        name: next(entry for entry in field.metadata if isinstance(entry, Spec))
        for name, field in model.model_fields.items()
    }


def with_limits(model: type[Model], key: str, limits: tuple[float, float]) -> Any:
    """Declare one of a base model's fields again, with other limits."""
    return param(model.model_fields[key].default, **vars(replace(specs(model)[key], limits=limits)))


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _refuse_truth(value: object) -> object:
    """Python would take true and false for 1 and 0."""
    if any(isinstance(leaf, bool) for leaf in _leaves(value)):
        raise ValueError("can't be true or false")
    return value


def _pair(value: object) -> object:
    return (value, value) if isinstance(value, int | float) else value


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("must be one number, or [least, most] in that order")
    return pair


def _nonzero(vector: tuple[float, float, float]) -> tuple[float, float, float]:
    if max(map(abs, vector)) < 1e-9:
        raise ValueError("is a direction, so it can't be [0, 0, 0]")
    return vector


def _is_channels(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) in (3, 4) and all(isinstance(c, int | float) for c in value)


def _hex_color(value: Any) -> str:
    if _is_channels(value) and all(0 <= channel <= 1 for channel in value):
        return "#" + "".join(f"{round(channel * 255):02x}" for channel in value)
    if isinstance(value, str) and re.fullmatch(r"#([0-9a-fA-F]{2}){3,4}", value):
        return value.lower()
    raise ValueError('must be a colour: "#rrggbb", "#rrggbbaa", or 3 or 4 numbers from 0 to 1')


def _curve_stops(value: object) -> object:
    return ((0.0, value),) if isinstance(value, int | float) else value


def _gradient_stops(value: object) -> object:
    if isinstance(value, str) or _is_channels(value):
        return ((0.0, value),)
    if isinstance(value, list | tuple) and all(isinstance(color, str) for color in value):
        return [(index / max(len(value) - 1, 1), color) for index, color in enumerate(value)]
    return value


def _rising(stops: tuple[tuple[float, Any], ...]) -> tuple[tuple[float, Any], ...]:
    places = [place for place, _ in stops]
    if not 1 <= len(places) <= MOST_STOPS or places != sorted(places) or places[0] < 0 or places[-1] > 1:
        raise ValueError(f"must have 1 to {MOST_STOPS} stops [place, value], whose places rise from 0 to 1")
    return stops


def _locate(value: object, info: ValidationInfo) -> object:
    if not isinstance(value, str):
        return value
    if "\0" in value:
        raise ValueError("isn't a file name")
    folder = Path((info.context or {}).get("folder", ""))
    # Before Python 3.13, Path.resolve raises on a link that loops. Reading the file says so better.
    return Path(os.path.realpath(folder / value.replace("\\", "/"))) if value else None


Vector = tuple[float, float, float]
Direction = Annotated[Vector, AfterValidator(_nonzero)]
Interval = Annotated[tuple[float, float], BeforeValidator(_pair), AfterValidator(_ordered)]
Color = Annotated[str, BeforeValidator(_hex_color)]  # sRGB
Curve = Annotated[tuple[tuple[float, float], ...], BeforeValidator(_curve_stops), AfterValidator(_rising)]
Gradient = Annotated[tuple[tuple[float, Color], ...], BeforeValidator(_gradient_stops), AfterValidator(_rising)]
File = Annotated[Path | None, BeforeValidator(_locate)]  # absolute; text is relative to the context's "folder"

ORIGIN: Vector = (0.0, 0.0, 0.0)
UP: Vector = (0.0, 1.0, 0.0)


def check_corners(low: Vector, high: Vector) -> None:
    if any(least >= most for least, most in zip(low, high, strict=True)):
        raise ValueError("min must be less than max on every axis")


class Item(Model):
    """A table that a scene can have several of."""

    name: str = param("", "What the overlay, and other tables, call it.")
    muted: bool = param(False, "Switches it off without deleting it.")
