"""Writes a report as one HTML page that needs no network."""

import json
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from particles.files import atomic_write
from particles.resources import ASSETS
from particles.telemetry.compare import Comparison
from particles.telemetry.plots import plot_data
from particles.telemetry.report import Report
from particles.telemetry.summary import Summary
from particles.telemetry.wording import TextTable, comparison_grid, describe_stutter, figures_grid, stages_grid
from particles.text import counted, figure

_PARTS = ASSETS / "report"
_COLOURS = 8  # --run-0 to --run-7 in page.css
_EVENT_BUDGET = 400  # for all runs together
_SETUP_BUDGET = 1000


def write_page(report: Report, path: Path) -> None:
    summaries = report.summaries
    subject = summaries[report.baseline_count :]
    title = subject[0].name if len(subject) == 1 else counted(len(subject), "run")
    seconds = sum(summary.seconds for summary in subject)
    colours = {summary.name: index % _COLOURS for index, summary in enumerate(summaries)}
    page = Template(_part("page.html")).substitute(
        title=escape(title),
        extent=f"{counted(sum(summary.frames for summary in subject), 'frame')} over {figure(seconds)} s",
        headline=_headline(subject[0]) if len(subject) == 1 else "",
        figures=_table(figures_grid(summaries), colours),
        stages=_table(stages_grid(summaries), colours),
        definitions=_terms(report.definitions),
        comparisons="".join(map(_comparison, report.comparisons)),
        details="".join(_details(summary, colours, len(summaries)) for summary in summaries),
        data=_script_json(_data(report, colours)),
        style=_part("page.css"),
        script=_part("page.js"),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
    )
    with atomic_write(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _part(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")


def _data(report: Report, colours: dict[str, int]) -> dict[str, Any]:
    runs = plot_data(report.runs)
    for run, summary in zip(runs, report.summaries, strict=True):
        step = len(summary.events) * len(runs) // _EVENT_BUDGET + 1
        run |= {"name": summary.name, "colour": colours[summary.name], "events": summary.events[::step]}
        run["median"] = summary.median_ms
    return {"runs": runs, "firstRun": report.baseline_count}


def _script_json(data: object) -> str:
    """JSON in which no name can end the script element that holds it."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _headline(summary: Summary) -> str:
    tiles = [
        ("Average", figure(summary.average_fps), "fps"),
        ("Median", figure(summary.median_ms), "ms"),
        ("99th percentile", figure(summary.p99_ms), "ms"),
        ("1% low", figure(summary.low_1_fps), "fps"),
        ("0.1% low", figure(summary.low_01_fps), "fps"),
        ("Stutters", f"{summary.stutters:,}", ""),
    ]
    cells = "".join(f"<div><dt>{name}</dt><dd>{value} <small>{unit}</small></dd></div>" for name, value, unit in tiles)
    remarks = _paragraphs([summary.bottleneck or ""], "lead") + _paragraphs(summary.notes, "note")
    return f'{remarks}<dl class="tiles">{cells}</dl>'


def _table(grid: TextTable, colours: dict[str, int]) -> str:
    if not grid.rows:
        return ""
    titles = "".join(f'<th scope="col">{escape(title)}</th>' for title in grid.titles)
    rows = "".join(
        f'<tr><th scope="row">{_label(name, colours)}</th>{"".join(map(_cell, cells))}</tr>'
        for name, *cells in grid.rows
    )
    return f'<div class="scroll"><table><thead><tr>{titles}</tr></thead><tbody>{rows}</tbody></table></div>'


def _cell(text: str) -> str:
    content = f'<span class="verdict {escape(text.split()[0])}">{escape(text)}</span>' if text[0].isalpha() else text
    return f"<td>{content}</td>"


def _label(name: str, colours: dict[str, int]) -> str:
    swatch = f'<i class="swatch" style="background:var(--run-{colours[name]})"></i>' if name in colours else ""
    return swatch + escape(name)


def _comparison(comparison: Comparison) -> str:
    heading = f"<h2>{escape(comparison.name)} <span>against {escape(comparison.baseline)}</span></h2>"
    table = _table(comparison_grid(comparison), {})
    return f"<section>{heading}{table}{_paragraphs(comparison.warnings, 'note')}</section>"


def _details(summary: Summary, colours: dict[str, int], run_count: int) -> str:
    events = [f"{event.seconds:,.2f} s: {event.text}" for event in summary.events[: _EVENT_BUDGET // run_count]]
    if len(events) < len(summary.events):
        events.append(f"…and {len(summary.events) - len(events):,} more, listed by --json. Only some are marked.")
    setup = {"logger": summary.source} | ({"particles": f"{summary.particles:,}"} if summary.particles else {})
    setup = dict(list((summary.setup | setup).items())[: _SETUP_BUDGET // run_count])
    return (
        f"<section><h2>{_label(summary.name, colours)}</h2>"
        + _paragraphs([summary.bottleneck or ""], "")
        + _paragraphs(summary.notes, "note")
        + _list("Worst stutters", [describe_stutter(stutter) for stutter in summary.worst_stutters])
        + _list("Changes", events)
        + f"<h3>Set-up</h3>{_terms(setup)}</section>"
    )


def _paragraphs(texts: list[str], kind: str) -> str:
    return "".join(f'<p class="{kind}">{escape(text)}</p>' for text in texts if text)


def _list(title: str, items: list[str]) -> str:
    return f"<h3>{title}</h3><ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>" if items else ""


def _terms(meanings: dict[str, str]) -> str:
    pairs = "".join(f"<dt>{escape(term)}</dt><dd>{escape(meaning)}</dd>" for term, meaning in meanings.items())
    return f'<dl class="terms">{pairs}</dl>'
