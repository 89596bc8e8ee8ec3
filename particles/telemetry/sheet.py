"""Streams the rows of a CSV log, clean or from a spreadsheet, without ever holding the whole file."""

import codecs
import csv
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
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
_CHUNK_ROWS = 512  # few enough that a chunk stays in the processor's cache
_SEPARATORS = ",;\t|"


class Chunk(NamedTuple):
    lines: NDArray[np.int32]  # each row's line in the file
    rows: list[list[str]]  # each at least as wide as the column names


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
        reader = csv.reader(chain.from_iterable(self._blocks()), delimiter=self._separator, skipinitialspace=True)
        held = Chunk(np.empty(0, np.int32), [])  # the newest rows wait, since the file's last may be cut off
        while True:
            line = self._first_line + reader.line_num
            try:
                rows = list(islice(reader, _CHUNK_ROWS))
            except csv.Error as cause:
                raise InputError(f"{self.path}: a quote after line {line - 1} is never closed. Remove it.") from cause
            if not rows:
                break
            chunk = self._without_empty_rows(rows, line, self._first_line + reader.line_num - line)
            if len(chunk.rows) > 1:
                yield from self._squared(held)
                held = chunk
            else:  # a lone row needs its neighbours to be judged by
                held = Chunk(np.append(held.lines, chunk.lines), held.rows + chunk.rows)
        # Some spreadsheets drop empty cells from the end of every row, so the other rows set the standard.
        if held.rows and len(held.rows[-1]) < min([len(self.names), *map(len, held.rows[:-1])]):
            self.cut_line = int(held.lines[-1])
            held = Chunk(held.lines[:-1], held.rows[:-1])
        yield from self._squared(held)

    def _heading_line(self, lines_read: int) -> str:
        line = self._checked(self._stream.readline(LINE_LENGTH_LIMIT))
        if not line or lines_read > HEADING_LIMIT:
            raise InputError(
                f"{self.path}: isn't a frame log: none of its first {HEADING_LIMIT} lines names a frame time column "
                "(frametime, or PresentMon's MsBetweenPresents). Record one with `particles run --log FILE.csv`."
            )
        return line

    def _blocks(self) -> Iterator[list[str]]:
        count = 0
        while block := self._stream.read(LINE_LENGTH_LIMIT):
            block += self._stream.readline(LINE_LENGTH_LIMIT)
            if block.endswith("\0") and not self._stream.read(2**24).strip("\0"):
                block = block.rstrip("\0")  # what a power cut leaves at a file's end
            lines = self._checked(block).split("\n")
            self.ends_in_newline = not lines[-1]
            if self.ends_in_newline:
                lines.pop()
            count += len(lines)
            if count > LINE_LIMIT:
                raise InputError(f"{self.path}: has over {LINE_LIMIT:,} rows, which is the limit. Split it.")
            yield [f"{line}\n" for line in lines] if '"' in block else lines

    def _checked(self, text: str) -> str:
        if "\0" in text:
            raise InputError(f"{self.path}: isn't text. If it is a workbook or an archive, save the log as UTF-8 CSV.")
        if len(text) - text.rfind("\n") > LINE_LENGTH_LIMIT:
            raise InputError(f"{self.path}: isn't a frame log: a line is over {LINE_LENGTH_LIMIT:,} characters long.")
        return text

    def _without_empty_rows(self, rows: list[list[str]], first_line: int, line_count: int) -> Chunk:
        lines = np.arange(first_line, first_line + len(rows), dtype=np.int32)
        if line_count != len(rows):
            lines[1:] += np.cumsum([sum(cell.count("\n") for cell in row) for row in rows[:-1]], dtype=np.int32)
            self._refuse_swallowed_rows(Chunk(lines, rows))
        kept = [index for index, row in enumerate(rows) if row and (row[0].strip() or "".join(row).strip())]
        return Chunk(lines, rows) if len(kept) == len(rows) else Chunk(lines[kept], [rows[index] for index in kept])

    def _refuse_swallowed_rows(self, chunk: Chunk) -> None:
        """A quoted cell may hold a line break, but one that holds whole rows comes of a stray quote."""
        for line, row in zip(chunk.lines, chunk.rows, strict=True):
            if any(cell.partition("\n")[2].count(self._separator) >= len(self.names) - 1 for cell in row):
                raise InputError(f"{self.path}, line {line}: a quote isn't closed in its row. Remove it.")

    def _squared(self, chunk: Chunk) -> Iterator[Chunk]:
        width = len(self.names)
        if set(map(len, chunk.rows)) != {width}:
            for line, row in zip(chunk.lines, chunk.rows, strict=True):
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"{self.path}, line {line}: has {len(row)} cells under {width} column names. "
                        "If its numbers have decimal commas, save it with semicolons between the cells."
                    )
                row[width:] = [""] * (width - len(row))
        if chunk.rows:
            yield chunk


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
