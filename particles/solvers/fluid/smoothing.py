"""Sums of the smoothing kernel over the cubic lattice that a liquid starts from. Lengths are in spacings."""

import numpy as np

# At 2, particles under pressure resist shear two to five times as much. Nearly all of the weight is within 2.1.
SUPPORT = 2.2

_SITES = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1)
_DISTANCES = np.linalg.norm(_SITES, axis=0)
_NEAR = np.maximum(1 - _DISTANCES / SUPPORT, 0)
_WEIGHTS = _NEAR**4 * (5 - 4 * _NEAR)  # Wendland's C2 function

OWN_WEIGHT = float(1 / _WEIGHTS.sum())  # a particle's share of its own density
NEIGHBOUR_WEIGHT = float(_WEIGHTS[_DISTANCES == 1][0] * OWN_WEIGHT)
LAYER_WEIGHT = float(_WEIGHTS[_SITES[0] < 0].sum() * OWN_WEIGHT)  # the share that a wall beside it has to make up

_GRADIENTS = 20 * OWN_WEIGHT * _NEAR**3 * _SITES / SUPPORT**2
_PULLS = _GRADIENTS * np.maximum(1 - _WEIGHTS * OWN_WEIGHT / NEIGHBOUR_WEIGHT, 0)

LAYER_SLOPE = float(2 * _GRADIENTS[0, _SITES[0] > 0].sum())  # how fast that share rises as the particle nears the wall
LATTICE_GRADIENTS = float((_GRADIENTS**2).sum())  # Σ |∇W|², the denominator of λ
SURFACE_PULL = float(_PULLS[0, _SITES[0] > 0].sum())  # of unit cohesion, on a particle in the outermost layer
DIFFUSION = float((_WEIGHTS * _DISTANCES**2).sum() * OWN_WEIGHT / 6)  # viscosity × time of XSPH with a factor of 1
