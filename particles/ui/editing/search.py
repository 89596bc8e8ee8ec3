"""Finding a scene's parameters by name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from particles.errors import SceneError
from particles.formats.code import source_of, values_of
from particles.scene.forces import Code
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.schema import kinds_of, tables_of
from particles.scene.solvers import SOLVERS
from particles.ui.editing import keys, relevance, templates
from particles.ui.editing.forms import Field, fields_of, pages_for, title_of
from particles.ui.editing.numbers import brief


@dataclass(frozen=True)
class SearchEntry:
    """A parameter of the scene or, with `adds`, something that the scene lacks and that could be added."""

    path: str
    label: str
    owner: str
    help: str
    value: str = ""
    switch: str = ""  # for one that doesn't show as things are: the path of the key that decides that
    adds: tuple[str, str] | None = None  # a table and a kind, or "system" and a solver

    @cached_property
    def words(self) -> tuple[list[str], list[str], list[str]]:
        """Of its own name, of its place, and of its help."""
        return (
            _words(f"{self.label} {self.path.rpartition('.')[2]}"),
            _words(f"{self.owner} {self.path}"),
            _words(self.help),
        )


def entries_of(scene: Scene) -> list[SearchEntry]:
    entries: list[SearchEntry] = []
    for page in pages_for(scene):
        if page.keys:
            entries += _entries(scene, scene, "", [fields_of(Scene)[key] for key in page.keys])
        items: tuple[Model, ...] = () if page.keys else getattr(scene, page.name)
        for index, item in enumerate(items):
            entries += _code_entries(scene, item, f"{page.name}.{index}")
            entries += _entries(scene, item, f"{page.name}.{index}", list(fields_of(type(item)).values()))
    return [*entries, *_additions(scene)]


def matching(entries: list[SearchEntry], text: str, near: str = "") -> list[SearchEntry]:
    """The best first, and among equals those under the path `near`. Each typed word must begin one of an entry's."""
    typed = _words(text)
    found = _ranked(entries, typed, near)
    if not found and typed:  # perhaps a slip of the finger
        known = {word for entry in entries for words in entry.words[:2] for word in words}
        found = _ranked(entries, [next(iter(get_close_matches(word, known, 1, 0.75)), word) for word in typed], near)
    return found


def _ranked(entries: list[SearchEntry], typed: list[str], near: str) -> list[SearchEntry]:
    ranks = []
    for order, entry in enumerate(entries):
        costs = [_cost(word, entry) for word in typed]
        if None not in costs:
            cost = (
                sum(filter(None, costs)) + (_words(entry.label) != typed) / 2 + 2.5 * bool(entry.switch or entry.adds)
            )
            ranks.append((cost, not entry.path.startswith(f"{near}."), order))
    return [entries[order] for *_, order in sorted(ranks)]


def _cost(typed: str, entry: SearchEntry) -> int | None:
    for cost, words in zip((0, 2, 6), entry.words, strict=True):
        if any(word.startswith(typed) for word in words):
            return cost + (typed not in words)
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold().replace("colour", "color"))


def _entries(scene: Scene, model: Model, prefix: str, fields: list[Field]) -> Iterator[SearchEntry]:
    owner = keys.describe(scene, prefix) if prefix else "Scene"
    for field in fields:
        path, value, spec = f"{prefix}.{field.key}".lstrip("."), getattr(model, field.key), field.spec
        if spec.when and not spec.applies_to(model):
            needs = f"needs {spec.when[0]} {str(spec.when[1][0]).lower()}"
            yield SearchEntry(path, field.label, owner, spec.help, needs, f"{prefix}.{spec.when[0]}".lstrip("."))
        elif not relevance.matters(field, model, scene):
            continue
        elif isinstance(value, Model):
            yield from _entries(scene, value, path, list(fields_of(type(value)).values()))
        else:
            yield SearchEntry(path, field.label, owner, spec.help, _brief(value, field))


def _code_entries(scene: Scene, item: Model, prefix: str) -> list[SearchEntry]:
    if isinstance(item, Code):
        with suppress(SceneError):
            source, owner = source_of(item), keys.describe(scene, prefix)
            values = values_of(item, source)
            return [
                SearchEntry(
                    f"{prefix}.values.{entry.name}", title_of(entry.name), owner, entry.help, brief(values[entry.name])
                )
                for entry in source.parameters
            ]
    return []


def _additions(scene: Scene) -> Iterator[SearchEntry]:
    """Each is also found by the names of the parameters that it would bring."""
    for table in ("force", "collider"):
        models, present = kinds_of(tables_of(Scene, table)), {item.kind for item in getattr(scene, table)}
        for kind in (kind for kind in templates.kinds_for(scene, table) if kind not in present):
            yield SearchEntry("", title_of(kind), f"Add a {table}", _brings(models[kind]), adds=(table, kind))
    running = {scene.solver, *map(scene.solver_of, (*scene.emitter, *scene.group))}
    for name, traits in SOLVERS.items():
        if traits.settings and name not in running:
            about = _brings(type(getattr(scene, traits.settings)))
            yield SearchEntry(name, traits.title, "Add to the scene", about, adds=("system", name))


def _brings(model: type[Model]) -> str:
    return f"It has: {', '.join(field.label.lower() for field in fields_of(model).values())}."


def _brief(value: object, field: Field) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return f"{brief(value)} {field.spec.unit}".rstrip()
    if field.control == "numbers" and isinstance(value, tuple):
        return ", ".join(map(brief, value))
    return value if isinstance(value, str) else ""
