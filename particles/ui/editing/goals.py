"""What a new goal starts as: facing the camera, with particles that last long enough to gather on it."""

from typing import Any

from particles.editing.items import add_item, unused_name
from particles.scene.edit import with_value
from particles.scene.emitters import LONGEST_LIFE, Emitter
from particles.scene.forces import Goal
from particles.scene.model import Scene
from particles.scene.params import FAR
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


def gathered_time(goal: Goal) -> float:
    """When a goal has a grip on all of its particles."""
    return round(goal.start + goal.stagger + goal.transition / 2, 3)


def with_ages_following(before: Scene, after: Scene) -> Scene:
    """Forces whose `ages` begin or end when the first goal has gathered still do after an edit to its timing."""
    was, goal = _first_goal(before), _first_goal(after)
    if not (was and goal and gathered_time(was)) or gathered_time(was) == gathered_time(goal):
        return after
    old, new = gathered_time(was), min(gathered_time(goal), FAR)
    for index, force in enumerate(after.force):
        if old in force.ages:
            after = with_value(after, f"force.{index}.ages", sorted(new if age == old else age for age in force.ages))
    return after


def _first_goal(scene: Scene) -> Goal | None:
    goals = (force for force in scene.force if isinstance(force, Goal) and not force.muted)
    return min(goals, key=lambda goal: goal.start, default=None)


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
    swirl = {"kind": "curl", "strength": tidy(3 * size), "scale": tidy(1.4 * size)}
    until = {"ages": (0.0, gathered_time(Goal.model_validate(_ENTRANCE)))}
    scene = add_item(scene, "emitter", cloud)
    for title, force in (("swirl", swirl), ("air", {"kind": "drag", "strength": 4.0})):
        scene = add_item(scene, "force", force | until | only | {"name": unused_name(scene, "force", title)})
    return scene
