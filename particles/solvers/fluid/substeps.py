"""How many sub-steps a step needs, from the scene's numbers and from the motion that was measured.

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
from particles.solvers.fluid.motion import Motion
from particles.solvers.fluid.smoothing import DIFFUSION
from particles.solvers.fluid.tension import Capillarity, binding_energy, gravity_of
from particles.solvers.groups import Start
from particles.solvers.world.layout import active_colliders, active_forces

ROUND = 4  # the most sub-steps that one neighbour search serves

_SOUND = 1.24  # spacings in a sub-step
_COURANT = 0.8  # the most spacings that a particle may move in a sub-step
_EARTH = 9.81  # planned for where there is no gravity, so that the mouse meets a liquid that is stiff already
_CRUSH = 0.15  # the mean compression at which forces are clamped, once the sub-steps have run out
_STREAM = 10  # spacings across a poured liquid, for want of better knowledge
_UNLIMITED = 1e15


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

    def with_emitters(self, system: System) -> "Body":
        """Return it grown to take in the emitters, and as fast as the fastest of them."""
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
class Substeps:
    count: int
    wanted: int  # more than `count` where the scene's limit cuts them short
    dt: float  # of a sub-step
    rounds: tuple[int, ...]  # the sub-steps in each round
    speed: float  # that the scene's forces can give the liquid
    most_acceleration: float


def plan_substeps(system: System, body: Body, motion: Motion) -> Substeps:
    """Take as many as the compression, the fastest particle and the viscosity need."""
    scene, body = system.surroundings, body.with_emitters(system)
    fluid, forces = system.settings, active_forces(scene).values()
    gravity, capillarity = gravity_of(scene), Capillarity.of(system, body.spacing)
    fall = _fall(scene, body, gravity)
    depth = min(fall, body.breadth)
    expected = (
        (math.hypot(*gravity) or _EARTH) * fall
        + sum(_work(force, body.breadth) for force in forces)
        + body.speed**2 / 2
        + 2 * max((_stroke(keys, body) for keys in scene.keyframe if not keys.muted), default=0) ** 2
    )
    load = max(expected, motion.kinetic_energy, motion.acceleration * depth)
    load += 2 * binding_energy(capillarity.tension, body.spacing) + 4 * capillarity.cohesion * body.spacing
    crossing = max(math.sqrt(load / (2 * fluid.compression)) / _SOUND, motion.top_speed / _COURANT)
    diffusions = system.step * fluid.viscosity / (DIFFUSION * body.spacing**2)  # a round can take one at most
    wanted = max(math.ceil(system.step * crossing / body.spacing), math.ceil(diffusions), 1)
    count = min(wanted, fluid.most_substeps)
    longest = ROUND if ROUND * diffusions <= count else max(int(count / diffusions), 1)
    dt, rounds = system.step / count, -(-count // longest)
    most_acceleration = 2 * _CRUSH * (_SOUND * body.spacing / dt) ** 2 / depth if wanted > count else _UNLIMITED
    shares = tuple((count + index) // rounds for index in range(rounds))
    return Substeps(count, wanted, dt, shares, math.sqrt(2 * expected), most_acceleration)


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
    if keys.ease == "step":  # a jump has no speed
        return 0.0
    strides = np.diff(np.array(keys.values).reshape(len(keys.times), -1), axis=0)
    speed = float((np.linalg.norm(strides, axis=1) / np.diff(keys.times)).max())
    if isinstance(keys, DrivenKeys):
        speed = keys.top_speed()
    return math.radians(speed) * body.breadth / 2 if "rotation" in path else speed
