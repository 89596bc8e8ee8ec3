"""`particles render`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from particles.cli import flags

_OUTPUT = "Its suffix says what to write: .mp4, .webm, .gif, .png (a sequence, if it has a length) or .sheet.png."


def render(
    scene: flags.SceneArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help=_OUTPUT)],
    seconds: Annotated[float | None, Option(metavar="S", help="The length in seconds.")] = None,
    frames: Annotated[int | None, Option(metavar="N", help="The length in frames, in place of --seconds.")] = None,
    fps: Annotated[str | None, Option(metavar="F", help="Frames a second: 60, 29.97 or 30000/1001.")] = None,
    size: flags.Size = None,
    start: Annotated[float, Option(metavar="S", help="Begin this many seconds in.")] = 0.0,
    part: Annotated[
        str | None, Option("--range", metavar="FIRST-LAST", help="Render only this range of frames, to split a job.")
    ] = None,
    supersample: Annotated[int, Option(metavar="N", help="Draw N×N samples for each pixel.")] = 1,
    motion_blur: Annotated[int, Option(metavar="N", help="Average N moments for each frame.")] = 1,
    shutter: Annotated[float, Option(metavar="SHARE", help="How much of a frame's time the blur covers.")] = 0.5,
    transparent: Annotated[bool, Option("--transparent", help="Leave out the background.")] = False,
    loop: Annotated[bool, Option("--loop", help="Make the last frame lead into the first.")] = False,
    fade: Annotated[float | None, Option(metavar="S", help="The length of a loop's cross-fade.")] = None,
    columns: Annotated[int | None, Option(metavar="N", help="The number of columns in a sprite sheet.")] = None,
    crf: Annotated[int | None, Option(metavar="N", help="A video's quality: lower is better and larger.")] = None,
    mute: Annotated[bool, Option("--mute", help="Leave the scene's sound out of a video.")] = False,
    count: flags.Count = None,
    settings: flags.Settings = None,
    seed: flags.Seed = None,
    device: flags.Device = None,
    interop: flags.Interop = "auto",
    sync: flags.Sync = "auto",
    renderer: flags.RendererFlag = None,
    trust: flags.Trust = False,
) -> None:
    """Render a scene to a video, a still, a PNG sequence or a sprite sheet. Needs no display."""
    from particles.capture.request import RenderRequest
    from particles.editing.opening import open_source

    request = RenderRequest(
        output,
        size=size,
        fps=fps,
        seconds=seconds,
        frames=frames,
        start=start,
        part=part,
        supersample=supersample,
        motion_blur=motion_blur,
        shutter=shutter,
        transparent=transparent,
        loop=loop,
        fade=fade,
        columns=columns,
        crf=crf,
        mute=mute,
    )
    document, saved = open_source(scene, trust=trust, settings=flags.scene_settings(settings, count, seed, renderer))
    end = document.scene.timeline.end
    shot = request.shot(end / document.scene.time_scale if end and not saved else None)
    sink = request.sink(shot, document.inputs)

    from particles.capture.offline import (
        render_frames,  # only now, so that a mistake is reported without loading the drivers
    )
    from particles.capture.progress import INTERRUPTED, reporting
    from particles.interop import connect
    from particles.interop.contexts import close_context, headless_context

    with ExitStack() as stack:
        gl = headless_context()
        stack.callback(close_context, gl)
        link = stack.enter_context(connect(gl, interop, sync, device))
        made = render_frames(gl, link, document.scene, saved, shot, sink, stack.enter_context(reporting()))
    if made:
        print(request.describe(shot.part[:made], sink))
    if made < len(shot.part):
        print(f"particles: stopped after {made:,} of {len(shot.part):,} frames.", file=sys.stderr)
        raise Exit(INTERRUPTED)
