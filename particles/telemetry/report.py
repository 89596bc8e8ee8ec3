"""Everything that a report says about some runs, ready for the terminal, JSON or a page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from particles.errors import ComparisonError
from particles.telemetry.compare import INTERVAL_DEFINITION, Comparison, differences, estimate_all, setup_warnings
from particles.telemetry.run import Run
from particles.telemetry.statistics import DEFINITIONS
from particles.telemetry.summary import Summary, summarise

JSON_FORMAT = 1


@dataclass(frozen=True)
class Report:
    runs: list[Run]  # the baselines come first
    summaries: list[Summary]  # one a run
    baseline_count: int
    comparisons: list[Comparison]

    @property
    def definitions(self) -> dict[str, str]:
        return DEFINITIONS | ({"Interval": INTERVAL_DEFINITION} if self.comparisons else {})

    def as_json(self) -> dict[str, Any]:
        runs = [
            asdict(replace(summary, events=[])) | {"events": [event._asdict() for event in summary.events]}
            for summary in self.summaries
        ]
        return {
            "format": JSON_FORMAT,
            "runs": runs[self.baseline_count :],
            "baselines": runs[: self.baseline_count],
            "comparisons": [asdict(comparison) for comparison in self.comparisons],
            "definitions": self.definitions,
        }

    def check_not_slower(self, percent: float) -> None:
        """Raises ComparisonError if a run's mean frame time exceeds its baseline's by more than `percent`."""
        failures = [
            f"{each.name} is {each.slower_percent:.2f}% slower than {each.baseline}; --fail-slower allows {percent:g}%."
            + ("" if each.differences["mean_ms"].verdict == "slower" else " That may be noise: record for longer.")
            for each in self.comparisons
            if each.slower_percent > percent + 1e-9
        ]
        if failures:
            raise ComparisonError("\n".join(failures))


def build_report(runs: Sequence[Run], baselines: Sequence[Run] = ()) -> Report:
    """Each of `runs` is compared with its counterpart among `baselines`, which is usually one run."""
    named = _named_apart([*(replace(run, name=f"{run.name} (baseline)") for run in baselines), *runs])
    summaries = [summarise(run) for run in named]
    pairs = _pair(runs, baselines)
    before = {index: estimate_all(baselines[index]) for index in set(pairs.values())}
    comparisons = []
    for index, run in enumerate(runs):
        summary = summaries[len(baselines) + index]
        if index in pairs:
            baseline = summaries[pairs[index]]
            changes = differences(before[pairs[index]], estimate_all(run))
            comparisons.append(Comparison(summary.name, baseline.name, changes, setup_warnings(baseline, summary)))
        elif baselines:
            summary.notes.append("Not compared: the baseline has no counterpart of this swap chain.")
    return Report(named, summaries, len(baselines), comparisons)


def _pair(runs: Sequence[Run], baselines: Sequence[Run]) -> dict[int, int]:
    """Each run's baseline, by index. A file's swap chains pair up by application, the longest with the longest.

    A file with no application in common with the baseline has its longest run compared with the baseline's longest.
    """
    pairs: dict[int, int] = {}
    files: dict[object, list[int]] = {}
    for index in _longest_first(runs) if baselines else ():
        files.setdefault(runs[index].file if runs[index].source == "PresentMon" else index, []).append(index)
    for indices in files.values():
        free = _longest_first(baselines)
        for index in indices:
            application = runs[index].setup.get("application")
            if same := [other for other in free if baselines[other].setup.get("application") == application]:
                pairs[index] = same[0]
                free.remove(same[0])
        if len(free) == len(baselines):
            pairs[indices[0]] = free[0]
    return pairs


def _longest_first(runs: Sequence[Run]) -> list[int]:
    return sorted(range(len(runs)), key=lambda index: -len(runs[index].frame))


def _named_apart(runs: list[Run]) -> list[Run]:
    """Runs of one name get their folder if that tells them apart, and else a number."""
    files: dict[str, set[str | None]] = {}
    for run in runs:
        files.setdefault(run.name, set()).add(run.file)
    names = [
        str(Path(run.file).parent / run.name) if run.file and len(files[run.name]) > 1 else run.name for run in runs
    ]
    totals, seen = Counter(names), Counter[str]()
    renamed = []
    for run, name in zip(runs, names, strict=True):
        seen[name] += 1
        renamed.append(replace(run, name=f"{name} #{seen[name]}" if totals[name] > 1 else name))
    return renamed
