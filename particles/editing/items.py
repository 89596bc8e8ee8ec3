"""Adding, duplicating, renaming and deleting a scene's items, with every reference to them kept right."""

import re
from collections.abc import Sequence
from typing import Any

from particles.scene.edit import with_values
from particles.scene.model import Scene
from particles.scene.params import Item
from particles.scene.paths import resolve

_TARGETING = ("keyframe", "binding")  # the tables whose items name a value of another


def add_item(scene: Scene, table: str, item: Item | dict[str, Any]) -> Scene:
    return with_values(scene, **{table: (*getattr(scene, table), item)})


def duplicate_item(scene: Scene, table: str, index: int) -> Scene:
    """Insert a copy of an item right after it, under a new name."""
    items = list(enumerate(getattr(scene, table)))
    original = items[index][1]
    copy = original.model_copy(update={"name": original.name and unused_name(scene, table, original.name)})
    return _rearranged(scene, table, [*items[: index + 1], (None, copy), *items[index + 1 :]])


def rename_item(scene: Scene, table: str, index: int, name: str) -> Scene:
    items = list(enumerate(getattr(scene, table)))
    items[index] = (index, items[index][1].model_copy(update={"name": name}))
    return _rearranged(scene, table, items)


def remove_item(scene: Scene, table: str, index: int) -> Scene:
    """Remove an item and what drives it. An emitter's sub-emitters, and what acted on it alone, are muted."""
    return _rearranged(scene, table, [pair for pair in enumerate(getattr(scene, table)) if pair[0] != index])


def unused_name(scene: Scene, table: str, wanted: str) -> str:
    """`wanted`, or the first of "wanted 2", "wanted 3"... that no item of the table has."""
    taken = {item.name for item in getattr(scene, table)}
    stem = re.sub(r" \d+$", "", wanted)
    return next(name for name in (wanted, *(f"{stem} {n}" for n in range(2, len(taken) + 3))) if name not in taken)


def _rearranged(scene: Scene, table: str, items: Sequence[tuple[int | None, Any]]) -> Scene:
    """`items` pairs each of the table's new items with the index that it had."""
    changes: dict[str, Any] = {table: [item for _, item in items]}
    if table not in _TARGETING:
        changes |= {movers: _retargeted(scene, movers, table, items) for movers in _TARGETING}
    if table in ("emitter", "group"):
        before = getattr(scene, table)
        names = {before[old].name: item.name for old, item in items if old is not None and item.name}
        names.pop("", None)  # nothing refers to an item that had no name
        others = {item.name: item.name for item in (scene.group if table == "emitter" else scene.emitter) if item.name}
        parents = others | names if table == "emitter" else names | others
        changes["emitter"] = [_with_parent(emitter, parents) for emitter in changes.get("emitter", scene.emitter)]
        for limited in ("force", "collider"):
            changes[limited] = [_with_emitters(item, parents) for item in getattr(scene, limited)]
    return with_values(scene, **changes)


def _retargeted(scene: Scene, movers: str, table: str, items: Sequence[tuple[int | None, Any]]) -> list[Item]:
    places = {old: (place, item.name) for place, (old, item) in enumerate(items)}
    kept: list[Item] = []
    for keys in getattr(scene, movers):
        steps, words = resolve(scene, keys.target), keys.target.split(".")
        if steps[0] == table:
            if int(steps[1]) not in places:
                continue
            place, name = places[int(steps[1])]
            by_name = words[1] != str(steps[1]) and name and "." not in name and not name.isdigit()
            words[1] = name if by_name else str(place)
        kept.append(_updated(keys, target=".".join(words)))
    return kept


def _with_parent(emitter: Any, names: dict[str, str]) -> Item:
    parent = names.get(emitter.parent, "")
    return _updated(emitter, parent=parent, muted=emitter.muted or bool(emitter.parent and not parent))


def _with_emitters(force: Any, names: dict[str, str]) -> Item:
    emitters = tuple(names[name] for name in force.emitters if name in names)
    return _updated(force, emitters=emitters, muted=force.muted or bool(force.emitters and not emitters))


def _updated(item: Item, **values: object) -> Item:
    return item if all(getattr(item, key) == value for key, value in values.items()) else item.model_copy(update=values)
