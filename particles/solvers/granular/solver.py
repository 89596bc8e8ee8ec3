"""The `granular` solver: the discrete element method, with a neighbour search in every sub-step."""

from dataclasses import replace

import numpy as np

from particles.compute.grid import GRID, Grid
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.scene.granular import Granular
from particles.scene.model import Scene
from particles.solvers import groups
from particles.solvers.base import Footprint, Tick
from particles.solvers.bodies import BodyPlan, BodySolver
from particles.solvers.cloud import CLOUD_DEFINES, CLOUD_STRUCTS, Cloud
from particles.solvers.gauge import Gauge
from particles.solvers.granular.packing import PITCH, pack, spacing_of
from particles.solvers.granular.poses import moves, poses_of, wound_back
from particles.solvers.granular.springs import MOST_SUBSTEPS, springs_for
from particles.solvers.world.blocks import block_of, pack_block
from particles.solvers.world.layout import Layout, active_colliders

CONTACTS = 12  # that a grain remembers: as many equal spheres as can touch one

_NOBODY = 2**32 - 1
_CELLS_EACH = 4
_LIGHTEST = 1e-12  # of the heaviest grain's mass

SETTINGS = block_of(
    Granular,
    dt="float",
    stiffness="float",
    damping="float",
    top_speed="float",
    count="uint",
    seed="uint",
    show_load="uint",
    moving="uint",
)


class GranularSolver(BodySolver[BodyPlan]):
    HEALTH = {"energy": "J", "overlap": "%", "contacts": "", "sub-steps": ""}  # noqa: RUF012
    KEPT = (*BodySolver.KEPT, "spin", "memory", "records", "poses")

    def __init__(self, runtime: Runtime, scene: Scene, plan: BodyPlan) -> None:
        spacing = spacing_of(scene)
        start = pack(scene, spacing)
        super().__init__(runtime, scene, plan, start)
        count = self.count
        self.radius = spacing / PITCH
        self._heaviest = float(start.mass.max(initial=0))
        equal = start.mass.min(initial=self._heaviest) == self._heaviest
        self._masses = None if equal else runtime.upload(np.maximum(start.mass / self._heaviest, _LIGHTEST))
        self._grid = Grid(runtime, count, _CELLS_EACH)
        self._sorted = runtime.empty(count, np.float32, 4), runtime.empty(count, np.float32, 4)
        self._sorted_identity = runtime.empty(count, np.uint32)
        self.memory, self._next_memory = (runtime.empty(count * CONTACTS, np.uint32, 4) for _ in range(2))
        runtime.fill(self.memory, _NOBODY)
        runtime.fill(self._next_memory, _NOBODY)
        self.spin, self._next_spin = (runtime.zeros(count, np.float32, 4) for _ in range(2))
        self.records = runtime.zeros(count, np.float32, 2)
        self.poses = poses_of(_walled(scene))
        self._scene: Scene | None = None  # of the last step; on a GPU, going through one takes as long as a pass
        self._tuned_for: tuple[float, bool] | None = None
        self._gauge = Gauge(runtime, count)
        self._settings = self._tune(scene, scene.step, moving=False)
        plan.program["grains_start"](count, self._settings, self.position, self.velocity)

    @classmethod
    def nominal_count(cls, scene: Scene) -> int:
        return groups.written_count(scene, PITCH * scene.granular.radius)

    @classmethod
    def footprint(cls, scene: Scene) -> Footprint:
        count = max(groups.planned_count(scene, spacing_of(scene)), 1)
        memory = 16 * CONTACTS * count
        others = (2 * cls.BYTES + 44) * count + Grid.bytes_for(count, _CELLS_EACH) + cls.FIXED_BYTES
        return Footprint(2 * memory + others, memory)

    @classmethod
    def origin(cls, scene: Scene) -> object:
        return super().origin(scene), scene.granular.radius

    @classmethod
    def prepare(cls, runtime: Runtime, scene: Scene) -> BodyPlan:
        Grid.program(runtime)
        layout = Layout(_walled(scene))
        structs, defines = (SETTINGS, GRID, *CLOUD_STRUCTS), {"CONTACTS": CONTACTS, **CLOUD_DEFINES}
        return BodyPlan(layout, layout.program(runtime, "granular/grains.cl", structs=structs, defines=defines))

    @classmethod
    def rehearse(cls, plan: BodyPlan) -> None:
        plan.program.precompile()

    def adopt(self, scene: Scene, plan: BodyPlan) -> None:
        super().adopt(scene, plan)
        self.poses = {}  # a place in the list may be another collider's now, which hasn't moved there

    def step(self, tick: Tick) -> None:
        if tick.scene is not self._scene:
            self._scene, self._walled, self._tuned_for = tick.scene, _walled(tick.scene), None
            self._wanted_poses = poses_of(self._walled)
        scene, changes = self._walled, moves(self.poses, self._wanted_poses)
        self.poses = self._wanted_poses
        if self._tuned_for != (tick.dt, bool(changes)):
            self._tuned_for = tick.dt, bool(changes)
            self._settings = self._tune(scene, tick.dt, moving=bool(changes))
        substeps, dt = self.springs.substeps, self.springs.dt
        if not changes:
            self.world.advance(replace(tick, scene=scene))
        for done in range(substeps):
            if changes:
                between = wound_back(scene, self.poses, changes, 1 - (done + 1) / substeps)
                self.world.advance(replace(tick, scene=between, time=tick.time + done * dt, dt=dt))
            self._substep(scene)

    def clouds(self, scene: Scene) -> list[Cloud]:
        look = scene.look.model_copy(update={"size": 2 * self.radius, "size_variation": scene.granular.variation})
        return [replace(cloud, look=look, size_scale=1.0) for cloud in super().clouds(scene)]

    def health(self, *, wait: bool = False) -> dict[str, float]:
        means = self._measure(wait)
        if means is None:
            return {}
        energy, contacts, overlaps = means[:3]
        return {
            "energy": energy * self._heaviest * self.count,
            "overlap": 50 * overlaps / contacts if contacts else 0.0,  # of a diameter
            "contacts": contacts,
            "sub-steps": self.springs.substeps,
        }

    def notices(self) -> list[str]:
        crushed, speeding = (self._measure(wait=False) or [0.0] * 5)[3:5]
        notices = list(self.start_notices)
        if self.springs.sound_speed < self._wanted_sound_speed:
            notices.append(
                f"granular.sound_speed is held to {self.springs.sound_speed:.3g} m/s, since a step takes at most "
                f"{MOST_SUBSTEPS} sub-steps. Shorten the step, or use larger grains."
            )
        if speeding:
            notices.append(
                f"Some grains are held to {self.springs.top_speed:.3g} m/s, so that they can't pass through others. "
                "Raise granular.sound_speed."
            )
        if crushed:
            notices.append(
                "Some grains are so crushed that only a sample of their contacts is worked out. "
                "Give them more room, or weaken the forces."
            )
        return notices

    def _tune(self, scene: Scene, step: float, *, moving: bool) -> Packed:
        settings = scene.granular
        self._wanted_sound_speed = settings.sound_speed
        springs = self.springs = springs_for(self.radius, settings.sound_speed, settings.bounce, step)
        return pack_block(
            SETTINGS,
            settings,
            radius=self.radius,
            dt=springs.dt,
            stiffness=springs.stiffness,
            damping=springs.damping,
            top_speed=springs.top_speed,
            count=self.count,
            seed=scene.seed,
            show_load=settings.value == "load",
            moving=moving,
        )

    def _substep(self, scene: Scene) -> None:
        grid, box = self._grid, (scene.bounds.min, scene.bounds.max) if scene.bounds else None
        source, target = (self.position, self.velocity, self.identity), (*self._sorted, self._sorted_identity)
        grid.sort(self.count, 2 * self.radius, box, source, target)
        self.plan.program["grains_step"](
            self.count,
            self._settings,
            *grid.arguments,
            *self.world.arguments,
            *target,
            grid.order,
            self.spin,
            self._masses,
            self.memory,
            self._next_memory,
            self.position,
            self.velocity,
            self._next_spin,
            self.records,
        )
        self.identity, self._sorted_identity = self._sorted_identity, self.identity
        self.spin, self._next_spin = self._next_spin, self.spin
        self.memory, self._next_memory = self._next_memory, self.memory

    def _measure(self, wait: bool) -> list[float] | None:
        arguments = self._settings, self.velocity, self.spin, self.identity, self._masses, self.records
        return self._gauge.means(self.plan.program["grains_measure"], *arguments, wait=wait)


def _walled(scene: Scene) -> Scene:
    """With its bounds as one more collider, which is as rough and springy as the grains."""
    if not scene.bounds:
        return scene
    surface = {"friction": scene.granular.friction, "bounce": scene.granular.bounce}
    walls = active_colliders(scene, walls=True)["walls"].model_copy(update=surface)
    return scene.model_copy(update={"collider": (*scene.collider, walls)})
