"""Starting the app, and shutting it down in the order that drivers need."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from os import PathLike
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING

import moderngl

from particles.app.application import Application
from particles.app.loop import WindowLoop, finishing, run_headless
from particles.app.offscreen import Offscreen
from particles.app.options import Options
from particles.app.outputs import save_framebuffer
from particles.app.steering import steering
from particles.app.waiter import Waiter
from particles.editing.document import Document
from particles.editing.opening import open_source
from particles.errors import InputError
from particles.files import check_writable
from particles.formats.snapshot.file import split
from particles.interop import Link, connect
from particles.interop.contexts import close_context, headless_context
from particles.interop.selection import connect_through
from particles.runner.runner import device_errors
from particles.runner.simulation import Simulation
from particles.scene.model import Scene
from particles.scene.quantities import parse_osc_address, parse_render_scale
from particles.solvers.base import Saved
from particles.telemetry.sidecar import sidecar_of

if TYPE_CHECKING:
    from particles.app.window import Window

DEFAULT_SCENE = "nebula"
_HEADLESS_SIZE = (1280, 720)


def run(
    scene: Scene | str | PathLike[str] = DEFAULT_SCENE,
    *,
    size: tuple[int, int] | None = None,
    device: str | None = None,
    headless: bool = False,
    frames: int | None = None,
    seconds: float | None = None,
    log: str | PathLike[str] | None = None,
    screenshot: str | PathLike[str] | None = None,
    render_scale: float | str = "auto",
    on_frame: Callable[[Simulation], object] | None = None,
    mute: bool = False,
    microphone: bool = False,
    midi: bool = False,
    osc: int | str | None = None,
) -> None:
    """Open the window on a scene, and return when it closes.

    `on_frame(sim)` is called before each frame, with the `Simulation` that the window shows. The other keywords are
    the flags of `particles run`.
    """
    if not (on_frame is None or callable(on_frame)):
        raise InputError(f"on_frame must be a function that takes the simulation, not {type(on_frame).__name__}.")
    if isinstance(scene, Scene):
        scene, saved = split(scene)
        document = Document(scene)
    else:
        document, saved = open_source(scene)
    files = {"log": Path(log) if log else None, "screenshot": Path(screenshot) if screenshot else None}
    launch(
        document,
        Options(
            size,
            device,
            headless=headless,
            frames=frames,
            seconds=seconds,
            log=files["log"],
            screenshot=files["screenshot"],
            render_scale=parse_render_scale(str(render_scale)),
            on_frame=on_frame,
            mute=mute,
            microphone=microphone,
            midi=midi,
            osc=None if osc is None else parse_osc_address(str(osc)),
        ),
        saved,
    )


def launch(document: Document, options: Options, saved: Saved | None = None) -> None:
    _check(options, document.inputs)
    (_launch_headless if options.headless else _launch_window)(document, options, saved)


def _check(options: Options, inputs: list[Path]) -> None:
    if options.frames is not None and options.seconds is not None:
        raise InputError("Give --frames or --seconds, not both.")
    for flag, value in (("--frames", options.frames), ("--seconds", options.seconds)):
        if value is not None and not value > 0:
            raise InputError(f"{flag} must be more than 0, not {value}.")
    if options.screenshot and options.screenshot.suffix.lower() != ".png":
        raise InputError(f"{options.screenshot}: a screenshot is a PNG. Give its name the suffix .png.")
    outputs = [path for path in (options.log, options.trace, options.screenshot) if path]
    if len({realpath(path) for path in outputs}) < len(outputs):
        raise InputError("--log, --trace and --screenshot each need a file of their own.")
    if options.log and options.trace and realpath(sidecar_of(options.log)) == realpath(options.trace):
        raise InputError(f"{options.trace}: the log's set-up goes into that file. Give --trace another name.")
    for path in outputs:
        check_writable(path, inputs)


def _launch_headless(document: Document, options: Options, saved: Saved | None) -> None:
    gl = headless_context()
    try:
        _play_headless(gl, document, options, saved)
    finally:
        close_context(gl)


def _launch_window(document: Document, options: Options, saved: Saved | None) -> None:
    from particles.app.window import Window

    if options.attended:
        document.recall_consent()
    with Window(options.size, fullscreen=options.fullscreen, vsync=options.vsync) as window:
        play_in_window(window, document, options, saved)


# These two are functions of their own so that their OpenCL objects are gone before the OpenGL context is.


def _play_headless(gl: moderngl.Context, document: Document, options: Options, saved: Saved | None) -> None:
    with ExitStack() as stack:
        surface = stack.enter_context(closing(Offscreen(gl, options.size or _HEADLESS_SIZE)))
        link = _own_link(stack, connect(gl, options.interop, options.sync, options.device))
        application = stack.enter_context(closing(Application(gl, link, surface.size, document, options, saved)))
        with finishing(options) as finish, steering(application, options.on_frame, finish.stop) as before_frame:
            application.player.timer.restart()
            run_headless(application, surface, finish, before_frame)
        application.finish()
        if options.screenshot:
            save_framebuffer(surface.framebuffer, surface.size, options.screenshot)


def play_in_window(window: "Window", document: Document, options: Options, saved: Saved | None) -> None:
    from particles.ui.overlay import Overlay
    from particles.ui.splash import Splash

    with ExitStack() as stack:
        with closing(Splash(window, document.title)) as splash:
            waiter = stack.enter_context(closing(Waiter(splash.draw)))
            splash.begin("Trying the device")
            link = _own_link(
                stack, connect_through(waiter.run, window.gl, options.interop, options.sync, options.device)
            )
            splash.begin("Compiling kernels and placing particles")
            application = stack.enter_context(
                closing(Application(window.gl, link, window.size, document, options, saved, waiter))
            )
            stack.callback(lambda: application.document.close())  # unsaved edits stay in a draft
        overlay = stack.enter_context(closing(Overlay(window, application, visible=options.gui)))
        with finishing(options) as finish, steering(application, options.on_frame, finish.stop) as before_frame:
            application.player.timer.restart()
            WindowLoop(application, window, overlay, waiter, finish).run(before_frame)
        application.finish()
        if options.screenshot and not window.minimised:
            # What was swapped can't be read back, so the last frame is drawn once more.
            overlay.update()
            application.scaler.draw_again(window.framebuffer)
            overlay.draw()
            save_framebuffer(window.framebuffer, window.size, options.screenshot)


def _own_link(stack: ExitStack, link: Link) -> Link:
    """Close `link` with `stack`, and turn the driver's errors into one that says what happened."""
    stack.enter_context(device_errors(link.device))
    return stack.enter_context(link)
