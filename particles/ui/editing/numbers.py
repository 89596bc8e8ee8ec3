"""Slider ranges, and formatting and parsing numbers."""

import math
import re
from dataclasses import dataclass

from particles.scene.params import FAR, Spec

_MULTIPLES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_MILLI_UNITS = ("m", "s", "m/s", "m/s²")  # before these, an m is a thousandth and not a million


@dataclass(frozen=True)
class Scale:
    """Maps a slider's usual range to shares from 0 to 1. A drag may go on past either end, as far as the limits."""

    low: float
    high: float
    limits: tuple[float, float]
    log: bool = False
    whole: bool = False
    unit: str = ""

    @classmethod
    def of(cls, spec: Spec, *, whole: bool = False) -> "Scale":
        """Return a parameter's scale. Its limits stand in for a missing slider range only if both are finite."""
        low, high = spec.limits
        usual = spec.slider or (low if low > -FAR else -10.0, high if high < FAR else max(low, 0.0) + 10.0)
        return cls(*usual, spec.limits, spec.log, whole, spec.unit)

    def share(self, value: float) -> float:
        low = self._warp(self.low)
        return (self._warp(value) - low) / (self._warp(self.high) - low)

    def within_limits(self, share: float) -> float:
        return min(max(share, self.share(self.limits[0])), self.share(self.limits[1]))

    def value(self, share: float) -> float:
        """Return the value at a share of the range, rounded to a few digits so that saved scenes stay readable."""
        low = self._warp(self.low)
        warped = low + self.within_limits(share) * (self._warp(self.high) - low)
        if self.log:
            value = float(f"{math.sinh(warped) * self._knee:.3g}")
        else:
            value = round(warped, 3 - math.floor(math.log10(self.high - self.low)))
        value = min(max(value, self.limits[0]), self.limits[1])
        return round(value) if self.whole else value + 0.0

    @property
    def _knee(self) -> float:
        """A logarithmic scale turns linear below this, so that it can reach and cross 0."""
        return self.low / 10 if self.low > 0 else min(self.high / 1000, 1.0)

    def _warp(self, value: float) -> float:
        return math.asinh(value / self._knee) if self.log else value


def brief(value: float) -> str:
    """At most four digits: 0.0025, 9.81, 250k, 1.5M, 2e+30."""
    for suffix, multiple, start in (("G", 1e9, 9.9995e8), ("M", 1e6, 9.9995e5), ("k", 1e3, 9999.5)):
        if start <= abs(value) < 9.9995e11:
            return f"{value / multiple:.4g}{suffix}"
    return f"{value + 0.0:.4g}"


def brief_time(seconds: float) -> str:
    """The playhead's time, without its unit: 4.87, 6.545M."""
    return f"{seconds:.2f}" if seconds < 1000 else brief(seconds)


def parse_number(text: str, unit: str = "") -> float | None:
    """Reads 1.5, 1,5, 250,000, 250k, 1e-3, 1/60 and 5 mm, with or without the unit. None if it is no number."""
    text = text.strip()
    if unit in _MILLI_UNITS and text.endswith(f"m{unit}"):
        thousandths = parse_number(text.removesuffix(f"m{unit}"))
        return None if thousandths is None else float(f"{thousandths / 1000:.15g}")
    text = text.removesuffix(unit).replace(" ", "").replace("−", "-").lower()
    above, slash, below = text.partition("/")
    top, bottom = _plain(above), _plain(below) if slash else 1.0
    return top / bottom if top is not None and bottom and math.isfinite(top / bottom) else None


def _plain(text: str) -> float | None:
    thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    found = re.fullmatch(
        r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)([kmg]?)", text.replace(",", "" if thousands else ".")
    )
    return float(f"{float(found[1]) * _MULTIPLES[found[2]]:.15g}") if found else None
