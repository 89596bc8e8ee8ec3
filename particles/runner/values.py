"""A scene's values as Python programs give and get them."""

from typing import Any

from particles.errors import SceneError
from particles.formats.inputs import missing_files
from particles.formats.load import as_scene_value
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.paths import resolve, value_at
from particles.scene.points import FrozenArray


def python_value_at(scene: Scene, path: str) -> Any:
    """The value at a `--set` path, in a form that `with_python_value` takes back."""
    return _as_python(value_at(scene, resolve(scene, path)))


def with_python_value(scene: Scene, path: str, value: object) -> Scene:
    """`scene` with the value at a `--set` path replaced. NumPy's numbers and arrays and `Path`s are accepted."""
    edited = with_value(scene, path, value if "data" in path.split(".") else as_scene_value(value))
    if problems := missing_files(edited):
        raise SceneError("\n".join(map(str, problems)))
    return edited


def _as_python(value: Any) -> Any:
    if isinstance(value, Model | dict):
        return {key: _as_python(part) for key, part in dict(value).items()}
    if isinstance(value, tuple):
        return tuple(map(_as_python, value))
    return value.values if isinstance(value, FrozenArray) else value
