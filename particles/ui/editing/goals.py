"""What a new goal starts as: facing the camera, with particles that last long enough to gather on it."""

from typing import Any

from particles.editing.items import add_item, unused_name
from particles.scene.emitters import LONGEST_LIFE, Emitter
from particles.scene.forces import Goal
from particles.scene.model import Scene
from particles.scene.solvers import SOLVERS
from particles.scene.systems import running_emitters
from particles.solvers.spawning.estimates import mean_life
from particles.ui.editing.framing import facing, half_height, tidy

_GOAL_SECONDS = 4.0  # from one new goal to the next
_SHORTEST_LIFE = 3.0  # seconds; a particle needs half of that to reach a new goal
_COARSEST = 0.03  # of half the picture's height: larger particles blur a logo
_ENTRANCE = {"start": 0.3, "stagger": 1.0, "transition": 1.2}  # so that the cloud swirls before it gathers


def prepare_goal(scene: Scene) -> tuple[Scene, dict[str, Any]]:
    """Return the scene that a new goal joins, and the goal's keys.

    It starts after the scene's other goals and holds the same particles as firmly, so that they morph to it.
    """
    keys: dict[str, Any] = {"shape": "text", "scale": tidy(scene.camera.distance / 2)} | facing(scene.camera)
    if goals := [force for force in scene.force if isinstance(force, Goal) and not force.muted]:
        last = max(goals, key=lambda goal: goal.start)
        shared = {key: getattr(last, key) for key in ("strength", "damping", "emitters", "mask", "stagger")}
        return scene, keys | shared | {"start": round(last.start + _GOAL_SECONDS, 6)}
    if scene.group or any(_can_gather(scene, emitter) for emitter in running_emitters(scene).values()):
        return scene, keys
    name = unused_name(scene, "emitter", "cloud")
    only = {"emitters": (name,) if scene.emitter else ()}  # the scene's own effect goes on as it was
    return _with_cloud(scene, name, only), keys | only | _ENTRANCE


def _can_gather(scene: Scene, emitter: Emitter) -> bool:
    is_fine = emitter.look.size <= _COARSEST * half_height(scene.camera)
    return SOLVERS[scene.solver_of(emitter)].interacting or (is_fine and mean_life(emitter) >= _SHORTEST_LIFE)


def _with_cloud(scene: Scene, name: str, only: dict[str, Any]) -> Scene:
    """It fades in and swirls. It is white, to take the goal's colours."""
    size = half_height(scene.camera)
    look = {"size": tidy(size / 250), "color": "#ffffff", "brightness": 2.0, "twinkle": 0.3, "stretch": 0.012}
    cloud = {
        "name": name,
        "solver": None if scene.solver == "effects" else "effects",
        "shape": "sphere",
        "position": scene.camera.target,
        "radius": tidy(0.9 * size),
        "rate": 0.0,
        "burst": 100_000,
        "lifetime": LONGEST_LIFE,
        "look": look | {"opacity_driver": {"by": "age", "range": (-0.1, 0.7)}},
    }
    swirl = {"kind": "curl", "strength": tidy(2.2 * size), "scale": tidy(1.4 * size), "ages": (0.0, 1.8)}
    scene = add_item(scene, "emitter", cloud)
    return add_item(scene, "force", swirl | only | {"name": unused_name(scene, "force", "swirl")})
