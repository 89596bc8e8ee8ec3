"""One moment of a scene on the host, as the process that writes USD gets it. Velocities are per second of the film."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import Floats
from particles.render.camera import View
from particles.scene.colliders import Collider
from particles.scene.look import Look
from particles.scene.params import Vector


@dataclass(frozen=True)
class ParticleGroup:
    """One emitter's or group's particles, in order of id."""

    name: str
    look: Look
    id: NDArray[np.uint64]
    position: Floats
    velocity: Floats
    age: Floats
    color: Floats  # linear, with straight alpha
    size: Floats
    turn: Floats | None = None  # of meshes: quaternions xyzw...
    proportions: Floats | None = None  # ...and their scales in x and y, as shares of that in z


@dataclass(frozen=True)
class LiquidBody:
    """Particles that make one surface."""

    name: str
    look: Look
    spacing: float
    position: Floats
    velocity: Floats
    color: Floats


@dataclass(frozen=True)
class VolumeFile:
    name: str  # its path from the USD file's folder
    grids: tuple[str, ...]
    low: Vector
    high: Vector


@dataclass(frozen=True)
class GeometryFrame:
    frame: float
    time: float  # simulated
    view: View
    groups: dict[str, ParticleGroup]  # each of these by a key that stays from frame to frame
    liquids: dict[str, LiquidBody]
    colliders: dict[str, Collider]
    gas: VolumeFile | None = None
