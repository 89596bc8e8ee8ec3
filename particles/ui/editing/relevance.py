"""Which keys have no effect in a scene as it stands, so that no slider moves in vain without saying why."""

from particles.scene.bindings import Binding
from particles.scene.drivers import Driver
from particles.scene.emitters import Emitter
from particles.scene.gas import Gas
from particles.scene.groups import Group
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.playback import Playback
from particles.scene.solvers import EVENTS, SOLVERS, SPACINGS, WHITEWATER
from particles.scene.view import Camera
from particles.solvers.shapes import lattice
from particles.ui.editing import placement
from particles.ui.editing.forms import Field

_SCHEDULE = ("rate", "burst", "burst_interval", "distance_rate", "prewarm")
# A file takes the place of a curve's points, of a typeface, and of the lamp.
_OVERRIDDEN_BY = (
    dict.fromkeys(("points", "smooth", "closed"), "file")
    | {"typeface": "font"}
    | dict.fromkeys(("light", "light_strength", "light_color"), "environment")
)
_FROM_CAMERA_FILE = ("yaw", "pitch", "roll", "fov", "orbit", "projection", "aspect")


def matters(field: Field, model: Model, scene: Scene) -> bool:
    """Whether the key is worth a row."""
    if isinstance(model, Driver):
        return _driver_uses(field.key, model) and field.spec.applies_to(model)
    if field.key == "position":
        return placement.is_placed(model)
    if isinstance(model, Scene) and field.key == "look":
        return any(group.look is None for group in scene.group)
    if isinstance(model, Gas) and field.key == "budget":
        return model.resolution is None
    if field.key == "animation":
        return not isinstance(model, Group) and field.spec.applies_to(model) and Playback().plays(dict(model)["file"])
    if _is_overridden(field.key, model):
        return False
    if isinstance(model, Binding):
        return _binding_uses(field.key, model) and field.spec.applies_to(model)
    if isinstance(model, Group) and not _group_uses(field.key, model, scene):
        return False
    if isinstance(model, Emitter) and not _emitter_uses(field.key, model, scene):
        return False
    return field.spec.applies_to(model)


def remark_on(path: str, scene: Scene) -> str:
    """What overrides the key, if anything does."""
    if tuple(path.split(".")) in SPACINGS and (scene.count or scene.budget):
        return f"The {'count' if scene.count else 'budget'} on the Scene page overrides this."
    return ""


def _is_overridden(key: str, model: Model) -> bool:
    if isinstance(model, Camera):
        return key in (_FROM_CAMERA_FILE if model.file else ("name", "offset"))
    by = _OVERRIDDEN_BY.get(key)
    return bool(by and getattr(model, by, None))


def _binding_uses(key: str, binding: Binding) -> bool:
    fires = binding.follows_onsets and binding.target.endswith(".burst")
    uses = {
        "follow": binding.source != "cues",
        "number": binding.message != "bend",
        "input": binding.dynamics or not binding.follows_onsets,
        "attack": not fires,
        "release": not fires,
        "sensitivity": binding.source in ("sound", "microphone"),
    }
    return bool(uses.get(key, True))


def _driver_uses(key: str, driver: Driver) -> bool:
    is_noisy = driver.by == "noise" or driver.noise > 0
    if key == "at_birth":
        return is_noisy or driver.by in ("position", "distance")
    return is_noisy or key not in ("noise_scale", "noise_speed")


def _group_uses(key: str, group: Group, scene: Scene) -> bool:
    traits = SOLVERS[scene.solver_of(group)]
    if key in ("count", "mass") and group.shape in ("file", "points"):
        return False
    return f"group.{key}" not in traits.unused and not (key == "count" and traits.spacing and lattice.fills(group))


def _emitter_uses(key: str, emitter: Emitter, scene: Scene) -> bool:
    traits = SOLVERS[scene.solver_of(emitter)]
    if traits.volume and (f"emitter.{key}" in traits.unused or key == "delay"):
        return key == "delay" and bool(emitter.parent) and emitter.trigger == "trail"
    if key == "lifetime":
        return emitter.expire or not traits.interacting
    if key in ("trigger", "delay", "inherit_color"):
        waits = emitter.trigger == "trail" or not traits.interacting
        return bool(emitter.parent) and (key != "delay" or waits)
    if emitter.parent and key in _SCHEDULE:
        if emitter.trigger in EVENTS:
            return key == "burst"
        return key == "rate" or (key == "distance_rate" and emitter.trigger not in WHITEWATER)
    if key == "follow_count":
        return not traits.interacting or not (emitter.parent or "emitter.rate" in traits.unused)
    return f"emitter.{key}" not in traits.unused
