"""The live particles on the host, with the colour and size that they are drawn with."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from particles.compute.runtime import Runtime
from particles.solvers.base import State
from particles.solvers.cloud import CLOUD_DEFINES, CLOUD_STRUCTS, Cloud
from particles.solvers.engine import Engine

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Points:
    state: State
    color: Floats  # (n, 4): linear RGB and straight alpha from 0 to 1, without the look's brightness and twinkle
    size: Floats  # diameter
    time: float


def read_points(engine: Engine) -> Points:
    state, clouds = engine.read(), engine.clouds()
    if engine.scene.solver == "effects":
        clouds.sort(key=lambda cloud: cloud.number)
    else:
        clouds = clouds[:1]  # the rest are only drawn, as a flock's predators are
    parts = [_appearance(engine.runtime, cloud) for cloud in clouds if cloud.slots]
    color = np.concatenate([np.empty((0, 4), np.float32), *(colors for colors, _ in parts)])
    size = np.concatenate([np.empty(0, np.float32), *(sizes for _, sizes in parts)])
    return Points(state, color, size, engine.time)


def _appearance(runtime: Runtime, cloud: Cloud) -> tuple[Floats, Floats]:
    """In order of id."""
    plain = replace(cloud, look=cloud.look.model_copy(update={"brightness": 1.0, "twinkle": 0.0}))
    program = runtime.program("capture/appearance.cl", structs=CLOUD_STRUCTS, defines=CLOUD_DEFINES)
    colors, sizes = runtime.empty(cloud.slots, np.float32, 4), runtime.empty(cloud.slots, np.float32)
    program["appearance"](cloud.slots, *plain.arguments, colors, sizes)
    size, slots = runtime.download(sizes), np.arange(cloud.slots)
    if cloud.ring:
        head = int(runtime.download(cloud.ring)[0, 1]) % 2**32
        slots = np.roll(slots, -head)
        slots = slots[size[slots] >= 0]
    elif cloud.identity:
        slots[runtime.download(cloud.identity, cloud.slots)] = slots.copy()
    return runtime.download(colors)[slots], size[slots]
