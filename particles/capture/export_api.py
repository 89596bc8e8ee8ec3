"""`particles.export`: the command of that name, from Python."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import fields
from fractions import Fraction
from numbers import Integral
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from particles.capture.export import run_export
from particles.capture.export_request import ExportRequest
from particles.capture.geometry.axes import Up
from particles.capture.progress import JobProgress
from particles.capture.remembered import export_flags
from particles.errors import InputError
from particles.formats.references import input_files
from particles.runner.simulation import Simulation
from particles.scene.export import FieldSource, LiquidForm
from particles.scene.model import Scene
from particles.stopping import stop_requests

FileName = str | PathLike[str]


def export(
    source: Scene | Simulation,
    path: FileName | None = None,
    *,
    steps: int | None = None,
    seconds: float | None = None,
    every: int | None = None,
    fps: float | str | Fraction | None = None,
    start: float | None = None,
    series: bool = False,
    health: FileName | None = None,
    write_camera: FileName | None = None,
    up: Up | None = None,
    size: tuple[int, int] | None = None,
    liquid: LiquidForm | None = None,
    detail: float | None = None,
    grids: Iterable[str] | None = None,
    field: FieldSource | None = None,
    emitter: str | None = None,
    resolution: int | None = None,
    box: ArrayLike | None = None,
    on_step: Callable[[Simulation], object] | None = None,
) -> list[Path]:
    """Write what `particles export` writes, and return the files that `path` names. The keywords are its flags.

    A scene runs from its start, with the settings that it remembers for that kind of file. A `Simulation` takes only
    the keywords, carries on from its present, and is left where the export ends.
    `on_step(sim)` is called before each step, and may steer it. Ctrl-C finishes the frames so far, and is raised.
    """
    given = dict(locals())
    for name, number in {"steps": steps, "every": every, "resolution": resolution}.items():
        if not isinstance(number, Integral | None):
            raise InputError(f"{name} must be a whole number, not {number!r:.40}.")
    if not isinstance(source, Scene | Simulation):
        raise TypeError(f"export takes a scene from load_scene, or a Simulation, not {type(source).__name__}.")
    flags = {field.name: given[field.name] for field in fields(ExportRequest) if field.name not in ("path", "inputs")}
    flags |= {name: float(flags[name]) for name in ("seconds", "start") if flags[name] is not None}
    output = Path(path) if path else None
    if output and isinstance(source, Scene):
        output, flags = export_flags(source, Path(), output, flags)
    request = ExportRequest.of(output, input_files(source if isinstance(source, Scene) else source._scene()), **flags)
    progress = JobProgress()
    with (
        Simulation(source) if isinstance(source, Scene) else nullcontext(source) as sim,
        sim._running() as runner,
        stop_requests(progress.stop),
    ):
        result = run_export(request, runner, progress, (lambda: on_step(sim)) if on_step else None)
    if progress.stopped:
        raise KeyboardInterrupt
    return result.files
