"""Named columns of numbers from a CSV file, as spreadsheets and people save them."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Collection, Iterator

import numpy as np

from particles.formats.readers.common import LARGEST_NUMBER, ContentError, Doubles
from particles.text import printable

HEADER_LINES = 50
_DELIMITERS = (",", ";", "\t", "|", " ")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.' \u00a0\u202f’])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?")


def parse_table(text: str, name_of: Callable[[str], str | None], required: Collection[str]) -> dict[str, Doubles]:
    """The columns that `name_of` knows by their heading. The heading row is the first to have all the `required`."""
    lines = text.split("\n", HEADER_LINES)
    row, delimiter, headings = _find_headings(lines[:HEADER_LINES], name_of, required)
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if (name := name_of(heading)) and places.setdefault(name, place) != place:
            raise ContentError(f"row {row}: two columns both mean '{name}'. Remove or rename one.")
    body = "\n".join(lines[row:])
    values = _parse_plain(body, delimiter, len(headings), places)
    if values is None:
        values = _parse_carefully(body, row, delimiter, headings, places)
    if len(values) == 0:
        raise ContentError(f"has no rows of numbers below the headings in row {row}.")
    return dict(zip(places, values.T, strict=True))


def _find_headings(
    lines: list[str], name_of: Callable[[str], str | None], required: Collection[str]
) -> tuple[int, str, list[str]]:
    for (row, line), delimiter in itertools.product(enumerate(lines, 1), _DELIMITERS):
        headings = next(_rows(line[:100_000].lstrip("# "), delimiter), [])
        if {name_of(heading) for heading in headings}.issuperset(required):
            return row, delimiter, headings
    raise ContentError(
        f"no row names the columns {', '.join(required)}; the first is '{printable(lines[0])}'. Add a row of headings."
    )


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _parse_plain(body: str, delimiter: str, width: int, places: dict[str, int]) -> Doubles | None:
    """The quick way, for a full grid of ordinary numbers; None if the file is anything else."""
    if not re.match(r"\s*[-+.\d]", body):
        return None
    try:
        grid = np.loadtxt(io.StringIO(body), delimiter=delimiter.strip(" ") or None, ndmin=2, comments=None)
    except ValueError:
        return None
    values = grid[:, list(places.values())] if grid.shape[1] == width else None
    return values if values is not None and (np.abs(values) <= LARGEST_NUMBER).all() else None


def _parse_carefully(body: str, above: int, delimiter: str, headings: list[str], places: dict[str, int]) -> Doubles:
    rows = []
    for number, cells in enumerate(_rows(body, delimiter), above + 1):
        if not "".join(cells).strip() or _is_comment(cells) or cells == headings:
            continue
        if "".join(cells[len(headings) :]).strip():
            raise ContentError(
                f"row {number} has {len(cells)} cells under {len(headings)} headings. "
                "With decimal commas, separate the cells by semicolons."
            )
        cells += [""] * (len(headings) - len(cells))
        rows.append((number, [cells[place].strip() for place in places.values()]))
    decimal = _decimal_mark([cell for _, cells in rows for cell in cells], delimiter)

    values = np.empty((len(rows), len(places)))
    for index, (number, cells) in enumerate(rows):
        for column, (cell, place) in enumerate(zip(cells, places.values(), strict=True)):
            try:
                values[index, column] = _parse_cell(cell, decimal)
            except ContentError as cause:
                heading = printable(headings[place].strip())
                raise ContentError(f"row {number}, column {place + 1} ({heading}): {cause}") from None
    return values


def _is_comment(cells: list[str]) -> bool:
    """A row that begins with a spreadsheet's #DIV/0!, or with a name such as #1, is data."""
    return cells[0].startswith("#") and (len(cells) == 1 or cells[0][1:2] in ("", " "))


def _decimal_mark(cells: list[str], delimiter: str) -> str | None:
    """The mark that the file's own numbers settle on. None if all are like 1,234, which can be read both ways."""
    marked = False
    for cell in cells:
        last = max(cell.rfind(","), cell.rfind("."))
        marked |= "," in cell
        grouped = _GROUPED.fullmatch(cell)
        if last >= 0 and (not grouped or grouped[3]):
            return cell[last]
    return "." if not marked else "," if delimiter == ";" and not any("." in cell for cell in cells) else None


def _parse_cell(cell: str, decimal: str | None) -> float:
    if not cell:
        raise ContentError("the cell is empty. Fill it in, or delete the row.")
    if decimal is None and "," in cell:
        raise ContentError(
            f"the comma in '{printable(cell)}' may mark decimals or thousands. Use a decimal point only."
        )
    text = cell.replace("−", "-").removeprefix("'")
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != (decimal or "."):
        if grouped[1] == "." and not (grouped[2] or grouped[3]):
            raise ContentError(f"'{cell}' has a point, but other cells have decimal commas. Use one kind throughout.")
        text = text.replace(grouped[1], "")
    try:
        value = float(text.replace(",", ".") if decimal == "," else text)
    except ValueError:
        raise ContentError(f"'{printable(cell)}' isn't a number.") from None
    if not abs(value) <= LARGEST_NUMBER:
        raise ContentError(f"'{printable(cell)}' isn't a finite number within ±{LARGEST_NUMBER:g}.")
    return value
