"""A report's tables and sentences as plain text, so that the terminal and the page say the same."""

from typing import NamedTuple

from particles.telemetry.blame import Stutter
from particles.telemetry.compare import METRICS, STAGE_METRICS, Comparison
from particles.telemetry.run import STAGE_NAMES
from particles.telemetry.summary import Summary
from particles.text import figure


class TextTable(NamedTuple):
    titles: list[str]
    rows: list[list[str]]


def figures_grid(summaries: list[Summary]) -> TextTable:
    titles = ["Run", "Frames", "Average fps", "Median ms", "p99 ms", "1% low fps", "0.1% low fps", "Stutters"]
    rows = [
        [
            run.name,
            f"{run.frames:,}",
            *map(figure, (run.average_fps, run.median_ms, run.p99_ms, run.low_1_fps, run.low_01_fps)),
            f"{run.stutters:,}",
        ]
        for run in summaries
    ]
    return TextTable(titles, rows)


def stages_grid(summaries: list[Summary]) -> TextTable:
    """Return the table of stage times, with a row for each run that has any."""
    stages = [stage for stage in STAGE_NAMES if any(run.stage_ms.get(stage) is not None for run in summaries)]
    rows = [
        [run.name, figure(run.mean_ms), *(figure(run.stage_ms.get(stage)) for stage in stages)]
        for run in summaries
        if run.stage_ms
    ]
    return TextTable(["Mean ms per frame", "frame", *(STAGE_NAMES[stage] for stage in stages)], rows)


def comparison_grid(comparison: Comparison) -> TextTable:
    """The last cell of each row is its verdict."""
    rows = [
        [
            (METRICS | STAGE_METRICS)[key].title,
            figure(change.baseline),
            figure(change.value),
            "–" if change.percent is None else f"{change.percent:+.1f}%",
            "{:+.1f}% to {:+.1f}%".format(*change.interval_percent) if change.interval_percent else "–",
            change.verdict,
        ]
        for key, change in comparison.differences.items()
    ]
    return TextTable(["Figure", "Baseline", "This run", "Change", "Interval", "Verdict"], rows)


def describe_stutter(stutter: Stutter) -> str:
    text = f"Frame {stutter.frame}, at {stutter.seconds:,.2f} s, took {figure(stutter.frametime_ms)} ms"
    if stutter.stage is None:
        return f"{text}."
    where = "" if stutter.stage_frame == stutter.frame else f" of frame {stutter.stage_frame}"
    return f"{text}, held up in the {STAGE_NAMES[stutter.stage]} stage{where}."
