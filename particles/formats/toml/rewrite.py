"""Writes a scene over the text that it came from, changing only what changed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from particles.formats.toml.outline import Entry, Section, Steps, outline
from particles.formats.toml.spelling import plain_value, spell, spell_key, table_of
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.paths import value_at

# For each list of items, the place in the text that each of the scene's items came from; None for a new one.
Origins = Mapping[str, tuple[int | None, ...]]


def rewrite(text: str, written: Scene, scene: Scene, origins: Origins, folder: Path | None) -> str:
    """`text`, which means `written` when it lies in `folder`, changed so that it means `scene`."""
    original = outline(text)
    ending = _take_detached_comments(original[-1])
    sections: list[Section] = []
    for section in original:
        steps = _moved(section.steps, origins)
        if steps is not None and _lookup(scene, steps) is not None:
            _update_entries(section, steps, written, scene, folder)
            sections.append(section)
        else:
            sections[-1].below += _take_detached_comments(section)
    table = table_of(scene, folder)
    for key, places in origins.items():
        _restore_order(sections, key)
        for index, place in enumerate(places):
            if place is not None and type(getattr(written, key)[place]) is type(getattr(scene, key)[index]):
                table[key][index].pop("kind", None)  # the text says it, or leaves it to the default
    _add_missing(sections, (), table)
    return "".join(map(str, sections)) + ending


def _take_detached_comments(section: Section) -> str:
    """What follows a blank line at a table's end is about more than that table, so it doesn't move or go with it."""
    attached, blank, detached = f"\n{section.below}".partition("\n\n")
    section.below = (attached + blank[:1])[1:]
    return blank[1:] + detached


def _moved(steps: Steps, origins: Origins) -> Steps | None:
    """Where a table of the text now is in the scene; None if its item was deleted."""
    if len(steps) < 2 or not isinstance(steps[1], int):
        return steps
    places = origins[str(steps[0])]
    return (steps[0], places.index(steps[1]), *steps[2:]) if steps[1] in places else None


def _lookup(scene: Scene, steps: Steps) -> Any:
    node: Any = scene
    for step in steps:
        node = node[step] if isinstance(step, int) else dict(node or {}).get(step)
    return node


def _update_entries(section: Section, steps: Steps, written: Scene, scene: Scene, folder: Path | None) -> None:
    kept, orphaned = [], ""
    for entry in section.entries:
        before = _lookup(written, entry.steps)
        entry.steps = steps + entry.steps[len(section.steps) :]
        now = _lookup(scene, entry.steps)
        if now is None and (before is not None or not isinstance(_lookup(scene, entry.steps[:-1]), Model)):
            orphaned += entry.above
            continue
        if now != before:
            owner, key = value_at(scene, entry.steps[:-1]), str(entry.steps[-1])
            _respell(entry, spell(plain_value(owner, key, folder) if isinstance(owner, Model) else now))
        entry.above, orphaned = orphaned + entry.above, ""
        kept.append(entry)
    section.steps, section.entries, section.below = steps, kept, orphaned + section.below


def _respell(entry: Entry, value: str) -> None:
    """A comment that was lined up in a column stays in it."""
    comment = entry.rest.lstrip(" ")
    gap = len(entry.rest) - len(comment)
    if gap > 2 and comment.startswith("#") and "\n" not in entry.value + value:
        entry.rest = " " * max(gap + len(entry.value) - len(value), 1) + comment
    entry.value = value


def _restore_order(sections: list[Section], table: str) -> None:
    places = [place for place, section in enumerate(sections) if section.steps[:1] == (table,)]
    ordered = sorted((sections[place] for place in places), key=lambda section: section.steps[1])
    if any(section is not sections[place] for section, place in zip(ordered, places, strict=True)):
        sections[places[0] :] = ordered + [other for other in sections[places[0] :] if other.steps[:1] != (table,)]


def _add_missing(sections: list[Section], steps: Steps, table: dict[str, Any]) -> None:
    """Write whatever of `table`, which belongs at `steps`, the text doesn't say yet."""
    named = {entry.steps for section in sections for entry in section.entries}
    for key, value in table.items():
        path = (*steps, key)
        if path in named:
            continue
        if isinstance(value, dict):
            if not any(other[: len(path)] == path for other in named.union(section.steps for section in sections)):
                _add_section(sections, path)
            _add_missing(sections, path, value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            for index, item in enumerate(value):
                if all(section.steps != (*path, index) for section in sections):
                    _add_section(sections, (*path, index))
                _add_missing(sections, (*path, index), item)
        else:
            _add_entry(sections, path, value)


def _add_section(sections: list[Section], steps: Steps) -> None:
    """A new item goes after the one before it, a new part of an item after the rest of it, and anything else last."""
    name = spell_key(*(step for step in steps if isinstance(step, str)))
    header = f"[[{name}]]\n" if isinstance(steps[-1], int) else f"[{name}]\n"
    family = [place for place, section in enumerate(sections) if section.steps[:1] == steps[:1]]
    earlier = [place for place in family if isinstance(steps[1], str) or sections[place].steps[:2] <= steps[:2]]
    place = earlier[-1] + 1 if earlier else family[0] if family else len(sections)
    sections.insert(place, Section(steps, "\n", header))


def _add_entry(sections: list[Section], steps: Steps, value: Any) -> None:
    homes = [section for section in sections if steps[: len(section.steps)] == section.steps]
    home = max(homes, key=lambda section: len(section.steps))
    indent = home.entries[-1].key[: -len(home.entries[-1].key.lstrip())] if home.entries else ""
    key = spell_key(*map(str, steps[len(home.steps) :]))
    home.entries.append(Entry(steps, "", f"{indent}{key} = ", spell(value), "\n"))
