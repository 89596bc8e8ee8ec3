"""Reading a running scene's particles from the device, emitter by emitter."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.capture.geometry.frame import LiquidBody, ParticleGroup
from particles.capture.points import appearance
from particles.render.tumble import ROCK_VARIETY, TUMBLE, pack_tumble
from particles.scene.export import LiquidForm
from particles.scene.model import Scene
from particles.scene.solvers import SOLVERS
from particles.scene.systems import Origin, look_of
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS, Drawable
from particles.solvers.engine import Engine
from particles.solvers.particle_set import ParticleSet
from particles.solvers.spawning.spawner import source_of
from particles.solvers.state import Arrays

_SOLID_SHAPES = ("sphere", "mesh", "liquid")


def read_particles(
    engine: Engine, ahead: float, liquid: LiquidForm | None
) -> tuple[dict[str, ParticleGroup], dict[str, LiquidBody]]:
    """The particles as they are drawn `ahead` seconds after the last step.

    Without `liquid`, whatever is a liquid or looks like one is a surface, and whatever is drawn as points is points.
    """
    scene, drawables = engine.scene_at(engine.time + ahead), engine.drawables()
    groups: dict[str, ParticleGroup] = {}
    members: defaultdict[tuple[str, str], list[tuple[ParticleGroup, float]]] = defaultdict(list)
    for origin, name, arrays, spacing in _by_origin(engine, scene, drawables, ahead):
        look, traits, key = look_of(scene, origin), SOLVERS[origin.solver], f"{origin.table}.{origin.place}"
        group = _group(name, scene, origin, arrays, ahead)
        has_surface = (traits.liquid or look.shape == "liquid") and liquid != "points"
        if has_surface:
            members[(origin.solver, traits.title) if traits.liquid else (key, name)].append((group, spacing))
        if not has_surface or liquid == "both" or (not liquid and look.shape != "liquid"):
            groups[key] = group
    return groups, {key: _body(name, parts) for (key, name), parts in members.items()}


def _by_origin(
    engine: Engine, scene: Scene, drawables: list[Drawable], ahead: float
) -> Iterator[tuple[Origin, str, Arrays, float]]:
    """Yield each emitter or group, its name, its particles, and their spacing if they are taken for a liquid."""
    for solver_name, solver in engine.solvers.items():
        traits, sets = SOLVERS[solver_name], defaultdict[ParticleSet, list[Origin]](list)
        for origin, particles in solver.particle_sets().items():
            sets[particles].append(origin)
        for particles, origins in sets.items():
            own = [drawable for drawable in drawables if drawable.number == particles.number]
            arrays, slots = solver.read(particles), particles.living()[1]
            arrays["color"], arrays["size"] = appearance(particles, own, slots)
            arrays |= _instances(particles, own, slots, scene, engine.time + ahead, ahead)
            spacing = max((drawable.look.size * drawable.size_scale for drawable in own), default=0.0)
            if traits.liquid and len(slots):
                spacing = float(arrays["mass"][0] / scene.fluid.density) ** (1 / 3)
            if len(origins) == 1 or "source" not in particles.columns:  # groups that look alike aren't told apart
                yield origins[0], _name(scene, origins[0]) if len(origins) == 1 else traits.title, arrays, spacing
                continue
            sources = particles.download("source")[slots]
            for origin in origins:
                rows = np.flatnonzero(sources == source_of(origin))
                yield origin, _name(scene, origin), {key: values[rows] for key, values in arrays.items()}, spacing


def _name(scene: Scene, origin: Origin) -> str:
    return str(getattr(scene, origin.table)[origin.place].name or f"{origin.table} {origin.place}")


def _instances(
    particles: ParticleSet, drawables: list[Drawable], slots: NDArray[np.intp], scene: Scene, time: float, ahead: float
) -> Arrays:
    runtime, meshes = particles.runtime, [drawable for drawable in drawables if drawable.look.shape == "mesh"]
    if not meshes:
        return {}
    program = runtime.program("capture/instances.cl", structs=(*DRAWABLE_STRUCTS, TUMBLE), defines=DRAWABLE_DEFINES)
    turns, proportions = (runtime.empty(particles.count, np.float32, width) for width in (4, 2))
    for drawable in meshes:
        tumble, variety = pack_tumble(drawable, scene, time), 0.0 if drawable.look.mesh else ROCK_VARIETY
        program["instances"](drawable.slots, *drawable.arguments, tumble, ahead, variety, turns, proportions)
    return {"turn": runtime.download(turns)[slots], "proportions": runtime.download(proportions)[slots]}


def _group(name: str, scene: Scene, origin: Origin, arrays: Arrays, ahead: float) -> ParticleGroup:
    look, color, size = look_of(scene, origin), arrays["color"], arrays["size"]
    if look.shape in _SOLID_SHAPES:  # which fade by shrinking
        size = size * np.sqrt(color[:, 3])
        color[:, 3] = 1
    position = arrays["position"] + np.float32(ahead) * arrays["velocity"] if ahead else arrays["position"]
    meshes: dict[str, Any] = {key: arrays[key] for key in ("turn", "proportions") if look.shape == "mesh"}
    velocity, age = arrays["velocity"] * np.float32(scene.time_scale), arrays["age"] + np.float32(ahead)
    return ParticleGroup(name, look, arrays["id"], position, velocity, age, color, size, **meshes)


def _body(name: str, parts: list[tuple[ParticleGroup, float]]) -> LiquidBody:
    position, velocity, color = (
        np.concatenate([getattr(group, key) for group, _ in parts]) for key in ("position", "velocity", "color")
    )
    return LiquidBody(name, parts[0][0].look, parts[0][1], position, velocity, color[:, :3])
