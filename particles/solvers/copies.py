"""Turning what solvers save into a state of its own: on the host for a snapshot, or on the device for a checkpoint."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from particles.solvers.particle_set import ParticleSet


class DeviceState(ABC):
    """Device memory other than a particle set, which stands for its contents in what a solver saves."""

    @abstractmethod
    def host_copy(self) -> object: ...

    @abstractmethod
    def device_copy(self) -> object: ...


def copied(tree: Any, *, on_device: bool = False) -> Any:
    """`tree`, sharing nothing that a solver could change, and with device memory replaced by its copy."""
    match tree:
        case ParticleSet() | DeviceState():
            return tree.device_copy() if on_device else tree.host_copy()
        case dict():
            return {key: copied(value, on_device=on_device) for key, value in tree.items()}
        case list() if tree and isinstance(tree[0], dict | list | np.ndarray):
            return [copied(value, on_device=on_device) for value in tree]
        case list() | np.ndarray():
            return tree.copy()
    return tree
