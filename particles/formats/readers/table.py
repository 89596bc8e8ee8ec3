"""A list of particles from a text table: which columns count, and their units."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from particles.errors import InputError, SceneError
from particles.formats.readers.common import LARGEST_QUANTITY, MIB, ContentError, Doubles
from particles.formats.readers.totals import ends_in_totals, particle_rows, total_labels
from particles.formats.readers.units import EXAMPLES, Quantity, size_in_si
from particles.tables.numbers import CellError, NumberReader
from particles.tables.reader import Chunk, NoHeadingsError, TableReader, open_table
from particles.text import printable

TABLE_BYTES = 256 * MIB

_NAMES = (
    {prefix + axis: axis for axis in "xyz" for prefix in ("", "pos", "position")}
    | {prefix + axis: f"v{axis}" for axis in "xyz" for prefix in ("v", "vel", "velocity")}
    | {axis + suffix: axis for axis in "xyz" for suffix in ("pos", "position")}
    | {axis + suffix: f"v{axis}" for axis in "xyz" for suffix in ("vel", "velocity")}
    | {"m": "mass", "mass": "mass"}
)


class Heading(NamedTuple):
    name: str  # "x", "y", "z", "vx", "vy", "vz" or "mass"
    unit: str = ""
    is_suffixed: bool = False  # the unit stands without brackets, as in x_mm

    @property
    def quantity(self) -> Quantity:
        return "mass" if self.name == "mass" else "speed" if self.name.startswith("v") else "length"


def parse_heading(text: str) -> Heading | None:
    """Return what a heading such as "X", "vel_x", "Mass (g)" or "x_mm" means, or None for any other column."""
    if len(text) > 80 or "=" in text:
        return None
    title, *bracketed = re.split(r"[(\[]", text, maxsplit=1)
    if name := _name_of(title):
        return Heading(name, "".join(bracketed).strip(" )]"))
    for gap in re.finditer(r" in |[ _/,]+", text):
        if name := _name_of(text[: gap.start()]):
            heading = Heading(name, text[gap.end() :], is_suffixed=True)
            is_magnitude = gap.start() == 1 and name == "mass" and len(heading.unit) == 1  # astronomers' M_G
            if (
                not is_magnitude
                and re.match(r"[^\W\d]|1e|10\^", heading.unit)
                and size_in_si(heading.unit, heading.quantity)
            ):
                return heading
    return None


def choose_columns(texts: Sequence[str]) -> dict[int, Heading]:
    """Return the headings that count, by their place. Beside a column x, a column x_mm is only an extra."""
    headings = {place: heading for place, text in enumerate(texts) if (heading := parse_heading(text))}
    plain = {heading.name for heading in headings.values() if not heading.is_suffixed}
    return {place: each for place, each in headings.items() if not (each.is_suffixed and each.name in plain)}


def unit_size(heading: Heading, where: str) -> float:
    """Return the factor from the heading's unit to SI. `where` names the column if the unit is refused."""
    if size := size_in_si(heading.unit, heading.quantity):
        return size
    raise ContentError(
        f"{where}: '{printable(heading.unit)}' isn't a known unit of {heading.quantity}. "
        f"Use one such as {EXAMPLES[heading.quantity]}, or remove it to take the numbers as they are."
    )


def read_particle_table(path: Path) -> dict[str, Doubles]:
    """Return the columns that count by their names, in SI units."""
    try:
        with open_table(path, TABLE_BYTES, _names_x_and_y) as table:
            return _ParticleTable(table).read()
    except NoHeadingsError as cause:
        raise ContentError("no row names the columns x and y. Add a row of headings, such as x,y,z.") from cause
    except InputError as cause:
        raise SceneError(str(cause)) from cause


def _name_of(title: str) -> str | None:
    return _NAMES.get(re.sub(r"[\W_]", "", title.lower()))


def _names_x_and_y(cells: list[str]) -> bool:
    return {"x", "y"} <= {heading.name for heading in choose_columns(cells).values()}


class _ParticleTable:
    def __init__(self, table: TableReader) -> None:
        self._table = table
        self._numbers = NumberReader(table.separator)
        self._columns = choose_columns(table.headings)
        names = [heading.name for heading in self._columns.values()]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ContentError(f"row {table.heading_line}: two columns both mean '{twice}'. Remove or rename one.")
        self._sizes = {
            place: unit_size(heading, self._where(table.heading_line, place))
            for place, heading in self._columns.items()
        }

    def read(self) -> dict[str, Doubles]:
        comment = self._table.comment_below_headings()
        if len(comment) > max(self._columns) and self._known_units(comment) == len(self._columns):
            self._take_units(self._table.heading_line + 1, comment)
        parts: list[Doubles] = []
        lines: list[NDArray[np.int32]] = []
        labels: dict[int, str] = {}  # by line
        for chunk in self._table.chunks():
            labelled = total_labels(chunk)
            skipped = {row for row in labelled if not self._has_all_numbers(chunk, row)}
            labels |= {int(chunk.lines[row]): label for row, label in labelled.items() if row not in skipped}
            if (
                not parts
                and not labelled.get(0)
                and self._is_row_of_units(first := [cells[0] for cells in chunk.columns])
            ):
                self._take_units(int(chunk.lines[0]), first)
                skipped.add(0)
            if len((chunk := chunk.without(skipped)).lines):
                self._numbers.learn_mark(chunk.columns[place] for place in self._columns)
                parts.append(np.stack([self._read_column(chunk, place) for place in self._columns]))
                lines.append(chunk.lines)
        if not parts:
            raise ContentError(f"has no rows of numbers below the headings in row {self._table.heading_line}.")
        values, line_of = np.concatenate(parts, axis=1), np.concatenate(lines)
        rows = np.searchsorted(line_of, list(labels)).tolist()
        kept = particle_rows(values, dict(zip(rows, labels.values(), strict=True)))
        values, last_line = values[:, kept], line_of[kept][-1]
        if ends_in_totals(values):
            raise ContentError(
                f"row {last_line} is the sum of the rows above it. Delete it or label it Total; "
                "if it is a particle, move it up a row."
            )
        return {heading.name: column for heading, column in zip(self._columns.values(), values, strict=True)}

    def _has_all_numbers(self, chunk: Chunk, row: int) -> bool:
        return all(re.match(r"\W*\d", chunk.columns[place][row]) for place in self._columns)

    def _known_units(self, cells: list[str]) -> int:
        return sum(bool(size_in_si(cells[place], heading.quantity)) for place, heading in self._columns.items())

    def _is_row_of_units(self, cells: list[str]) -> bool:
        """Whether the cells under our headings are words, not numbers or a spreadsheet's errors."""
        filled = [cell for place in self._columns if (cell := cells[place].strip(" ()[]-"))]
        words = [cell for cell in filled if re.match(r"(?i)(?!nan$|inf|n/?a$)[^\W\d]|(10\^|1e)\S+ \w", cell)]
        return bool(words) and len(words) == len(filled)

    def _take_units(self, line: int, cells: list[str]) -> None:
        for place, heading in self._columns.items():
            if unit := cells[place].strip(" ()[]"):
                size = unit_size(heading._replace(unit=unit), self._where(line, place))
                if heading.unit and size != self._sizes[place]:
                    raise ContentError(f"{self._where(line, place)}: '{printable(unit)}' isn't the heading's unit.")
                self._sizes[place] = size

    def _read_column(self, chunk: Chunk, place: int) -> Doubles:
        cells = chunk.columns[place]
        try:
            values = self._numbers.read(cells) * self._sizes[place]
            if not (usable := np.abs(values) <= LARGEST_QUANTITY).all():
                raise CellError(
                    int(usable.argmin()), f"isn't a finite number within ±{LARGEST_QUANTITY:g} in SI units."
                )
        except CellError as error:
            cell = printable(cells[error.index].strip())
            fault = f"'{cell}' {error.reason}" if cell else "the cell is empty. Fill it in, or delete the row."
            raise ContentError(f"{self._where(int(chunk.lines[error.index]), place)}: {fault}") from None
        return values

    def _where(self, line: int, place: int) -> str:
        return f"row {line}, column {place + 1} ({printable(self._table.headings[place])})"
