"""Prints a report. All text goes to rich as Text, so that nothing in a log is taken for markup."""

import sys

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from particles.telemetry.report import Report
from particles.telemetry.summary import Summary
from particles.telemetry.wording import TextTable, comparison_grid, describe_stutter, figures_grid, stages_grid

_VERDICT_STYLES = {"slower": "bold red", "faster": "bold green", "within noise": "dim", "too few frames": "dim"}
_EVENTS_SHOWN = 5
_PIPED_WIDTH = 240  # so that a name or sentence stays on one line for grep


def print_report(report: Report) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    for grid in figures_grid(report.summaries), stages_grid(report.summaries):
        if grid.rows:
            console.print(_table(grid), "")
    for summary in report.summaries:
        if remarks := _remarks(summary):
            console.print(Text(summary.name, "bold"), *map(_indented, remarks), "")
    for comparison in report.comparisons:
        console.print(Text(f"{comparison.name} against {comparison.baseline}", "bold"))
        warnings = [_indented(Text(f"Warning: {warning}", "yellow")) for warning in comparison.warnings]
        console.print(_table(comparison_grid(comparison)), *warnings, "")
    for term, meaning in report.definitions.items():
        console.print(Text(f"{term}: {meaning}.", "dim"))


def _table(grid: TextTable) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(grid.titles[0], overflow="fold")
    for index, title in enumerate(grid.titles[1:], 1):
        # A narrow terminal folds the names, never a figure.
        name, _, unit = title.rpartition(" ")
        heading = f"{name}\n{unit}" if unit in ("ms", "fps") else title
        width = max(map(len, [*heading.split("\n"), *(row[index] for row in grid.rows)]))
        table.add_column(heading, justify="right", no_wrap=True, min_width=width)
    for name, *cells in grid.rows:
        table.add_row(Text(name), *(Text(cell, _VERDICT_STYLES.get(cell, "")) for cell in cells))
    return table


def _remarks(summary: Summary) -> list[Text]:
    remarks = [Text(summary.bottleneck)] if summary.bottleneck else []
    remarks += [Text(describe_stutter(stutter)) for stutter in summary.worst_stutters[:3]]
    remarks += [Text(f"At {event.seconds:,.2f} s: {event.text}", "cyan") for event in summary.events[:_EVENTS_SHOWN]]
    if len(summary.events) > _EVENTS_SHOWN:
        remarks.append(Text(f"…and {len(summary.events) - _EVENTS_SHOWN:,} more, listed by --json.", "cyan"))
    return remarks + [Text(f"Note: {note}", "yellow") for note in summary.notes]


def _indented(text: Text) -> Padding:
    return Padding(text, (0, 0, 0, 2), expand=False)
