"""`particles export`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from particles.cli import flags

_OUTPUT = "Its suffix says what to write: .npz, .ply, .vtp, .csv, or .snapshot for the whole state."


def export(
    scene: flags.SceneArgument,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help=_OUTPUT)] = None,
    steps: Annotated[int, Option(metavar="N", help="Simulate this many steps first.")] = 0,
    every: Annotated[
        int | None, Option(metavar="K", help="Write a numbered file, or rows of a table, every K steps.")
    ] = None,
    series: Annotated[
        bool, Option("--series", help="Write all moments, from time 0, into one .csv or .npz table with a time column.")
    ] = False,
    health: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write the solvers' checks over time, such as energy drift.")
    ] = None,
    count: flags.Count = None,
    settings: flags.Settings = None,
    seed: flags.Seed = None,
    device: flags.Device = None,
    trust: flags.Trust = False,
) -> None:
    """Write a scene's particles as data, or save a snapshot. Needs no display and no OpenGL."""
    from particles.capture.export import Export
    from particles.capture.progress import INTERRUPTED, reporting
    from particles.compute.runtime import Runtime
    from particles.editing.opening import open_source
    from particles.runner.runner import Runner

    document, saved = open_source(scene, trust=trust, settings=flags.scene_settings(settings, count, seed))
    job = Export(output, steps, every, document.inputs, series, health)
    with closing(Runtime.create(device)) as runtime, Runner(runtime, document.scene, saved) as runner:
        began = runner.engine.steps
        with reporting() as progress:
            written = list(job.run(runner, progress))
        done = runner.engine.steps - began
    if points := [path for path in written if path != health]:
        print(str(points[0]) + f" to {points[-1].name}" * (len(points) > 1))
    if health:
        print(health)
    if done < steps:
        print(f"particles: stopped after {done:,} of {steps:,} steps.", file=sys.stderr)
        raise Exit(INTERRUPTED)
