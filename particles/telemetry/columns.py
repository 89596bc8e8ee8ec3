"""Turns the rows of a log into one checked array for each column that reports use."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from particles.errors import InputError
from particles.tables.numbers import CellError, NumberReader
from particles.tables.reader import Chunk, TableReader
from particles.telemetry.statistics import Series

ROW_LIMIT = 10_000_000
# Each column's plain names, the preferred one first: ours and MangoHud's, then PresentMon's three generations.
FRAMETIME_NAMES = ("msbetweenpresents", "frametime", "frametimems", "msbetweenappstart")
_TIMES = {
    "frametime": FRAMETIME_NAMES,
    "cpu": ("cpums", "mscpubusy", "cpubusy"),
    "sim": ("simms",),
    "sync": ("syncms",),
    "draw": ("drawms",),
    "gpu": ("msgpubusy", "gpubusy", "msgpuactive"),
    "wait": ("waitms", "mscpuwait", "cpuwait"),
}
_COUNTS = ("elapsed", "frame", "steps", "particles")
_TEXTS = ("interop", "sync", "renderer", "scene", "event", "application", "processid", "swapchainaddress")
_LONGEST_MS, _SHORTEST_MS = 1e9, 1e-9


class Labels(NamedTuple):
    """A column of text, which mostly repeats itself."""

    codes: NDArray[np.int32]
    texts: list[str]

    def at(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def commonest(self) -> str:
        return self.texts[int(np.bincount(self.codes).argmax())]


@dataclass
class Columns:
    lines: NDArray[np.int32]
    numbers: dict[str, Series] = field(default_factory=dict)  # NaN where unmeasured
    labels: dict[str, Labels] = field(default_factory=dict)

    def take(self, rows: slice | NDArray[np.intp]) -> "Columns":
        return Columns(
            self.lines[rows],
            {key: values[rows] for key, values in self.numbers.items()},
            {key: Labels(codes[rows], texts) for key, (codes, texts) in self.labels.items()},
        )


def plain_name(cell: str) -> str:
    """Return a column's name without its case and spacing: "Sim ms" and "sim_ms" are both "simms"."""
    return re.sub(r"[\W_]", "", cell.lower())


def names_frametime(cells: list[str]) -> bool:
    """Whether a line's cells are a log's headings. "Frame time" alone on its line is only a title."""
    filled = [cell for cell in cells if cell]
    return any(plain_name(cell) in FRAMETIME_NAMES for cell in filled) and (len(filled) > 1 or " " not in filled[0])


def read_columns(table: TableReader) -> Columns:
    number_places = _places(table, _TIMES | {name: (name,) for name in (*_COUNTS, "fps", "scale")})
    text_places = _places(table, {name: (name,) for name in _TEXTS})
    numbers: dict[str, list[Series]] = {key: [] for key in number_places}
    codes: dict[str, list[NDArray[np.int32]]] = {key: [] for key in text_places}
    known: dict[str, dict[str, int]] = {key: defaultdict(count().__next__) for key in text_places}
    lines, reader = [], NumberReader(table.separator, commas_group=False)
    for chunk in _frame_rows(table, [number_places[key] for key in number_places.keys() & _TIMES]):
        reader.learn_mark(chunk.columns[place] for key, place in number_places.items() if key not in _COUNTS)
        for key, place in number_places.items():
            try:
                numbers[key].append(reader.read(chunk.columns[place], whole=key in _COUNTS))
            except CellError as error:
                cell = chunk.columns[place][error.index][:40]
                raise InputError(
                    f"{table.path}, line {chunk.lines[error.index]}: {_title(key)} is {cell!r}, which {error.reason} "
                    "Correct it, or remove the row if it isn't a frame."
                ) from error
        for key, place in text_places.items():
            codes[key].append(_encode(chunk.columns[place], known[key]))
        lines.append(chunk.lines)
    if not lines:
        raise InputError(f"{table.path}: has column names but no whole frame. Record for longer.")
    columns = Columns(np.concatenate(lines))
    for key in number_places:
        columns.numbers[key] = np.concatenate(numbers.pop(key))
    for key in text_places:
        columns.labels[key] = Labels(np.concatenate(codes.pop(key)), [text.strip() for text in known[key]])
    _check_ranges(table, columns)
    return columns


def _frame_rows(table: TableReader, time_places: list[int]) -> Iterator[Chunk]:
    """Yield the table's rows, except for a first one that says that the times are in ms."""
    for number, chunk in enumerate(table.chunks(skip_cut_line=True)):
        if chunk.lines[-1] - table.heading_line > ROW_LIMIT:
            raise InputError(f"{table.path}: has over {ROW_LIMIT:,} rows, which is the limit. Split it.")
        if number == 0 and {chunk.columns[place][0].strip(" ()[]-") for place in time_places} - {""} == {"ms"}:
            chunk = chunk.without({0})
        if len(chunk.lines):
            yield chunk


def _places(table: TableReader, aliases: dict[str, tuple[str, ...]]) -> dict[str, int]:
    present = [plain_name(heading) for heading in table.headings]
    found = {key: next((name for name in names if name in present), None) for key, names in aliases.items()}
    for name in filter(None, found.values()):
        if present.count(name) > 1:
            raise InputError(f"{table.path}: has two columns named {name}. Remove or rename one.")
    return {key: present.index(name) for key, name in found.items() if name}


def _encode(cells: Sequence[str], known: dict[str, int]) -> NDArray[np.int32]:
    if cells.count(cells[0]) == len(cells):
        return np.full(len(cells), known[cells[0]], np.int32)
    return np.fromiter(map(known.__getitem__, cells), np.int32, len(cells))


def _check_ranges(table: TableReader, columns: Columns) -> None:
    for key, values in columns.numbers.items():
        if key == "fps":  # infinite where MangoHud saw no time pass
            continue
        largest = _LONGEST_MS if key in _TIMES else 2.0**62
        wrong = np.flatnonzero((values < 0) | (values > largest))
        if len(wrong):
            raise InputError(
                f"{table.path}, line {columns.lines[wrong[0]]}: {_title(key)} is {values[wrong[0]]:g}, but must be "
                f"from 0 to {largest:g}. Correct it, or remove the row."
            )
        values[values < _SHORTEST_MS] = 0  # its reciprocal would overflow


def _title(key: str) -> str:
    return f"{key}_ms" if key in _TIMES and key != "frametime" else key
