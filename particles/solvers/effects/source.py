"""One running emitter: its births, its room and its step."""

import math
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.scan import Scan
from particles.compute.structs import Packed
from particles.scene.emitters import Emitter
from particles.scene.params import Gradient, Vector
from particles.scene.ramps import sample_gradient
from particles.solvers import dust
from particles.solvers.base import Saved, Tick
from particles.solvers.cloud import HISTORY_SAMPLES, RING, SPLAT, Cloud, History, Ramps, SplatTarget
from particles.solvers.effects.plan import BATCH, EMITTER, LITTER, PALETTE_STEPS, Plan
from particles.solvers.effects.population import Lineage
from particles.solvers.effects.schedule import Batch, Ledger, Schedule
from particles.solvers.effects.store import Store
from particles.solvers.world.blocks import pack_basis, pack_block
from particles.solvers.world.world import World

if TYPE_CHECKING:
    from particles.formats.surface import SpawnSurface

# In the order of kernels/effects/shapes.h and offspring.cl.
_SHAPES = {
    "point": 0,
    "sphere": 1,
    "box": 2,
    "disc": 3,
    "ring": 4,
    "cone": 5,
    "line": 6,
    "mesh": 7,
    "picture": 8,
    "text": 8,
}
_TRIGGERS = {"death": 0, "collision": 1, "trail": 2}

_GROWTH = 1.25
_CHILD_ITEMS = {False: 2**18, True: 2**11}  # work-items that share a step's children, on a GPU and on a CPU
_NO_SPLAT = SplatTarget(SPLAT.blank(), None, None)


@dataclass
class Progress:
    """What the host remembers of an emitter from step to step."""

    born: int = 0  # this and the head are known for scheduled births only
    head: int = 0
    pose: list[Vector] = field(default_factory=list)  # position and rotation, after the last step
    crowded_at: float = 0.0  # when the ring last needed more than half of its slots
    newest_sample: int = 0  # of the history
    steps_since_sample: int = 0


class Source:
    lineage: Lineage
    memory: float  # how long its births matter to itself and its descendants
    columns: frozenset[str]  # the optional ones that it needs

    def __init__(self, runtime: Runtime, plan: Plan, tallies: Array, number: int) -> None:
        self.number = number  # its column of the tallies, the top byte of its ids, and a part of its seed
        self.store = Store(runtime, plan.ring, tallies, number)
        self.schedule, self.ledger, self.progress = Schedule(), Ledger(), Progress()
        self._runtime, self._tallies = runtime, tallies
        self._ramps = Ramps(runtime)
        self._palette = runtime.empty(PALETTE_STEPS, np.float32, 4)
        self._palette_of: Gradient | None = None
        self._surface: SpawnSurface | None = None
        self._surface_arrays: tuple[Array | None, Array | None] = (None, None)
        self._packed: tuple[Emitter, int, int, Packed] | None = None
        self._litters: tuple[Array, Scan] | None = None
        self._stepped: Cloud | None = None
        self._kept: frozenset[str] | None = None

    def use(self, plan: Plan, index: int) -> None:
        self._plan, self._update = plan, plan.updates[index]["update"]
        self._update_dust = plan.dust_updates[index]["update_dust"] if plan.dust_updates else None
        surface = plan.surfaces.get(index)
        if surface is not self._surface:
            self._surface, self._surface_arrays, self._packed = surface, (None, None), None
            if surface:
                patches = np.stack([surface.corners, surface.normals, surface.colors[..., :3]], axis=1)
                self._surface_arrays = self._runtime.upload(surface.cumulative), self._runtime.upload(patches)

    def emit(self, emitter: Emitter, tick: Tick, begin: float, end: float) -> None:
        """Queue the births that are scheduled from `begin` to `end`."""
        progress = self.progress
        last_position, last_rotation = progress.pose or (emitter.position, emitter.rotation)
        progress.pose = [emitter.position, emitter.rotation]
        distance = math.dist(last_position, emitter.position)
        batches = self.schedule.batches(emitter, self.lineage.scale, begin, end, distance)
        self.ledger.add(end, sum(batch.count for batch in batches), self.lineage.scale, self.memory)
        self._make_room(self.ledger, end)
        for batch in batches:
            self._emit_batch(emitter, tick, batch, last_position, last_rotation)

    def emit_children(self, emitter: Emitter, tick: Tick, end: float, parent: "Source", root: "Source") -> None:
        """Queue the births that the parent's particles cause in this step, which they have taken already."""
        self.ledger.add(end, tick.dt * self.lineage.density, self.lineage.density, self.memory)
        self._make_room(root.ledger, end)
        program, parents = self._plan.offspring, parent.store
        assert program
        if not self._litters or self._litters[0].length != parents.slots:
            self._litters = self._runtime.empty(parents.slots, np.uint32), Scan(self._runtime, parents.slots)
        offsets, scan = self._litters
        start = emitter.start - emitter.prewarm if emitter.start or emitter.duration else -math.inf
        emitting = start <= end and (not emitter.duration or end < start + emitter.duration)
        amount = emitting * self.lineage.scale * (emitter.rate if emitter.trigger == "trail" else emitter.burst)
        litter = LITTER.pack(
            trigger=_TRIGGERS[emitter.trigger],
            amount=amount,
            parent_slots=parents.slots,
            seed=self._seed(tick.scene.seed + 1),
            dt=tick.dt,
        )
        family = (litter, parents.ring, parents.columns["position"], parents.columns["events"])
        program["count_children"](parents.slots, *family, offsets)
        scan(offsets)
        program["reserve_children"](1, self.store.ring, scan.total, self.store.slots)
        program["emit_children"](
            min(self.store.slots, _CHILD_ITEMS[self._runtime.is_cpu]),
            *self._birth_arguments(emitter, tick),
            *family,
            parents.columns["velocity"],
            parents.columns.get("tint"),
            offsets,
            self.store.ring,
        )

    def update(self, emitter: Emitter, tick: Tick, end: float, world: World) -> None:
        columns, progress = self.store.columns, self.progress
        cloud = self.cloud(emitter, tick.scene.seed, tick.dt, end)
        cloud.splatted = drawn = tick.splat is not None
        arguments = (
            *cloud.arguments,
            *world.arguments,
            *(tick.splat or _NO_SPLAT).arguments,
            columns.get("home"),
            columns.get("events"),
            self._tallies,
            self.number,
            tick.dt,
        )
        if self._update_dust and dust.is_dust(cloud) and "events" not in columns:
            self._update_dust(dust.work_items(cloud, drawn=drawn), *arguments, dust.rounds_for(drawn=drawn))
        else:
            self._update(cloud.slots, *arguments)
        self._stepped = cloud
        if "history" in columns and tick.dt:
            progress.steps_since_sample += 1
            if progress.steps_since_sample >= _steps_between_samples(emitter, tick.dt):
                progress.newest_sample, progress.steps_since_sample = (progress.newest_sample + 1) % HISTORY_SAMPLES, 0
                self.store.note_positions("history", progress.newest_sample, 1)

    def cloud(self, emitter: Emitter, seed: int, dt: float, time: float) -> Cloud:
        """Sizes follow the density at which the living were born, so brightness holds while a new count takes over."""
        columns, progress = self.store.columns, self.progress
        density = self.ledger.scale(time - sum(emitter.lifetime) / 2) or self.lineage.density
        cloud = Cloud(
            emitter.look,
            self._ramps.of(emitter.look),
            self.store.slots,
            columns["position"],
            columns["velocity"],
            size_scale=float(f"{density**-0.5:.4g}"),
            seed=self._seed(seed),
            number=self.number,
            ring=self.store.ring,
            lifetime=emitter.lifetime,
            tint=columns.get("tint"),
        )
        if "history" in columns and dt:
            interval = _steps_between_samples(emitter, dt) * dt
            cloud.history = History(
                columns["history"], progress.newest_sample, progress.steps_since_sample * dt, interval
            )
        return cloud

    def take_cloud(self, emitter: Emitter, seed: int, dt: float, time: float) -> Cloud:
        """The cloud to draw. Only the first after a step is `splatted`, since resolving a picture uses its light up."""
        stepped, self._stepped = self._stepped, None
        if stepped and stepped.look is emitter.look and not stepped.history:
            return stepped
        self.ensure_store()
        cloud = self.cloud(emitter, seed, dt, time)
        cloud.splatted = bool(stepped and stepped.splatted)
        return cloud

    def ensure_store(self) -> None:
        if not self.store.slots:
            self.store.resize(max(self.lineage.slots, 1))
        if self._kept != self.columns:
            self.store.keep(self.columns)
            self._kept = self.columns

    def save(self) -> Saved:
        host = {"schedule": asdict(self.schedule), "ledger": asdict(self.ledger), "progress": asdict(self.progress)}
        return {"number": self.number, "store": self.store.save(), **host}

    def restore(self, saved: Saved) -> None:
        self.number = self.store.number = saved["number"]
        self.store.restore(saved["store"])
        self.schedule, self.progress = Schedule(**saved["schedule"]), Progress(**saved["progress"])
        self.ledger = Ledger(**{name: list(values) for name, values in saved["ledger"].items()})

    def _make_room(self, root: Ledger, time: float) -> None:
        """Grow when living particles would be overwritten; shrink once half of the ring has long been idle."""
        lineage, slots, progress = self.lineage, self.store.slots, self.progress
        needed = math.ceil(lineage.offspring * root.births(time - lineage.oldest, time - lineage.youngest))
        enough = max(needed, lineage.slots, 1)
        if 2 * enough > slots:
            progress.crowded_at = time
        if needed > slots or time - progress.crowded_at > lineage.oldest:
            self.store.resize(max(int(needed * _GROWTH), lineage.slots, 1))
            progress.head = 0

    def _emit_batch(
        self, emitter: Emitter, tick: Tick, batch: Batch, last_position: Vector, last_rotation: Vector
    ) -> None:
        progress = self.progress
        block = BATCH.pack(
            last_rotation=pack_basis(tuple(last_rotation)),
            last_position=last_position,
            ring=RING.pack(born=progress.born, head=progress.head, fresh=0),
            count=batch.count,
            together=batch.together,
            stride=batch.stride,
            first=batch.first,
            spacing=batch.spacing,
            dt=tick.dt,
        )
        self._plan.emit["emit"](batch.count, *self._birth_arguments(emitter, tick), block, self.store.ring)
        progress.born += batch.count
        progress.head = (progress.head + batch.count) % self.store.slots

    def _birth_arguments(self, emitter: Emitter, tick: Tick) -> tuple[Any, ...]:
        slots, seed, columns = self.store.slots, self._seed(tick.scene.seed), self.store.columns
        if not self._packed or self._packed[0] is not emitter or self._packed[1:3] != (slots, seed):
            patches = self._surface_arrays[0].length if self._surface_arrays[0] else 0
            depth = 2 * math.sin(math.radians(emitter.spread) / 2) ** 2
            block = pack_block(
                EMITTER,
                emitter,
                shape=_SHAPES[emitter.shape],
                cap_depth=depth,
                patches=patches,
                slots=slots,
                seed=seed,
                number=self.number,
            )
            self._packed = emitter, slots, seed, block
        if emitter.palette != self._palette_of:
            self._palette_of = emitter.palette
            self._runtime.write(self._palette, sample_gradient(emitter.palette, np.linspace(0, 1, PALETTE_STEPS)))
        optional = (columns.get("tint"), columns.get("home"), columns.get("history"))
        return (
            self._packed[3],
            *self._surface_arrays,
            self._palette,
            columns["position"],
            columns["velocity"],
            *optional,
            self._tallies,
        )

    def _seed(self, seed: int) -> int:
        """Far apart for neighbouring seeds and emitters, since a particle's key is a hash of this plus its id."""
        return hash_words(seed, self.number)


@lru_cache(maxsize=256)
def hash_words(first: int, second: int) -> int:
    mixed = (first * 0x9E3779B97F4A7C15 + second * 0xC2B2AE3D27D4EB4F + 1) % 2**64
    return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 % 2**64 >> 32


def _steps_between_samples(emitter: Emitter, dt: float) -> int:
    return max(math.ceil(emitter.look.ribbon / (HISTORY_SAMPLES - 1) / dt), 1)
