"""Settings as they are typed: `--set PATH=VALUE`."""

import re

from particles.errors import InputError, SceneError
from particles.formats.toml.syntax import parse_toml
from particles.scene.edit import with_table_for, with_value
from particles.scene.model import Scene
from particles.scene.params import Model, specs
from particles.scene.paths import resolve, value_at
from particles.scene.quantities import parse_count
from particles.scene.schema import is_optional
from particles.text import printable


def apply_setting(scene: Scene, setting: str) -> Scene:
    """Apply one `--set PATH=VALUE`. The value is TOML, except that text needs no quotes and lists no brackets."""
    path, equals, text = (part.strip() for part in setting.partition("="))
    if not path or not equals:
        raise SceneError(f"--set {printable(setting)}: write PATH=VALUE, as in --set force.0.strength=2.")
    if re.search(r"[\ud800-\udfff]", setting):
        raise SceneError(f"--set {printable(setting)}: has bytes that aren't text. Type it again.")
    try:
        scene = with_table_for(scene, path)
        steps = resolve(scene, path)
        return with_value(scene, path, _parse_value(text, value_at(scene, steps[:-1]), str(steps[-1])))
    except InputError as error:
        raise SceneError(f"--set {error}") from error


def _parse_value(text: str, owner: object, key: str) -> object:
    if isinstance(owner, Model):
        model, widget = type(owner), specs(type(owner))[key].widget
        if text.lower() == "none" and is_optional(model, key):
            return None
        if not text.startswith(("'", '"', "[")):
            if model.model_fields[key].annotation is str or widget == "file":
                return text
            if widget == "names":
                return [name.strip() for name in text.split(",") if name.strip()]
    if re.fullmatch(r"[\d.]+[kKmMG]", text) and key in ("count", "cpu", "gpu", "rate", "burst"):
        return parse_count(text)
    for spelling in (text, f"[{text}]"):
        try:
            return parse_toml(f"value = {spelling}", "--set")["value"]
        except SceneError:
            continue
    return [word.strip() for word in text.split(",")] if "," in text else text
