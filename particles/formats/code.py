"""Live code: a force's statements, and the parameters that they declare."""

import re
from dataclasses import dataclass
from functools import lru_cache

from particles.errors import SceneError
from particles.files import read_text
from particles.scene.forces import Code
from particles.scene.params import FAR

LARGEST_FILE = 2**20
MOST_PARAMETERS = 32

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_DECLARATION = re.compile(
    rf"\s*//\s*param\s+([A-Za-z]\w*)\s*=\s*({_NUMBER})\s*(?:\[\s*({_NUMBER})\s*,\s*({_NUMBER})\s*\])?(?:\s+([^[\s].*)|\s*)",
    re.ASCII,
)
_GIVEN = ("position", "velocity", "age", "time", "random", "acceleration", "drag")


@dataclass(frozen=True)
class Parameter:
    name: str
    default: float
    slider: tuple[float, float]
    help: str


@dataclass(frozen=True)
class Source:
    origin: str  # the file name that compiler messages carry
    text: str
    parameters: tuple[Parameter, ...]


def source_of(force: Code) -> Source:
    if force.file:
        return _parse(force.file.name, read_text(force.file, LARGEST_FILE, SceneError))
    return _parse(force.name or "code", force.code)


def values_of(force: Code, source: Source) -> dict[str, float]:
    """Each declared parameter's value. A value whose declaration is gone is kept in the scene, and ignored."""
    return {entry.name: min(max(force.values.get(entry.name, entry.default), -FAR), FAR) for entry in source.parameters}


@lru_cache(maxsize=64)
def _parse(origin: str, text: str) -> Source:
    parameters: dict[str, Parameter] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not re.match(r"\s*//\s*param\s", line):
            continue
        found = _DECLARATION.fullmatch(line.replace("\xa0", " "))  # as pasted from a web page
        if not found:
            raise SceneError(f"{origin}:{number}: write a parameter as: // param NAME = DEFAULT [LEAST, MOST] help")
        name, default = found[1], float(found[2])
        if name in parameters or name in _GIVEN:
            raise SceneError(f"{origin}:{number}: the name '{name}' is taken. Choose another.")
        slider = (float(found[3]), float(found[4])) if found[3] else (min(0, 2 * default), max(1, 2 * default))
        if slider[0] >= slider[1] or max(map(abs, (*slider, default))) > 2 * FAR:
            raise SceneError(f"{origin}:{number}: the range of '{name}' must rise, and stay within ±{FAR:,.0f}.")
        parameters[name] = Parameter(name, default, slider, (found[5] or "").strip())
    if len(parameters) > MOST_PARAMETERS:
        raise SceneError(f"{origin}: declares {len(parameters)} parameters; the limit is {MOST_PARAMETERS}.")
    return Source(re.sub(r'["\\\x00-\x1f]', "_", origin), text, tuple(parameters.values()))
