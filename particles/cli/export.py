"""`particles export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from particles.cli import flags

_OUTPUT = (
    "Its suffix says what to write: .usdc, .usda or .usd for a whole animation, .vdb for gas, .fga for a vector field, "
    ".npz, .ply, .vtp or .csv for particles, or .snapshot for the whole state."
)


def export(
    scene: flags.SceneArgument,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help=_OUTPUT)] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Simulate this many steps.")] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="The length in seconds, in place of --steps.")] = None,
    every: Annotated[
        int | None, Option(metavar="K", help="Write a frame, a numbered file or rows of a table every K steps.")
    ] = None,
    fps: Annotated[
        str | None, Option(metavar="F", help="For 3-D files, in place of --every: the frames of a render at this rate.")
    ] = None,
    start: Annotated[float | None, Option(metavar="S", help="For 3-D files: begin this many seconds in.")] = None,
    series: Annotated[
        bool, Option("--series", help="Write all moments, from time 0, into one .csv or .npz table with a time column.")
    ] = False,
    health: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write the solvers' checks over time, such as energy drift.")
    ] = None,
    up: Annotated[Literal["y", "z"] | None, Option(help="The file's up axis: y by default, and z in .fga.")] = None,
    liquid: Annotated[
        Literal["surface", "points", "both"] | None, Option(help="What a liquid is in USD. By default, as it is drawn.")
    ] = None,
    detail: Annotated[
        float | None, Option(metavar="N", help="A liquid surface's cells between two particles, 1 to 6; 2 by default.")
    ] = None,
    grids: Annotated[
        str | None, Option(metavar="NAMES", help="Of the gas: some of density,temperature,velocity,color,fuel.")
    ] = None,
    field: Annotated[
        Literal["gas", "forces"] | None, Option(help="What .fga holds. By default the gas's velocity, if there is one.")
    ] = None,
    emitter: Annotated[str | None, Option(metavar="NAME", help="For .fga: the forces on this emitter.")] = None,
    resolution: Annotated[int | None, Option(metavar="N", help="For .fga: samples along the longest side.")] = None,
    box: Annotated[str | None, Option(metavar="X,Y,Z,X,Y,Z", help="For .fga: the lowest and highest corner.")] = None,
    camera: flags.CameraFile = None,
    write_camera: flags.WriteCamera = None,
    size: Annotated[str | None, Option(metavar="WxH", help="The shape of the camera's picture.")] = None,
    count: flags.Count = None,
    settings: flags.Settings = None,
    seed: flags.Seed = None,
    device: flags.Device = None,
    trust: flags.Trust = False,
) -> None:
    """Write a scene for a 3-D program, as data, or as a snapshot. Needs no display and no OpenGL."""
    given = locals()

    from dataclasses import fields

    from particles.capture.export import export_scene
    from particles.capture.export_request import ExportRequest
    from particles.capture.progress import INTERRUPTED, reporting
    from particles.capture.remembered import export_flags
    from particles.editing.opening import open_source

    changes = flags.scene_settings(settings, count, seed, camera=camera)
    document, saved = open_source(scene, trust=trust, settings=changes)
    chosen = {field.name: given[field.name] for field in fields(ExportRequest) if field.name not in ("path", "inputs")}
    output, chosen = export_flags(document.scene, document.home, output, chosen)
    request = ExportRequest.of(output, document.inputs, **chosen)
    with reporting() as progress:
        result = export_scene(request, document.scene, saved, device, progress)
    for line in result.describe():
        print(line)
    if result.stopped:
        print(f"particles: stopped after {result.steps:,} of {result.schedule.steps:,} steps.", file=sys.stderr)
        raise Exit(INTERRUPTED)
