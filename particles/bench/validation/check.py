"""What a validation experiment gives."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Curve:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    points: bool = False  # separate marks, not a line


@dataclass(frozen=True)
class Check:
    name: str  # a short file-safe name for the plot
    title: str
    target: str  # what must hold, as in "within 20% of the measured front"
    measured: str  # what did, as in "8.1% at worst"
    passed: bool
    x_label: str
    y_label: str
    curves: Sequence[Curve]
