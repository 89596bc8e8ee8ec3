"""Text as a picture. A letter that its font lacks comes from another font, or is left out and named."""

import difflib
import io
import math
import unicodedata
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from particles.errors import SceneError
from particles.files import read_bytes
from particles.formats.readers.cache import cached
from particles.formats.readers.common import MIB, Floats, blaming, stamp_of
from particles.formats.readers.fonts import LINE_PIXELS, Face, default_face, find_font, font_with, installed_fonts
from particles.scene.shapes import Alignment
from particles.text import printable

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

FONT_BYTES = 64 * MIB
_MOST_TEXT_PIXELS = 4_000_000
_MOST_NAMED = 8
_LINE_GAP = 4 / LINE_PIXELS  # of the font's size
_INDENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
_JOINED_SCRIPTS = range(0x0590, 0x1100)  # Hebrew to Myanmar, whose letters join or change places


@dataclass(frozen=True)
class TextStyle:
    typeface: str = ""
    align: Alignment = "center"
    letter_spacing: float = 0.0
    line_spacing: float = 1.0


@dataclass(frozen=True)
class _Piece:
    """Letters that are drawn together, from a place on their baseline."""

    letters: str
    font: "FreeTypeFont"
    x: float
    y: float

    def box(self) -> Floats:
        return np.add(self.font.getbbox(self.letters, anchor="ls"), (self.x, self.y) * 2, dtype=np.float32)


@cached
def draw_text(text: str, font: Path | None = None, style: TextStyle = TextStyle()) -> Floats:
    """Draw white text on a transparent background, cropped to the letters. Long texts are drawn smaller."""
    face = _face_for(font, style.typeface) or default_face()
    with blaming(face.path, "a TrueType or OpenType font"):
        ink = _ink(text, face, style)
    if ink is None:
        cause = " ".join(text_notices(text, font, style.typeface)) or "Type some letters that the font has."
        raise SceneError(f"The text '{printable(text)}' has nothing to draw. {cause}")
    pixels = np.ones((*ink.shape, 4), np.float32)
    pixels[..., 3] = ink
    return pixels


def text_notices(text: str, font: Path | None, typeface: str) -> list[str]:
    """Return a sentence about a font that is missing, and one about letters that no font has."""
    face, notices = _face_for(font, typeface), []
    if font and not stamp_of(font):
        stand_in = typeface if typeface and face else "Roboto Bold"
        notices.append(
            f"The font {printable(str(font), 300)} is missing, so {stand_in} stands in. Put it back, or choose another."
        )
    elif not face:
        known = {name.casefold(): name for name in installed_fonts()}
        nearest = difflib.get_close_matches(typeface[:99].casefold(), known, n=1, cutoff=0.75)
        hint = f"Did you mean '{known[nearest[0]]}'?" if nearest else "Install it, or choose another."
        notices.append(f"The font '{printable(typeface)}' isn't installed, so Roboto Bold stands in. {hint}")
    own = face or default_face()
    if lost := [
        letter for letter in dict.fromkeys("".join(_lines(text))) if _has_ink(letter) and not _font_for(letter, own)
    ]:
        names = ", ".join(map(_name_of, lost[:_MOST_NAMED])) + ", …" * (len(lost) > _MOST_NAMED)
        notices.append(f"No installed font has {names}, which the text leaves out. Install or name a font that does.")
    return notices


def _name_of(letter: str) -> str:
    name = unicodedata.name(letter, "")
    return f"U+{ord(letter):04X}" + (f" {name}" if name and not name.startswith("CJK") else "")


def _face_for(font: Path | None, typeface: str) -> Face | None:
    if font and stamp_of(font):
        return Face(font)
    return find_font(typeface) if typeface else default_face()


def _font_for(letter: str, own: Face) -> Face | None:
    if not _has_ink(letter):
        return own if own.has(letter) else None
    return next((face for face in (own, default_face()) if face.has(letter)), None) or font_with(
        letter, own == default_face()
    )


def _has_ink(letter: str) -> bool:
    """Spaces, joiners and variation selectors have none."""
    return unicodedata.category(letter) not in ("Zs", "Cc", "Cf") and not 0xFE00 <= ord(letter) <= 0xFE0F


def _lines(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).expandtabs(4).splitlines()


def _runs(line: str, own: Face) -> list[tuple[Face, str]]:
    """Split a line by font, from left to right. Spaces and accents stay with the letter before them if they can."""
    chosen: list[tuple[Face, str]] = []
    for letter in line:
        follows = chosen and unicodedata.category(letter)[0] in "ZMC" and chosen[-1][0].has(letter)
        if face := chosen[-1][0] if follows else _font_for(letter, own):
            chosen.append((face, letter))
        elif letter.isspace():
            chosen.append((default_face(), " "))
    runs = [(face, "".join(letter for _, letter in run)) for face, run in groupby(chosen, lambda pair: pair[0])]
    direction = next((kind for kind in map(unicodedata.bidirectional, line) if kind in ("L", "R", "AL")), "L")
    return runs if direction == "L" else runs[::-1]


def _spaced_parts(run: str) -> list[str]:
    """Split a run wherever room may be added: between letters, unless they belong to a script that joins them."""
    if any(ord(letter) in _JOINED_SCRIPTS for letter in run):
        return [run]
    starts = [at for at, letter in enumerate(run) if not at or unicodedata.category(letter)[0] not in "MC"]
    return [run[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _lay_out(text: str, own: Face, style: TextStyle, size: float) -> list[_Piece]:
    from PIL import ImageFont

    fonts = {own: ImageFont.truetype(io.BytesIO(read_bytes(own.path, FONT_BYTES, SceneError)), size, own.index)}
    leading = (fonts[own].getbbox("A")[3] + _LINE_GAP * size) * style.line_spacing
    pieces, gap = [], style.letter_spacing * size
    for number, line in enumerate(_lines(text)):
        row, x = [], 0.0
        for face, run in _runs(line, own):
            font = fonts[face] = fonts.get(face) or ImageFont.FreeTypeFont(face.path, size, face.index)
            parts = _spaced_parts(run) if gap else [run]
            for part, following in zip(parts, [*parts[1:], ""], strict=True):
                row.append(_Piece(part, font, x, number * leading))
                x += font.getlength(part + following) - font.getlength(following) + gap  # so that kerning counts
        pieces += [replace(piece, x=piece.x - (x - gap) * _INDENTS[style.align]) for piece in row]
    return pieces


def _ink(text: str, face: Face, style: TextStyle) -> Floats | None:
    from PIL import Image, ImageDraw

    def measured(size: float) -> tuple[list[_Piece], list[int]]:
        pieces = _lay_out(text, face, style, size)
        boxes = np.array([piece.box() for piece in pieces] or [np.zeros(4, np.float32)])
        low, high = np.floor(boxes[:, :2].min(axis=0)), np.ceil(boxes[:, 2:].max(axis=0))
        return pieces, [*map(int, low), *map(int, high - low)]

    pieces, (left, top, width, height) = measured(LINE_PIXELS)
    if width * height > _MOST_TEXT_PIXELS:
        pieces, (left, top, width, height) = measured(
            max(1, LINE_PIXELS * math.sqrt(_MOST_TEXT_PIXELS / width / height))
        )
    canvas = Image.new("L", (width + 2, height + 2))
    for piece in pieces:
        ImageDraw.Draw(canvas).text((round(piece.x - left), round(piece.y - top)), piece.letters, 255, piece.font, "ls")
    box = canvas.getbbox()
    return np.asarray(canvas.crop(box), np.float32) / np.float32(255) if box else None
