"""Star systems in equilibrium, at rest about the origin. The caller turns and moves them as their group says."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from particles.scene.groups import Group
from particles.scene.nbody import NBody

Numbers = NDArray[np.float64]

_LEAST_RADIUS = 1e-6
_PLUMMER_EDGE = 30.0  # in scale radii; 0.2% of an endless sphere's mass lies beyond

# A galaxy is worked out in units where g, its mass and its disc's scale length are 1.
_DISC_EDGE = 5.0
_DISC_HEIGHT = 0.1  # unless the group has a thickness
_ARM_CONTRAST, _ARM_WINDING = 0.7, 3.0
_BULGE_SCALE, _BULGE_EDGE = 0.3, 3.0
_HALO_SCALE, _HALO_EDGE = 3.0, 10.0
_HALO_BODIES = 0.3  # the halo's share of the bodies, for each share of the mass: nobody sees them, so they are heavy
_RADII = np.linspace(0.005, _HALO_EDGE, 1000)  # where the profiles are tabulated


@dataclass(frozen=True)
class Stars:
    position: Numbers  # (n, 3)
    velocity: Numbers  # (n, 3)
    mass: Numbers  # they add up to the group's
    value: Numbers  # for the look, from 0 to 1


def plummer(group: Group, count: int, gravity: NBody, random: np.random.Generator) -> Stars:
    """A Plummer sphere whose scale radius is the group's, drawn from its exact distribution function."""
    scale = max(group.radius, _LEAST_RADIUS)
    radii = _plummer_radii(count, _PLUMMER_EDGE, random)
    escape = np.sqrt(2 * gravity.g * group.mass / scale / np.hypot(1, radii))
    speeds = escape * _speed_shares(count, random) * np.sqrt(_softened_virial(gravity.softening / scale))
    return Stars(
        _centred(_scattered(radii * scale, random)),
        _centred(_scattered(speeds, random)),
        np.full(count, group.mass / max(count, 1)),
        np.interp(radii, (0, 4), group.shades),
    )


def galaxy(group: Group, count: int, gravity: NBody, random: np.random.Generator) -> Stars:
    """An exponential disc that turns anticlockwise seen from +y, with a bulge and a dark halo.

    Velocities have the moments that the Jeans equations ask for in the softened field of all three.
    """
    length = max(group.radius, _LEAST_RADIUS) / _DISC_EDGE
    softening, height = gravity.softening / length, group.thickness / 2 / length or _DISC_HEIGHT
    in_halo = min(int(np.ceil(count * group.halo * _HALO_BODIES)), max(count - 1, 0))
    in_bulge = round((count - in_halo) * group.bulge)
    counts = np.array([count - in_halo - in_bulge, in_bulge, in_halo])
    halo = group.halo if in_halo else 0.0
    disc, bulge = (1 - halo) * counts[:2] / max(count - in_halo, 1)

    round_pull = bulge * _plummer_pull(_BULGE_SCALE, _BULGE_EDGE, softening)
    round_pull += halo * _plummer_pull(_HALO_SCALE, _HALO_EDGE, softening)
    pull = round_pull + disc * _disc_share(_RADII) * _RADII / np.hypot(_RADII, softening) ** 3
    parts = [
        _disc(counts[0], disc, height, softening, group, round_pull, random),
        _spheroid(in_bulge, _BULGE_SCALE, _BULGE_EDGE, pull, random),
        _spheroid(in_halo, _HALO_SCALE, _HALO_EDGE, pull, random),
    ]
    position, velocity = (np.concatenate([_centred(part[which]) for part in parts]) for which in (0, 1))
    value = np.interp(np.sqrt(np.einsum("ij,ij->i", position, position)), (0, _DISC_EDGE), group.shades)
    value[count - in_halo :] = 0
    mass = np.repeat(group.mass * np.array([disc, bulge, halo]) / np.maximum(counts, 1), counts)
    return Stars(position * length, velocity * np.sqrt(gravity.g * group.mass / length), mass, value)


def _disc(
    count: int,
    mass: float,
    height: float,
    softening: float,
    group: Group,
    round_pull: Numbers,
    random: np.random.Generator,
) -> tuple[Numbers, Numbers]:
    """Positions and velocities in a sech² sheet, by the epicyclic approximation."""
    surface = mass * np.exp(-_RADII) / (2 * np.pi * _exponential_share(np.array(_DISC_EDGE)))
    circular = np.maximum(_RADII * (round_pull + mass * _disc_pull(height, softening)), 1e-30)  # squared, as are all
    angular = circular / _RADII**2
    epicyclic = np.clip(_RADII * np.gradient(angular, _RADII) + 4 * angular, angular, 4 * angular)
    radial = np.minimum((group.warmth * 3.36 * surface) ** 2 / epicyclic, circular / 4)
    along = radial * epicyclic / (4 * angular)
    # A sheet's own pull is weakened by softening; the round parts add a spring.
    vertical = np.pi * surface * height**2 / np.hypot(height, 1.5 * softening) + 0.82 * height**2 * round_pull / _RADII
    mean = np.maximum(circular + radial - along + _RADII * (np.gradient(radial, _RADII) - radial), 0)

    inside = _RADII[_RADII <= _DISC_EDGE]
    radii = np.interp(_even_shares(count, random), _disc_share(inside), inside)
    angles = random.uniform(0, 2 * np.pi, count)
    if group.arms:  # stars crowd towards trailing logarithmic spirals
        angles -= _ARM_CONTRAST / group.arms * np.sin(group.arms * (angles + _ARM_WINDING * np.log(radii + 0.3)))
    cosine, sine = np.cos(angles), -np.sin(angles)
    heights = height * np.arctanh(random.uniform(-0.999, 0.999, count))
    outward, forward, upward = (
        _look_up(np.sqrt(variance), radii) * random.standard_normal(count) for variance in (radial, along, vertical)
    )
    forward += _look_up(np.sqrt(mean), radii)
    return (
        np.column_stack([radii * cosine, heights, radii * sine]),
        np.column_stack([outward * cosine + forward * sine, upward, outward * sine - forward * cosine]),
    )


def _disc_pull(height: float, softening: float) -> Numbers:
    """The inward pull within a disc of mass 1, as a Hankel transform: softening and thickness damp its short waves."""
    from scipy.special import j0, j1

    waves, spacing = np.linspace(0.025, 40, 800, retstep=True)
    edges = np.linspace(0, _DISC_EDGE, 201)
    spectrum = j0(np.outer(waves, (edges[1:] + edges[:-1]) / 2)) @ np.diff(_disc_share(edges))
    damping = np.exp(-waves * np.hypot(softening, 0.7 * height))
    return np.asarray(j1(np.outer(_RADII, waves)) @ (waves * spectrum * damping) * spacing)


def _spheroid(
    count: int, scale: float, edge: float, pull: Numbers, random: np.random.Generator
) -> tuple[Numbers, Numbers]:
    """Positions and velocities in a Plummer profile whose pressure bears `pull`."""
    density = np.hypot(scale, _RADII) ** -5
    pressure = np.cumsum((density * pull * (edge >= _RADII))[::-1])[::-1] * (_RADII[1] - _RADII[0])
    radii = scale * _plummer_radii(count, edge / scale, random)
    spread = _look_up(np.sqrt(pressure / density), radii)
    # The same shape as a lone Plummer sphere's speeds, which unlike a Gaussian has no tail that escapes.
    speeds = spread * np.sqrt(12) * _speed_shares(count, random)
    return _scattered(radii, random), _scattered(speeds, random)


def _plummer_pull(scale: float, edge: float, softening: float) -> Numbers:
    """The inward pull of a Plummer profile of mass 1 that ends at `edge`."""
    within = np.minimum(_RADII, edge)
    share = (within / np.hypot(within, np.hypot(scale, softening)) * np.hypot(edge, scale) / edge) ** 3
    return np.asarray(share / _RADII**2)


def _plummer_radii(count: int, edge: float, random: np.random.Generator) -> Numbers:
    root = np.cbrt(_even_shares(count, random)) * edge / np.hypot(1, edge)
    return np.asarray(root / np.sqrt(1 - root**2))


def _speed_shares(count: int, random: np.random.Generator) -> Numbers:
    """Shares q of the escape speed in a Plummer sphere, whose density is q² (1 − q²)^(7/2).

    Golden-ratio steps give every shell its due of slow and fast bodies; chance would set a small sphere pulsing.
    """
    edges = np.linspace(0, 1, 1001)
    middles = (edges[1:] + edges[:-1]) / 2
    below = np.concatenate([[0], np.cumsum(middles**2 * (1 - middles**2) ** 3.5)])
    quantiles = (random.random() + np.arange(count) * (np.sqrt(5) - 1) / 2) % 1
    return np.asarray(np.interp(quantiles, below / below[-1], edges))


def _softened_virial(softening: float) -> float:
    """The share of its kinetic energy that a Plummer sphere of scale 1 needs under softened gravity."""
    from scipy.special import k0, k1

    softening = max(softening, 1e-9)
    waves = np.geomspace(1e-7, 20, 2000) / max(softening, 1)
    power, damped = (waves * k1(waves)) ** 2, waves * softening
    virial = np.trapezoid(power * damped * (k1(damped) - damped * k0(damped)), waves)
    return max(float(virial) / (3 * np.pi**2 / 32), 0.0)


def _even_shares(count: int, random: np.random.Generator) -> Numbers:
    """Rising from 0 to 1, one in each equal part, so that even a small system starts with the right profile."""
    return (np.arange(count) + random.random(count)) / max(count, 1)


def _exponential_share(radii: Numbers) -> Numbers:
    return 1 - (1 + radii) * np.exp(-radii)


def _disc_share(radii: Numbers) -> Numbers:
    """How much of the disc's mass lies within each radius."""
    return _exponential_share(np.minimum(radii, _DISC_EDGE)) / _exponential_share(np.array(_DISC_EDGE))


def _look_up(profile: Numbers, radii: Numbers) -> Numbers:
    """The nearest entries: for millions of bodies, many times quicker than interpolating."""
    return profile[np.minimum(radii * (len(_RADII) / _HALO_EDGE), len(_RADII) - 1).astype(np.intp)]


def _scattered(lengths: Numbers, random: np.random.Generator) -> Numbers:
    """Vectors of these lengths, in random directions."""
    vectors = random.standard_normal((len(lengths), 3))
    return np.asarray(vectors * (lengths / np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))[:, None])


def _centred(vectors: Numbers) -> Numbers:
    return vectors - vectors.mean(axis=0) if len(vectors) else vectors
