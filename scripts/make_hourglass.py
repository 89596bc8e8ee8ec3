"""Turns the two meshes of the bundled scene `hourglass`, as on a lathe: python scripts/make_hourglass.py"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Part = tuple[Floats, NDArray[np.int64]]

FOLDER = Path(__file__).parents[1] / "assets" / "scenes"
HEIGHT = 2.0  # of one bulb
NECK = 0.2  # radius


def turned(radii: Floats, heights: Floats, sides: int, centre: tuple[float, float] = (0.0, 0.0)) -> Part:
    """The vertices (place and normal) and triangles of a profile that runs upwards, from the axis back to the axis."""
    angles = np.arange(sides) * 2 * np.pi / sides

    def around(outward: Floats, up: Floats) -> Floats:
        return np.stack(
            [np.outer(outward, np.cos(angles)), np.outer(up, np.ones(sides)), np.outer(outward, np.sin(angles))], 2
        )

    normals = around(np.gradient(heights), -np.gradient(radii))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    vertices = np.concatenate([around(radii, heights) + np.array([centre[0], 0, centre[1]]), normals], axis=2)
    here = np.arange(len(radii) * sides).reshape(-1, sides)[:-1]
    beside = np.roll(here, -1, axis=1)
    faces = [np.stack([here, here + sides, beside + sides], 2)[:-1], np.stack([here, beside + sides, beside], 2)[1:]]
    return vertices.reshape(-1, 6), np.concatenate(faces).reshape(-1, 3)


def glass() -> list[Part]:
    heights = HEIGHT * np.sin(np.linspace(-1, 1, 81) * 1.45) / np.sin(1.45)
    funnel = np.hypot(NECK, heights**2 / np.hypot(heights, 0.12))
    bulb = 1.08 - 0.36 * (abs(heights) / HEIGHT) ** 9
    radii = (funnel**-5 + bulb**-5) ** -0.2
    return [turned(np.r_[0, radii, 0], np.r_[-HEIGHT, heights, HEIGHT], 64)]


def frame() -> list[Part]:
    rim = np.linspace(-np.pi / 2, np.pi / 2, 9)
    radii = np.r_[0, 1.34, 1.36 + 0.09 * np.cos(rim), 1.34, 0]
    heights = np.r_[-1, -1, np.sin(rim), 1, 1] * 0.09
    plates = [turned(radii, heights + side * (HEIGHT + 0.1), 96) for side in (-1, 1)]
    heights = np.linspace(-1, 1, 61) * (HEIGHT + 0.05)
    radii = 0.036 + 0.04 * (abs(heights) / HEIGHT) ** 8 + 0.03 * np.exp(-((heights / 0.12) ** 2))
    places = [(1.27 * np.cos(angle), 1.27 * np.sin(angle)) for angle in np.radians([30, 150, 270])]
    return plates + [turned(np.r_[0, radii, 0], np.r_[heights[0], heights, heights[-1]], 12, at) for at in places]


def write(name: str, parts: list[Part]) -> None:
    firsts = np.cumsum([0] + [len(vertices) for vertices, _ in parts])
    vertices = np.concatenate([vertices for vertices, _ in parts]).astype("<f4")
    triangles = np.concatenate([faces + first for (_, faces), first in zip(parts, firsts, strict=False)])
    faces = np.zeros(len(triangles), [("corners", "u1"), ("indices", "<u2", 3)])
    faces["corners"], faces["indices"] = 3, triangles
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property float {column}" for column in ("x", "y", "z", "nx", "ny", "nz")),
        f"element face {len(faces)}",
        "property list uchar ushort vertex_indices",
        "end_header\n",
    ]
    (FOLDER / name).write_bytes("\n".join(header).encode() + vertices.tobytes() + faces.tobytes())


if __name__ == "__main__":
    write("hourglass-glass.ply", glass())
    write("hourglass-frame.ply", frame())
