"""Numbers as loggers write them and as spreadsheets write them again."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from pydantic_core import from_json

from particles.telemetry.statistics import Series

_UNMEASURED = dict.fromkeys(("", "NA", "na", "N/A", "n/a", "#N/A", "-", "null", "NULL", "None"), "NaN")
_TO_JSON = bytes.maketrans(b",;", b".,")
_GROUPING = re.compile(r"[.,'’\s]")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?=$|(?!\1)[.,]\d*$)")


class CellError(ValueError):
    """The cell at `index` isn't a number."""

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.index = index


def decimal_mark(times: Iterable[str]) -> str:
    """The mark that most of these fractional numbers use."""
    marks = Counter("," if cell.rfind(",") > cell.rfind(".") else "." for cell in times if "," in cell or "." in cell)
    return "," if marks[","] > marks["."] else "."


def parse_numbers(cells: Sequence[str], mark: str, whole: bool) -> Series:
    """NaN where nothing was measured. In a column of `whole` numbers, 1.234 and 1,234 both mean 1234."""
    with suppress(ValueError, OverflowError):
        return _parse_plain(cells, mark, whole)
    with suppress(ValueError, OverflowError):
        return _parse_plain(list(map(_UNMEASURED.get, cells, cells)), mark, whole)
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        try:
            values[index] = _parse_number(cell.strip(), mark, whole)
        except ValueError as cause:
            raise CellError(index) from cause
    return values


def _parse_plain(cells: Sequence[str], mark: str, whole: bool) -> Series:
    """Bare numbers make a JSON array, which pydantic's parser reads three times faster than `float` does."""
    text = ";".join(cells).encode()
    if text.translate(None, b"0123456789eE+- ;Na" + (b"" if whole else mark.encode())):
        raise ValueError("not bare numbers")
    values = from_json(b"[%b]" % text.translate(_TO_JSON))
    if len(values) != len(cells):
        raise ValueError("a cell isn't one number")
    return np.fromiter(values, np.float64, len(cells))


def _parse_number(cell: str, mark: str, whole: bool) -> float:
    if grouped := _GROUPED.match(cell):
        fraction = cell[grouped.end() :]
        if whole or fraction or grouped[1] not in ".,":
            return float(_GROUPING.sub("", grouped[0]) + fraction.replace(",", "."))
        if grouped[1] != mark:
            raise ValueError(cell)  # 1,234 among numbers with decimal points: either reading would be a guess
    return float(_UNMEASURED.get(cell, cell).replace(",", "."))
