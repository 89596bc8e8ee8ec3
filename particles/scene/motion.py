"""The part of a scene that decides how its particles move, as against how they are shown."""

from particles.scene.model import Scene

_SHOWN = ("description", "budget", "time_scale", "timeline", "look", "camera", "render", "mouse", "export")


def moves_alike(first: Scene, second: Scene) -> bool:
    """Whether both give the same particles at every step, as long as nothing disturbs them."""
    return first is second or _moving_part(first) == _moving_part(second)


def _moving_part(scene: Scene) -> dict[str, object]:
    """A ribbon counts, since particles store its history."""
    bindings = [binding for binding in scene.binding if not only_shows(binding.target)]
    return {key: value for key, value in vars(scene).items() if key not in _SHOWN} | {
        "emitter": [
            vars(emitter) | {"look": (emitter.look.ribbon, emitter.look.needs_birth_place)} for emitter in scene.emitter
        ],
        "gas": vars(scene.gas) | {"look": None},
        "group": [vars(group) | {"look": None} for group in scene.group],
        "keyframe": [keys for keys in scene.keyframe if not only_shows(keys.target)],
        "binding": (bindings, scene.time_scale, vars(scene.timeline) | {"end": None}) if bindings else None,
    }


def only_shows(target: str) -> bool:
    """Whether the value at that path leaves the particles' motion alone."""
    return target.partition(".")[0] in _SHOWN or (".look." in target and not target.endswith(".ribbon"))
