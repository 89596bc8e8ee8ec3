"""The templates that a new scene can start from: assets/templates has a scene file and a picture for each."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from particles.formats.scene_file import read_scene_file
from particles.resources import ASSETS
from particles.scene.model import Scene

FOLDER = ASSETS / "templates"
NAMES = ("explosion", "sparks", "fire", "smoke", "rain", "portal", "title", "water")


@dataclass(frozen=True)
class Template:
    name: str
    scene: Scene

    @property
    def picture(self) -> Path:
        return FOLDER / f"{self.name}.jpg"


@cache
def scene_templates() -> list[Template]:
    """They hold no code, so any that the user adds is their own."""
    return [Template(name, read_scene_file(FOLDER / f"{name}.toml").scene.with_trust()) for name in NAMES]
