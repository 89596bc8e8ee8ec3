"""The live particles on the host, with the colour and size that they are drawn with."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from particles.solvers.access import particle_sets
from particles.solvers.base import State
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS, Drawable
from particles.solvers.engine import Engine
from particles.solvers.particle_set import ParticleSet

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Points:
    state: State
    color: Floats  # (n, 4): linear RGB and straight alpha from 0 to 1, without the look's brightness and twinkle
    size: Floats  # diameter
    time: float


def read_points(engine: Engine) -> Points:
    drawables = engine.drawables()
    parts = [appearance(particles, drawables, particles.living()[1]) for _, particles in particle_sets(engine.solvers)]
    color = np.concatenate([np.empty((0, 4), np.float32), *(colors for colors, _ in parts)])
    size = np.concatenate([np.empty(0, np.float32), *(sizes for _, sizes in parts)])
    return Points(engine.read(), color, size, engine.time)


def appearance(particles: ParticleSet, drawables: list[Drawable], slots: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """The colours and sizes in those slots. Each of the set's drawables fills in the slots that have its look."""
    runtime = particles.runtime
    program = runtime.program("capture/appearance.cl", structs=DRAWABLE_STRUCTS, defines=DRAWABLE_DEFINES)
    colors, sizes = runtime.empty(particles.count, np.float32, 4), runtime.empty(particles.count, np.float32)
    for drawable in (drawable for drawable in drawables if drawable.number == particles.number):
        unlit = replace(drawable, look=drawable.look.model_copy(update={"brightness": 1.0, "twinkle": 0.0}))
        program["appearance"](drawable.slots, *unlit.arguments, colors, sizes)
    return runtime.download(colors)[slots], runtime.download(sizes)[slots]
