"""Wavefront OBJ. Whole blocks of lines go to NumPy at once, which is what makes a million triangles quick.

The parser is ours because libraries misread ordinary files. trimesh 5.2 resolves relative indices from the end of the
file, so that two objects become one, and fails on tabs and on comments after a statement. tinyobjloader 2.0rc13 reads
a continued line, or a word that isn't a number, as 0.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from particles.formats.readers.common import ContentError, Doubles, Integers
from particles.formats.readers.geometry import TriangleMesh, check_indices, checked_mesh, linear_colors
from particles.formats.readers.numbers import count_by_line, line_ends, parse_numbers, pieces, starts_of, word_starts
from particles.formats.readers.polygons import triangulate

_BLOCK_LINES = 10_000
_SLASH = ord("/")


class _Statements:
    """The lines of an OBJ file, found by their keyword."""

    def __init__(self, text: bytes) -> None:
        self._text = b"".join([b"\n", *map(_tidied, pieces(text)), b"\n   "])
        self._starts = line_ends(self._text) + 1

    def lines(self, keyword: bytes) -> Integers:
        characters = np.frombuffer(self._text, np.uint8)
        matches = [characters[self._starts + place] == letter for place, letter in enumerate(keyword + b" ")]
        return np.flatnonzero(np.logical_and.reduce(matches))

    def blocks(self, keyword: bytes) -> Iterator[bytes]:
        """Those lines, in at least one block, with the keyword blanked out."""
        lines = self.lines(keyword)
        if len(lines) == 0:
            yield b""
        for first in range(0, len(lines), _BLOCK_LINES):
            yield self._block(lines[first : first + _BLOCK_LINES], len(keyword))

    def _block(self, lines: Integers, blanked: int) -> bytes:
        gaps = np.flatnonzero(np.diff(lines) > 1)
        begins, ends = self._starts[lines[np.r_[0, gaps + 1]]], self._starts[lines[np.r_[gaps, -1]] + 1]
        block = bytearray().join(self._text[a:b] for a, b in zip(begins.tolist(), ends.tolist(), strict=True))
        starts = starts_of(self._starts[lines + 1] - self._starts[lines])
        np.frombuffer(block, np.uint8)[starts[:, None] + np.arange(blanked)] = ord(" ")
        return bytes(block)


def _tidied(text: bytes) -> bytes:
    """Whole lines without tabs, comments, continuations or indentation."""
    if b"#" in text:
        text = re.sub(rb"#.*", b"", text)
    if b"\\" in text:
        text = text.replace(b"\\\n", b" ")
    return re.sub(rb"\n  *", b"\n", text.replace(b"\t", b" ")).lstrip(b" ")


def parse_obj(text: bytes) -> TriangleMesh:
    statements = _Statements(text)
    vertices, stored_colors = _vectors(statements.blocks(b"v"), "vertex")
    colors = None if stored_colors is None else linear_colors(stored_colors)
    normals, _ = _vectors(statements.blocks(b"vn"), "normal")
    corners = map(_corners, statements.blocks(b"f"))
    sides, vertex_numbers, normal_numbers = (np.concatenate(parts) for parts in zip(*corners, strict=True))
    if len(sides) == 0:
        return checked_mesh(vertices, sides, normals if len(normals) == len(vertices) else None, colors)

    vertex_of = _indices(vertex_numbers, statements, b"v", sides)
    triangles, _ = triangulate(vertices, vertex_of, sides)
    if len(normal_numbers) != len(vertex_numbers) or len(normals) == 0:
        return checked_mesh(vertices, vertex_of[triangles], None, colors)

    normal_of = _indices(normal_numbers, statements, b"vn", sides)
    check_indices(normal_of, len(normals), "normal")
    shared = np.zeros(len(vertices), np.int64)
    shared[vertex_of] = normal_of
    if (shared[vertex_of] == normal_of).all():
        return checked_mesh(vertices, vertex_of[triangles], normals[shared], colors)
    # Faces disagree about a vertex's normal, as along a hard edge, so each corner becomes a vertex of its own.
    points = checked_mesh(vertices, triangles[:0], None, colors).vertices
    return checked_mesh(points[vertex_of], triangles, normals[normal_of], None if colors is None else colors[vertex_of])


def _vectors(blocks: Iterable[bytes], item: str) -> tuple[Doubles, Doubles | None]:
    """The first three numbers of each line, and the next three if any line has them (white where not)."""
    parsed = ((parse_numbers(block), count_by_line(block, word_starts(block))) for block in blocks)
    values, counts = (np.concatenate(parts) for parts in zip(*parsed, strict=True))
    if (counts < 3).any():
        raise ContentError(f"{item} {np.argmax(counts < 3) + 1} has fewer than 3 numbers. Is the file cut short?")
    places, colored = starts_of(counts)[:, None] + np.arange(3), counts >= 6
    if not colored.any():
        return values[places], None
    colors = np.ones(places.shape)
    colors[colored] = values[places[colored] + 3]
    return values[places], colors


def _corners(block: bytes) -> tuple[Integers, Integers, Integers]:
    """From corners written v, v/t, v//n or v/t/n: how many each face has, then every v and every n."""
    spaced = block.replace(b"/", b" ")
    numbers, starts = parse_numbers(spaced, int), word_starts(spaced)
    if len(numbers) != len(starts):
        raise ContentError("a face has something other than whole numbers. Export it again.")
    characters = np.frombuffer(block, np.uint8)
    slashed = characters[starts - 1] == _SLASH
    is_normal = slashed & ((characters[starts - 2] == _SLASH) | np.roll(slashed, 1))
    return count_by_line(block, starts[~slashed]), numbers[~slashed], numbers[is_normal]


def _indices(numbers: Integers, statements: _Statements, keyword: bytes, sides: Integers) -> Integers:
    """Return indices from 0. OBJ counts from 1, or backwards from the face's own line when a number is negative."""
    if numbers.min(initial=0) >= 0:
        return numbers - 1
    defined = np.repeat(np.searchsorted(statements.lines(keyword), statements.lines(b"f")), sides)
    return np.where(numbers < 0, defined + numbers, numbers - 1)
