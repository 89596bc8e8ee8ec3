"""Live code: a force's statements, and the parameters that they declare."""

import re
from dataclasses import dataclass
from functools import lru_cache

from particles.errors import SceneError
from particles.files import read_text
from particles.formats.code_errors import Mistake, code_error, origin_of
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
    line: int  # of its declaration


@dataclass(frozen=True)
class Source:
    origin: str  # what messages call it
    text: str
    parameters: tuple[Parameter, ...]


def source_of(force: Code, index: int | None = None) -> Source:
    """Return the force's code and parameters. `index` is its place in the scene, which errors name."""
    text = read_text(force.file, LARGEST_FILE, SceneError) if force.file else force.code
    parameters = _parameters_in(text)
    if isinstance(parameters, Mistake):
        raise code_error(force, [parameters], index)
    return Source(origin_of(force), text, parameters)


def values_of(force: Code, source: Source) -> dict[str, float]:
    """Each declared parameter's value. A value whose declaration is gone is kept in the scene, and ignored."""
    return {entry.name: min(max(force.values.get(entry.name, entry.default), -FAR), FAR) for entry in source.parameters}


@lru_cache(maxsize=64)
def _parameters_in(text: str) -> tuple[Parameter, ...] | Mistake:
    parameters: dict[str, Parameter] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not re.match(r"\s*//\s*param\s", line):
            continue
        found = _DECLARATION.fullmatch(line.replace("\xa0", " "))  # as pasted from a web page
        if not found:
            return Mistake(number, "write a parameter as: // param NAME = DEFAULT [LEAST, MOST] help")
        name, default = found[1], float(found[2])
        if name in parameters or name in _GIVEN:
            return Mistake(number, f"the name '{name}' is taken. Choose another.")
        slider = (float(found[3]), float(found[4])) if found[3] else (min(0, 2 * default), max(1, 2 * default))
        if slider[0] >= slider[1] or max(map(abs, (*slider, default))) > 2 * FAR:
            return Mistake(number, f"the range of '{name}' must rise, and stay within ±{FAR:,.0f}.")
        if len(parameters) == MOST_PARAMETERS:
            return Mistake(number, f"this is one parameter too many; the limit is {MOST_PARAMETERS}.")
        parameters[name] = Parameter(name, default, slider, (found[5] or "").strip(), number)
    return tuple(parameters.values())
