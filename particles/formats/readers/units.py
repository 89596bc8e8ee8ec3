"""The units of length, speed and mass that a table's headings can name."""

import re
import unicodedata
from typing import Literal

Quantity = Literal["length", "speed", "mass"]

EXAMPLES: dict[Quantity, str] = {"length": "m, mm, km or au", "speed": "m/s, km/h or au/d", "mass": "kg, g or Msun"}


def _spellings(sizes: dict[str, float]) -> dict[str, float]:
    return {name: size for names, size in sizes.items() for name in names.split()}


_METRES = _spellings(
    {
        "m metre meter": 1,
        "km kilometre kilometer": 1e3,
        "dm": 0.1,
        "cm centimetre centimeter": 0.01,
        "mm millimetre millimeter": 1e-3,
        "μm um micron micrometre micrometer": 1e-6,
        "nm nanometre nanometer": 1e-9,
        "å angstrom": 1e-10,
        "in inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard": 0.9144,
        "mi mile": 1609.344,
        "au": 149_597_870_700,
        "ly lightyear": 9.4607304725808e15,
        "pc parsec": 3.0856775814913673e16,
        "kpc": 3.0856775814913673e19,
        "mpc": 3.0856775814913673e22,
    }
)
_YEAR = 365.25 * 86_400
_SECONDS = _spellings(
    {"s sec second": 1, "ms": 1e-3, "min minute": 60, "h hr hour": 3600, "d day": 86_400, "yr year": _YEAR}
    | {"myr": 1e6 * _YEAR, "gyr": 1e9 * _YEAR}
)
_KILOGRAMS = _spellings(
    {
        "kg kilogram": 1,
        "g gram": 1e-3,
        "mg milligram": 1e-6,
        "μg ug": 1e-9,
        "t tonne": 1e3,
        "lb lbs pound": 0.45359237,
        "oz ounce": 0.028349523125,
        "msun msol m☉ m⊙ solmass solarmass solarmasses": 1.98841e30,
        "mjup jupitermass jupitermasses": 1.89812e27,
        "mearth m⊕ earthmass earthmasses": 5.97217e24,
    }
)
_SPEEDS = {"mph": "mi/h", "kph": "km/h", "kmh": "km/h", "mps": "m/s"}


def size_in_si(unit: str, quantity: Quantity) -> float | None:
    """Return how many metres, m/s or kilograms `unit` is, or None if it isn't a known unit of `quantity`."""
    text = unicodedata.normalize("NFKC", unit).replace("−", "-").strip(" ()[]")
    if text in ("", "-", "1"):
        return 1.0
    if text.startswith(("Mm", "Mg")):  # mega or milli, depending on who wrote it
        return None
    text = text.lower()
    if power := re.fullmatch(r"(?:10\^|1e)([-+]?\d\d?)[ *×]*(\D.*)", text):  # as in "10^24 kg"
        size = size_in_si(power[2], quantity)
        return size and size * 10.0 ** int(power[1])
    if quantity != "speed":
        return _look_up(text, _METRES if quantity == "length" else _KILOGRAMS)
    text = _SPEEDS.get(text, text)
    ratio = re.fullmatch(r"(\w+?)(?: ?/ ?|[ _]per[ _]|_)(\w+)", text) or re.fullmatch(r"(\w+)[ .·*](\w+)\^?-1", text)
    if ratio and (length := _look_up(ratio[1], _METRES)) and (time := _look_up(ratio[2], _SECONDS)):
        return length / time
    return None


def _look_up(name: str, sizes: dict[str, float]) -> float | None:
    name = re.sub(r"[ _-]", "", name)
    return sizes.get(name) or (sizes.get(name.removesuffix("s")) if len(name) > 3 else None)
