"""What both camera readers do: choose a camera, choose when to sample it, and check the samples."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from particles.errors import suggest
from particles.formats.readers.common import ContentError, Doubles, checked_doubles
from particles.scene.camera_track import CameraTrack
from particles.text import printable

Found = TypeVar("Found")

_MOST_SAMPLES = 200_000  # nearly an hour at 60 frames a second
_BAKED_GAP = 1 / 23.9  # keys as close as this are a frame's each, and straight lines join them in any program
_CURVE_GAP = 1 / 120  # between the samples of whatever curve joins keys that lie further apart


def chosen(cameras: Mapping[str, Found], name: str) -> Found:
    """Return the camera of that name. With no name, there must be only one, so that no shot gets the wrong one."""
    if not cameras:
        raise ContentError("has no camera. Export it again with cameras included.")
    if name in cameras or (not name and len(cameras) == 1):
        return cameras[name or next(iter(cameras))]
    names = [printable(known, 80) for known in list(cameras)[:20]]
    if name:
        raise ContentError(f"has no camera '{printable(name)}'. {suggest(name[:99], names)}")
    raise ContentError(f"has {len(cameras):,} cameras. Set camera.name to one of them: {', '.join(names)}.")


def sample_times(keys: Doubles) -> Doubles:
    """Return the keys' times in order, with more between those that lie far apart."""
    times = np.unique(keys) if len(keys) else np.zeros(1)
    if len(times) > _MOST_SAMPLES:
        raise ContentError(f"its camera has {len(times):,} keys; the limit is {_MOST_SAMPLES:,}. Export less of it.")
    spacing, gaps = max(_CURVE_GAP, (times[-1] - times[0]) / _MOST_SAMPLES), np.diff(times)
    added = [
        np.linspace(times[index], times[index + 1], int(np.ceil(gaps[index] / spacing)) + 1)[1:-1]
        for index in np.flatnonzero(gaps > _BAKED_GAP)
    ]
    return np.sort(np.concatenate([times, *added]))


def checked_track(
    times: Doubles, matrices: Doubles, lenses: Doubles, *, orthographic: bool, is_shifted: bool = False
) -> CameraTrack:
    """`matrices` take the camera to the world, and may scale it. `lenses` are as in `CameraTrack`."""
    from scipy.spatial.transform import Rotation

    matrices = np.broadcast_to(checked_doubles(matrices, "the camera's transform"), (len(times), 4, 4))
    if not (np.isfinite(lenses).all() and (lenses[:, 0] > 0).all() and (lenses >= 0).all()):
        raise ContentError("its camera's lens or film has no size, or a negative one. Export it again.")
    back = matrices[:, :3, 2]
    right = np.cross(matrices[:, :3, 1], back)
    axes = np.stack([right, np.cross(back, right), back], axis=2)
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    if not (lengths > 0).all():
        raise ContentError("its camera is scaled to nothing, so it has no direction. Export it again.")
    turns = Rotation.from_matrix(axes / lengths).as_quat()
    return CameraTrack(times, matrices[:, :3, 3].copy(), continuous(turns), lenses, orthographic, is_shifted)


def continuous(turns: Doubles) -> Doubles:
    """Give each quaternion the sign that is nearer to the one before, so that blending them takes the short way."""
    flips = np.where(np.einsum("ij,ij->i", turns[1:], turns[:-1]) < 0, -1.0, 1.0)
    return np.asarray(turns * np.cumprod(np.concatenate([[1.0], flips]))[:, None])
