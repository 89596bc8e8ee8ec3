"""Reads a table's cells as numbers, with decimal points or commas and with grouped thousands."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

_MISSING = dict.fromkeys(("", "NA", "na", "N/A", "n/a", "#N/A", "-", "null", "NULL", "None"), "NaN")
_TO_JSON = bytes.maketrans(b",;", b".,")
_GROUP_MARK = re.compile(r"[.,'’\s]")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?=$|(?!\1)[.,]\d*$)")
TO_ASCII = {ord("−"): ord("-")} | {0xFEE0 + code: code for code in range(0x21, 0x7F)}  # full-width forms


class CellError(ValueError):
    """The cell at `index` can't be read. `reason` completes a sentence that begins with the cell's text."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(index, reason)
        self.index, self.reason = index, reason


class _AmbiguousError(ValueError):
    pass


class NumberReader:
    """Reads the numbers of one table. Its other numbers decide whether 1,234 is a fraction or over a thousand."""

    def __init__(self, separator: str, commas_group: bool = True) -> None:
        """With `commas_group`, 1,234 among numbers with decimal points is 1234. Without, it is refused."""
        self.decimal_mark: str | None = None
        self._separator, self._commas_group = separator, commas_group

    def learn_mark(self, columns: Iterable[Sequence[str]]) -> None:
        """Take the decimal mark that most of these cells use, unless earlier cells have settled it."""
        if self.decimal_mark:
            return
        texts = ["\n".join(column) for column in columns]
        marks = {mark for mark in ".," if any(mark in text for text in texts)}
        if marks == {"."} and not any(re.search(r"\.\d{3}\.", text) for text in texts):
            self.decimal_mark = "."
        elif marks:
            votes = Counter(_decimal_mark_of(_tidied(cell)) for text in texts for cell in text.split("\n"))
            if votes["."] or votes[","]:
                self.decimal_mark = "," if votes[","] > votes["."] else "."
            elif marks == {","} and self._separator == ";":
                self.decimal_mark = ","

    def read(self, cells: Sequence[str], whole: bool = False) -> NDArray[np.float64]:
        """Return NaN for an empty cell or NA. In a column of `whole` numbers, 1.234 and 1,234 both mean 1234."""
        mark = "" if whole else self.decimal_mark or ""
        with suppress(ValueError, OverflowError):
            return _read_plain(cells, mark)
        with suppress(ValueError, OverflowError):
            return _read_plain(list(map(_MISSING.get, cells, cells)), mark)
        values = np.empty(len(cells))
        for index, cell in enumerate(cells):
            try:
                values[index] = self._read_cell(_tidied(cell), whole)
            except _AmbiguousError as cause:
                raise CellError(index, str(cause)) from None
            except ValueError:
                raise CellError(index, "isn't a number.") from None
        return values

    def _read_cell(self, cell: str, whole: bool) -> float:
        if grouped := _GROUPED.match(cell):
            mark, fraction = grouped[1], cell[grouped.end() :]
            known = mark == "," and self.decimal_mark == "." and self._commas_group
            if whole or fraction or known or mark not in ".," or cell.count(mark) > 1:
                return float(_GROUP_MARK.sub("", grouped[0]) + fraction.replace(",", "."))
            if mark == "." and self.decimal_mark == ",":
                raise _AmbiguousError("has a point, but other cells have decimal commas. Use one kind throughout.")
            if mark == "," and self.decimal_mark != ",":
                raise _AmbiguousError("has a comma that may mark decimals or thousands. Use a decimal point only.")
        return float(_MISSING.get(cell, cell).replace(",", ".").replace("D", "E").replace("_", "?"))  # 1D3 is Fortran's


def _tidied(cell: str) -> str:
    """Return a cell without padding, or the apostrophe that makes it text in a spreadsheet, in ASCII signs."""
    return (cell if cell.isascii() else cell.translate(TO_ASCII)).strip().removeprefix("'")


def _decimal_mark_of(cell: str) -> str | None:
    """Return the decimal mark that a cell proves, or None if it has none or can be read both ways."""
    if (grouped := _GROUPED.match(cell)) and grouped.end() == len(cell):
        return {".": ",", ",": "."}.get(grouped[1]) if cell.count(grouped[1]) > 1 else None
    last = max(cell.rfind(","), cell.rfind("."))
    return cell[last] if last >= 0 else None


def _read_plain(cells: Sequence[str], mark: str) -> NDArray[np.float64]:
    """Read bare numbers as one JSON array, which pydantic parses three times faster than `float` does."""
    text = ";".join(cells).encode()
    if text.translate(None, b"0123456789eE+- ;Na" + mark.encode()):
        raise ValueError("not bare numbers")
    try:
        values = from_json(b"[%b]" % text.translate(_TO_JSON))
    except ValueError:  # JSON has no +1, .5 or 1.
        values = list(map(float, text.replace(b",", b".").split(b";")))
    if len(values) != len(cells):
        raise ValueError("a cell isn't one number")
    return np.fromiter(values, np.float64, len(cells))
