"""What each 3-D format reads from the device at a moment, and the write that it leaves for another thread."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from particles.capture.geometry.fga import CellField, resampled, write_fga
from particles.capture.geometry.force_field import ForceSampler
from particles.capture.geometry.frame import GeometryFrame, VolumeFile
from particles.capture.geometry.options import GeometryOptions
from particles.capture.geometry.reading import read_particles
from particles.capture.geometry.usd_process import usd_process
from particles.capture.geometry.vdb import EMPTY, MOST_VOXELS, write_vdb
from particles.capture.schedule import FrameSchedule, Moment
from particles.capture.sequence import Sequence
from particles.errors import InputError
from particles.files import atomic_write
from particles.render.camera import View
from particles.scene.colliders import Mesh
from particles.scene.export import MOST_SAMPLES, USUAL_DETAIL
from particles.scene.field_box import box_of_forces
from particles.scene.model import Scene
from particles.scene.params import Vector
from particles.scene.quantities import parse_size
from particles.scene.systems import has_volume
from particles.solvers.engine import Engine
from particles.solvers.volume import Volume

Contents = Callable[[BinaryIO], None]  # writes a whole file

NO_GAS = 'The scene has no gas to write. An emitter needs solver = "gas".'

_USUAL_RESOLUTION = 32  # of a field of forces


def view_at(engine: Engine, time: float, options: GeometryOptions) -> View:
    """By default the picture has the camera's own shape, or else that of a video."""
    scene = engine.scene_at(time)
    usual = (round(1080 * scene.camera.aspect) or 1920, 1080)
    return View.of(scene.camera, time / scene.time_scale, parse_size(options.size) if options.size else usual)


def read_gas(engine: Engine, moment: Moment, options: GeometryOptions) -> tuple[VolumeFile, Contents]:
    """Return what an OpenVDB file of the gas holds, as yet without a name, and the writer of that file."""
    gas = _gas_at(engine, moment)
    if max(gas.density.shape) > MOST_VOXELS:
        raise InputError(f"An OpenVDB file can have {MOST_VOXELS:,} voxels a side. Lower gas.resolution.")
    grids = {name: values for name in options.grid_names if (values := getattr(gas, name)) is not None}
    if not grids:
        raise InputError("--grids color: this smoke has none. Give its emitter a palette, or name other grids.")
    if "velocity" in grids and engine.scene.time_scale != 1:
        grids["velocity"] = gas.velocity * engine.scene.time_scale
    if "color" in grids:  # which means nothing where there is no smoke
        grids["color"] = grids["color"] * (gas.density > EMPTY)[..., None]
    volume, time = VolumeFile("", tuple(grids), gas.min, gas.max), engine.time + moment.ahead
    return volume, partial(write_vdb, grids=grids, low=gas.min, high=gas.max, up=options.up or "y", time=time)


def _gas_at(engine: Engine, moment: Moment) -> Volume:
    """Between two steps it is carried along by its flow, as in a render."""
    if not (volume := engine.volume(moment.ahead)):
        raise InputError(NO_GAS)
    return volume.read(engine.runtime)


def is_field_of_gas(scene: Scene, options: GeometryOptions) -> bool:
    return options.field == "gas" or (not options.field and not options.emitter and has_volume(scene))


def fga_source(engine: Engine, options: GeometryOptions) -> Callable[[Moment], Contents]:
    """Return a function that reads the field at a moment."""
    up = options.up or "z"

    def of_gas(moment: Moment) -> Contents:
        gas = _gas_at(engine, moment)
        field = CellField(gas.velocity, gas.min, gas.max)
        low, high = options.corners or (gas.min, gas.max)
        sides = _sides(low, high, options.resolution or min(max(gas.density.shape), MOST_SAMPLES))
        return lambda file: write_fga(file, resampled(field, low, high, sides), up)

    if is_field_of_gas(engine.scene, options):
        return of_gas
    sampler, box = ForceSampler(engine, options.emitter), options.corners or box_of_forces(engine.scene_at(engine.time))
    grid = *box, _sides(*box, options.resolution or _USUAL_RESOLUTION)
    return lambda _: partial(write_fga, field=sampler.sample(*grid), up=up)


def _sides(low: Vector, high: Vector, longest: int) -> tuple[int, int, int]:
    """Of a grid whose cells are about cubic."""
    size = np.subtract(high, low)
    x, y, z = np.maximum(np.rint(size / size.max() * longest), 2).astype(int).tolist()
    return x, y, z


def gas_files(usd: Path) -> Sequence:
    """The OpenVDB files that a USD file names."""
    return Sequence(usd.with_name(f"{usd.stem}-gas") / "gas-####.vdb")


def check_gas_files(usd: Path, numbers: range, inputs: Collection[Path]) -> None:
    """They are replaced only along with the USD file that names them."""
    files = gas_files(usd)
    files.check(numbers, inputs)
    if not usd.exists() and (existing := [files[number] for number in files.taken(numbers)]):
        raise InputError(f"{existing[0]}: is there already, and {usd.name} would need its name. Choose another name.")


class _NoFramesError(Exception):
    pass


@contextmanager
def usd_output(
    path: Path, engine: Engine, schedule: FrameSchedule, options: GeometryOptions
) -> Iterator[Callable[[Moment], Callable[[], None]]]:
    """Yield a function that reads a moment, and returns its write. If none is read, no file is written.

    The gas's files stay hidden until the USD file is complete, so that a failure leaves an earlier export whole.
    """
    moments = 0

    def read(moment: Moment) -> Callable[[], None]:
        nonlocal moments
        moments += 1
        frame = _frame(engine, moment, options)
        if not has_volume(engine.scene):
            return partial(process.add, frame)
        (volume, contents), file = read_gas(engine, moment, options), gas_files(path)[moment.number]

        def write() -> None:
            with stack.enter_context(atomic_write(file)).open("wb") as hidden:
                contents(hidden)
            process.add(replace(frame, gas=replace(volume, name=f"{file.parent.name}/{file.name}")))

        return write

    try:
        with ExitStack() as stack:
            part = stack.enter_context(atomic_write(path))
            settings = schedule.rate, options.up or "y", options.detail or USUAL_DETAIL
            process = stack.enter_context(usd_process(part, *settings))
            yield read
            if not moments:
                raise _NoFramesError
            process.finish()
    except _NoFramesError:
        pass


def _frame(engine: Engine, moment: Moment, options: GeometryOptions) -> GeometryFrame:
    time = engine.time + moment.ahead
    colliders = {
        str(index): collider
        for index, collider in enumerate(engine.scene_at(time).collider)
        if not collider.muted and not (isinstance(collider, Mesh) and collider.file is None)
    }
    groups, liquids = read_particles(engine, moment.ahead, options.liquid)
    return GeometryFrame(moment.frame, time, view_at(engine, time, options), groups, liquids, colliders)
