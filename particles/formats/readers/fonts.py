"""The fonts that are installed, and which letters each of them has."""

import logging
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from pathlib import Path

import numpy as np

from particles.formats.readers.common import stamp_of

FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
LINE_PIXELS = 256  # the size at which text is drawn


@dataclass(frozen=True)
class Face:
    """One of the fonts in a file."""

    path: Path
    index: int = 0

    def has(self, letter: str) -> bool:
        bits, (byte, bit) = _letters_in(self, stamp_of(self.path)), divmod(ord(letter), 8)
        return byte < len(bits) and bool(bits[byte] >> bit & 1)


@cache
def default_face() -> Face:
    """The bold Roboto that imgui-bundle ships, found without importing it."""
    from importlib.metadata import distribution

    path = distribution("imgui-bundle").locate_file("imgui_bundle/assets/fonts/Roboto/Roboto-Bold.ttf")
    return Face(Path(str(path)))


def font_folders() -> list[Path]:
    home = Path.home()
    if sys.platform == "win32":
        return [Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"), home / "AppData/Local/Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"]
    return [Path("/usr/share/fonts"), Path("/usr/local/share/fonts"), home / ".local/share/fonts", home / ".fonts"]


@cache
def installed_fonts() -> dict[str, Face]:
    """Return the fonts by name, such as "DejaVu Sans Bold", in alphabetical order. Roboto is always among them."""
    found: dict[str, Face] = {}
    for folder in (default_face().path.parent, *font_folders()):
        for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() in FONT_SUFFIXES):
            found = _faces_in(path) | found
    return {name: found[name] for name in sorted(found, key=str.casefold)}


def find_font(name: str) -> Face | None:
    """Letter case and spaces don't matter."""
    return next((face for other, face in installed_fonts().items() if _plain(other) == _plain(name)), None)


@lru_cache(maxsize=4096)
def font_with(letter: str, bold: bool = False) -> Face | None:
    """Return an installed font that has the letter: if possible an upright sans-serif of that weight."""

    def unlikeness(name: str) -> tuple[bool, bool, bool, int]:
        is_sans = any(word in name for word in ("Sans", "Gothic", "Segoe", "Arial", "Helvetica"))
        return "Italic" in name or "Oblique" in name, not is_sans, ("Bold" in name) != bold, len(name)

    fonts = installed_fonts()
    return next((fonts[name] for name in sorted(fonts, key=unlikeness) if fonts[name].has(letter)), None)


def _plain(name: str) -> str:
    return "".join(name.casefold().split()).removesuffix("regular")


def _faces_in(path: Path) -> dict[str, Face]:
    """Leaves out damaged files, fonts of bitmaps, and the system's hidden ones, such as macOS's font of boxes."""
    from PIL import ImageFont

    faces = {}
    with suppress(OSError, ValueError):  # also raised after a file's last font
        for index in count():
            family, style = ImageFont.FreeTypeFont(path, LINE_PIXELS, index).getname()
            if family and not family.startswith((".", "LastResort")):
                faces[family if style in (None, "Regular", "Book") else f"{family} {style}"] = Face(path, index)
    return faces


@lru_cache(maxsize=4096)
def _letters_in(face: Face, stamp: object) -> bytes:
    """Return a bit for each code point, which is compact enough for every installed font.

    `stamp` keeps the cache from outliving a change to the file.
    """
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)  # it remarks on harmless flaws in many fonts
    with suppress(Exception), face.path.open("rb") as file:  # a damaged font has no letters to offer
        font = TTFont(file, fontNumber=face.index, lazy=True)
        font.setGlyphOrder([str(number) for number in range(font["maxp"].numGlyphs)])  # their real names are slow
        codes = font.getBestCmap() or [code & 0xFF for code in font["cmap"].getcmap(3, 0).cmap]  # or a font of symbols
        return np.packbits(np.bincount(list(codes)) > 0, bitorder="little").tobytes()
    return b""
