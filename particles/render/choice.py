"""Which renderer draws a scene, and how much memory that takes."""

import math

from particles.render.camera import View
from particles.render.vertices import KNOTS, SORTING_BYTES, SPRITE_BYTES
from particles.scene.look import Look
from particles.scene.model import Scene
from particles.scene.systems import look_of, looks_of
from particles.solvers.counts import expected_counts, nominal_count

# Splat draws a particle of up to this many pixels across as well as a sprite does.
_POINT_DIAMETER = 1.5
# The most sprites that leave time for a frame, and the fewest at which splat gains anything: by OpenGL's kind.
_MOST_SPRITES = {"software": 30_000, "hardware": 2_000_000}
_FEWEST_POINTS = {"software": 5_000, "hardware": 300_000}
_HYSTERESIS = 1.25
_MOST_PRECISE = 400_000


def is_solid(look: Look) -> bool:
    return look.shape in ("sphere", "mesh", "liquid")


def covers(look: Look) -> bool:
    """Whether it hides what lies behind it."""
    return look.blend == "alpha" or is_solid(look)


def can_splat(look: Look) -> bool:
    """Whether splat can show all of it."""
    return not (covers(look) or look.texture or look.ribbon)


def wants_splat(scene: Scene, view: View, count: int, software: bool, splatting: bool) -> bool:
    """Whether to splat the looks that allow it. The thresholds favour the last answer, so that it can't flicker."""
    if scene.render.renderer != "auto":
        return scene.render.renderer == "splat"
    looks = looks_of(scene)
    splattable = [look for look in looks if can_splat(look)]
    if not splattable or any(map(covers, looks)):
        return False
    kind, leaning = "software" if software else "hardware", _HYSTERESIS if splatting else 1.0
    if count * leaning > _MOST_SPRITES[kind]:
        return True
    if count * leaning < _FEWEST_POINTS[kind]:
        return False
    size_scale = math.sqrt(nominal_count(scene) / count) if scene.count else 1.0
    return max(look.size for look in splattable) * size_scale * view.focal / view.distance < _POINT_DIAMETER * leaning


def wants_precision(scene: Scene, count: int, software: bool) -> bool:
    """Whether sprites blend in single floats. In half floats a sum stops growing once each adds under 1/2048 of it.

    But GPUs blend those twice as fast, and a crowd that covers what is behind it has no splat to turn to.
    """
    return software or count <= _MOST_PRECISE or not any(map(covers, looks_of(scene)))


def drawing_bytes(scene: Scene) -> int:
    """The device memory that drawing takes for each particle, at counts large enough for that to matter."""
    if scene.render.renderer == "splat":
        return 0
    shares = [(look_of(scene, origin), count) for origin, count in expected_counts(scene).items()]
    splat = scene.render.renderer == "auto" and not any(covers(look) for look, _ in shares)
    sorted_ = any(look.blend == "alpha" and not is_solid(look) for look, _ in shares)

    def bytes_of(look: Look) -> int:
        if look.shape == "liquid" or (splat and can_splat(look)):
            return 0
        return SPRITE_BYTES * (1 + KNOTS * bool(look.ribbon)) + SORTING_BYTES * (sorted_ and not is_solid(look))

    total = sum(share for _, share in shares)
    return math.ceil(sum(bytes_of(look) * share for look, share in shares) / total) if total else 0
