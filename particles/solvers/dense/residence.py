"""How long what an emitter pours stays until it drains, from the paths of a few tracers on the host.

The tracers know uniform gravity, drag and wind, and planes, spheres and boxes as they stand at first.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from particles.scene.colliders import Box, Collider, Plane, Sphere
from particles.scene.emitters import Emitter
from particles.scene.forces import Drag, Force, Gravity, Wind
from particles.scene.geometry import basis, unit
from particles.scene.solvers import SOLVERS
from particles.scene.systems import System
from particles.solvers.world.layout import active_colliders, active_forces

Rows = NDArray[np.float64]  # one for each tracer
Solid = Plane | Sphere | Box

_TRACERS = 64
_MOST_STRIDES = 250
_LONGEST_STRIDE = 0.05  # seconds
_SHORTEST_STRIDE = 1 / 40  # of the way from the emitter to the nearest drain


def residence_time(system: System, emitter: Emitter, limit: float, *, splash: float, flow: float = 0.0) -> float:
    """The mean, in seconds. A tracer that never drains counts as `limit`, and so do all where they can't tell.

    `splash` is the share of its speed at which a stream spreads sideways from what it hits. A liquid also gives its
    `flow`, in m³/s, which keeps it running over level ground.
    """
    if not system.drains or emitter.parent:
        return limit
    around, unused = system.surroundings, SOLVERS[system.solver].unused
    colliders = active_colliders(around, walls=True) | active_colliders(system.drains, walls=False)
    met = [item for item in colliders.values() if _acts_on(emitter, item)]
    forces = [item for item in active_forces(around).values() if _acts_on(emitter, item)]
    forces = [force for force in forces if f"force.{force.kind}" not in unused]
    solids = tuple(item for item in met if isinstance(item, Solid))
    if len(solids) < len(met) or not all(map(_is_uniform, forces)) or all(item.response != "kill" for item in solids):
        return limit
    return _trace(emitter, tuple(forces), solids, limit, splash, flow)


def _acts_on(emitter: Emitter, item: Force | Collider) -> bool:
    return not item.emitters or emitter.name in item.emitters


def _is_uniform(force: Force) -> bool:
    return isinstance(force, Gravity | Drag | Wind) and force.falloff == "none" and not force.is_masked


@lru_cache(maxsize=256)
def _trace(
    emitter: Emitter, forces: tuple[Force, ...], solids: tuple[Solid, ...], limit: float, splash: float, flow: float
) -> float:
    rng = np.random.default_rng(0)
    position, velocity = _launch(emitter, rng)
    drag = sum(force.strength for force in forces if isinstance(force, Drag | Wind))
    push = np.zeros(3)
    push += sum(np.array(force.acceleration) for force in forces if isinstance(force, Gravity))
    push += sum(force.strength * np.array(force.velocity) for force in forces if isinstance(force, Wind))
    current = 0.7 * (_dot(push, push).item() * flow) ** 0.2  # the speed of a gravity current, by its dimensions
    way = min(_distance(item, position)[0].mean() for item in solids if item.response == "kill")
    if way <= 0:  # the emitter lies in a drain, which may yet move away
        return limit
    skin = _SHORTEST_STRIDE * way  # no stride is longer than this beside a solid, so none passes through it
    age, stay = np.zeros((_TRACERS, 1)), np.full((_TRACERS, 1), limit)
    for _ in range(_MOST_STRIDES):
        clearance = np.full_like(age, math.inf)
        for item in solids:
            distance, normal = _distance(item, position)
            clearance, touching = np.minimum(clearance, distance), distance < skin / 2
            if item.response == "kill":
                stay = np.where(touching, np.minimum(stay, age), stay)
            elif touching.any():
                position = position + normal * np.maximum(skin / 4 - distance, 0)
                impact = np.maximum(-_dot(velocity, normal), 0) * touching
                velocity = velocity + impact * normal
                # Only a blow spreads a stream: lying on a solid doesn't.
                blow = np.maximum(impact - 2 * _LONGEST_STRIDE * math.hypot(*push), 0)
                velocity -= _direction(velocity) * np.minimum(item.friction * impact, _length(velocity))
                sideways = rng.normal(size=position.shape)
                stalled = touching & (_length(velocity) < current / 2) & (_dot(normal, _direction(push)) < -0.9)
                spreading = np.maximum(splash * blow, current * stalled)
                velocity += spreading * _direction(sideways - normal * _dot(sideways, normal))
        if (age >= stay).all():
            break
        dt = np.maximum(clearance, skin) / (_length(velocity) + 1e-9)
        dt = np.minimum(dt, np.sqrt(np.maximum(clearance, skin) / (math.hypot(*push) + 1e-9))).clip(0, _LONGEST_STRIDE)
        later = (velocity + push * dt) / (1 + drag * dt)
        position, velocity, age = position + (velocity + later) / 2 * dt, later, age + dt
    return max(float(stay.mean()), 1e-3)


def _launch(emitter: Emitter, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """Roughly: every shape is a ball, a disc or a box."""
    outward, jitter = _direction(rng.normal(size=(2, _TRACERS, 3)))
    if emitter.shape == "box":
        place = rng.uniform(-0.5, 0.5, (_TRACERS, 3)) * emitter.size
    else:
        extent = {"sphere": (1, 1, 1), "disc": (1, 0, 1), "ring": (1, 0, 1), "cone": (1, 0, 1)}.get(emitter.shape, 0)
        place = outward * extent * emitter.radius
    stray = emitter.scatter + math.hypot(*emitter.velocity) * math.sin(math.radians(min(emitter.spread, 90)))
    velocity = emitter.velocity + outward * emitter.outward + jitter * stray * 0.75
    axes = np.array(basis(emitter.rotation))
    return place @ axes + emitter.position, velocity @ axes * (1 - emitter.speed_variation / 2)


def _distance(solid: Solid, position: Rows) -> tuple[Rows, Rows]:
    """To the surface, negative in the solid, and the direction in which that rises."""
    offset = position - solid.position
    if isinstance(solid, Plane):
        normal = np.broadcast_to(unit(solid.normal), offset.shape)
        return _dot(offset, normal), normal
    if isinstance(solid, Sphere):
        distance, normal = _length(offset) - solid.radius, _direction(offset)
    else:
        axes = np.array(basis(solid.rotation))
        local = offset @ axes.T
        beyond = np.abs(local) - np.array(solid.size) / 2
        most = beyond.max(axis=1, keepdims=True)
        distance = _length(np.maximum(beyond, 0)) + np.minimum(most, 0)
        normal = _direction(np.copysign(np.where(most > 0, np.maximum(beyond, 0), beyond == most), local)) @ axes
    return (-distance, -normal) if solid.container else (distance, normal)


def _dot(first: Rows, second: Rows) -> Rows:
    return np.asarray((first * second).sum(axis=-1, keepdims=True))


def _length(vectors: Rows) -> Rows:
    return np.sqrt(_dot(vectors, vectors))


def _direction(vectors: Rows) -> Rows:
    return vectors / (_length(vectors) + 1e-30)
