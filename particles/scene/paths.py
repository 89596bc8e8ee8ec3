"""Addressing a scene's values by paths such as `force.0.strength`. An item's name can stand for its number."""

from typing import Any, TypeVar

from particles.errors import SceneError, suggest
from particles.scene.params import Item, Model, Spec, specs

Step = str | int
AnyModel = TypeVar("AnyModel", bound=Model)


def resolve(root: Model, path: str) -> tuple[Step, ...]:
    """The keys and indices that lead to a value."""
    steps: list[Step] = []
    node: Any = root
    for word in path.split("."):
        steps.append(_step(node, word, path))
        node = _child(node, steps[-1])
    return tuple(steps)


def value_at(root: Model, steps: tuple[Step, ...]) -> Any:
    node: Any = root
    for step in steps:
        node = _child(node, step)
    return node


def spec_at(root: Model, steps: tuple[Step, ...]) -> Spec:
    """The declaration of the innermost key on the way."""
    owner = value_at(root, steps[:-1])
    return specs(type(owner))[str(steps[-1])] if isinstance(owner, Model) else spec_at(root, steps[:-1])


def replaced(root: AnyModel, steps: tuple[Step, ...], value: object) -> AnyModel:
    """A copy with one value replaced, unchecked. What didn't change is shared with `root`."""
    copy: AnyModel = _replaced(root, steps, value)
    return copy


def _replaced(node: Any, steps: tuple[Step, ...], value: object) -> Any:
    if not steps:
        return value
    step = steps[0]
    child = _replaced(_child(node, step), steps[1:], value)
    if isinstance(step, int):
        return (*node[:step], child, *node[step + 1 :])
    return node.model_copy(update={step: child}) if isinstance(node, Model) else {**node, step: child}


def _child(node: Any, step: Step) -> Any:
    if isinstance(node, dict):
        return node.get(step, 0.0)
    return node[step] if isinstance(step, int) else getattr(node, step)


def _step(node: object, word: str, path: str) -> Step:
    if isinstance(node, dict):
        return word
    if isinstance(node, Model):
        if word not in type(node).model_fields:
            raise SceneError(f"{path}: there is no key '{word}'. {suggest(word, type(node).model_fields)}")
        return word
    if not isinstance(node, tuple) or not node:
        raise SceneError(f"{path}: there is no '{word}', because what comes before it has no parts.")
    indices = {item.name: index for index, item in enumerate(node) if isinstance(item, Item) and item.name}
    indices |= {str(index): index for index in range(len(node))}
    if word not in indices:
        raise SceneError(f"{path}: there is no item '{word}'. {suggest(word, indices)}")
    return indices[word]
