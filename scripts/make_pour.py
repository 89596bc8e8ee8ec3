"""Makes the two meshes of the bundled scene `pour`: python scripts/make_pour.py"""

import numpy as np
from make_hourglass import Floats, Part, turned, write

BOWL_BOTTOM, BOWL_TOP = 0.4, 1.25  # heights of the glass's inside
WALL = 0.03
SPOUT = (-0.16, 1.68)  # x and y of the tap's mouth


def glass() -> list[Part]:
    """A goblet's bowl. Its profile runs up the outside and down the inside."""
    angles = np.linspace(0, 2, 40)
    share = (1 - np.cos(angles)) / (1 - np.cos(angles[-1]))
    inner = np.stack([0.55 * np.sin(angles), BOWL_BOTTOM + (BOWL_TOP - BOWL_BOTTOM) * share], axis=1)
    outer = inner + WALL * np.stack([np.sin(angles), -np.cos(angles)], axis=1)
    lip = (inner[-1] + outer[-1]) / 2 + (0, WALL / 2)
    profile = np.concatenate([outer, [lip], inner[::-1]])
    return [turned(profile[:, 0], profile[:, 1], 48)]


def stem() -> Part:
    top = BOWL_BOTTOM - WALL + 0.01
    heights = 0.02 + (top - 0.02) * np.linspace(0, 1, 48) ** 1.5
    flares = 0.3 * np.exp((0.02 - heights) / 0.028) + 0.11 * np.exp((heights - top) / 0.035)
    radii = 0.036 + flares + 0.035 * np.exp(-(((heights - 0.21) / 0.035) ** 2))
    return turned(np.r_[0, radii[0], radii, 0], np.r_[-0.01, -0.01, heights, top - 0.02], 48)


def pipe(path: Floats, radii: Floats, sides: int) -> Part:
    """A closed tube along a path in the xy plane: a straight one from the lathe, bent."""
    path, radii = np.concatenate([path[:1], path, path[-1:]]), np.r_[0, radii, 0]
    steps = np.linalg.norm(np.diff(path, axis=0), axis=1)
    vertices, faces = turned(radii, np.r_[0, steps.cumsum()], sides)
    along = np.gradient(path, axis=0)
    along[0], along[-1] = along[1], along[-2]
    along = np.repeat(along / np.linalg.norm(along, axis=1, keepdims=True), sides, axis=0)
    across = along[:, ::-1] * (1, -1)
    vertices[:, :2] = np.repeat(path, sides, axis=0) + across * vertices[:, :1]
    vertices[:, 3:5] = across * vertices[:, 3:4] + along * vertices[:, 4:5]
    return vertices, faces


def tap() -> list[Part]:
    """A swan's neck on a column, and the tray that the goblet stands on."""
    bend, (mouth, height) = 0.56, SPOUT
    column = mouth - 2 * bend
    arc = np.linspace(np.pi, 0, 33)
    neck = np.stack([column + bend + bend * np.cos(arc), height + 0.12 + 0.72 * bend * np.sin(arc)], axis=1)
    collar = [(mouth, height + rise) for rise in (0.11, 0.1, 0.01, 0)]
    path = np.concatenate([[(column, -0.1)], neck, collar])
    radii = np.r_[np.full(1 + len(neck), 0.09), 0.095, 0.12, 0.12, 0.11]
    heights = np.linspace(-0.12, 0.75, 60)
    swell = 0.115 + 0.14 * np.exp(-(heights + 0.12) / 0.08) + 0.035 * np.exp(-(((heights - 0.66) / 0.04) ** 2))
    foot = turned(np.r_[0, swell, 0], np.r_[heights[0], heights, heights[-1]], 32, (column, 0))
    rim = np.linspace(-np.pi / 2, np.pi / 2, 9)
    tray = turned(np.r_[0, 0.74, 0.76 + 0.06 * np.cos(rim), 0.74, 0], np.r_[-2, -2, np.sin(rim) - 1, 0, 0] * 0.06, 72)
    return [pipe(path, radii, 28), foot, tray]


if __name__ == "__main__":
    write("pour-glass.ply", glass())
    write("pour-tap.ply", [*tap(), stem()])
