"""`particles report`: figures, plots and comparisons from frame logs. It needs no GPU."""

import json
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from particles.errors import InputError
from particles.files import check_writable


def report(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Logs of particles, MangoHud or PresentMon.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the table.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with plots.")] = None,
    skip: Annotated[float, typer.Option(metavar="SECONDS", help="Leave out the start of every run.")] = 0.0,
    baseline: Annotated[Path | None, typer.Option(metavar="LOG", help="Compare every run with this log.")] = None,
    fail_slower: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="Exit 3 if a mean frame time is this much above the baseline's."),
    ] = None,
) -> None:
    """Summarise, plot and compare frame logs."""
    from particles.telemetry.page import write_page
    from particles.telemetry.reader import read_log
    from particles.telemetry.report import build_report
    from particles.telemetry.terminal import print_report

    for flag, value in ("--skip", skip), ("--fail-slower", fail_slower or 0.0):
        if not 0 <= value < math.inf:
            raise InputError(f"{flag} is {value:g}, but must be a number from 0 up.")
    if fail_slower is not None and baseline is None:
        raise InputError("--fail-slower needs something to compare with. Add --baseline LOG.")
    if html:
        _check_page(html, [*logs, baseline] if baseline else logs)
    baselines = read_log(baseline, skip) if baseline else []
    findings = build_report([run for log in logs for run in read_log(log, skip)], baselines)
    if as_json:
        print(json.dumps(findings.as_json(), indent=2, allow_nan=False))
    else:
        print_report(findings)
    if html:
        write_page(findings, html)
        print(f"Wrote {html}", file=sys.stderr)
    if fail_slower is not None:
        findings.check_not_slower(fail_slower)


def _check_page(page: Path, logs: list[Path]) -> None:
    """`report --html a.csv b.csv` is an easy slip, and would cost a recording."""
    if page.suffix.lower() in (".csv", ".json"):
        raise InputError(f"--html {page}: is named like a log or its set-up. Name the page, as in --html report.html.")
    check_writable(page, logs)
