"""Writes a scene over the text that it came from, changing only what changed."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import tomlkit
from pydantic import TypeAdapter, ValidationError
from tomlkit.items import Item

from particles.formats.toml.sections import Entry, Section, Steps, split_sections
from particles.formats.toml.spelling import plain_value, table_of, toml_value
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.schema import tables_of

# For each list of items, the place in the text that each of the scene's items came from; None for a new one.
Origins = Mapping[str, tuple[int | None, ...]]


def rewrite(text: str, scene: Scene, origins: Origins, folder: Path | None) -> str:
    """Return `text`, changed so that it means `scene` when it lies in `folder`.

    Each key is judged by what it literally says in today's format. So whatever a migration changed on loading is
    written out like any edit, and so is the format's number.
    """
    original = split_sections(text)
    ending = _take_detached_comments(original[-1])
    sections: list[Section] = []
    named: set[Steps] = set()
    for section in original:
        steps = _moved(section.steps, origins)
        if steps is not None and _lookup(scene, steps) is not None:
            named.update(steps + entry.steps for entry in section.entries())
            _update_entries(section, steps, scene, folder)
            sections.append(section)
        else:
            sections[-1].below += _take_detached_comments(section)
    table = table_of(scene, folder)
    for key, places in origins.items():
        _restore_order(sections, key)
        for index, place in enumerate(places):
            if place is not None and type(getattr(scene, key)[index]) is tables_of(Scene, key)[0]:
                table[key][index].pop("kind", None)  # the text may leave the first kind unsaid
    _add_missing(sections, named, (), table)
    return "".join(map(str, sections)) + ending


def _take_detached_comments(section: Section) -> str:
    """Remove and return the comments after a blank line at a table's end. They don't belong to that table."""
    attached, blank, detached = f"\n{section.below}".partition("\n\n")
    section.below = (attached + blank[:1])[1:]
    return blank[1:] + detached


def _moved(steps: Steps, origins: Origins) -> Steps | None:
    """Return the path in the edited scene of a table in the text, or None if its item was deleted."""
    if len(steps) < 2 or not isinstance(steps[1], int):
        return steps
    places = origins[str(steps[0])]
    return (steps[0], places.index(steps[1]), *steps[2:]) if steps[1] in places else None


def _lookup(scene: Scene, steps: Steps) -> Any:
    node: Any = scene
    for step in steps:
        if isinstance(step, int):
            node = node[step]
        elif isinstance(node, Model | dict):
            node = dict(node).get(step)
        else:
            return None
    return node


def _update_entries(section: Section, steps: Steps, scene: Scene, folder: Path | None) -> None:
    section.steps = steps
    for entry in section.entries():
        owner, key = _lookup(scene, steps + entry.steps[:-1]), str(entry.steps[-1])
        value = _lookup(scene, steps + entry.steps)
        if _says(entry.value, owner, key, value, folder):
            continue
        if value is None:
            entry.container.remove(key)
        else:
            _replace(entry, toml_value(plain_value(owner, key, folder) if isinstance(owner, Model) else value))


def _says(written: Item, owner: object, key: str, value: object, folder: Path | None) -> bool:
    """Whether `written` is one of the ways to write `value` for that key."""
    if not isinstance(owner, Model) or key not in type(owner).model_fields:
        return bool(written.unwrap() == value)
    try:
        read = _validator(type(owner), key).validate_python(written.unwrap(), context={"folder": folder or ""})
    except ValidationError:
        return False
    return bool(read == value)


@cache
def _validator(model: type[Model], key: str) -> TypeAdapter[Any]:
    field = model.model_fields[key]
    annotation: Any = Annotated[field.annotation, None, *field.metadata]
    return TypeAdapter(annotation)


def _replace(entry: Entry, value: Item) -> None:
    """Replace an entry's value, keeping a comment that was aligned in its column."""
    old, new, trivia = entry.value.as_string(), value.as_string(), entry.value.trivia
    if len(trivia.comment_ws) > 2 and "\n" not in old + new:
        trivia.comment_ws = " " * max(len(trivia.comment_ws) + len(old) - len(new), 1)
    entry.container[str(entry.steps[-1])] = value


def _restore_order(sections: list[Section], table: str) -> None:
    places = [place for place, section in enumerate(sections) if section.steps[:1] == (table,)]
    ordered = sorted((sections[place] for place in places), key=lambda section: section.steps[1])
    if any(section is not sections[place] for section, place in zip(ordered, places, strict=True)):
        sections[places[0] :] = ordered + [other for other in sections[places[0] :] if other.steps[:1] != (table,)]


def _add_missing(sections: list[Section], named: set[Steps], steps: Steps, table: dict[str, Any]) -> None:
    """Write whatever of `table`, which belongs at `steps`, the text doesn't say yet. `named` has the text's keys."""
    for key, value in table.items():
        path = (*steps, key)
        if path in named:
            continue
        if isinstance(value, dict):
            if not any(other[: len(path)] == path for other in named.union(section.steps for section in sections)):
                _add_section(sections, path)
            _add_missing(sections, named, path, value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            for index, item in enumerate(value):
                if all(section.steps != (*path, index) for section in sections):
                    _add_section(sections, (*path, index))
                _add_missing(sections, named, (*path, index), item)
        else:
            _add_entry(sections, path, value)


def _add_section(sections: list[Section], steps: Steps) -> None:
    """Add a table: an item after the previous item, a part of an item after its other parts, anything else last."""
    name = tomlkit.key([step for step in steps if isinstance(step, str)]).as_string()
    header = f"[[{name}]]\n" if isinstance(steps[-1], int) else f"[{name}]\n"
    family = [place for place, section in enumerate(sections) if section.steps[:1] == steps[:1]]
    earlier = [place for place in family if isinstance(steps[1], str) or sections[place].steps[:2] <= steps[:2]]
    place = earlier[-1] + 1 if earlier else family[0] if family else len(sections)
    sections.insert(place, Section(steps, "\n", header))


def _add_entry(sections: list[Section], steps: Steps, value: Any) -> None:
    homes = [section for section in sections if steps[: len(section.steps)] == section.steps]
    home = max(homes, key=lambda section: len(section.steps))
    line = tomlkit.document().add(tomlkit.key([str(step) for step in steps[len(home.steps) :]]), toml_value(value))
    home.added += home.indent + line.as_string().rstrip("\n") + "\n"
