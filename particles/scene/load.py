"""Reading scenes."""

import tomllib
from os import PathLike
from pathlib import Path

from pydantic import ValidationError

from particles.errors import SceneError
from particles.files import read_text
from particles.resources import SCENES
from particles.scene.model import Scene


def bundled_scenes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SCENES.glob("*.toml"))}


def load_scene(source: str | PathLike[str], *, trust: bool = False) -> Scene:
    """Read a bundled scene by name, or a .toml file. `trust` allows the scene's own code to run."""
    bundled = bundled_scenes().get(str(source))
    path = bundled or Path(source)
    try:
        table = tomllib.loads(read_text(path, 2**22, SceneError))
        return Scene.model_validate(table, context={"folder": path.parent}).with_trust(trust or bool(bundled))
    except (tomllib.TOMLDecodeError, ValidationError) as error:
        raise SceneError(f"{path}: {error}") from error
