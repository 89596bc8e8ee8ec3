"""One emitter's births, into any particle set."""

import math
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import Any, get_args

import numpy as np

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.scan import Scan
from particles.compute.structs import Packed
from particles.formats.surface import SpawnSurface
from particles.scene.animation import Track
from particles.scene.bindings import DrivenKeys
from particles.scene.emitters import Emitter
from particles.scene.model import MOST_ITEMS
from particles.scene.params import ORIGIN, Gradient, Vector
from particles.scene.ramps import sample_gradient
from particles.scene.solvers import Trigger
from particles.scene.systems import Origin, System
from particles.solvers.base import Tick
from particles.solvers.blocks import pack_basis, pack_block
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import LATEST, Saved, is_tame, number, part, require
from particles.solvers.shapes.block import pack_shape, patches_of
from particles.solvers.spawning.firing import fired_batches, firing_keys, squirted_flow
from particles.solvers.spawning.motion import EmitterSpan, spans_of
from particles.solvers.spawning.plan import BATCH, CHILD_SPAWN, EMITTER, PALETTE_STEPS, SpawnPlan, as_parent
from particles.solvers.spawning.schedule import Batch, Schedule, child_amounts, event_window

# The kernels' enum is in the same order.
_TRIGGERS = {trigger: index for index, trigger in enumerate(get_args(Trigger))}

_FEW_PARENTS = 4096
_CHILD_ITEMS = {False: 2**18, True: 2**11}  # work-items that share a step's children, on a GPU and on a CPU

_pack_child_spawn = lru_cache(maxsize=2 * MOST_ITEMS)(CHILD_SPAWN.pack)


def source_of(origin: Origin) -> int:
    """What the attribute `source` holds for the particles of a group or an emitter."""
    return origin.place + MOST_ITEMS * (origin.table == "emitter")


class Spawner:
    """The solver decides when to ask for births, how many stand for one of the scene's, and makes room for them."""

    def __init__(self, runtime: Runtime, number: int, alive_counters: Array | None = None) -> None:
        self.number = number  # a part of its seed, which stays the same when the emitter moves in the scene's list
        self.schedule = Schedule()
        self._runtime, self._alive_counters = runtime, alive_counters
        self._pose: list[Vector] = []  # position and rotation, after the last step
        self._next_site = 0
        self._tracks: list[Track] = []
        self._firing: list[DrivenKeys] = []
        self._window: tuple[float, float] | None = None
        self._palette = runtime.empty(PALETTE_STEPS, np.float32, 4)
        self._palette_of: Gradient | None = None
        self._surface: SpawnSurface | None = None
        self._surface_arrays: tuple[Array | None, Array | None] = (None, None)
        self._packed: tuple[Emitter, object, Packed] | None = None
        self._offsets: tuple[Array, Scan] | None = None

    def use(self, plan: SpawnPlan, index: int) -> None:
        self._plan, self._index, self._packed = plan, index, None
        surface = plan.surfaces.get(index)
        if surface is not self._surface:
            self._surface, self._surface_arrays = surface, (None, None)
            if surface:
                self._surface_arrays = (
                    self._runtime.upload(surface.cumulative),
                    self._runtime.upload(patches_of(surface)),
                )

    def retune(self, system: System) -> None:
        own = ("emitter", self._index)
        tracks = (track for track in system.tracks if track.steps[:2] == own and track.steps[2] != "look")
        self._tracks = [track for track in tracks if not track.fires]
        self._firing = firing_keys(system.tracks, self._index)
        self._window = system.birth_window

    def seed(self, scene_seed: int) -> int:
        """Far apart for neighbouring seeds and emitters, since a particle's key is a hash of this plus its id."""
        return _hash_words(scene_seed, self.number)

    def due(
        self, emitter: Emitter, begin: float, end: float, scale: float, flow: Callable[[Emitter], float] | None = None
    ) -> list[Batch]:
        """The births that are scheduled from `begin` to `end`.

        A `flow` gives their rate, in place of the emitter's own.
        """
        batches = []
        for span in spans_of(emitter, self._tracks, self._pose, begin, end):
            batches += self._poured(span, flow(span.emitter), scale) if flow else self._spawned(span, scale)
        self._pose = [span.emitter.position, span.emitter.rotation]
        return batches if not self._window or self._window[0] < end < self._window[1] else []

    def _spawned(self, span: EmitterSpan, scale: float) -> list[Batch]:
        emitter, firing = span.emitter, self._firing
        rates = span.rate * scale, emitter.distance_rate * scale, 0 if firing else emitter.burst * scale
        return self.schedule.batches(span, *rates) + (
            fired_batches(self.schedule, firing, span, scale) if firing else []
        )

    def _poured(self, span: EmitterSpan, flow: float, scale: float) -> list[Batch]:
        if self._firing and span.end > span.begin:
            flow = squirted_flow(self.schedule, self._firing, span, flow, scale)
        return self.schedule.batches(span, flow, 0, 0)

    def emit(
        self,
        batch: Batch,
        particles: ParticleSet,
        tick: Tick,
        since: float,
        *,
        sites: Array | None = None,
        **overrides: float,
    ) -> None:
        """Queue a batch's births. A newborn's age is minus the time from `since` to its birth."""
        span, count = batch.span, sites.length if sites else 0
        block = BATCH.pack(
            first_rotation=pack_basis(span.rotation),
            first_position=span.position,
            turn=span.turn if tick.dt else ORIGIN,
            ring=particles.claim(batch.count),
            count=batch.count,
            together=batch.together,
            stride=1 if sites else batch.stride,
            first=batch.first,
            spacing=batch.spacing,
            opens=span.begin - since if tick.dt else 0.0,
            dt=span.end - span.begin if tick.dt else 0.0,
            sites=count,
            first_site=self._next_site,
        )
        self._next_site = (self._next_site + batch.count) % max(count, 1)
        assert self._plan.emit
        arguments = self._birth_arguments(span.emitter, particles, tick, since, overrides)
        self._plan.emit["emit"](batch.count, *arguments, block, sites, particles.cursor)

    def count_children(self, tick: Tick, parents: ParticleSet, end: float, scale: float) -> Array:
        """Queue counting the births that the parents' step up to `end` causes. Returns their number, on the device."""
        offsets, scan = self._meet(tick, parents, end, scale)
        self._children["count_children"](parents.count, *self._family_arguments(parents), offsets)
        scan(offsets, parents.count)
        return scan.total

    def emit_children(
        self, tick: Tick, parents: ParticleSet, particles: ParticleSet, most: int, **overrides: float
    ) -> None:
        """Queue up to `most` of the births just counted, from where the set's cursor is on the device."""
        assert self._offsets
        self._children["reserve_children"](1, particles.cursor, self._offsets[1].total, most, particles.capacity)
        self._emit_reserved(tick, parents, particles, most, overrides)

    def count_and_emit_children(
        self, tick: Tick, parents: ParticleSet, particles: ParticleSet, end: float, scale: float
    ) -> None:
        """Both at once, into a ring that has room already, so that the host needn't learn the number."""
        if parents.count > _FEW_PARENTS:
            self.count_children(tick, parents, end, scale)
            self.emit_children(tick, parents, particles, particles.capacity)
            return
        offsets, _ = self._meet(tick, parents, end, scale)
        family = self._family_arguments(parents)
        self._children["reserve_for_few_parents"](1, *family, offsets, particles.cursor, particles.capacity)
        self._emit_reserved(tick, parents, particles, particles.capacity, {})

    def save(self) -> Saved:
        return asdict(self.schedule) | {"number": self.number, "pose": self._pose, "next_site": self._next_site}

    def restore(self, saved: Saved) -> None:
        self.number, self._next_site = part(saved, "number", 0), part(saved, "next_site", 0)
        require(self.number < MOST_ITEMS, "number")
        require(self._next_site < 2**32, "next_site")
        owed = (number(saved, name, 0, 1) for name in ("owed", "owed_burst"))
        self.schedule = Schedule(number(saved, "head_start", 0, LATEST), *owed)
        pose = part(saved, "pose", []) and part(saved, "pose", [ORIGIN, ORIGIN])
        require(is_tame(np.array(pose)), "pose")
        self._pose = [(x, y, z) for x, y, z in pose]

    def _meet(self, tick: Tick, parents: ParticleSet, end: float, scale: float) -> tuple[Array, Scan]:
        """Note what this step's kernels need to know of the parents. Returns room for an offset for each."""
        emitter, origin = tick.system.emitter[self._index], tick.system.parents[self._index]
        amount, distance_rate = child_amounts(emitter, self._tracks, end - tick.dt, end)
        self._children = self._plan.children[origin.solver]
        self._child_spawn = _pack_child_spawn(
            trigger=_TRIGGERS[emitter.trigger],
            amount=scale * amount,
            distance_rate=scale * distance_rate,
            delay=emitter.delay,
            window=event_window(emitter, end - tick.dt, end),
            source=source_of(origin),
            seed=self.seed(tick.system.seed + 1),
            dt=tick.dt,
        )
        if not self._offsets or self._offsets[0].length != parents.capacity:
            self._offsets = self._runtime.empty(parents.capacity, np.uint32), Scan(self._runtime, parents.capacity)
        self._parent_count, self._parents_since = parents.count, end - tick.dt
        return self._offsets

    def _emit_reserved(
        self, tick: Tick, parents: ParticleSet, particles: ParticleSet, most: int, overrides: dict[str, float]
    ) -> None:
        assert self._offsets
        offsets, emitter = self._offsets[0], tick.system.emitter[self._index]
        self._children["emit_children"](
            min(most, _CHILD_ITEMS[self._runtime.is_cpu]),
            *self._birth_arguments(emitter, particles, tick, self._parents_since, overrides),
            *self._family_arguments(parents),
            offsets,
            particles.cursor,
        )

    def _family_arguments(self, parents: ParticleSet) -> tuple[object, ...]:
        columns = map(parents.columns.get, as_parent(parents.attributes).columns)
        ring = () if "id" in parents.columns else (parents.cursor,)
        return self._child_spawn, *ring, self._parent_count, parents.capacity, *columns

    def _birth_arguments(
        self, emitter: Emitter, particles: ParticleSet, tick: Tick, since: float, overrides: dict[str, float]
    ) -> tuple[Any, ...]:
        key = self.seed(tick.system.seed), overrides, self._surface and self._surface.clip and since
        if not self._packed or self._packed[0] is not emitter or self._packed[1] != key:
            block = pack_block(
                EMITTER,
                emitter,
                shape=pack_shape(emitter, self._surface, since),
                cap_depth=2 * math.sin(math.radians(emitter.spread) / 2) ** 2,
                seed=key[0],
                source=source_of(tick.system.origin("emitter", self._index)),
                **overrides,
            )
            self._packed = emitter, key, block
        if emitter.palette != self._palette_of:
            self._palette_of = emitter.palette
            self._runtime.write(self._palette, sample_gradient(emitter.palette, np.linspace(0, 1, PALETTE_STEPS)))
        counters = self._alive_counters, self.number
        return self._packed[2], *self._surface_arrays, self._palette, *counters, *particles.arguments


@lru_cache(maxsize=256)
def _hash_words(first: int, second: int) -> int:
    mixed = (first * 0x9E3779B97F4A7C15 + second * 0xC2B2AE3D27D4EB4F + 1) % 2**64
    return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 % 2**64 >> 32
