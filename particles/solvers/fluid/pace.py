"""How many sub-steps a step needs. It comes from the scene's numbers alone, so that runs repeat to the bit.

One iteration in each sub-step makes the liquid a spring whose sound crosses about one spacing in a sub-step. Under a
load of E joules a kilogram, water with a sound speed c loses E / 2c² of its volume on average, which sets c.
"""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from particles.scene.bindings import DrivenKeys
from particles.scene.forces import Attractor, Drag, Force, Gravity, Spring, Wind
from particles.scene.keyframes import Keyframes
from particles.scene.params import ORIGIN, Vector
from particles.scene.systems import Surroundings, System
from particles.solvers.fluid.smoothing import DIFFUSION
from particles.solvers.groups import Start
from particles.solvers.world.layout import active_colliders, active_forces

ROUND = 4  # the most sub-steps that one neighbour search serves

_SOUND = 1.2  # spacings in a sub-step
_EARTH = 9.81  # planned for where there is no gravity, since the mouse and code forces come unannounced
_CRUSH = 0.15  # the mean compression at which forces are clamped
_STREAM = 10  # spacings across a poured liquid, for want of better knowledge
_SPEED_LIMIT = 1.0  # spacings in a sub-step, where there is something to hit
_OPEN_SPEED_LIMIT = 1000.0


@dataclass(frozen=True)
class Body:
    """The liquid as it starts."""

    spacing: float
    low: Vector
    high: Vector
    breadth: float  # the edge of a cube of its volume
    speed: float  # of its fastest particle

    @classmethod
    def of(cls, start: Start, spacing: float) -> "Body":
        if not len(start.position):
            return cls(spacing, ORIGIN, ORIGIN, spacing, 0.0)
        low, high = (tuple(corner.tolist()) for corner in (start.position.min(axis=0), start.position.max(axis=0)))
        speed = float(np.linalg.norm(start.velocity, axis=1).max())
        return cls(spacing, low, high, spacing * len(start.position) ** (1 / 3), speed)

    def with_taps(self, system: System) -> "Body":
        """Grown to take in the emitters, and as fast as the fastest of them."""
        if not system.emitter:
            return self
        taps = system.emitter.values()
        places = np.array([*(tap.position for tap in taps), *((self.low, self.high) if system.group else ())])
        low, high = (tuple(corner.tolist()) for corner in (places.min(axis=0), places.max(axis=0)))
        speed = max(math.hypot(*tap.velocity) + abs(tap.outward) + abs(tap.orbit) + tap.scatter for tap in taps)
        return replace(
            self, low=low, high=high, breadth=max(self.breadth, _STREAM * self.spacing), speed=max(self.speed, speed)
        )


@dataclass(frozen=True)
class Pace:
    substeps: int
    wanted: int  # more than `substeps` where the scene's limit cuts them short
    dt: float  # of a sub-step
    speed: float  # that the load can give the liquid
    most_speed: float
    most_acceleration: float

    @property
    def rounds(self) -> list[int]:
        """The sub-steps in each round, as evenly as they divide."""
        count = -(-self.substeps // ROUND)
        return [(self.substeps + index) // count for index in range(count)]


def pace_of(system: System, body: Body) -> Pace:
    scene, body = system.surroundings, body.with_taps(system)
    fluid, forces = system.settings, active_forces(scene).values()
    pulls = [force.acceleration for force in forces if isinstance(force, Gravity)]
    gravity = [sum(axis) for axis in zip(ORIGIN, *pulls, strict=True)]
    fall = _fall(scene, body, gravity)
    load = (
        (math.hypot(*gravity) or _EARTH) * fall
        + sum(_work(force, body.breadth) for force in forces)
        + 4 * fluid.cohesion * body.spacing
        + body.speed**2 / 2
        + 2 * max((_stroke(keys, body) for keys in scene.keyframe if not keys.muted), default=0) ** 2
    )
    for_sound = math.sqrt(load / (2 * fluid.compression)) / (_SOUND * body.spacing)
    for_viscosity = ROUND * fluid.viscosity / (DIFFUSION * body.spacing**2)
    wanted = max(math.ceil(system.step * max(for_sound, for_viscosity)), 1)
    substeps = min(wanted, fluid.most_substeps)
    crossing = body.spacing * substeps / system.step
    limit = _SPEED_LIMIT if active_colliders(scene, walls=True) else _OPEN_SPEED_LIMIT
    most_acceleration = 2 * _CRUSH * (_SOUND * crossing) ** 2 / min(fall, body.breadth)
    return Pace(substeps, wanted, system.step / substeps, math.sqrt(2 * load), limit * crossing, most_acceleration)


def _fall(scene: Surroundings, body: Body, gravity: list[float]) -> float:
    """From the top of the liquid down to the bounds; without them, to the lowest collider or its own underside."""
    strength = math.hypot(*gravity)
    down = np.array(gravity) / strength if strength else np.array([0.0, -1.0, 0.0])
    corners = list(product(*zip(body.low, body.high, strict=True)))
    if not strength:
        ground = corners
    elif scene.bounds:
        ground = list(product(*zip(scene.bounds.min, scene.bounds.max, strict=True)))
    else:
        ground = corners + [
            tuple(np.array(collider.position) + down * getattr(collider, "radius", 0.0))
            for collider in active_colliders(scene, walls=False).values()
        ]
    return max(float((np.array(ground) @ down).max() - (np.array(corners) @ down).min()), 0.0) + body.spacing / 2


def _work(force: Force, breadth: float) -> float:
    """Roughly the most energy that a force other than gravity gives a kilogram of the liquid."""
    if isinstance(force, Gravity | Drag | Spring):
        return 0.0
    if isinstance(force, Wind):
        return math.hypot(*force.velocity) ** 2 / 2
    if isinstance(force, Attractor):
        return abs(force.strength) / max(force.radius, breadth / 2)
    return breadth * sum(abs(getattr(force, key, 0.0)) for key in ("strength", "pull", "lift"))


def _stroke(keys: Keyframes, body: Body) -> float:
    """The greatest speed between two keys of a solid's surface."""
    path = keys.target.split(".")
    if path[0] not in ("collider", "bounds") or path[-1] in ("bounce", "friction") or len(keys.times) < 2:
        return 0.0
    strides = np.diff(np.array(keys.values).reshape(len(keys.times), -1), axis=0)
    speed = float((np.linalg.norm(strides, axis=1) / np.diff(keys.times)).max())
    if isinstance(keys, DrivenKeys):
        speed = keys.top_speed()
    return math.radians(speed) * body.breadth / 2 if "rotation" in path else speed
