"""One of an effect's emitters, running: its births, its room and its step."""

import math

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.scene.emitters import Emitter
from particles.solvers.base import Tick
from particles.solvers.drawable import HISTORY_SAMPLES, SPLAT, Drawable, Ramps, RibbonHistory, SplatTarget
from particles.solvers.drivers import DriverRow
from particles.solvers.effects.history import SpawnHistory
from particles.solvers.effects.plan import Plan
from particles.solvers.effects.population import Population
from particles.solvers.effects.ring import ATTRIBUTES, RingSet
from particles.solvers.effects.update import Update
from particles.solvers.liquid_field import LiquidField
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import LATEST, Saved, number, part, require, within
from particles.solvers.spawning.plan import ALIVE_COUNTERS
from particles.solvers.spawning.spawner import Spawner
from particles.solvers.world.world import World

_GROWTH = 1.25
_NO_SPLAT = SplatTarget(SPLAT.blank(), None, None, None)


class RunningEmitter:
    population: Population
    memory: float  # how long its births matter to itself and its descendants
    optional: frozenset[str]  # the optional attributes that it needs

    def __init__(self, runtime: Runtime, counters: Array, number: int, first_number: int) -> None:
        """`number` is its column of the alive counters, and after `first_number`, the top byte of its ids."""
        self.spawner = Spawner(runtime, number, counters)
        self.particles = RingSet(runtime, ATTRIBUTES, first_number + number)
        self.history = SpawnHistory()
        self._runtime, self._counters, self._first_number = runtime, counters, first_number
        self._ramps, self._launch_drivers = Ramps(runtime), DriverRow(runtime)
        self._crowded_at = 0.0  # when the ring last needed more than half of its slots
        self._newest_sample = self._steps_since_sample = 0  # of the ribbons' history
        self._stepped: Drawable | None = None
        self._kept: frozenset[str] | None = None

    def use(self, plan: Plan, index: int) -> None:
        self._plan, self._index = plan, index
        self._update = Update(self._runtime, plan.updates[index], collides=index in plan.colliding)
        self.spawner.use(plan.spawning, index)

    def ensure_room(self) -> None:
        if not self.particles.capacity:
            self.particles.resize(self.population.slots)
        if self._kept != self.optional:
            self.particles.keep(self.optional)
            self._kept = self.optional

    def emit(self, tick: Tick, begin: float, end: float) -> None:
        """Queue the births that are scheduled from `begin` to `end`."""
        scale = self.population.scale
        batches = self.spawner.due(tick.system.emitter[self._index], begin, end, scale)
        self.history.add(end, sum(batch.count for batch in batches), scale, self.memory)
        self._make_room(self.history, end)
        for batch in batches:
            self.spawner.emit(batch, self.particles, tick, begin)

    def emit_children(self, tick: Tick, end: float, parents: ParticleSet, root: "RunningEmitter") -> None:
        """Queue the births that the parents cause in this step, which they have taken already."""
        spawner, scale, multiplier = self.spawner, self.population.scale, self.population.multiplier
        if root is self:
            births = int(self._runtime.download(spawner.count_children(tick, parents, end, scale))[0])
            self.history.add(end, births, multiplier, self.memory)
            self._make_room(self.history, end)
            spawner.emit_children(tick, parents, self.particles, self.particles.capacity)
        else:
            self.history.add(end, tick.dt * multiplier, multiplier, self.memory)
            self._make_room(root.history, end)
            spawner.count_and_emit_children(tick, parents, self.particles, end, scale)

    def update(self, tick: Tick, end: float, world: World, liquid: LiquidField | None) -> None:
        emitter, particles, counters = tick.system.emitter[self._index], self.particles, self._counter
        columns, own = particles.columns, particles.arguments
        if "wait" in columns:
            self._plan.upkeep["end_waits"](particles.count, *own, *counters, tick.dt)
        if "flow" in columns:
            if liquid and self._plan.flow:
                self._plan.flow["sample_flow"](particles.count, *own, *liquid.arguments)
            else:
                self._runtime.fill(columns["flow"], 0)
        drawable = self._drawable(emitter, tick.system.seed, tick.dt, end)
        if "launch" in columns and self._plan.launch:
            drivers = self._launch_drivers.at((emitter.speed_driver, emitter.hold), end)
            self._plan.launch["launch"](particles.count, *drawable.arguments, *own, drivers, int(emitter.waits_ageless))
        draws = tick.splat and not emitter.look.is_driven and self._update.can_draw_into(tick.splat)
        splat = tick.splat if draws else None
        drawable.splatted = splat is not None
        arguments = (
            *drawable.arguments,
            *world.arguments,
            *(splat or _NO_SPLAT).arguments,
            *own,
            *counters,
            tick.dt,
        )
        self._update(drawable.slots, arguments, world, drawn=drawable.splatted)
        self._stepped = drawable
        if "history" in columns and tick.dt:
            self._steps_since_sample += 1
            if self._steps_since_sample >= _steps_between_samples(emitter, tick.dt):
                self._newest_sample, self._steps_since_sample = (self._newest_sample + 1) % HISTORY_SAMPLES, 0
                self._plan.upkeep["extend_history"](particles.count, *own, self._newest_sample)

    def take_drawable(self, emitter: Emitter, seed: int, dt: float, time: float) -> Drawable:
        """Only the first after a step is `splatted`, since resolving a picture uses its light up."""
        stepped, self._stepped = self._stepped, None
        if stepped and stepped.look is emitter.look and not stepped.history:
            return stepped
        self.ensure_room()
        drawable = self._drawable(emitter, seed, dt, time)
        drawable.splatted = bool(stepped and stepped.splatted)
        return drawable

    def forget_count(self) -> None:
        self._plan.upkeep["clear_counters"](ALIVE_COUNTERS, *self._counter)

    def recount(self) -> None:
        self.forget_count()
        self._plan.upkeep["count_living"](self.particles.count, *self.particles.arguments, *self._counter)

    def save(self) -> Saved:
        self.ensure_room()
        return self.particles.save() | {
            "spawner": self.spawner.save(),
            "history": {name: list(column) for name, column in vars(self.history).items()},
            "crowded_at": self._crowded_at,
            "newest_sample": self._newest_sample,
            "steps_since_sample": self._steps_since_sample,
        }

    def restore(self, saved: Saved) -> None:
        spawner, history = part(saved, "spawner", {}), part(saved, "history", {})
        with within("spawner"):
            self.spawner.restore(spawner)
        with within("history"):
            self.history = SpawnHistory.restored(history)
        self.particles.number = self._first_number + self.spawner.number
        self.particles.restore(saved)
        self._crowded_at = number(saved, "crowded_at", -LATEST, LATEST)
        self._newest_sample, self._steps_since_sample = (
            part(saved, "newest_sample", 0),
            part(saved, "steps_since_sample", 0),
        )
        require(self._newest_sample < HISTORY_SAMPLES, "newest_sample")
        self._kept = self._stepped = None

    def multiplier_at(self, emitter: Emitter, time: float) -> float:
        """That of the count at which the living were born."""
        return self.history.scale(time - sum(emitter.lifetime) / 2) or self.population.multiplier

    @property
    def _counter(self) -> tuple[Array, int]:
        return self._counters, self.spawner.number

    def _drawable(self, emitter: Emitter, seed: int, dt: float, time: float) -> Drawable:
        """Sizes follow the multiplier that the living were born at, so brightness holds as a new count takes over."""
        particles, columns = self.particles, self.particles.columns
        drawable = Drawable(
            emitter.look,
            self._ramps.of(emitter.look),
            particles.capacity,
            columns["position"],
            columns["velocity"],
            size_scale=float(f"{self.multiplier_at(emitter, time) ** -0.5:.4g}"),
            seed=self.spawner.seed(seed),
            number=particles.number,
            ring=particles.cursor,
            lifetime=emitter.lifetime,
            tint=columns.get("tint"),
            home=columns.get("home"),
        )
        if "history" in columns and dt:
            interval = _steps_between_samples(emitter, dt) * dt
            drawable.history = RibbonHistory(
                columns["history"], self._newest_sample, self._steps_since_sample * dt, interval
            )
        return drawable

    def _make_room(self, root: SpawnHistory, time: float) -> None:
        """Grow when living particles would be overwritten; shrink once half of the ring has long been idle."""
        population, slots = self.population, self.particles.capacity
        needed = population.room_for(root.births(time - population.oldest, time - population.youngest))
        if 2 * max(needed, population.slots) > slots:
            self._crowded_at = time
        if needed > slots or time - self._crowded_at > population.oldest:
            self.particles.resize(max(int(needed * _GROWTH), population.slots))
            if self.particles.capacity < slots:
                self.recount()


def _steps_between_samples(emitter: Emitter, dt: float) -> int:
    return max(math.ceil(emitter.look.ribbon / (HISTORY_SAMPLES - 1) / dt), 1)
