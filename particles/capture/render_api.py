"""`particles.render_to_file`: the command `particles render`, from Python."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

from particles.capture.delivery import Delivery
from particles.capture.progress import JobProgress
from particles.capture.remembered import request_for
from particles.errors import InputError
from particles.formats.references import input_files
from particles.formats.snapshot.file import split
from particles.scene.model import Scene

OnProgress = Callable[[str, int, int], object]


class _CalledBack(JobProgress):
    def __init__(self, on_progress: OnProgress | None) -> None:
        self._on_progress = on_progress

    def _report(self, task: str, done: int, total: int, unit: str, seconds: float) -> None:
        if self._on_progress:
            self._on_progress(task, done, total)


def render_to_file(
    scene: Scene,
    path: str | PathLike[str],
    *,
    device: str | None = None,
    on_progress: OnProgress | None = None,
    **flags: Any,
) -> list[Path]:
    """Write a video, a still, a sequence or a flipbook, as `particles render` does, and return the files.

    The keywords are that command's flags, as in `size=(256, 256), fit=True, maps=["motion"]`; `--range` is `part`.
    `on_progress(task, done, total)` is called on another thread after each frame, and an error in it cancels.
    Ctrl-C finishes the frames so far, and is then raised.
    """
    if not isinstance(scene, Scene):
        raise TypeError(f"render_to_file takes a scene from load_scene or make_scene, not {type(scene).__name__}.")
    for name in sorted(flags.keys() & {"camera", "count", "renderer", "seed", "set"}):
        raise InputError(f'--{name} changes the scene, so give it to load_scene, as in settings=["count=20k"].')
    scene, saved = split(scene)
    inputs = [*input_files(scene), *([saved["snapshot"].path] if saved else [])]
    delivery = Delivery(request_for(scene, Path(), Path(path), flags), scene, saved, inputs)
    progress = _CalledBack(on_progress)
    with ThreadPoolExecutor(1, "render") as thread:  # so that the caller's OpenGL context stays current
        try:
            return thread.submit(delivery.run, ("auto", "auto", device), progress).result().files
        finally:
            progress.stop()
