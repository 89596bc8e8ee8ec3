"""A benchmark's figures in the terminal."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from particles.bench.catalogue import Outcome

_STYLES = {"met": "green", "missed": "bold red"}


def print_outcome(console: Console, outcome: Outcome, machine: str) -> None:
    console.print(Text.assemble("\n", (outcome.name, "bold"), (f"  {outcome.about}", "dim")))
    columns = (
        Column(),
        Column(justify="right", no_wrap=True),
        *(Column(no_wrap=True) for _ in range(3)),
        Column(style="dim"),
    )
    table = Table(*columns, box=None, show_header=False, padding=(0, 1, 0, 0))
    for figure in outcome.figures:
        verdict = figure.verdict(machine) or ""
        cells = figure.name, _number(figure.value), figure.unit, figure.target
        table.add_row(*map(Text, cells), Text(verdict, _STYLES.get(verdict, "dim")), Text(figure.note))
    console.print(Padding(table, (0, 0, 0, 2), expand=False))
    if outcome.error:
        console.print(Text(f"  stopped: {outcome.error}", "red"))


def _number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
