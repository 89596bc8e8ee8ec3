"""Tells a spreadsheet's rows of totals and averages from its particles."""

import re

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import Doubles
from particles.tables.reader import Chunk

_SUM_LABEL = re.compile(
    r"(?:\w+ )?(?:sub-?)?totals?|(?:total|sum of) mass(?:es)?|sums?|average|mean|summe|gesamt(?:summe|ergebnis)?"
    r"|ergebnis|mittelwert|somme|total général|moyenne|suma|promedio|totale|somma|soma|totaal|summa"
    r"|итого|合计|合計|总计"
)
_ROUNDING = 1e-4


def total_labels(chunk: Chunk) -> dict[int, str]:
    """Return the label of each row that has one such as "Total" in any cell."""
    return {
        row: label
        for column in chunk.columns
        if "\n".join(column).encode().translate(None, b"0123456789+-.,eE \n")  # only columns with words
        for row, cell in enumerate(column)
        if _SUM_LABEL.fullmatch(label := cell.strip(" :").lower())
    }


def particle_rows(columns: Doubles, labels: dict[int, str]) -> NDArray[np.bool_]:
    """Return which rows are particles, given the rows' `labels`.

    A label alone proves little, since "average" may be a size and "total" a kind of eclipse. The row must also add up,
    or stand at the table's end with a label that no particle has.
    """
    kept = np.ones(columns.shape[1], bool)
    kept[list(labels)] = False
    if not labels or not kept.any():
        return np.ones_like(kept)
    everything, last_particle = _Sums(columns[:, kept]), np.flatnonzero(kept)[-1]
    start, particles_labels = 0, set()
    for row, label in sorted(labels.items()):
        adds_up = everything.give(columns[:, row]) or _Sums(columns[:, start:row]).give(columns[:, row])
        if not adds_up and (row < last_particle or label in particles_labels):
            kept[row] = True
            particles_labels.add(label)
        start = row + 1
    return kept


def ends_in_totals(columns: Doubles) -> bool:
    """Whether each column ends in its own sum, with enough terms that this can hardly be chance."""
    above, last = _Sums(columns[:, :-1]), columns[:, -1]
    return bool(above.match(last).all() and ((above.terms >= 3) & (last != 0)).sum() >= 2)


class _Sums:
    """The sums of some rows' columns."""

    def __init__(self, columns: Doubles) -> None:
        self.terms = np.count_nonzero(columns, axis=1)
        self._rows, self._sums, self._noise = columns.shape[1], columns.sum(axis=1), 1e-12 * np.abs(columns).sum(axis=1)

    def match(self, row: Doubles) -> NDArray[np.bool_]:
        matches: NDArray[np.bool_] = np.abs(self._sums - row) <= _ROUNDING * np.abs(row) + self._noise
        return matches

    def give(self, row: Doubles) -> bool:
        """Whether `row` holds all the sums or all the means, or any one sum of several terms."""
        sums = self.match(row)
        is_mean = self._rows > 1 and self.match(row * self._rows).all()
        return bool(self._rows and (sums.all() or is_mean or (sums & (self.terms >= 2) & (row != 0)).any()))
