"""`particles render`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Exit, Option

from particles.cli import flags

_OUTPUT = (
    "Its suffix says what to write: .mp4, .webm, .mov (ProRes 4444), .gif, .sheet.png, or .png and .exr "
    "(sequences, if they have a length). By default, the file that the scene remembers."
)


def _switch(name: str, help: str) -> Any:
    """A flag with a --no- form, which overrides what the scene remembers."""
    return Option(f"--{name}/--no-{name}", help=help, show_default=False)


def render(
    scene: flags.SceneArgument,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help=_OUTPUT)] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="The length in seconds.")] = None,
    frames: Annotated[int | None, Option(metavar="N", help="The length in frames; a sheet's cells.")] = None,
    fps: Annotated[str | None, Option(metavar="F", help="Frames a second: 60, 29.97 or 30000/1001.")] = None,
    size: flags.Size = None,
    start: Annotated[float | None, Option(metavar="S", help="Begin this many seconds in.")] = None,
    part: Annotated[
        str | None, Option("--range", metavar="FIRST-LAST", help="Render only this range of frames, to split a job.")
    ] = None,
    supersample: Annotated[int | None, Option(metavar="N", help="Draw N×N samples for each pixel.")] = None,
    motion_blur: Annotated[int | None, Option(metavar="N", help="Average N moments for each frame.")] = None,
    shutter: Annotated[
        float | None, Option(metavar="SHARE", help="How much of a frame's time the blur covers: 0.5 by default.")
    ] = None,
    transparent: Annotated[bool | None, _switch("transparent", "Leave out the background.")] = None,
    premultiplied: Annotated[bool | None, _switch("premultiplied", "Give a sheet premultiplied alpha.")] = None,
    background: Annotated[bool | None, _switch("background", "Keep the background in a sheet or an EXR.")] = None,
    holdout: Annotated[bool | None, _switch("holdout", "Drawn colliders hide particles, but stay clear.")] = None,
    fit: Annotated[bool | None, _switch("fit", "Frame the whole effect, with a clear border.")] = None,
    loop: Annotated[bool | None, _switch("loop", "Make the last frame lead into the first.")] = None,
    fade: Annotated[float | None, Option(metavar="S", help="Loop by a cross-fade of this length.")] = None,
    maps: Annotated[str | None, Option(metavar="NAMES", help="A sheet's maps: motion,normal,six-way.")] = None,
    passes: Annotated[
        str | None, Option(metavar="NAMES", help="An EXR's passes: depth,motion,normal,emission.")
    ] = None,
    bits: Annotated[int | None, Option(metavar="8|16", help="Bits for each channel of a PNG.")] = None,
    columns: Annotated[int | None, Option(metavar="N", help="The number of columns in a sprite sheet.")] = None,
    crf: Annotated[int | None, Option(metavar="N", help="A video's quality: lower is better and larger.")] = None,
    mute: Annotated[bool | None, _switch("mute", "Leave the scene's sound out of a video.")] = None,
    resume: Annotated[bool | None, _switch("resume", "Keep an interrupted sequence's frames, as by default.")] = None,
    camera: flags.CameraFile = None,
    write_camera: flags.WriteCamera = None,
    up: Annotated[Literal["y", "z"] | None, Option(help="The up axis of a camera that is written as USD.")] = None,
    count: flags.Count = None,
    settings: flags.Settings = None,
    seed: flags.Seed = None,
    device: flags.Device = None,
    interop: flags.Interop = "auto",
    sync: flags.Sync = "auto",
    renderer: flags.RendererFlag = None,
    trust: flags.Trust = False,
) -> None:
    """Render a scene to a video, a still, a sequence or a flipbook. Needs no display."""
    given = locals()

    from dataclasses import fields

    from particles.capture.delivery import Delivery
    from particles.capture.progress import INTERRUPTED, reporting
    from particles.capture.remembered import request_for
    from particles.capture.request import RenderRequest
    from particles.editing.opening import open_source

    changes = flags.scene_settings(settings, count, seed, renderer, camera)
    document, saved = open_source(scene, trust=trust, settings=changes)
    chosen = {field.name: given[field.name] for field in fields(RenderRequest) if field.name != "path"}
    request = request_for(document.scene, document.home, output, chosen)
    delivery = Delivery(request, document.scene, saved, document.inputs)
    with reporting() as progress:
        done = delivery.run((interop, sync, device), progress)
    if done.made:
        print(done)
    if done.made != done.wanted:
        when = f"after {len(done.made):,} of {len(done.wanted):,} frames" if done.made else "with nothing written"
        advice = " The same command carries on from there." * bool(done.made and done.request.numbered)
        print(f"particles: stopped {when}.{advice}", file=sys.stderr)
        raise Exit(INTERRUPTED)
