"""A gas's emitters. kernels/gas/feed.h says what they do to a cell."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.formats.surface import SpawnSurface, surface_of
from particles.scene.emitters import Emitter
from particles.scene.geometry import basis
from particles.scene.params import Gradient, Vector
from particles.scene.ramps import sample_gradient
from particles.scene.shapes import SAMPLED
from particles.scene.solvers import EVENTS, SolverName, Trigger
from particles.scene.systems import System
from particles.solvers.attributes import HEADER, Attributes
from particles.solvers.base import Tick
from particles.solvers.blocks import block_of, pack_block
from particles.solvers.drivers import NOISE_PERIOD
from particles.solvers.gas.fields import GasFields
from particles.solvers.gas.shapes import SourceShape, source_shape
from particles.solvers.gas.walk import walk, walk_defines
from particles.solvers.particle_set import ParticleSet
from particles.solvers.shapes.block import SHAPE, pack_shape, patches_of
from particles.solvers.spawning.motion import EmitterSpan, spans_of
from particles.solvers.spawning.plan import PALETTE_STEPS, SPAWN_DEFINES, as_parent
from particles.solvers.spawning.spawner import source_of
from particles.solvers.volume import GAS_BOX

SOURCE = block_of(
    Emitter,
    "GasSource",
    shape=SHAPE,
    travel="float3",  # this and the spin: of the emitter itself, over the span and in a second
    spin="float3",
    per_second="float",  # 1 over the span's length
    share="float",  # of the step in which it feeds, times that of its widened volume which it really has
    swelling="float",  # the expansion inside it
    blows="uint",  # whether it sets the velocity
    noisy="uint",
    frequency="float",
    drift="float",
    shift="float",  # of the noise, so that no two emitters or seeds share theirs
    side="uint",
    dither="uint",
    samples="uint",  # places along its way; or points in the shape, for each parent
    # The rest is for scatter.cl.
    seed="uint",
    stride="uint",  # parents for which one stands
    trigger="uint",
    parent="uint",
    point_cover="float",  # the cells that a point stands for: of the shape as written, and as widened
    point_touch="float",
    per_width="float",
)

_MOST_PLACES = 32  # along the way of an emitter that moves
_POINTS_IN_A_CELL = 8
_FEWEST_POINTS = 16
_MOST_POINTS = {True: 2**15, False: 2**21}  # of one emitter in one step, by `Runtime.is_cpu`
_IDLE_PARENTS = 16  # for each that has an event in a step, at the least
_TRAIL_LENGTH = 4  # widths of its shape that a parent may cover in a step, and still leave enough points
_UNSCATTERED = dict.fromkeys(("seed", "stride", "trigger", "parent", "point_cover", "point_touch", "per_width"), 0)


@dataclass(frozen=True)
class SourcePlan:
    programs: dict[int, Program]  # by the emitter's index
    surfaces: dict[int, SpawnSurface]

    @classmethod
    def make(cls, runtime: Runtime, system: System, attributes: Mapping[SolverName, Attributes]) -> Self:
        def build(index: int, emitter: Emitter) -> Program:
            parent, defines = system.parents.get(index), SPAWN_DEFINES | {"NOISE_PERIOD": NOISE_PERIOD}
            if not _is_scattered(emitter):
                return runtime.program("gas/fill.cl", structs=structs, defines=defines | walk_defines(runtime))
            headers = {HEADER: as_parent(attributes[parent.solver]).header() if parent else ""}
            defines |= {"HAS_PARENTS": bool(parent), "TILE_WIDTH": 1}
            return runtime.program("gas/scatter.cl", structs=structs, defines=defines, headers=headers)

        structs, emitters = (GAS_BOX, SOURCE), system.emitter.items()
        surfaces = {index: surface_of(emitter) for index, emitter in emitters if emitter.shape in SAMPLED}
        return cls({index: build(index, emitter) for index, emitter in emitters}, surfaces)


@dataclass(frozen=True)
class Substep:
    begin: float
    end: float
    serial: int  # counts them from the gas's start

    @property
    def side(self) -> int:
        """Which of its faces each cell pushes."""
        return self.serial % 2

    @property
    def dither(self) -> int:
        """For rounding to half floats: 13 bits that cover their range evenly, in any run of sub-steps."""
        return self.serial * 0x9E3779B9 % 2**32 >> 19


class GasEmitter:
    """One emitter. It feeds the spare faces and the scalars, just after the advection."""

    def __init__(self, runtime: Runtime, fields: GasFields, plan: SourcePlan, index: int) -> None:
        self.pose: list[Vector] = []  # position and rotation, after the last step
        self._runtime, self._fields, self._index = runtime, fields, index
        self._program, self._surface = plan.programs[index], plan.surfaces.get(index)
        self._tables: tuple[Array | None, ...] = None, None
        if self._surface:
            self._tables = runtime.upload(self._surface.cumulative), runtime.upload(patches_of(self._surface))
        self._palette = runtime.empty(PALETTE_STEPS, np.float32, 4)
        self._palette_of: Gradient | None = None

    def feed(self, tick: Tick, box: Packed, substep: Substep, share: float = 1.0) -> None:
        """A parent's particles feed a whole step at once, so for those `share` is the number of sub-steps."""
        system, index = tick.system, self._index
        own = ("emitter", index)
        tracks = [track for track in system.tracks if track.steps[:2] == own and not track.fires]
        begin = substep.end - (substep.end - substep.begin) * share
        for span in spans_of(system.emitter[index], tracks, self.pose, begin, substep.end):
            emitter, self.pose = span.emitter, [span.emitter.position, span.emitter.rotation]
            start, stop = _active_times(emitter)
            seconds = min(span.end, stop) - max(span.begin, start)
            if seconds <= 1e-9 * (span.end - span.begin):
                continue
            shape = source_shape(emitter, self._surface, self._fields.grid)
            members = self._members(tick, span, shape, substep, seconds)
            if not _is_scattered(emitter):
                self._fill(box, span, shape, members)
            elif not emitter.parent:
                self._scatter(box, shape, members)
            elif parents := tick.particles_of(system.parents[index]):
                members |= {"parent": source_of(system.parents[index]), "seed": members["seed"] + substep.serial * 7919}
                self._scatter(box, shape, members, parents, tick.multiplier_of(system.parents[index]))

    def _members(
        self, tick: Tick, span: EmitterSpan, shape: SourceShape, substep: Substep, seconds: float
    ) -> dict[str, Any]:
        """Those of SOURCE that aren't the emitter's own keys, or that differ from them."""
        emitter, length, dt = shape.emitter, span.end - span.begin, substep.end - substep.begin
        travel, spin = np.subtract(emitter.position, span.position), np.divide(span.turn, length)
        is_event = bool(emitter.parent) and emitter.trigger in EVENTS
        amount = 1.0 if is_event else length  # seconds' worth
        moves = bool(emitter.parent or self._surface or travel.any() or spin.any())
        seed = (tick.system.seed * 0x9E3779B9 + self._index * 0x85EBCA6B) % 2**31
        return _UNSCATTERED | {
            "shape": pack_shape(emitter, self._surface, span.end),
            "travel": travel,
            "spin": spin,
            "per_second": 1 / length,
            "share": seconds / length,
            "smoke": emitter.smoke * amount,
            "fuel": emitter.fuel * amount,
            "swelling": min(max(emitter.outward * shape.area / shape.volume * length / dt, -0.5 / dt), 10 / dt),
            "blows": bool(
                any(emitter.velocity) or emitter.orbit or emitter.scatter or (moves and emitter.inherit_velocity)
            ),
            "noisy": bool(emitter.noise or emitter.scatter or emitter.speed_variation or len(emitter.palette) > 1),
            "frequency": 1 / emitter.noise_scale,
            "drift": emitter.noise_speed * span.end % NOISE_PERIOD,
            "shift": seed % 1009 / 7,
            "side": substep.side,
            "dither": substep.dither,
            "seed": seed,
            "trigger": get_args(Trigger).index(emitter.trigger),
        }

    def _fill(self, box: Packed, span: EmitterSpan, shape: SourceShape, members: dict[str, Any]) -> None:
        grid, emitter = self._fields.grid, shape.emitter
        reach = np.abs(basis(emitter.rotation)).T @ shape.reach + grid.cell
        ends = (np.array([span.position, emitter.position]) - grid.low) / grid.cell
        first = np.clip(np.floor(ends.min(axis=0) - reach / grid.cell), 0, grid.size).astype(int)
        extent = np.clip(np.ceil(ends.max(axis=0) + reach / grid.cell), 0, grid.size).astype(int) - first
        if extent.all():
            members["samples"] = min(int(span.distance / max(min(shape.reach) / 2, grid.cell)) + 1, _MOST_PLACES)
            members["share"] *= shape.volume / shape.widened
            arguments = self._arguments(box, emitter, members)
            walk(self._runtime, self._program["fill"], extent.tolist(), first.tolist(), *arguments)

    def _scatter(
        self,
        box: Packed,
        shape: SourceShape,
        members: dict[str, Any],
        parents: ParticleSet | None = None,
        multiplier: float = 1.0,
    ) -> None:
        """Where the scene's count has multiplied the parents, each feeds that much less."""
        fields, emitter, cell = self._fields, shape.emitter, self._fields.grid.cell
        is_trail, most = emitter.parent and emitter.trigger not in EVENTS, _MOST_POINTS[self._runtime.is_cpu]
        most *= _IDLE_PARENTS if emitter.parent and not is_trail else 1
        stride = -(-parents.count // most) if parents and parents.count else 1
        carriers = -(-parents.count // stride) if parents else 1
        wanted = shape.widened / cell**3 * _POINTS_IN_A_CELL * (_TRAIL_LENGTH if is_trail else 1)
        samples = min(max(math.ceil(min(wanted, most)), _FEWEST_POINTS), most // max(carriers, 1))
        members |= {
            "seed": members["seed"] % 2**32,
            "samples": samples,
            "stride": stride,
            "point_cover": min(shape.volume / cell**3 * stride / samples / multiplier, 1e9),
            "point_touch": min(shape.widened / cell**3 * stride / samples, 1e9),
            "per_width": min(shape.area / shape.volume / 4, 1 / cell),
        }
        arguments = *self._arguments(box, emitter, members), *self._tables
        sums = fields.spare.buffer, fields.faces.buffer, fields.flow.buffer
        own: tuple[object, ...] = ()
        if parents:
            own = parents.count, parents.capacity, *map(parents.columns.get, as_parent(parents.attributes).columns)
        for stage in range(3):
            self._program["scatter"].splittable()(
                carriers * samples, *arguments, stage, carriers * samples, *sums, *own
            )

    def _arguments(self, box: Packed, emitter: Emitter, members: dict[str, Any]) -> tuple[object, ...]:
        """For FEED_PARAMETERS."""
        fields = self._fields
        if fields.tint and emitter.palette != self._palette_of:
            self._palette_of = emitter.palette
            self._runtime.write(self._palette, sample_gradient(emitter.palette, np.linspace(0, 1, PALETTE_STEPS)))
        source = pack_block(SOURCE, emitter, **members)
        return box, source, self._palette, fields.openings, fields.scalars, fields.tint, fields.spare_faces


def sources_structure(system: System) -> object:
    """Equal for two systems that one SourcePlan serves."""
    return system.parents, [(index, emitter.table_keys) for index, emitter in system.emitter.items()]


def _is_scattered(emitter: Emitter) -> bool:
    return bool(emitter.parent) or emitter.shape in SAMPLED


def _active_times(emitter: Emitter) -> tuple[float, float]:
    """As a child emitter of particles does, one with no times of its own feeds whenever its parents are there."""
    always = emitter.parent and not (emitter.start or emitter.duration)
    start = -math.inf if always else emitter.start - emitter.prewarm
    return start, start + emitter.duration if emitter.duration else math.inf
