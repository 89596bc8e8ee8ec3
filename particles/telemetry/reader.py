"""Reads the frame logs of particles, MangoHud and PresentMon into runs."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from particles.errors import InputError
from particles.tables.reader import NoHeadingsError, TableReader, open_table
from particles.telemetry.columns import Columns, names_frametime, plain_name, read_columns
from particles.telemetry.foreign import refuse_foreign_log
from particles.telemetry.log import SYSTEM_COLUMNS
from particles.telemetry.run import SETTINGS, STAGE_NAMES, LogEvent, Run, measured_only
from particles.telemetry.sidecar import read_setup
from particles.telemetry.statistics import Series, per_frame
from particles.text import counted, without_controls

SIZE_LIMIT = 2**30
RUN_LIMIT = 200  # swap chains in one file
_SWAP_CHAIN = ("application", "processid", "swapchainaddress")
_SAMPLED_RATIO = 1.2  # rows this much further apart than their frames are long can't be every frame


def read_log(path: Path, skip: float = 0.0) -> list[Run]:
    """One run, or one for each swap chain that PresentMon saw, without the first `skip` seconds of each."""
    try:
        return _skip(path, _read_runs(path), skip)
    except InputError as error:
        raise InputError(without_controls(str(error))) from error


def _read_runs(path: Path) -> list[Run]:
    refuse_foreign_log(path, SIZE_LIMIT)
    try:
        with open_table(path, SIZE_LIMIT, names_frametime) as table:
            columns = read_columns(table)
    except NoHeadingsError as cause:
        raise InputError(
            f"{path}: isn't a frame log: no line names a frame time column (frametime, or PresentMon's "
            "MsBetweenPresents). Record one with `particles run --log FILE.csv`."
        ) from cause
    cut_line = table.cut_line
    if not cut_line and _last_cell_is_cut(table, columns):
        cut_line, columns = int(columns.lines[-1]), columns.take(slice(-1))
    if not (columns.numbers["frametime"] > 0).any():
        raise InputError(f"{path}: every frame time is empty or 0. Record it again.")
    is_presentmon = "application" in columns.labels or "msbetweenpresents" in map(plain_name, table.headings)
    runs = _presentmon_runs(path, columns) if is_presentmon else [_mangohud_run(table, columns)]
    if cut_line:
        runs[0].notes.append(f"The last line ({cut_line}) is cut off, and was skipped.")
    return runs


def _skip(path: Path, runs: list[Run], seconds: float) -> list[Run]:
    kept = [rest for run in runs if (rest := run.after(seconds))]
    if not kept:
        longest = max(run.seconds[-1] for run in runs)
        raise InputError(f"{path}: lasts {longest:.4g} s, so --skip {seconds:g} leaves no frame. Skip less.")
    if len(kept) < len(runs):
        kept[0].notes.append(f"Left out {counted(len(runs) - len(kept), 'swap chain')} shorter than {seconds:g} s.")
    return kept


def _last_cell_is_cut(table: TableReader, columns: Columns) -> bool:
    """MangoHud's last column is `elapsed`, which a cut leaves empty or smaller than the one above."""
    if table.ends_in_newline or plain_name(table.headings[-1]) != "elapsed" or len(columns.lines) < 2:
        return False
    above, last = columns.numbers["elapsed"][-2:]
    return bool(not np.isnan(above) and not last >= above)


def _mangohud_run(table: TableReader, columns: Columns) -> Run:
    """Read a MangoHud log, or one of ours, which has the same layout and more columns."""
    is_ours = "sim" in columns.numbers or "draw" in columns.numbers
    if not is_ours and _in_microseconds(columns):
        columns.numbers["frametime"] /= 1000
    _check_frames(table.path, columns)
    if {"sim", "steps"} <= columns.numbers.keys():
        columns.numbers["sim"] = per_frame(columns.numbers["sim"], columns.numbers.pop("steps"))
    run = _plain_run(table.path, columns, "particles" if is_ours else "MangoHud")
    if "elapsed" in columns.numbers and not np.isnan(columns.numbers["elapsed"]).all():
        run = _on_logged_clock(run, columns.numbers["elapsed"], columns)
    run.setup.update(_system(table))
    run.setup.update({key: columns.labels[key].commonest() for key in SETTINGS if key in columns.labels})
    if is_ours:
        scale = columns.numbers.get("scale", np.ones(len(run.frame)))  # a log without the column is at full size
        run = replace(run, scale=np.nan_to_num(scale, nan=1.0))
        run.events.extend(_events(run, columns))
        try:
            run.setup.update({key: value for key, value in read_setup(table.path).items() if not run.setup.get(key)})
        except InputError as error:
            run.notes.append(f"The set-up is unknown. {error}")
    return run


def _presentmon_runs(path: Path, columns: Columns) -> list[Run]:
    timed = np.flatnonzero(~np.isnan(columns.numbers["frametime"]))
    keys = [key for key in _SWAP_CHAIN if key in columns.labels]
    chains = np.zeros(len(timed), np.int64)
    for key in keys:
        codes, texts = columns.labels[key]
        _refuse_gaps(path, columns, key, np.array([not text for text in texts])[codes])
        same = np.unique(np.array(texts, object), return_inverse=True)[1]  # cells that differed only in padding
        chains = np.unique(chains * len(texts) + same[codes[timed]], return_inverse=True)[1]
    if chains.max() >= RUN_LIMIT:
        raise InputError(f"{path}: has over {RUN_LIMIT} swap chains, which is the limit. Record one process.")
    runs, untimed = [], len(columns.lines)
    for rows in sorted((timed[chains == chain] for chain in range(chains.max() + 1)), key=lambda rows: rows[0]):
        if not columns.numbers["frametime"][rows].any():
            continue
        setup = {key: columns.labels[key].at(rows[0]) for key in keys}
        name = f"{path.name}: {setup['application']}" if "application" in setup else path.name
        runs.append(replace(_plain_run(path, columns.take(rows), "PresentMon"), name=name, setup=setup))
        untimed -= len(rows)
    if untimed:
        runs[0].notes.append(f"PresentMon gave no frame time in {counted(untimed, 'row')} of this file.")
    return runs


def _plain_run(path: Path, columns: Columns, source: str) -> Run:
    times = columns.numbers["frametime"]
    frame = columns.numbers.get("frame")
    return Run(
        name=path.name,
        frame=np.arange(len(times)) if frame is None or np.isnan(frame).any() else frame.astype(np.int64),
        seconds=times.cumsum() / 1000,
        frametime_ms=times,
        stages=measured_only({stage: columns.numbers[stage] for stage in STAGE_NAMES if stage in columns.numbers}),
        particles=columns.numbers.get("particles"),
        file=str(path),
        source=source,
    )


def _in_microseconds(columns: Columns) -> bool:
    """Whether frame times are whole microseconds, as MangoHud wrote them up to 0.6. Its fps column tells."""
    times, rates = columns.numbers["frametime"], columns.numbers.get("fps")
    if rates is None or not (stated := (rates > 0) & (rates < 1e5) & (times > 0)).any():
        return False
    agree = np.isclose(rates[stated] * times[stated], 1e6, rtol=0.5)
    return bool(agree.mean() > 0.9 and (times[stated] % 1 == 0).all())


def _check_frames(path: Path, columns: Columns) -> None:
    times = columns.numbers["frametime"]
    for key in ("frametime", "elapsed"):
        if key in columns.numbers:
            _refuse_gaps(path, columns, key, np.isnan(columns.numbers[key]))
    rates = columns.numbers.pop("fps", np.zeros_like(times))
    stated = (rates > 0) & (rates < 1e12) & (times > 0)
    if stated.any() and (product := np.median(rates[stated] * times[stated])) > 9000:
        raise InputError(
            f"{path}: fps × frametime is about {product:,.0f}, not 1000. Either frametime isn't in milliseconds, or a "
            "spreadsheet took its decimal points for thousands separators. Use the log as it was recorded."
        )


def _refuse_gaps(path: Path, columns: Columns, key: str, missing: NDArray[np.bool_]) -> None:
    """Refuse a row that lacks a value which the other rows have. It isn't a frame, but perhaps a row of totals."""
    if missing.any() and not missing.all():
        line = columns.lines[missing.argmax()]
        raise InputError(f"{path}, line {line}: has no {key}. Fill it in, or remove the row if it isn't a frame.")


def _on_logged_clock(run: Run, elapsed_ns: Series, columns: Columns) -> Run:
    gaps_ms = np.diff(elapsed_ns) / 1e6
    if not len(gaps_ms):
        return run
    if not (forward := gaps_ms >= 0).all() or not gaps_ms.any():
        line = columns.lines[forward.argmin() + 1]
        run.notes.append(f"`elapsed` doesn't advance at line {line}, so time is the sum of frame times.")
        return run
    times = run.frametime_ms[1:]
    if gaps_ms.sum() < times.sum() / 100:
        run.notes.append("`elapsed` isn't in nanoseconds, so time is the sum of frame times.")
        return run
    sampled = gaps_ms.sum() > _SAMPLED_RATIO * times.sum() and (gaps_ms > _SAMPLED_RATIO * times).mean() > 0.5
    if sampled:
        run.notes.append(
            f"Sampled about every {np.median(gaps_ms):.3g} ms, not every frame. The figures describe the samples, "
            "and miss any spike between them."
        )
    seconds = (elapsed_ns - elapsed_ns[0]) / 1e9 + run.frametime_ms[0] / 1000
    return replace(run, seconds=seconds, sampled=bool(sampled))


def _system(table: TableReader) -> dict[str, str]:
    rows = [row for row in table.above if any(row)]
    for names, values in pairwise(rows):
        system = {plain_name(name): value for name, value in zip(names, values, strict=False)}
        if {"os", "gpu"} <= system.keys():
            return {name: system[name] for name in SYSTEM_COLUMNS if system.get(name)}
    return {}


def _events(run: Run, columns: Columns) -> list[LogEvent]:
    """Return the logged events, and one for each change of a setting that wasn't logged as an event."""
    found: dict[int, str] = {}
    for key in SETTINGS:
        if labels := columns.labels.get(key):
            for row in (np.flatnonzero(np.diff(labels.codes)) + 1).tolist():
                if labels.at(row) != labels.at(row - 1):
                    found[row] = f"{found.get(row, '')} {key}: {labels.at(row)}".lstrip()
    if labels := columns.labels.get("event"):
        said = np.array([bool(text) for text in labels.texts])[labels.codes]
        found |= {row: labels.at(row) for row in np.flatnonzero(said).tolist()}
    return [LogEvent(int(run.frame[row]), float(run.seconds[row]), found[row]) for row in sorted(found)]
