"""Where grains start. In a plain lattice they would stand on each other in columns, which friction holds up."""

import numpy as np

from particles.formats.readers.common import Floats
from particles.scene.geometry import basis
from particles.scene.systems import System
from particles.solvers import groups
from particles.solvers.shapes import lattice

PITCH = 2.16  # radii between the sites of a filled shape

# These two share the room between neighbours, in spacings.
_SQUEEZE = 0.06
_JITTER = 1 - 2 / PITCH - _SQUEEZE


def spacing_of(system: System) -> float:
    return groups.spacing_for(system, PITCH * system.settings.radius)


def pack(system: System, spacing: float) -> groups.Start:
    """The groups' grains, with each filled shape's layers slid out of line. No two of one shape overlap."""
    start = groups.lay_out(system, spacing)
    for index, group in system.group.items():
        rows = np.flatnonzero(start.group == index)
        if lattice.fills(group) and len(rows) > 1:
            axes = np.array(basis(group.rotation), np.float32)
            sites = (start.position[rows] - np.array(group.position, np.float32)) @ axes.T / np.float32(spacing)
            start.position[rows] += _slides(sites, np.random.default_rng([system.seed, index, 1])) @ axes * spacing
    return start


def _slides(sites: Floats, rng: np.random.Generator) -> Floats:
    """Up to half a spacing for each layer, whose grains close ranks where they would leave the shape's bounding box."""
    low, high = sites.min(axis=0), sites.max(axis=0)
    layers = np.rint(sites[:, 1] - low[1]).astype(np.int64)
    wanted = rng.uniform(-0.5, 0.5, (layers.max() + 1, 3)).astype(np.float32) * np.array([1, 0, 1], np.float32)
    slides: Floats = np.clip(wanted[layers], (low - sites) * _SQUEEZE, (high - sites) * _SQUEEZE)
    return slides + (rng.random(sites.shape, np.float32) - 0.5) * _JITTER
