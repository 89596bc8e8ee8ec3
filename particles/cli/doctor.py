"""`particles doctor`: what this machine can do, and what would let it do better."""

import dataclasses
import importlib
import json
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from particles import __version__
from particles.errors import MachineError

if TYPE_CHECKING:
    from particles.interop.survey import ContextFacts, Survey

_WIDTH = 100


def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
    device: Annotated[str | None, typer.Option(metavar="TEXT", help="Try the device whose name contains this.")] = None,
) -> None:
    """List the devices, try each way of sharing memory, and say what would help."""
    from particles.interop.survey import survey

    found = survey(device)
    found.advice[:0] = _missing_libraries()
    if as_json:
        typer.echo(json.dumps({"version": __version__, **dataclasses.asdict(found)}, indent=2))
    else:
        typer.echo("\n".join(_lines(found)))
    if found.chosen is None:
        raise MachineError(found.contexts[-1].error)


def _missing_libraries() -> list[str]:
    """What the window needs besides OpenGL."""
    try:
        importlib.import_module("particles.ui.toolkit")
    except MachineError as error:
        return [str(error)]
    return []


def _lines(found: "Survey") -> Iterator[str]:
    yield f"particles {__version__}"
    yield _heading("OpenCL")
    if not found.platforms:
        yield "  no platforms"
    for platform in found.platforms:
        yield f"  {platform.name}" + ("" if platform.devices else ": no devices")
        for device in platform.devices:
            yield (
                f"    {device.name}: {device.type}, {device.compute_units} compute units, "
                f"{device.memory_bytes / 2**30:.1f} GiB, {device.version}, driver {device.driver}"
            )
    for context in found.contexts:
        yield _heading("OpenGL in a window" if context.use == "window" else "OpenGL without a window")
        yield from _context_lines(context)
    if found.advice:
        yield _heading("Advice")
        yield from (_paragraph(advice, "  - ") for advice in found.advice)


def _context_lines(context: "ContextFacts") -> Iterator[str]:
    if context.renderer:
        yield f"  {context.renderer}: {context.kind}, OpenGL {context.version}"
    for mode in context.modes:
        verdict = typer.style("works", fg="green") if mode.works else f"{typer.style('fails', fg='red')}: {mode.reason}"
        yield f"    {mode.interop:<17}{mode.sync:<8}{verdict}"
    if context.chosen:
        yield f"  auto picks {context.chosen.interop} with {context.chosen.sync} on {context.chosen.device}"
    if context.error:
        yield from (_paragraph(line, "  ") for line in context.error.splitlines())


def _heading(text: str) -> str:
    return "\n" + typer.style(text, bold=True)


def _paragraph(text: str, lead: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False)
