"""Small scenes, and readers that share no code with the writers."""

from contextlib import contextmanager
from functools import reduce

import av
import numpy as np
import pytest

from particles.formats.load import load_scene, make_scene
from particles.formats.settings import apply_setting
from particles.scene.edit import with_values

SOLVERS = {
    "effects": ("fireworks", 1500),
    "fluid": ("dam-break", 300),
    "nbody": ("galaxies", 300),
    "flock": ("murmuration", 300),
    "granular": ("hourglass", 200),
}

SPARKS = """format = 1
[[emitter]]
rate = 400
lifetime = 0.5
velocity = [0, 3, 0]
spread = 50
look = { size = 0.15, color = ["#ffd080", "#ff3010"], brightness = 2 }
[camera]
distance = 4
target = [0, 0.6, 0]
[render]
background = "#203860"
"""


def bundled(solver, *settings):
    name, count = SOLVERS[solver]
    scene = load_scene(name)
    if solver == "nbody":  # a galaxy is slow to lay out
        scene = with_values(scene, group=[{"shape": "sphere", "count": count, "velocity": (2, 0, 0)}], look={})
    return reduce(apply_setting, (f"count={count}", *settings), scene)


def same_state(first, second):
    def contents(state):
        return {
            name: value.tobytes() for name, value in (vars(state) | state.attributes).items() if name != "attributes"
        }

    return contents(first) == contents(second)


def decoded(path, codec=None):
    """A video's frames as RGBA, converted as its own tags say, and their times."""
    with av.open(str(path)) as container:
        decoder = av.CodecContext.create(codec, "r") if codec else container.streams.video[0].codec_context
        frames = [frame for packet in container.demux(video=0) for frame in decoder.decode(packet)]
        tick = container.streams.video[0].time_base
        return np.array([frame.to_ndarray(format="rgba") for frame in frames]), [frame.pts * tick for frame in frames]


@contextmanager
def disk_with_room_for(size):
    """No file can grow past `size` bytes."""
    resource = pytest.importorskip("resource", reason="needs a limit on file size")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def stage(*emitters, **keys):
    """A scene seen head on, in which a metre at the origin is a quarter of the picture's height."""
    camera = {"distance": 4, "pitch": 0, "fov": 53.130102}
    settings = {"bloom": 0, "tone_map": "none", "background": "#203860"} | keys.pop("render", {})
    return make_scene({"emitter": emitters, "camera": camera, "render": settings} | keys)


def ball(position=(0, 0, 0), velocity=(0, 0, 0), lifetime=1, **look):
    """An emitter of one opaque disc."""
    look = {"shape": "disc", "blend": "alpha", "size": 0.5, "color": "#ff8020"} | look
    return {"rate": 0, "burst": 1, "position": position, "velocity": velocity, "lifetime": lifetime, "look": look}
