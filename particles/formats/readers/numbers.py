"""Millions of numbers written as text, parsed without a Python loop."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import ContentError, Integers
from particles.text import printable

_PIECE_BYTES = 2**19


def pieces(text: bytes) -> Iterator[bytes]:
    """`text` in runs of whole lines: small enough for the processor's cache, and for other threads to get a turn."""
    start = 0
    while end := text.find(b"\n", start + _PIECE_BYTES) + 1:
        yield text[start:end]
        start = end
    yield text[start:]


def parse_numbers(text: bytes, kind: type[float] | type[int] = float) -> NDArray[Any]:
    """Every number in `text`, which has nothing else but white space."""
    return np.concatenate([_parse_piece(piece, kind) for piece in pieces(text)])


def _parse_piece(text: bytes, kind: type[float] | type[int]) -> NDArray[Any]:
    if text.isspace():  # NumPy would make a number up
        return np.empty(0, kind)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "string or file could not be read")  # only a warning before NumPy 2.3
        try:
            return np.fromstring(text, dtype=np.int64 if kind is int else np.float64, sep=" ")
        except (ValueError, DeprecationWarning) as cause:
            word = printable(_first_bad_word(text, kind))
            expected = "a whole number" if kind is int else "a number"
            raise ContentError(f"has '{word}' where {expected} should be. Export it again.") from cause


def word_starts(text: bytes) -> Integers:
    """Where each run of characters other than white space begins."""
    solid = np.frombuffer(b" " + text, np.uint8) > ord(" ")
    return np.flatnonzero(solid[1:] > solid[:-1])


def line_ends(text: bytes) -> Integers:
    return np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))


def count_by_line(text: bytes, places: Integers) -> Integers:
    """How many of the sorted `places` lie in each line of `text`, which ends with a line break."""
    return np.diff(np.searchsorted(places, line_ends(text)), prepend=0)


def starts_of(counts: Integers) -> Integers:
    """Where each run begins when runs of these lengths are laid end to end."""
    starts: Integers = np.cumsum(counts) - counts
    return starts


def count_within(counts: Integers) -> Integers:
    """0, 1... up to each of `counts` in turn: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(counts.sum()) - np.repeat(starts_of(counts), counts)


def _first_bad_word(text: bytes, kind: type[float] | type[int]) -> bytes:
    for word in text.split():
        try:
            kind(word.replace(b"_", b"?"))
        except ValueError:
            return word
    return text
