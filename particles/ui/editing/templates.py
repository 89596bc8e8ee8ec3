"""What a new item starts as: something that shows at once, and has a name for others to refer to."""

from typing import Any

from particles.editing.items import add_item, rename_item, unused_name
from particles.errors import SceneError
from particles.scene.edit import with_value
from particles.scene.forces import GasFlow, Gravity, LiquidFlow
from particles.scene.model import Scene
from particles.scene.schema import kinds_of, tables_of
from particles.scene.solvers import EVENTS, SOLVERS, WHITEWATER, SolverName
from particles.scene.systems import Origin, has_volume
from particles.solvers.counts import expected_counts
from particles.solvers.spawning.estimates import mean_life
from particles.ui.editing.forms import fields_of
from particles.ui.editing.gas import fire_in, trail_in, with_gas_box
from particles.ui.editing.goals import prepare_goal

_SPARKS = {"size": 0.05, "brightness": 3.0, "color": ["#ffffff", "#6ab8ff", "#2a48ff00"]}
_EMBERS = {"size": 0.04, "brightness": 4.0, "color": ["#ffffff", "#ffd9a8", "#ff5a2d00"]}
_SHAPED = {"rate": 4000.0, "scatter": 0.1, "look": _SPARKS | {"size": 0.025}}
_EMITTERS: dict[str, dict[str, Any]] = {
    "point": {"rate": 500.0, "velocity": (0.0, 2.0, 0.0), "spread": 20.0, "speed_variation": 0.3, "look": _SPARKS},
    "text": _SHAPED | {"scale": 4.0, "scatter": 0.02},
    "picture": _SHAPED | {"rate": 20000.0, "scale": 3.0, "scatter": 0.02, "look": {"color": ["#ffffff", "#ffffff00"]}},
}
_EMITTERS["svg"] = _EMITTERS["picture"]
_BURST = {"shape": "sphere", "radius": 0.02, "rate": 0.0, "speed_variation": 0.3, "look": _EMBERS}
_WHITEWATER = {
    "shape": "sphere",
    "inherit_velocity": 1.0,
    "look": {"shape": "disc", "blend": "alpha", "color": ["#ffffffd0", "#ffffff00"]},
}
SUB_EMITTERS: dict[str, dict[str, Any]] = {
    "death": _BURST | {"name": "burst", "burst": 300, "outward": 3.0, "lifetime": (1.0, 1.8)},
    "collision": _BURST | {"name": "splash", "burst": 10, "outward": 1.0, "lifetime": (0.3, 0.6)},
    "trail": {"name": "trail", "rate": 60.0, "scatter": 0.15, "lifetime": (0.3, 0.7), "look": _EMBERS},
    "spray": _WHITEWATER | {"name": "spray", "rate": 60.0, "scatter": 0.3, "lifetime": (0.3, 0.8)},
    "foam": _WHITEWATER | {"name": "foam", "rate": 30.0, "lifetime": (0.8, 2.5)},
    "bubbles": _WHITEWATER | {"name": "bubbles", "rate": 20.0, "lifetime": (0.5, 1.5)},
}
_LOOKS: dict[SolverName, dict[str, Any]] = {
    "fluid": {"shape": "liquid", "color": "#3f9bd8"},
    "granular": {"shape": "sphere", "color": ["#e2c48d", "#b9884e"]},
    "nbody": {"size": 0.04, "brightness": 3.0, "color": "#ffd9a8"},
    "flock": {"size": 0.06, "shape": "disc", "color": ["#9fd0ff", "#ffffff"]},
}
_POURING = {"shape": "disc", "velocity": (0.0, -1.5, 0.0), "duration": 5.0}
# What makes sense of an emitter for each solver that isn't the effects', whose own are in _EMITTERS.
FEEDERS: dict[SolverName, dict[str, Any]] = {
    "fluid": _POURING | {"name": "tap"},
    "granular": _POURING | {"name": "chute", "rate": 700.0, "scatter": 0.1},
    "nbody": {"name": "bodies", "shape": "sphere", "rate": 200.0, "duration": 10.0, "orbit": 0.8},
    "flock": {"name": "roost", "shape": "sphere", "rate": 200.0, "duration": 10.0, "outward": 1.0},
    "gas": {"name": "fire"},
}
_OPENINGS = {"fluid": 7, "granular": 16}  # the width of a new emitter, in the solver's spacings
_CHILDREN: SolverName = "effects"  # of a new sub-emitter
_GAS: SolverName = "gas"
_DEFAULT_FOR_GROUPS: SolverName = "nbody"  # in a scene whose own solver takes none
_MOST_CHILDREN = 50_000  # births a second of a new sub-emitter, so that one under a dense parent can't swamp the device


def empty_scene() -> Scene:
    """Its camera has the origin low in the picture, since most effects rise. Any code in it will be the user's own."""
    return with_value(Scene().with_trust(), "camera", {"target": (0.0, 2.0, 0.0), "distance": 10.0, "pitch": 10.0})


def kinds_for(scene: Scene, table: str) -> dict[str, str]:
    """What can be added to a table, each with a line about it."""
    models = tables_of(Scene, table)
    if kinds := kinds_of(models):
        solvers = {scene.solver, *map(scene.solver_of, (*scene.emitter, *scene.group))}
        usable = (kind for kind in kinds if any(f"{table}.{kind}" not in SOLVERS[name].unused for name in solvers))
        usable = (kind for kind in usable if kinds[kind] is not GasFlow or has_volume(scene))
        return {kind: (kinds[kind].__doc__ or "").split("\n")[0] for kind in usable}
    return {
        shape: "" for shape in fields_of(models[0])["shape"].choices if shape != "points"
    }  # arrays come from Python


def solvers_for(table: str) -> list[SolverName]:
    """Those that an item of this table can feed."""
    return [name for name, traits in SOLVERS.items() if table == "emitter" or (table == "group" and traits.interacting)]


def default_solver(scene: Scene, table: str) -> SolverName:
    """The solver of a new emitter or group for which none is chosen."""
    return scene.solver if scene.solver in solvers_for(table) else _DEFAULT_FOR_GROUPS


def with_new_item(scene: Scene, table: str, kind: str, **keys: Any) -> Scene:
    """`scene` with an item of this kind or shape at the end of the table."""
    item: dict[str, Any] = {"shape" if table in ("emitter", "group") else "kind": kind}
    if solvers_for(table):
        solver = keys.pop("solver", default_solver(scene, table))
        item = _suited(scene, table, kind, solver) | item | {"solver": None if solver == scene.solver else solver}
    elif table == "collider":
        item["visible"] = True
    elif kind == "goal":
        scene, goal = prepare_goal(scene)
        item |= goal
    item |= keys
    return add_item(scene, table, item | {"name": unused_name(scene, table, item.get("name", kind))})


def triggers_for(scene: Scene, table: str, index: int) -> tuple[str, ...]:
    """On which an emitter's or a group's particles can give birth."""
    return SOLVERS[scene.solver_of(getattr(scene, table)[index])].triggers


def with_sub_emitter(scene: Scene, parent: int, trigger: str, table: str = "emitter") -> Scene:
    """Adds an effect whose particles are born of the parent's. A parent without a name gets one."""
    if not getattr(scene, table)[parent].name:
        scene = renamed(scene, table, parent, unused_name(scene, table, table))
    source, item = getattr(scene, table)[parent], dict(SUB_EMITTERS[trigger])
    alive = max(expected_counts(scene).get(Origin(scene.solver_of(source), table, parent), 0.0), 1.0)
    if trigger in WHITEWATER:
        spacing = scene.fluid.spacing
        item |= {"radius": spacing / 2, "look": item["look"] | {"size": spacing / 4}}
    elif trigger in EVENTS:
        births = max(alive / mean_life(source), 1.0) if table == "emitter" else alive
        item["burst"] = max(min(item["burst"], int(_MOST_CHILDREN / births)), 1)
    else:
        item["rate"] = round(min(item["rate"], _MOST_CHILDREN / alive), 3)
    item |= {"name": unused_name(scene, "emitter", item["name"]), "parent": source.name, "trigger": trigger}
    scene = add_item(scene, "emitter", item | {"solver": _CHILDREN if scene.solver != _CHILDREN else None})
    for index, force in enumerate(scene.force if trigger in WHITEWATER else ()):
        if isinstance(force, Gravity) and source.name in force.emitters:
            scene = with_value(scene, f"force.{index}.emitters", (*force.emitters, item["name"]))
    if trigger in WHITEWATER and not any(isinstance(force, LiquidFlow) for force in scene.force):
        return with_new_item(scene, "force", "liquid", name="carried by the liquid")
    return scene


def with_smoke_trail(scene: Scene, parent: int, table: str = "emitter") -> Scene:
    """Adds an emitter of gas that goes with each of the parent's particles. A parent without a name gets one."""
    if not getattr(scene, table)[parent].name:
        scene = renamed(scene, table, parent, unused_name(scene, table, table))
    scene = with_gas_box(scene)
    trail = trail_in(scene) | {"parent": getattr(scene, table)[parent].name, "trigger": "trail"}
    trail |= {"name": unused_name(scene, "emitter", "smoke trail"), "solver": None if scene.solver == _GAS else _GAS}
    return add_item(scene, "emitter", trail)


def with_solver(scene: Scene, solver: SolverName) -> Scene:
    """Emitters keep the solver that they had.

    An interacting one starts from groups, so a scene without any gets one.
    """
    for index, emitter in enumerate(scene.emitter):
        own = scene.solver_of(emitter)
        scene = with_value(scene, f"emitter.{index}.solver", None if own == solver else own)
    scene = with_value(with_gas_box(scene) if SOLVERS[solver].volume else scene, "solver", solver)
    if SOLVERS[solver].interacting and not any(
        scene.solver_of(item) == solver for item in (*scene.group, *scene.emitter)
    ):
        return with_new_item(scene, "group", "sphere", position=(0.0, 1.0, 0.0))
    return scene


def _suited(scene: Scene, table: str, shape: str, solver: SolverName) -> dict[str, Any]:
    """Keys that make a new emitter or group of that solver show at once, at the size of its particles."""
    traits = SOLVERS[solver]
    if traits.volume:
        return fire_in(scene, shape)
    if not traits.interacting:
        return _EMITTERS.get(shape, _SHAPED)
    spacing = getattr(getattr(scene, traits.settings or ""), traits.spacing) if traits.spacing else None
    look = _LOOKS[solver] | ({"size": round(1.5 * spacing, 6)} if spacing else {})
    if table == "group":
        return {} if solver == scene.solver else {"look": look}
    keys = {key: value for key, value in FEEDERS[solver].items() if key != "name"}
    width = round(spacing * _OPENINGS[solver], 6) if spacing else None
    sized = {"radius": width / 2, "size": (width,) * 3, "length": width} if width else {}
    has_own_look = solver == scene.solver and scene.group
    return keys | sized | {"look": scene.look.model_dump(exclude_defaults=True) if has_own_look else look}


def renamed(scene: Scene, table: str, index: int, name: str) -> Scene:
    """Taking the name away from an emitter that others refer to would cut them off, so that is refused."""
    old, name = getattr(scene, table)[index].name, name.strip()
    wanted = {other.parent for other in scene.emitter}.union(
        *(item.emitters for item in (*scene.force, *scene.collider))
    )
    if table in ("emitter", "group") and old and not name and old in wanted:
        raise SceneError(f"Other items refer to '{old}' by name, so it needs one.")
    return rename_item(scene, table, index, name)
