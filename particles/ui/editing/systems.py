"""Adding a liquid, grains, a flock, bodies or a gas to any scene, with what they need to show well in it."""

from typing import Any

import numpy as np

from particles.scene.edit import with_value
from particles.scene.forces import Gravity
from particles.scene.model import Scene
from particles.scene.solvers import SOLVERS, SolverName
from particles.ui.editing.gas import with_gas_box
from particles.ui.editing.templates import FEEDERS, with_new_item

ABOUT: dict[SolverName, str] = {
    "effects": "Sparks, smoke or dust: particles that ignore each other, by the million.",
    "fluid": "Water that flows and splashes. It comes with gravity and a tank, if the scene has none.",
    "granular": "Sand that piles up. It comes with gravity and a tank, if the scene has none.",
    "nbody": "Stars that pull on each other.",
    "flock": "Birds that fly together.",
    "gas": "Fire and smoke that billow, on a grid. It comes with a box that fills the picture.",
}

_USUAL_HEIGHT = 7.3  # metres that a new scene's picture shows
# As shares of the picture's height at the camera's target.
_SPACING = {"fluid": 1 / 80, "granular": 1 / 200}
_TANK = np.array(((-0.22, -0.27, -0.13), (0.22, 0.6, 0.13)))
_ABOVE_TARGET = 0.1
_GROUP_RADIUS = 0.1


def with_new_system(scene: Scene, table: str, solver: SolverName) -> Scene:
    """`scene` with a typical emitter or group for that solver. The particles that it has already move as before."""
    traits, camera = SOLVERS[solver], scene.camera
    height = 2 * camera.distance * float(np.tan(np.radians(camera.fov) / 2))
    present = {scene.solver_of(item) for item in (*scene.emitter, *scene.group)}
    if traits.volume:
        return with_new_item(with_gas_box(scene), table, "sphere", solver=solver, name=FEEDERS[solver]["name"])
    if traits.spacing and traits.settings and solver not in present:
        settings = getattr(scene, traits.settings)
        if settings == type(settings)():
            scene = with_value(scene, f"{traits.settings}.{traits.spacing}", _tidy(height * _SPACING[solver]))
        if not scene.bounds and not any(SOLVERS[other].interacting for other in present):
            scene = _with_tank(scene, height, floor=not present and not scene.collider)

    typical = FEEDERS.get(solver, {"shape": "point"}) if table == "emitter" else {"shape": "sphere"}
    place, radius = np.add(camera.target, (0, height * _ABOVE_TARGET, 0)), height * _GROUP_RADIUS
    if scene.bounds:
        size = np.subtract(scene.bounds.max, scene.bounds.min)
        radius = min(radius, size.min() / 2.5)
        place = np.clip(place, np.add(scene.bounds.min, radius), np.subtract(scene.bounds.max, radius))
    keys: dict[str, Any] = {"name": typical.get("name", traits.title.lower()), "position": _point(place)}
    if table == "group" or (traits.interacting and not traits.spacing):
        keys["radius"] = _tidy(radius)
    elif traits.spacing:  # in a larger scene things take longer to fall, by the root of its size
        slower = (height / _USUAL_HEIGHT) ** 0.5
        keys["velocity"] = tuple(_tidy(speed * slower) for speed in typical["velocity"])
        keys["duration"] = _tidy(typical["duration"] * slower)
    scene = with_new_item(scene, table, typical["shape"], solver=solver, **keys)
    return _with_gravity(scene, table, alone=not present) if traits.spacing else scene


def _with_tank(scene: Scene, height: float, *, floor: bool) -> Scene:
    """The bounds can't be seen, so a slab shows their floor. Effects would hit it, so only an empty scene gets one."""
    low, high = scene.camera.target + _TANK * height
    scene = with_value(scene, "bounds", {"min": _point(low), "max": _point(high)})
    if not floor:
        return scene
    thickness = height / 50
    middle, size = (low + high) / 2, high - low + 2 * thickness
    middle[1], size[1] = low[1] - 0.75 * thickness, thickness
    return with_new_item(scene, "collider", "box", name="floor", position=_point(middle), size=_point(size), bounce=0.0)


def _with_gravity(scene: Scene, table: str, *, alone: bool) -> Scene:
    """Gravity for the last item of the table. A force can be limited to an emitter, but not to a group."""
    if any(isinstance(force, Gravity) and not (force.muted or force.emitters) for force in scene.force):
        return scene
    if alone:
        return with_new_item(scene, "force", "gravity")
    if table == "emitter":
        name = scene.emitter[-1].name
        return with_new_item(scene, "force", "gravity", name=f"{name}'s gravity", emitters=(name,))
    return scene


def _point(numbers: Any) -> tuple[float, ...]:
    return tuple(np.round(numbers, 3 if np.abs(numbers).max() < 1 else 2).tolist())


def _tidy(number: float) -> float:
    return float(f"{number:.2g}")
