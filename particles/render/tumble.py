"""The host's side of kernels/render/tumble.h, which turns mesh particles."""

import math

from particles.compute.structs import Packed, Struct
from particles.scene.forces import Gravity
from particles.scene.model import Scene
from particles.solvers.drawable import Drawable

TUMBLE = Struct("Tumble", time="float", rest_speed="float", faces_forward="uint")
ROCK_VARIETY = 0.45  # the share by which each built-in rock may be thinner in x and y, and darker

_REST_SECONDS = 0.04  # a piece that is slower than it would be after falling for this long is coming to rest


def pack_tumble(drawable: Drawable, scene: Scene, time: float) -> Packed:
    pulls = [math.hypot(*force.acceleration) for force in scene.force if isinstance(force, Gravity) and not force.muted]
    # The rock has no front, and grains that faced along their velocity would twitch as they settle.
    faces_forward = drawable.ring is None and drawable.look.mesh is not None
    return TUMBLE.pack(time=time, rest_speed=_REST_SECONDS * max(pulls, default=0.0), faces_forward=int(faces_forward))
