"""`particles bench`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from particles.cli import flags
from particles.errors import InputError, MachineError


def bench(
    cases: Annotated[
        list[str] | None, Argument(metavar="[CASE...]", help="Cases to run, or all. By default, the headline cases.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print only JSON.")] = False,
    listing: Annotated[bool, Option("--list", help="List the cases.")] = False,
    device: flags.Device = None,
    headless: Annotated[bool, Option("--headless", help="Use no window even where there is a display.")] = False,
    sweep: Annotated[
        str | None, Option(metavar="SCENE", help="Time this scene with the flags below, in place of cases.")
    ] = None,
    count: Annotated[str | None, Option(metavar="N,...", help="Counts to sweep, as in 1M,4M,16M.")] = None,
    renderer: Annotated[str, Option(metavar="NAME,...", help="auto, sprites, splat, or all.")] = "auto",
    interop: Annotated[str, Option(metavar="NAME,...", help="Transports, auto, or all that work.")] = "auto",
    sync: Annotated[str, Option(metavar="NAME,...", help="Sync modes, auto, or all that work.")] = "auto",
    hold: Annotated[
        float | None, Option(metavar="FPS", help="Search for the largest count that holds this rate.")
    ] = None,
    repeats: Annotated[
        int, Option(min=1, max=1000, help="Interleaved repeats of each combination; not for --hold.")
    ] = 3,
    frames: Annotated[
        int, Option(min=10, max=10**6, help="Frames in each repeat, after a warm-up; not for --hold.")
    ] = 100,
    size: flags.Size = None,
    settings: flags.Settings = None,
    trust: flags.Trust = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a sweep's report as one page.")] = None,
) -> None:
    """Measure this machine: whole frames, offscreen at 1920x1080, in lockstep."""
    if sweep is not None:
        from particles.cli.sweep import Request, run_request

        if cases:
            raise InputError("Name cases or give --sweep, not both.")
        request = Request(sweep, settings or [], trust, count, renderer, interop, sync, hold, repeats, frames, size)
        run_request(request, device, headless, as_json, html)
        return
    if count or hold or size or settings or html or {renderer, interop, sync} != {"auto"}:
        raise InputError("Cases have fixed settings. To choose your own, add --sweep SCENE.")
    if listing:
        _list_cases()
    else:
        _run_cases(cases or [], device, headless, as_json)


def _list_cases() -> None:
    from particles.bench.catalogue import about, all_cases

    for name, case in all_cases().items():
        print(f"{name:18}{about(case)}")


def _run_cases(names: list[str], device: str | None, headless: bool, as_json: bool) -> None:
    from rich.console import Console

    from particles.bench.catalogue import choose, run_case
    from particles.bench.harness import Bench
    from particles.bench.terminal import print_outcome
    from particles.compute.devices import describe

    chosen, outcomes = choose(names), []
    console = Console(quiet=as_json, highlight=False, markup=False)
    if not console.is_terminal:
        console.width = 200
    with Bench(device, headless) as running:
        machine = {
            "opencl": describe(running.link.device),
            "opengl": running.gl.info["GL_RENDERER"],
            "surface": running.surface_kind,
        }
        console.print(" · ".join(machine.values()))
        if running.machine != "reference":
            console.print("Most targets are for an H100 or H200, and aren't judged here.", style="dim")
        for name, case in chosen.items():
            with Console(stderr=True).status(f"Measuring {name}", refresh_per_second=1):
                outcomes.append(run_case(running, name, case))
            print_outcome(console, outcomes[-1], running.machine)
    if as_json:
        print(
            json.dumps(
                {"format": 1, **machine, "cases": [each.as_json(running.machine) for each in outcomes]}, indent=2
            )
        )
    if stopped := [f"{each.name}: {each.error}" for each in outcomes if each.error]:
        raise MachineError("\n".join(stopped))
