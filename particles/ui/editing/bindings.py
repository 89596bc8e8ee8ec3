"""Giving a scene a sound, and making bindings that do something visible at once."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from particles.editing.items import add_item, remove_item, unused_name
from particles.formats.listening import find_onsets
from particles.formats.sound import Sound
from particles.scene.animation import Track
from particles.scene.bindings import Binding, DrivenKeys
from particles.scene.edit import with_value
from particles.scene.emitters import LONGEST_LIFE, Emitter
from particles.scene.forces import Goal
from particles.scene.model import Scene
from particles.scene.paths import resolve, value_at
from particles.scene.shapes import SAMPLED
from particles.scene.signals import Ramp
from particles.scene.solvers import SOLVERS
from particles.scene.systems import running_emitters
from particles.solvers.spawning.estimates import mean_life
from particles.ui.editing import keys
from particles.ui.editing.framing import half_height, tidy
from particles.ui.editing.goals import gathered_time

BASS = (30.0, 200.0)

_FIRM = {"strength": 150.0, "damping": 22.0}  # a hold that brings particles back within half a second
_SPRAY = {"by": "random", "curve": ((0, 0.25), (0.6, 0.8), (0.9, 1.8), (1, 4))}  # a few particles fly far
_FEWEST_BEATS = 0.25  # a second, in the bass; with fewer, the whole sound is listened to


@dataclass(frozen=True)
class Recipe:
    title: str
    about: str
    apply: Callable[[Scene, dict[str, Any]], Scene]  # is given the keys that say what the binding listens to
    offered: Callable[[Scene], object] = lambda _: True


def with_sound(scene: Scene, sound: Sound) -> Scene:
    """The timeline ends with the sound, unless it repeats."""
    end = None if scene.timeline.sound_loop else max(round(sound.duration, 3), 0.001) * scene.time_scale
    return with_value(scene, "timeline", dict(scene.timeline) | {"sound": sound.path, "sound_start": 0, "end": end})


def with_end_following(before: Scene, after: Scene, sound: Sound | None) -> Scene:
    """A timeline that ended with its sound still does after an edit that moves the sound, or slows the scene."""
    if not (sound and before.timeline.end) or after.timeline.end != before.timeline.end:
        return after
    old, new = ((scene.timeline.sound_start + sound.duration) * scene.time_scale for scene in (before, after))
    if new == old or new <= 0 or abs(before.timeline.end - old) > 0.001 * max(before.time_scale, 1):
        return after
    return with_value(after, "timeline.end", max(round(new, 3), 0.001))


def beat_of(sound: Sound | None) -> dict[str, Any]:
    """The keys that follow a sound's beat: its kick drum, if it has one."""
    has_kick = not sound or len(find_onsets(sound.spectrum, BASS, 0.5)[0]) >= _FEWEST_BEATS * sound.duration
    return {"follow": "onsets"} | ({"band": BASS} if has_kick else {})


def with_binding(scene: Scene, path: str, **values: Any) -> Scene:
    """Bind a value, over a range that suits it. The new binding comes last, and replaces any that the value had."""
    if (old := binding_of(scene, path)) is not None and resolve(scene, scene.binding[old].target) == resolve(
        scene, path
    ):
        scene = remove_item(scene, "binding", old)
    current = keys.value_now(scene, path)
    trial = Binding.model_validate({"target": path, "range": (current, current)} | values)
    track = level_track(scene, trial)
    is_control = trial.source in ("midi", "osc") and not trial.follows_onsets
    release = 0.0 if is_control or track.fires else 0.3 if trial.follows_onsets else 0.15
    ends = _range_for(scene, track, current, trial)
    return add_item(scene, "binding", {"target": path, "range": ends, "release": release} | values)


def binding_of(scene: Scene, path: str) -> int | None:
    """The index of the binding that is in force on a value, or on one of its components."""
    for index in reversed(range(len(scene.binding))):
        if not scene.binding[index].muted:
            bound = ".".join(map(str, resolve(scene, scene.binding[index].target)))
            if path in (bound, bound.rstrip("0123456789").removesuffix(".")):
                return index
    return None


def level_track(scene: Scene, binding: Binding) -> Track:
    """A track whose value at "time" 0 to 1 is the binding's at that level."""
    return Track.bind(scene, DrivenKeys.of(scene, binding, Ramp(0, 1, 0, 1)))


def _range_for(scene: Scene, track: Track, current: Any, binding: Binding) -> tuple[Any, Any]:
    if track.colored:
        first = current if isinstance(current, str) else current[0][1]
        return current, "#ff5080" if first.startswith("#ffffff") else "#ffffff"
    if track.fires:
        return 0, current or max(round(value_at(scene, (*track.steps[:2], "rate")) / 2), 1000)
    scale, (least, most) = keys.scale_of(scene, track), track.spec.limits
    if binding.source in ("midi", "osc") and not (binding.follows_onsets or isinstance(current, tuple)):
        return (max(least, 0), min(4 * current, most)) if scale.log and current > 0 else (scale.low, scale.high)

    def louder(value: float) -> float:
        raised = min(max(value * 3 if value else scale.value(scale.share(0) + 0.25), least), most)
        return float(f"{raised if raised != value else scale.low:.4g}")

    top = tuple(map(louder, current)) if isinstance(current, tuple) else louder(current)
    return 0 if track.steps[-1] == "rate" and not binding.follows_onsets else current, top


def _first_source(scene: Scene) -> int | None:
    """The first emitter whose births a sound could drive. One whose particles stay for good would pile them up."""
    for index, item in enumerate(scene.emitter):
        if not (item.parent or item.muted) and item.lifetime[0] < LONGEST_LIFE:
            return index
    return None


def _holds(scene: Scene) -> list[int]:
    """The forces that pull particles back to places of their own."""
    return [index for index, force in enumerate(scene.force) if force.kind in ("spring", "goal") and not force.muted]


def _burst(scene: Scene, beat: dict[str, Any]) -> Scene:
    """An explosion is fired again. Anything else is blown apart, and a logo or a title gathers again."""
    index = _first_source(scene)
    emitter = None if index is None else scene.emitter[index]
    if emitter and not _holds(scene):
        if emitter.burst and not emitter.rate and emitter.shape not in SAMPLED:
            return _spawn(scene, beat)
        if emitter.shape in SAMPLED and not SOLVERS[scene.solver_of(emitter)].interacting:
            scene = add_item(scene, "force", {"kind": "spring", "name": unused_name(scene, "force", "gather")})
    holds = _holds(scene)
    for hold in holds:
        for key, firm in _FIRM.items():
            scene = with_value(scene, f"force.{hold}.{key}", max(getattr(scene.force[hold], key), firm))
    size = half_height(scene.camera)
    kick = (130 if holds else 14) * size  # m/s², for about a twentieth of a second
    held = _held_by(scene, holds) if holds else {}
    scene = _kept_alive(scene, held["emitters"]) if holds else scene
    push = {"kind": "attractor", "position": scene.camera.target, "radius": tidy(0.6 * size)}
    scatter = {"kind": "curl", "scale": tidy(0.4 * size), "octaves": 4, "roughness": 0.8, "speed": 1}
    for name, force, strength in (("beat scatter", scatter, 0.45 * kick), ("beat push", push, -kick * size**2)):
        name = unused_name(scene, "force", name)
        scene = add_item(scene, "force", force | held | {"name": name, "strength": 0})
        pulse = {"range": (0, tidy(strength)), "attack": 0.02, "release": 0.14}
        scene = with_binding(scene, f"force.{name}.strength", **beat | pulse)
    return scene


def _held_by(scene: Scene, holds: list[int]) -> dict[str, Any]:
    """The keys that limit a force to particles that have gathered. Others would be blown out of the picture."""
    first = min((scene.force[index] for index in holds), key=lambda force: getattr(force, "start", 0.0))
    ages = first.ages
    if isinstance(first, Goal) and (first.start or first.stagger):
        emitters = _emitters_named(scene, first.emitters).values()
        if emitters and all(map(_is_single_burst, emitters)):  # so that their age tells the time
            gathered = gathered_time(first) - min(item.start for item in emitters)
            ages = min(max(ages[0], round(gathered, 3)), ages[1]), ages[1]
    return {"emitters": first.emitters, "mask": first.mask or _SPRAY, "ages": ages}


def _kept_alive(scene: Scene, names: tuple[str, ...]) -> Scene:
    """A single burst that would die before the song ends becomes a steady flow of as many particles."""
    for index, emitter in _emitters_named(scene, names).items():
        dies_early = emitter.start + emitter.lifetime[0] < min(scene.timeline.end or math.inf, LONGEST_LIFE)
        is_free = not (emitter.hold or SOLVERS[scene.solver_of(emitter)].interacting)
        if _is_single_burst(emitter) and dies_early and is_free and binding_of(scene, f"emitter.{index}.burst") is None:
            flow = {"burst": 0, "rate": tidy(emitter.burst / mean_life(emitter)), "prewarm": emitter.lifetime[1]}
            scene = with_value(scene, f"emitter.{index}", dict(emitter) | flow | {"duration": 0.0})
    return scene


def _emitters_named(scene: Scene, names: tuple[str, ...]) -> dict[int, Emitter]:
    return {index: item for index, item in running_emitters(scene).items() if not names or item.name in names}


def _is_single_burst(emitter: Emitter) -> bool:
    return bool(emitter.burst) and not (emitter.rate or emitter.burst_interval or emitter.parent)


def _spawn(scene: Scene, beat: dict[str, Any]) -> Scene:
    return with_binding(scene, f"emitter.{_first_source(scene)}.burst", **beat)


def _births(scene: Scene, beat: dict[str, Any]) -> Scene:
    return with_binding(scene, f"emitter.{_first_source(scene)}.rate", **beat | {"follow": "level"})


def _flash(scene: Scene, beat: dict[str, Any]) -> Scene:
    exposure = scene.render.exposure
    return with_binding(scene, "render.exposure", **beat, range=(exposure, min(exposure + 1.2, 20)))


def _zoom(scene: Scene, beat: dict[str, Any]) -> Scene:
    fov = scene.camera.fov
    return with_binding(scene, "camera.fov", **beat, range=(fov, max(tidy(0.93 * fov), 1)), attack=0.03)


def _has_rate(scene: Scene) -> bool:
    index = _first_source(scene)
    return index is not None and "emitter.rate" not in SOLVERS[scene.solver_of(scene.emitter[index])].unused


RECIPES = {
    "burst": Recipe(
        "Burst on the beat",
        "Each beat blows the particles apart. Whatever gathers them on a shape is made firm enough to get them back in "
        "time. An explosion is fired again instead.",
        _burst,
    ),
    "spawn": Recipe(
        "Spawn on the beat",
        "Each beat fires a burst of new particles from the first emitter.",
        _spawn,
        lambda scene: _first_source(scene) is not None,
    ),
    "births": Recipe("Bass drives the births", "The first emitter's rate follows the bass.", _births, _has_rate),
    "flash": Recipe("Flash on the beat", "The whole picture brightens at each beat.", _flash),
    "zoom": Recipe("Zoom on the beat", "The camera punches in at each beat.", _zoom),
}
