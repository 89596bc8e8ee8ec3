"""Counts, picture sizes and addresses, as they are typed on the command line."""

import re
from contextlib import suppress
from decimal import Decimal
from ipaddress import ip_address

from particles.errors import InputError
from particles.scene.model import MOST_PARTICLES
from particles.text import printable

OSC_ADDRESS = ("127.0.0.1", 9000)  # which only programs on this machine can reach
SIDES = (16, 16384)
_SMALLEST_SCALE = 0.25
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "b": 10**9}


def parse_count(text: str) -> int:
    """A number of particles: 250000, 250,000, 250k, 1.5M, 1e6 or 1G."""
    found = re.fullmatch(r"(\d{1,3}(?:[,_]\d{3})+|(?:\d+\.?\d*|\.\d+)(?:e\+?\d\d?)?) ?([kmgb]?)", text.strip().lower())
    count = Decimal(found[1].replace(",", "")) * _MULTIPLES[found[2]] if found else 0
    if not 1 <= count <= MOST_PARTICLES or count != int(count):
        raise InputError(
            f"'{printable(text)}' isn't a count. Write a whole number from 1 to {MOST_PARTICLES:,}, "
            "as in 250000, 250k or 16M."
        )
    return int(count)


def parse_size(text: str) -> tuple[int, int]:
    """A picture's width and height in pixels, from WxH."""
    found = re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)
    if not found or not all(SIDES[0] <= int(side) <= SIDES[1] for side in found.groups()):
        raise InputError(
            f"'{printable(text)}' isn't a size. Write WxH, each from {SIDES[0]} to {SIDES[1]}, as in 1920x1080."
        )
    return int(found[1]), int(found[2])


def parse_render_scale(text: str) -> float | None:
    """A share of a picture's width and height, or None for auto."""
    if text == "auto":
        return None
    with suppress(ValueError):
        if _SMALLEST_SCALE <= float(text) <= 1:
            return float(text)
    raise InputError(f"'{printable(text)}' isn't a render scale. Write auto, or a number from {_SMALLEST_SCALE} to 1.")


def parse_osc_address(text: str) -> tuple[str, int]:
    """Where to listen: PORT, which is on the loopback address, or ADDRESS:PORT."""
    host, colon, port = text.strip().rpartition(":")
    with suppress(ValueError):
        if 1 <= int(port) <= 65535:
            return str(ip_address(host.strip("[]") if colon else OSC_ADDRESS[0])), int(port)
    raise InputError(
        f"'{printable(text)}' isn't a place to listen for OSC. Write a port from 1 to 65535, as in 9000, "
        "or one of this machine's addresses and a port, as in 192.168.1.5:9000."
    )
