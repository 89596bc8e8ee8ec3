"""Which renderer draws a scene, and how much memory that takes."""

import math
from dataclasses import dataclass
from typing import Literal

from particles.render.camera import View
from particles.render.flipbooks import flipbook_key
from particles.scene.colliders import Collider
from particles.scene.look import Look
from particles.scene.model import Scene
from particles.scene.systems import has_volume, look_of, looks_of
from particles.solvers.counts import expected_counts, nominal_count
from particles.solvers.drawable import HISTORY_SAMPLES

SPRITE_BYTES = 64
SORTING_BYTES = SPRITE_BYTES + 16  # for OpenGL an unsorted copy, or for tiles their bits; and two of each key and index
# Splat draws a particle of up to this many pixels across as well as a sprite does.
POINT_DIAMETER = 1.5
# The most sprites that leave time for a frame, and the fewest at which splat gains anything: by OpenGL's kind.
_MOST_SPRITES = {"software": 30_000, "hardware": 2_000_000}
_FEWEST_POINTS = {"software": 5_000, "hardware": 300_000}
_BLURRED_FACTOR = 8  # through a lens that blurs no particle is a point, and a CPU's tiles stay faster for longer
_HYSTERESIS = 1.25


@dataclass(frozen=True, slots=True)
class FramePlan:
    """The ways in which a frame is drawn."""

    splat: bool  # the looks that allow it are splatted
    only_splat: bool  # and so are all others
    raster: bool  # OpenGL draws the rest, where otherwise kernels blend it in tiles
    solids: bool  # there are drawn colliders
    lit: bool
    haze: bool
    direct: bool  # kernels finish the picture, and OpenGL only shows it
    floors: bool = False  # the colliders are all matt planes, which kernels draw; then `solids` is false
    blurs_solids: bool = False  # the lens blurs the colliders, in a pass of its own
    blurs_opaques: bool = False  # and likewise the solid particles
    volume: bool = False  # there is a gas
    precise: bool = True  # OpenGL draws in full floats, which files, sprites' many layers and meshes' edges need
    output: Literal["light", "surfaces", "emission"] = "light"  # see `data_targets.py`

    @property
    def surfaces(self) -> bool:
        """Whether solid particles are drawn with their motion, depth and normals."""
        return self.blurs_opaques or self.output == "surfaces"

    def splats(self, look: Look) -> bool:
        return self.only_splat or (self.splat and can_splat(look))


def is_solid(look: Look) -> bool:
    return look.shape in ("sphere", "mesh", "liquid")


def covers(look: Look) -> bool:
    """Whether it hides what lies behind it."""
    return look.blend == "alpha" or is_solid(look)


def can_splat(look: Look) -> bool:
    """Whether splat can show all of it."""
    return not (covers(look) or flipbook_key(look) or look.ribbon)


def wants_splat(
    scene: Scene, view: View, count: int, software: bool, splatting: bool, nominal: int | None = None
) -> bool:
    """Whether to splat the looks that allow it. The thresholds favour the last answer, so that it can't flicker.

    `nominal` is the scene's count as written, if that is known: it is slow to work out in every frame.
    """
    if scene.render.renderer != "auto":
        return scene.render.renderer == "splat"
    looks = looks_of(scene)
    splattable = [look for look in looks if can_splat(look)]
    if not splattable or any(map(covers, looks)):
        return False
    kind, leaning = "software" if software else "hardware", _HYSTERESIS if splatting else 1.0
    if count * leaning > _MOST_SPRITES[kind] * (_BLURRED_FACTOR if software and view.blurs else 1):
        return True
    if view.blurs or count * leaning < _FEWEST_POINTS[kind]:
        return False
    size_scale = math.sqrt((nominal or nominal_count(scene)) / count) if scene.count else 1.0
    return max(look.size for look in splattable) * size_scale * view.focal / view.distance < POINT_DIAMETER * leaning


def plan_for(scene: Scene, view: View, splat: bool, tiles: bool, direct: bool) -> FramePlan:
    """`tiles` and `direct` are wishes, which are granted where the scene allows."""
    looks = looks_of(scene)
    only_splat = splat and (scene.render.renderer == "splat" or all(map(can_splat, looks)))
    volume = has_volume(scene)
    raster = not only_splat and (not (tiles or volume) or any(map(is_solid, looks)))
    colliders, haze = drawn_colliders(scene), any(look.distortion for look in looks)
    blurs_solids = view.blurs and any(each.kind != "plane" for each in colliders)  # a plane has no edge to blur
    lit = any(look.lit for look in looks) or (volume and bool(colliders))
    precise = not direct or any(look.ribbon or look.shape not in ("sphere", "liquid") for look in looks)
    direct = direct and not (raster or scene.render.trails or blurs_solids)
    matt_planes = all(each.kind == "plane" and not (each.gloss or each.holdout) for each in colliders)
    floors = bool(colliders) and matt_planes and direct and not (lit or haze)
    return FramePlan(
        splat=splat,
        only_splat=only_splat,
        raster=raster,
        solids=bool(colliders) and not floors,
        lit=lit,
        haze=haze,
        direct=direct,
        floors=floors,
        blurs_solids=blurs_solids,
        blurs_opaques=view.blurs and raster and any(map(is_solid, looks)),
        volume=volume,
        precise=precise,
    )


def drawn_colliders(scene: Scene) -> list[Collider]:
    return [
        collider
        for collider in scene.collider
        if (collider.visible or collider.holdout) and not collider.muted and (collider.kind != "mesh" or collider.file)
    ]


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
        return SPRITE_BYTES * (1 + HISTORY_SAMPLES * bool(look.ribbon)) + SORTING_BYTES * (
            sorted_ and not is_solid(look)
        )

    total = sum(share for _, share in shares)
    return math.ceil(sum(bytes_of(look) * share for look, share in shares) / total) if total else 0
