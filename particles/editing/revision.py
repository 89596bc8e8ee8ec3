"""One state of a scene under edit, which remembers where in its file's text each item came from."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from particles.formats.scene_file import dump_scene
from particles.formats.toml.rewrite import Origins, rewrite
from particles.scene.model import Scene
from particles.scene.params import Item
from particles.scene.schema import item_tables


@dataclass(frozen=True)
class Revision:
    scene: Scene
    label: str  # of the edit that made it
    base: str  # the text that it descends from
    origins: Origins

    @classmethod
    def of_text(cls, scene: Scene, text: str, label: str = "") -> "Revision":
        return cls(scene, label, text, {table: tuple(range(len(getattr(scene, table)))) for table in item_tables()})

    @classmethod
    def of_scene(cls, scene: Scene) -> "Revision":
        """Return the revision of a scene that has no text yet."""
        return cls.of_text(Scene(), dump_scene(Scene())).edited(scene, "")

    def edited(self, scene: Scene, label: str) -> "Revision":
        origins = {}
        for table, places in self.origins.items():
            matches = _match(getattr(self.scene, table), getattr(scene, table))
            origins[table] = tuple(None if match is None else places[match] for match in matches)
        return Revision(scene, label, self.base, origins)

    def text(self, folder: Path) -> str:
        """Return the file to save in `folder`."""
        return rewrite(self.base, self.scene, self.origins, folder)


def _match(before: Sequence[Item], after: Sequence[Item]) -> list[int | None]:
    """Return each item's index before an edit, or None for a new one. Matches by identity, then value, then name."""
    matches: list[int | None] = [None] * len(after)
    free = dict(enumerate(before))
    signs: tuple[Callable[[Item, Item], bool], ...] = (operator.is_, operator.eq, _same_name)
    for sign in signs:
        for place, item in enumerate(after):
            if matches[place] is None:
                found = matches[place] = next((index for index, old in free.items() if sign(old, item)), None)
                if found is not None:
                    del free[found]
    # What is left was changed where it stood, unless the edit also added or deleted something like it.
    changed = [place for place, match in enumerate(matches) if match is None]
    if len(changed) == len(free):
        for place, index in zip(changed, free, strict=True):
            matches[place] = index
    return matches


def _same_name(first: Item, second: Item) -> bool:
    return bool(first.name) and first.name == second.name
