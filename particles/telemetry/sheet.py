"""Streams the rows of a CSV log, clean or from a spreadsheet, without ever holding the whole file."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from particles.errors import InputError
from particles.files import check_readable

SIZE_LIMIT = 2**30
LINE_LIMIT = 10_000_000
LINE_LENGTH_LIMIT = 2**16
HEADING_LIMIT = 100  # lines above the column names
_BLOCK_SIZE = 2**16  # small enough that a block's cells stay in the processor's cache
_SEPARATORS = ",;\t|"


class Chunk(NamedTuple):
    lines: NDArray[np.int32]  # each row's line in the file
    columns: list[Sequence[str]]


class _Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet:
    """The column names, the lines above them, and then the rows."""

    def __init__(self, path: Path, stream: TextIO, wanted: Collection[str]) -> None:
        """The column names are on the first line that has one of `wanted` in a cell."""
        self.path = path
        self.cut_line: int | None = None  # the last line, if it has too few cells; known once the rows are read
        self.ends_in_newline = True
        self._stream = stream
        above: list[str] = []
        while not (found := _find_names(line := self._heading_line(len(above)), wanted)):
            above.append(line)
        self._separator, self.names = found
        self._first_line = len(above) + 2
        self.heading = [_split(line, self._separator) for line in above]

    def chunks(self) -> Iterator[Chunk]:
        """The rows that aren't empty."""
        held: list[_Row] = []  # a row with too few cells waits, since the file may end with it
        fewest = len(self.names)  # some spreadsheets drop empty cells from the end of every row
        for line, block in self._blocks():
            if not held and (chunk := self._tidy_chunk(line, block)):
                yield chunk
            elif rows := held + self._rows(line, block):
                fewest = min([fewest, *(len(row.cells) for row in rows[:-1])])
                held = [rows.pop()] if len(rows[-1].cells) < fewest else []
                if rows:
                    yield self._squared(rows)
        self.cut_line = held[0].line if held else None

    def _heading_line(self, lines_read: int) -> str:
        line = self._checked(self._stream.readline(LINE_LENGTH_LIMIT))
        if not line or lines_read > HEADING_LIMIT:
            raise InputError(
                f"{self.path}: isn't a frame log: none of its first {HEADING_LIMIT} lines names a frame time column "
                "(frametime, or PresentMon's MsBetweenPresents). Record one with `particles run --log FILE.csv`."
            )
        return line

    def _blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first."""
        line = self._first_line
        while block := self._stream.read(_BLOCK_SIZE):
            block += self._stream.readline(LINE_LENGTH_LIMIT)
            for _ in range(HEADING_LIMIT):  # a quoted cell may hold line breaks
                if '"' not in block or block.count('"') % 2 == 0:
                    break
                block += self._stream.readline(LINE_LENGTH_LIMIT)
            if block.endswith("\0") and not self._stream.read(2**24).strip("\0"):
                block = block.rstrip("\0")  # what a power cut leaves at a file's end
            self.ends_in_newline = block.endswith("\n")
            yield line, self._checked(block).removesuffix("\n")
            line += block.count("\n")
            if line - self._first_line > LINE_LIMIT:
                raise InputError(f"{self.path}: has over {LINE_LIMIT:,} rows, which is the limit. Split it.")

    def _checked(self, text: str) -> str:
        if "\0" in text:
            raise InputError(f"{self.path}: isn't text. If it is a workbook or an archive, save the log as UTF-8 CSV.")
        if len(text) - text.rfind("\n") > LINE_LENGTH_LIMIT:
            raise InputError(f"{self.path}: isn't a frame log: a line is over {LINE_LENGTH_LIMIT:,} characters long.")
        return text

    def _tidy_chunk(self, line: int, block: str) -> Chunk | None:
        """A block with no quotes and no short or empty row needs one split, several times faster than `csv`."""
        if '"' in block:
            return None
        width, separator = len(self.names), self._separator
        cells = f"{block}\n".replace("\n", f"{separator}\n{separator}").split(separator)[:-1]
        ends = cells[width :: width + 1]
        if ends.count("\n") != block.count("\n") + 1 or len(cells) != ends.count("\n") * (width + 1):
            return None
        columns: list[Sequence[str]] = [cells[place :: width + 1] for place in range(width)]
        lines = np.arange(line, line + len(ends), dtype=np.int32)
        return Chunk(lines, columns) if all(map(str.strip, columns[0])) else None

    def _rows(self, first_line: int, block: str) -> list[_Row]:
        reader = csv.reader(io.StringIO(block), delimiter=self._separator, skipinitialspace=True)
        rows, line = [], first_line
        try:
            for cells in reader:
                text = "".join(cells)
                if "\n" in text and text.partition("\n")[2].count(self._separator) >= len(self.names) - 1:
                    raise csv.Error("a stray quote swallowed whole rows")
                if text.strip():
                    rows.append(_Row(line, cells))
                line = first_line + reader.line_num
        except csv.Error as cause:
            raise InputError(f"{self.path}, line {line}: a quote isn't closed in its row. Remove it.") from cause
        return rows

    def _squared(self, rows: list[_Row]) -> Chunk:
        width = len(self.names)
        for line, cells in rows:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise InputError(
                        f"{self.path}, line {line}: has {len(cells)} cells under {width} column names. "
                        "If its numbers have decimal commas, save it with semicolons between the cells."
                    )
                cells[width:] = [""] * (width - len(cells))
        lines, table = zip(*rows, strict=True)
        return Chunk(np.array(lines, np.int32), list(zip(*table, strict=True)))


@contextmanager
def open_sheet(path: Path, wanted: Collection[str]) -> Iterator[Sheet]:
    check_readable(path, SIZE_LIMIT)
    try:
        with path.open(encoding=_encoding(path), errors="replace") as stream:
            yield Sheet(path, stream, wanted)
    except OSError as cause:
        raise InputError(f"{path}: can't be read: {cause.strerror}.") from cause


def _encoding(path: Path) -> str:
    with path.open("rb") as stream:
        start = stream.read(2**16)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    with suppress(UnicodeDecodeError):
        codecs.getincrementaldecoder("utf-8")().decode(start)
        return "utf-8-sig"
    return "cp1252"


def _find_names(line: str, wanted: Collection[str]) -> tuple[str, list[str]] | None:
    if not any(name in plain_name(line) for name in wanted):
        return None
    for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
        names = [plain_name(cell) for cell in _split(line, separator)]
        while names and not names[-1]:
            names.pop()
        if any(name in wanted for name in names) and (len(names) > 1 or " " not in line.strip()):  # not a title
            return (separator if separator in line else ";"), names  # a lone column's commas are decimal marks
    return None


def plain_name(cell: str) -> str:
    """A column's name whatever its case and spacing: "Sim ms" and "sim_ms" are both "simms"."""
    return re.sub(r"[\W_]", "", cell.lower())


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
