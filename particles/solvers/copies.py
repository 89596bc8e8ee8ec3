"""Turning what solvers save into a state of its own: on the host for a snapshot, or on the device for a checkpoint."""

from collections.abc import Callable
from typing import Any

import numpy as np

from particles.solvers.particle_set import ParticleSet


def copied(tree: Any, copy_set: Callable[[ParticleSet], object] = ParticleSet.host_copy) -> Any:
    """`tree`, sharing nothing that a solver could change, and with each particle set replaced by its copy."""
    match tree:
        case ParticleSet():
            return copy_set(tree)
        case dict():
            return {key: copied(value, copy_set) for key, value in tree.items()}
        case list() if tree and isinstance(tree[0], dict | list | np.ndarray):
            return [copied(value, copy_set) for value in tree]
        case list() | np.ndarray():
            return tree.copy()
    return tree
