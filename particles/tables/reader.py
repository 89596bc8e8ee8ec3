"""Streams the rows of a text table, clean or saved by a spreadsheet, without holding the whole file in memory."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from particles.errors import InputError
from particles.files import open_text
from particles.tables.headings import LINE_LENGTH_LIMIT, Headings, HeadingTest, find_headings, split_line

_BLOCK_SIZE = 2**16  # characters: few enough that a block's cells stay in the processor's cache
_LINES_IN_A_CELL = 100
# A ruled line, Markdown's fence, or the mark that JPL Horizons puts before its rows.
_DECORATION = re.compile(r"[\s:+|]*[-=*_`]{3}[-=*_`\s:+|]*|\$\$SOE\s*")
_END_MARK = "$$EOE"  # Horizons writes prose after this


class Chunk(NamedTuple):
    """Some consecutive rows of a table."""

    lines: NDArray[np.int32]  # each row's line in the file
    columns: list[Sequence[str]]  # the cells under each heading

    def without(self, rows: set[int]) -> "Chunk":
        if not rows:
            return self
        kept = [row for row in range(len(self.lines)) if row not in rows]
        return Chunk(self.lines[kept], [[column[row] for row in kept] for column in self.columns])


class _Row(NamedTuple):
    line: int
    cells: list[str]


class NoHeadingsError(InputError):
    """No line of a table passed the test for headings. Callers reword it to say which columns they need."""


class TableReader:
    """A table's headings, and then its rows. Empty rows, comments, ruled lines and repeated headings are skipped."""

    def __init__(self, path: Path, stream: TextIO, headings: Headings) -> None:
        self.path = path
        self.separator = headings.separator
        self.heading_line = headings.line
        self.above = headings.above
        self.headings = headings.cells[: max(place for place, cell in enumerate(headings.cells) if cell) + 1]
        self.cut_line: int | None = None  # the last line, if `chunks` left it out
        self.ends_in_newline = True
        self._stream = stream
        self._padded_width = len(headings.cells)  # spreadsheets pad every row to the widest one

    def comment_below_headings(self) -> list[str]:
        """Return the cells of the next line if it is a comment, where units often stand. Call it before `chunks`."""
        position = self._stream.tell()
        line = self._stream.readline(LINE_LENGTH_LIMIT - 1)
        self._stream.seek(position)
        return split_line(line, self.separator) if line.startswith("#") else []

    def chunks(self, skip_cut_line: bool = False) -> Iterator[Chunk]:
        """Yield the rows, filled up with empty cells. `skip_cut_line` leaves out a last row that has too few."""
        held: list[_Row] = []  # a short row waits here, since the file may end with it
        fewest = len(self.headings) if skip_cut_line else 0  # some spreadsheets drop every row's last empty cells
        for line, block in self._blocks():
            if not held and (chunk := self._split_regular(line, block)):
                yield chunk
            elif rows := held + self._parse_rows(line, block):
                fewest = min([fewest, *(len(row.cells) for row in rows[:-1])])
                held = [rows.pop()] if len(rows[-1].cells) < fewest else []
                if rows:
                    yield self._chunk_of(rows)
        self.cut_line = held[0].line if held else None

    def _blocks(self) -> Iterator[tuple[int, str]]:
        """Yield runs of whole lines, each with the number of its first line."""
        line = self.heading_line + 1
        while block := self._stream.read(_BLOCK_SIZE):
            block += self._stream.readline(LINE_LENGTH_LIMIT)
            for _ in range(_LINES_IN_A_CELL):  # a quoted cell may hold line breaks
                if '"' not in block or block.count('"') % 2 == 0:
                    break
                block += self._stream.readline(LINE_LENGTH_LIMIT)
            if block.endswith("\0") and not self._stream.read(2**24).strip("\0"):
                block = block.rstrip("\0")  # what a power cut leaves at a file's end
            _check_text(self.path, block)
            self.ends_in_newline = block.endswith("\n")
            if "$" in block and (end := f"\n{block}".find(f"\n{_END_MARK}")) >= 0:
                yield line, block[:end]
                return
            yield line, block.removesuffix("\n")
            line += block.count("\n")

    def _split_regular(self, line: int, block: str) -> Chunk | None:
        """Split a block that has only full, unquoted rows in one call. Return None for any other block.

        `csv` reads these blocks too, but then a report on a million frames misses its target of 5 s.
        """
        if '"' in block or "#" in block:
            return None
        width, separator = self._padded_width, self.separator
        marked = block.replace("\n", f"{separator}\0{separator}") + f"{separator}\0"
        cells = marked.split(None if separator == " " else separator)
        ends = cells[width :: width + 1]
        if ends.count("\0") != block.count("\n") + 1 or len(cells) != ends.count("\0") * (width + 1):
            return None
        columns: list[Sequence[str]] = [cells[place :: width + 1] for place in range(len(self.headings))]
        firsts = list(map(str.strip, columns[0]))
        if not all(firsts) or self.headings[0] in firsts or re.search(r"---|===|```|\*\*\*", "".join(firsts)):
            return None
        return Chunk(np.arange(line, line + len(ends), dtype=np.int32), columns)

    def _parse_rows(self, first_line: int, block: str) -> list[_Row]:
        if self.separator == " ":
            block = block.replace("\t", " ")
        block = re.sub(r"(?m)^ *#( .*)?$", "", block)  # a spreadsheet's #DIV/0!, or a name such as #1, is data
        reader = csv.reader(io.StringIO(block), delimiter=self.separator, skipinitialspace=True)
        rows, line = [], first_line
        try:
            for cells in reader:
                text = "".join(cells)
                if "\n" in text and text.partition("\n")[2].count(self.separator) >= len(self.headings) - 1:
                    raise csv.Error("a stray quote swallowed whole rows")
                if text.strip() and not _DECORATION.fullmatch(text) and not self._is_remark(cells):
                    rows.append(_Row(line, cells))
                line = first_line + reader.line_num
        except csv.Error as cause:
            raise InputError(f"{self.path}, line {line}: a quote isn't closed in its row. Remove it.") from cause
        return rows

    def _is_remark(self, cells: list[str]) -> bool:
        """Whether a row is a comment, or repeats the headings."""
        first = cells[0].strip()
        if first.startswith("#") and (len(cells) == 1 or first[1:2] in ("", " ")):
            return True
        return first == self.headings[0] and [cell.strip() for cell in cells[: len(self.headings)]] == self.headings

    def _chunk_of(self, rows: list[_Row]) -> Chunk:
        width = len(self.headings)
        for line, cells in rows:
            if len(cells) > self._padded_width and "".join(cells[width:]).strip():
                raise InputError(
                    f"{self.path}, line {line}: has {len(cells)} cells under {width} headings. "
                    "If its numbers have decimal commas, save it with semicolons between the cells."
                )
            cells[width:] = [""] * (width - len(cells))
        lines, table = zip(*rows, strict=True)
        return Chunk(np.array(lines, np.int32), list(zip(*table, strict=True)))


@contextmanager
def open_table(path: Path, size_limit: int, are_headings: HeadingTest) -> Iterator[TableReader]:
    """Open a table at the line whose cells pass `are_headings`. Raise NoHeadingsError if there is none."""
    with open_text(path, size_limit) as stream:
        _check_text(path, stream.read(LINE_LENGTH_LIMIT + 1).rstrip("\0"))
        stream.seek(0)
        if not (headings := find_headings(stream, are_headings)):
            raise NoHeadingsError(f"{path}: no line names its columns. Add a row of headings.")
        yield TableReader(path, stream, headings)


def _check_text(path: Path, text: str) -> None:
    if "\0" in text:
        raise InputError(f"{path}: isn't text. If it is a workbook or an archive, save the table as UTF-8 CSV.")
    if len(text) - text.rfind("\n") > LINE_LENGTH_LIMIT:
        raise InputError(f"{path}: isn't a table: a line is over {LINE_LENGTH_LIMIT:,} characters long.")
