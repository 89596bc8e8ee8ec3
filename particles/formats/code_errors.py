"""Reporting a mistake in a code force: by the force, its line in the scene file, and its line in the code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from particles.errors import SceneError
from particles.formats.toml.sections import split_sections
from particles.scene.forces import Code
from particles.scene.model import Scene

COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)

_MOST_SHOWN = 5
_MOST_PLACES = 256
_CLOSERS = {"{": "}", "(": ")", "[": "]"}


class Mistake(NamedTuple):
    line: int  # in the code, from 1
    message: str


class _Place(NamedTuple):
    file: str
    first: int  # the lines of the scene file on which the code starts and ends
    last: int


# Scenes don't know their files, and are compiled long after they are read. So places are kept by force name and code:
# they hold through any other edit, and end when the code changes.
_places: dict[tuple[str, str], _Place] = {}


def note_code_places(scene: Scene, file: str, text: str) -> None:
    """Remember where the code of each force stands in `text`, from which `scene` was just read."""
    inline: dict[object, Code] = {
        ("force", index): force for index, force in enumerate(scene.force) if isinstance(force, Code) and not force.file
    }
    for section in split_sections(text) if inline else ():
        force = inline.get(section.steps)
        if force and (entry := next((entry for entry in section.entries() if entry.steps == ("code",)), None)):
            written = entry.value.as_string()
            first = entry.line + written.startswith(('"""\n', "'''\n"))
            _places.pop((force.name, force.code), None)  # so that it counts as the newest
            _places[force.name, force.code] = _Place(file, first, entry.line + written.count("\n"))
    for key in list(_places)[:-_MOST_PLACES]:
        _places.pop(key, None)


def origin_of(force: Code) -> str:
    """Return what messages call the force's code, in front of a line number."""
    return force.file.name if force.file else force.name or "code"


def code_error(force: Code, mistakes: list[Mistake], index: int | None = None) -> SceneError:
    """Return one error for the mistakes in the code of the scene's `index`th force."""
    name = f"the force '{force.name}'" if force.name else "a force" if index is None else f"force.{index}"
    heading = f"The code of {name} has a mistake."
    if not force.file and (place := _places.get((force.name, force.code))):
        heading = f"{place.file}:{min(place.first + mistakes[0].line - 1, place.last)}: {heading}"
    lines = [f"{origin_of(force)}:{line}: {message}" for line, message in dict.fromkeys(mistakes)]
    return SceneError("\n".join([heading, *lines[:_MOST_SHOWN]]))


def mistakes_in(code: str, log: str, label: str) -> list[Mistake]:
    """Return the mistakes in `code`, after a build has failed. The compiler's `log` calls the code's file `label`.

    An unmatched bracket comes first and alone, since the compiler blames whatever follows the code for it.
    """
    if unmatched := next(_unmatched(code), None):
        return [unmatched]
    return [
        Mistake(int(line), "`return` takes no value: set `acceleration`" if "after goto" in message else message)
        for line, message in re.findall(rf"{re.escape(label)}:(\d+)(?::\d+)?: (?:fatal )?error: (.*)", log)
    ]


def _unmatched(code: str) -> Iterator[Mistake]:
    opened: list[tuple[str, int]] = []
    line, counted = 1, 0
    for found in re.finditer(rf"{COMMENT.pattern}|'[^'\n]*'|\"[^\"\n]*\"|[][(){{}}]", code, re.DOTALL):
        mark, line, counted = found[0], line + code.count("\n", counted, found.start()), found.start()
        if mark.startswith("/*") and not mark[2:].endswith("*/"):
            yield Mistake(line, "this comment never ends")
        elif mark in _CLOSERS:
            opened.append((mark, line))
        elif mark in _CLOSERS.values():
            if not opened:
                yield Mistake(line, f"this '{mark}' closes nothing")
            elif _CLOSERS[opened[-1][0]] == mark:
                opened.pop()
            else:
                break
    for mark, line in reversed(opened):
        yield Mistake(line, f"this '{mark}' is never closed")
