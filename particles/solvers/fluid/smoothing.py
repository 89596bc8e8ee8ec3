"""What the smoothing kernel adds up to on the cubic lattice that a liquid starts from. Lengths are in spacings."""

import numpy as np

SUPPORT = 2.0

_SITES = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1)
_DISTANCES = np.linalg.norm(_SITES, axis=0)
_NEAR = np.maximum(1 - _DISTANCES / SUPPORT, 0)
_WEIGHTS = _NEAR**4 * (5 - 4 * _NEAR)  # Wendland's C2 function

OWN_WEIGHT = float(1 / _WEIGHTS.sum())  # a particle's share of its own density
NEIGHBOUR_WEIGHT = float(_WEIGHTS[_DISTANCES == 1][0] * OWN_WEIGHT)
LAYER_WEIGHT = float(_WEIGHTS[_SITES[0] < 0].sum() * OWN_WEIGHT)  # the share that a wall beside it has to make up

_GRADIENTS = 20 * OWN_WEIGHT * _NEAR**3 * _SITES / SUPPORT**2
_PULLS = _GRADIENTS * np.maximum(1 - _WEIGHTS * OWN_WEIGHT / NEIGHBOUR_WEIGHT, 0)

LATTICE_YIELD = float((_GRADIENTS**2).sum())  # how far the density falls for a unit of pressure
SURFACE_PULL = float(_PULLS[0, _SITES[0] > 0].sum())  # of unit cohesion, on a particle in the outermost layer
DIFFUSION = float((_WEIGHTS * _DISTANCES**2).sum() * OWN_WEIGHT / 6)  # viscosity × time of one full blend
