"""Measuring a frame's linear light. The studio's camera shows 100 pixels for each metre at z = 0."""

import math

import numpy as np
import pytest
from PIL import Image

from tests.render.studio import SIZE

every_way = pytest.mark.parametrize("renderer", ["sprites", "opengl", "splat"])  # sprites are blended in tiles

ORIGIN = (0, 0, 0)
MIDDLE = SIZE[1] // 2, SIZE[0] // 2
WALL = {"kind": "plane", "normal": (0, 0, 1), "color": "#000000"}
RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)


def total(light):
    return light[..., 1].sum()


def area(diameter):
    return math.pi / 4 * diameter**2


def centre(light):
    """In metres from the picture's middle."""
    rows, columns = np.indices(light.shape[:2]) + 0.5
    weights = light[..., 1] / total(light)
    return ((columns * weights).sum() - MIDDLE[1]) / 100, (MIDDLE[0] - (rows * weights).sum()) / 100


def picture_file(folder, rows, scale=8):
    path = folder / "sheet.png"
    Image.fromarray(np.array(rows, np.uint8).repeat(scale, 0).repeat(scale, 1)).save(path)
    return path
