"""Tables with rows for many moments of a run. Each starts with the state before the first step."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from particles.capture.points import read_points
from particles.capture.tables import point_arrays, point_columns, write_csv_rows
from particles.files import atomic_write
from particles.solvers.engine import Engine

SERIES_SUFFIXES = (".csv", ".npz")


class ParticleSeries:
    """One row for each particle at each moment, with the time in a column. A CSV is written as it comes."""

    def __init__(self, file: BinaryIO, suffix: str) -> None:
        self._file, self._as_csv = file, suffix == ".csv"
        self._arrays: defaultdict[str, list[NDArray[Any]]] = defaultdict(list)

    def add(self, engine: Engine) -> None:
        points = read_points(engine)
        time = {"time": np.full(len(points.state), points.time)}
        if self._as_csv:
            write_csv_rows(self._file, time | point_columns(points, points.color), heading=not self._file.tell())
        else:
            for name, array in (time | point_arrays(points)).items():
                self._arrays[name].append(array)

    def finish(self) -> None:
        if not self._as_csv:
            arrays: dict[str, Any] = {name: np.concatenate(self._arrays.pop(name)) for name in list(self._arrays)}
            np.savez(self._file, **arrays)


@contextmanager
def particle_series(path: Path) -> Iterator[ParticleSeries]:
    """The file appears when the block ends."""
    with atomic_write(path) as part, part.open("wb") as file:
        series = ParticleSeries(file, path.suffix.lower())
        yield series
        series.finish()


class HealthSeries:
    """One row for each moment: the time, the step, the particles alive and the solvers' checks on themselves."""

    def __init__(self) -> None:
        self._rows: list[dict[str, float | None]] = []

    def add(self, engine: Engine) -> None:
        row: dict[str, float | None] = {"time [s]": engine.time, "step": engine.steps}
        row["particles"] = engine.alive(wait=True)
        for name, value in engine.health(wait=True).items():
            unit = engine.health_unit(name)
            row[f"{name} [{unit}]" if unit else name] = value
        self._rows.append(row)

    def write(self, path: Path) -> None:
        """A figure that a moment doesn't have is an empty cell. The byte-order mark makes spreadsheets read m²."""
        headings = list(dict.fromkeys(name for row in self._rows for name in row))
        encoding = "utf-8" if "".join(headings).isascii() else "utf-8-sig"
        with atomic_write(path) as part, part.open("w", encoding=encoding, newline="") as file:
            table = csv.DictWriter(file, headings, lineterminator="\n")
            table.writeheader()
            table.writerows(self._rows)
