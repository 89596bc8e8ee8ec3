"""A scene that is ready to run, and what tells whether an edit needs new programs or a new start."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from particles.compute.runtime import Runtime
from particles.formats.cameras.file import read_camera
from particles.formats.inputs import font_notices
from particles.formats.sound import Sound, read_sound
from particles.scene.camera_track import CameraTrack
from particles.scene.model import Scene
from particles.scene.motion import moves_alike
from particles.scene.solvers import SolverName
from particles.scene.stiffness import stiffness_notices
from particles.scene.systems import System, ignored_keys, looks_of
from particles.solvers.counts import counted_systems, with_count_for
from particles.solvers.driven_looks import DrivenLooks
from particles.solvers.precision import precision_notices
from particles.solvers.registry import solver_class


@dataclass(frozen=True)
class Prepared:
    """A scene with its files read and its programs built."""

    scene: Scene
    systems: dict[SolverName, System]
    plans: dict[SolverName, Any]
    sound: Sound | None
    camera: CameraTrack | None  # from `camera.file`

    @classmethod
    def make(cls, runtime: Runtime, scene: Scene, drawing_bytes: int = 0) -> Self:
        """The slow part of starting or restructuring a scene. Any thread may call it."""
        sound = read_sound(scene.timeline.sound) if scene.timeline.sound else None
        camera = read_camera(scene.camera.file, scene.camera.name) if scene.camera.file else None
        scene = with_count_for(runtime, scene, drawing_bytes)
        systems = counted_systems(scene)
        attributes = {name: solver_class(name).ATTRIBUTES for name in systems}
        plans = {name: solver_class(name).prepare(runtime, system, attributes) for name, system in systems.items()}
        if any(look.is_driven for look in looks_of(scene)):
            DrivenLooks.program(runtime)
        return cls(scene, systems, plans, sound, camera)

    def moves_like(self, other: Self) -> bool:
        """New plans may mean that a file has changed."""
        return self.plans is other.plans and moves_alike(self.scene, other.scene)

    def continues(self, before: Self) -> bool:
        """Whether the particles of `before` can carry on. Systems may come and go beside them."""
        kept = before.systems.keys() & self.systems.keys()
        conditions = (
            solver_class(name).initial_conditions(before.systems[name])
            == solver_class(name).initial_conditions(self.systems[name])
            for name in kept
        )
        return before.scene.solver == self.scene.solver and bool(kept) and all(conditions)

    def notices(self) -> list[str]:
        """Those that are known before the first step."""
        tracks = next(iter(self.systems.values())).tracks
        sentences = ignored_keys(self.scene) + font_notices(self.scene) + stiffness_notices(self.scene, tracks)
        for name, system in self.systems.items():
            sentences += precision_notices(system, solver_class(name).finest_length)
        sentences += self.camera.notices(self.scene.camera) if self.camera else []
        return sentences + list(self.sound.notices if self.sound else ())


def scene_files(scene: Scene) -> object:
    """Equal for two scenes that the same `sound` and `camera` serve."""
    return scene.timeline.sound, scene.camera.file and (scene.camera.file, scene.camera.name)


def structure_of(systems: Mapping[SolverName, System]) -> object:
    """Equal for two scenes' systems that the same plans serve."""
    return [(name, solver_class(name).structure(system)) for name, system in systems.items()]
