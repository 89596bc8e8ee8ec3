"""What is wrong with a scene, in its author's terms: which key, what it must be, and the nearest valid spelling."""

import re
from dataclasses import dataclass
from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from particles.errors import suggest
from particles.scene.model import Scene
from particles.scene.params import Model, specs
from particles.scene.paths import Step
from particles.scene.schema import allowed_range, expected_value, kinds_of, tables_of
from particles.text import printable

MOST_SHOWN = 20
_MOST_EXAMINED = 200


@dataclass(frozen=True)
class Problem:
    steps: tuple[Step, ...]
    message: str

    def __str__(self) -> str:
        path = ".".join(printable(str(step)) for step in self.steps)
        return printable(f"{path}: {self.message}" if path else self.message, 1000)


def problems_of(error: ValidationError, model: type[Model] = Scene, above: tuple[Step, ...] = ()) -> list[Problem]:
    """One problem for each key at fault. `model` is what was being validated, and `above` is its path."""
    problems: dict[tuple[Step, ...], Problem] = {}
    for detail in error.errors(include_url=False)[:_MOST_EXAMINED]:
        problem = _problem_of(detail, model)
        problems.setdefault(problem.steps, Problem(above + problem.steps, problem.message))
    return list(problems.values())


def _problem_of(detail: ErrorDetails, root: type[Model]) -> Problem:
    """Follows pydantic's location through the models, leaving out the labels that it adds for unions."""
    steps: tuple[Step, ...] = ()
    owner, key = root, ""
    tables: tuple[type[Model], ...] = (root,)
    siblings: tuple[type[Model], ...] = ()
    for part in detail["loc"]:
        if not tables:
            break
        if isinstance(part, int):
            steps += (part,)
        elif len(tables) > 1:
            siblings, tables = tables, (kinds_of(tables)[part],)
        elif part in tables[0].model_fields:
            steps, owner, key, tables = (*steps, part), tables[0], part, tables_of(tables[0], part)
        else:
            return Problem((*steps, part), _unknown_key(part, tables[0], siblings))

    if detail["type"] == "union_tag_invalid":
        kind = detail["ctx"]["tag"]
        return Problem(
            (*steps, "kind"), f"there is no {key} '{printable(kind)}'. {suggest(kind[:99], kinds_of(tables))}"
        )
    if detail["type"] == "value_error" and "true or false" not in detail["msg"]:
        return _own_problem(steps, str(detail["ctx"]["error"]))
    return Problem(steps, _wrong_value(detail, owner, key))


def _own_problem(steps: tuple[Step, ...], message: str) -> Problem:
    """The models word these themselves. Those of the whole scene start with the path of the key at fault."""
    if not steps and (found := re.fullmatch(r"([\w.]+): (.*)", message, re.DOTALL)):
        steps, message = tuple(int(word) if word.isdigit() else word for word in found[1].split(".")), found[2]
    return Problem(steps, message if message.endswith((".", "?")) else f"{message}.")


def _unknown_key(key: str, model: type[Model], siblings: tuple[type[Model], ...]) -> str:
    for name in model.model_fields:
        if model is not Scene and any(key in table.model_fields for table in tables_of(model, name)):
            return f"there is no such key here. Did you mean '{name}.{key}'?"
    if kinds := [f'"{kind}"' for kind, table in kinds_of(siblings).items() if key in table.model_fields]:
        own = model.model_fields["kind"].default
        return f'kind "{own}" has no such key; it goes with kind = {" or ".join(kinds)}.'
    if key in Scene.model_fields and not tables_of(Scene, key):
        return "there is no such key here. Move it to the top of the file, above the first [table]."
    return f"there is no such key. {suggest(key[:99], model.model_fields)}"


def _wrong_value(detail: ErrorDetails, model: type[Model], key: str) -> str:
    given, limits = detail["input"], allowed_range(model, key)
    expected = expected_value(model, key) + (f", from {limits} {specs(model)[key].unit}".rstrip() if limits else "")
    message = f"must be {expected}, not {_shown(given)}."
    if detail["type"] == "literal_error" and isinstance(given, str):
        choices = get_args(model.model_fields[key].annotation)
        hint = suggest(given[:99], [choice for choice in choices if isinstance(choice, str)])
        return f"{message} {hint}" if hint.startswith("Did") else message
    return message


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{printable(value)}"' if isinstance(value, str) else printable(str(value))
