"""From a scene's axes, in which y is up, to those of a file."""

from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

Up = Literal["y", "z"]
Real = TypeVar("Real", np.float32, np.float64)


def turned(vectors: NDArray[Real], up: Up) -> NDArray[Real]:
    """With z up, the scene's front (+z) faces -y, as in Blender. The last axis of `vectors` is xyz."""
    return vectors if up == "y" else np.stack([vectors[..., 0], -vectors[..., 2], vectors[..., 1]], axis=-1)


def turned_quaternions(turns: NDArray[Real], up: Up) -> NDArray[Real]:
    """Rows of xyzw that turn a model, so that they also take it to the file's axes."""
    if up == "y":
        return turns
    x, y, z, w = turns.T * 0.5**0.5
    return np.stack([x + w, y - z, z + y, w - x], axis=1)


def placement(axes: object, origin: object, up: Up) -> NDArray[np.float64]:
    """A 4×4 matrix as USD has them: its rows say where a model's x, y and z axes and its origin go."""
    matrix = np.eye(4)
    matrix[:, :3] = turned(np.vstack([np.array(axes, np.float64), np.array(origin, np.float64)]), up)
    return matrix
