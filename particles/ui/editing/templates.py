"""What a new item starts as: something that shows at once, and has a name for others to refer to."""

from typing import Any

from particles.editing.items import add_item, rename_item, unused_name
from particles.errors import SceneError
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.scene.schema import kinds_of, tables_of
from particles.ui.editing.forms import fields_of

_SPARKS = {"size": 0.05, "brightness": 3.0, "color": ["#ffffff", "#6ab8ff", "#2a48ff00"]}
_EMBERS = {"size": 0.04, "brightness": 4.0, "color": ["#ffffff", "#ffd9a8", "#ff5a2d00"]}
_SHAPED = {"rate": 4000.0, "scatter": 0.1, "look": _SPARKS | {"size": 0.025}}
_EMITTERS: dict[str, dict[str, Any]] = {
    "point": {"rate": 500.0, "velocity": (0.0, 2.0, 0.0), "spread": 20.0, "speed_variation": 0.3, "look": _SPARKS},
    "text": _SHAPED | {"scale": 4.0, "scatter": 0.02},
    "picture": _SHAPED | {"rate": 20000.0, "scale": 3.0, "scatter": 0.02, "look": {"color": ["#ffffff", "#ffffff00"]}},
}
_BURST = {"shape": "sphere", "radius": 0.02, "rate": 0.0, "speed_variation": 0.3, "look": _EMBERS}
SUB_EMITTERS: dict[str, dict[str, Any]] = {
    "death": _BURST | {"name": "burst", "burst": 300, "outward": 3.0, "lifetime": (1.0, 1.8)},
    "collision": _BURST | {"name": "splash", "burst": 10, "outward": 1.0, "lifetime": (0.3, 0.6)},
    "trail": {"name": "trail", "rate": 60.0, "scatter": 0.15, "lifetime": (0.3, 0.7), "look": _EMBERS},
}
_MOST_CHILDREN = 50_000  # births a second of a new sub-emitter, so that one under a dense parent can't swamp the device


def empty_scene() -> Scene:
    """Its camera has the origin low in the picture, since most effects rise. Any code in it will be the user's own."""
    return with_value(Scene().with_trust(), "camera", {"target": (0.0, 2.0, 0.0), "distance": 10.0, "pitch": 10.0})


def kinds_for(scene: Scene, table: str) -> dict[str, str]:
    """What can be added to a table, each with a line about it."""
    models = tables_of(Scene, table)
    if kinds := kinds_of(models):
        usable = (kind for kind in kinds if kind != "spring" or scene.solver == "effects")
        return {kind: (kinds[kind].__doc__ or "").split("\n")[0] for kind in usable}
    return {
        shape: "" for shape in fields_of(models[0])["shape"].choices if shape != "points"
    }  # arrays come from Python


def with_new_item(scene: Scene, table: str, kind: str, **keys: Any) -> Scene:
    """`scene` with an item of this kind or shape at the end of the table."""
    item: dict[str, Any] = {"shape" if table in ("emitter", "group") else "kind": kind}
    if table == "emitter":
        item |= _EMITTERS.get(kind, _SHAPED)
    elif table == "collider":
        item["visible"] = True
    item |= keys
    return add_item(scene, table, item | {"name": unused_name(scene, table, item.get("name", kind))})


def with_sub_emitter(scene: Scene, parent: int, trigger: str) -> Scene:
    """Adds an emitter whose particles are born of the parent's. A parent without a name gets one."""
    if not scene.emitter[parent].name:
        scene = renamed(scene, "emitter", parent, unused_name(scene, "emitter", "emitter"))
    source, item = scene.emitter[parent], dict(SUB_EMITTERS[trigger])
    births = max(_births(scene, parent), 1.0)
    if trigger == "trail":
        item["rate"] = round(min(item["rate"], _MOST_CHILDREN / (births * source.lifetime[1])), 3)
    else:
        item["burst"] = max(min(item["burst"], int(_MOST_CHILDREN / births)), 1)
    item |= {"name": unused_name(scene, "emitter", item["name"]), "parent": source.name, "trigger": trigger}
    return add_item(scene, "emitter", item)


def with_solver(scene: Scene, solver: str) -> Scene:
    """The interacting solvers start from groups, so a scene without one gets one."""
    scene = with_value(scene, "solver", solver)
    if solver != "effects" and not scene.group:
        return with_new_item(scene, "group", "sphere", position=(0.0, 1.0, 0.0))
    return scene


def renamed(scene: Scene, table: str, index: int, name: str) -> Scene:
    """Taking the name away from an emitter that others refer to would cut them off, so that is refused."""
    old, name = getattr(scene, table)[index].name, name.strip()
    wanted = {other.parent for other in scene.emitter}.union(*(force.emitters for force in scene.force))
    if table == "emitter" and old and not name and old in wanted:
        raise SceneError(f"Other items refer to '{old}' by name, so it needs one.")
    return rename_item(scene, table, index, name)


def _births(scene: Scene, index: int) -> float:
    """Roughly how many particles an emitter gives birth to in a second."""
    emitter = scene.emitter[index]
    if not (parent := scene.parent_of(emitter)):
        return emitter.rate + emitter.burst / (emitter.burst_interval or 1.0)
    each = emitter.rate * parent.lifetime[1] if emitter.trigger == "trail" else emitter.burst
    return each * _births(scene, scene.emitter.index(parent))
