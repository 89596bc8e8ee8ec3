"""`particles run`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from particles.cli import flags


def run(
    scene: flags.SceneArgument = "nebula",
    count: flags.Count = None,
    settings: flags.Settings = None,
    seed: flags.Seed = None,
    size: flags.Size = None,
    render_scale: flags.RenderScale = "auto",
    device: flags.Device = None,
    interop: flags.Interop = "auto",
    sync: flags.Sync = "auto",
    renderer: flags.RendererFlag = None,
    trust: flags.Trust = False,
    no_gui: Annotated[bool, Option("--no-gui", help="Start with the overlay hidden.")] = False,
    no_vsync: Annotated[bool, Option("--no-vsync", help="Don't wait for the display.")] = False,
    fullscreen: Annotated[bool, Option("--fullscreen", help="Fill the screen.")] = False,
    headless: Annotated[bool, Option("--headless", help="No window; implies --lockstep.")] = False,
    lockstep: Annotated[
        bool, Option("--lockstep", help="Take exactly one step a frame, so that runs are comparable.")
    ] = False,
    frames: Annotated[int | None, Option(metavar="N", help="Exit after this many frames.")] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="Exit after this many seconds on the clock.")] = None,
    log: Annotated[Path | None, Option(metavar="FILE.csv", help="Log every frame's times.")] = None,
    trace: Annotated[Path | None, Option(metavar="FILE.json", help="Write a timeline that Perfetto opens.")] = None,
    screenshot: Annotated[Path | None, Option(metavar="FILE.png", help="Save the last frame.")] = None,
    mute: Annotated[bool, Option("--mute", help="Don't play the scene's sound.")] = False,
    microphone: Annotated[bool, Option("--microphone", help="Let bindings hear the microphone.")] = False,
    midi: Annotated[bool, Option("--midi", help="Let bindings follow the MIDI inputs.")] = False,
    osc: Annotated[
        str | None, Option(metavar="[ADDRESS:]PORT", help="Listen for OSC; by default only from this machine.")
    ] = None,
) -> None:
    """Open a scene in the window."""
    from particles.app.options import Options
    from particles.editing.opening import open_source
    from particles.scene.quantities import parse_osc_address, parse_render_scale, parse_size

    options = Options(
        size=None if size is None else parse_size(size),
        render_scale=parse_render_scale(render_scale),
        device=device,
        interop=interop,
        sync=sync,
        gui=not no_gui,
        vsync=not no_vsync,
        fullscreen=fullscreen,
        headless=headless,
        lockstep=lockstep,
        frames=frames,
        seconds=seconds,
        log=log,
        trace=trace,
        screenshot=screenshot,
        mute=mute,
        microphone=microphone,
        midi=midi,
        osc=None if osc is None else parse_osc_address(osc),
    )
    document, saved = open_source(scene, trust=trust, settings=flags.scene_settings(settings, count, seed, renderer))

    from particles.app.launch import launch  # only now, so that a mistake is reported without loading the drivers

    launch(document, options, saved)
