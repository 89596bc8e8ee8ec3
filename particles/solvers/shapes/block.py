"""A shape as kernels/spawning/shapes.h takes it."""

from typing import get_args

import numpy as np
from numpy.typing import NDArray

from particles.compute.structs import Packed, Struct
from particles.formats.readers.common import Floats
from particles.formats.surface import SpawnSurface
from particles.scene.shapes import Shape, ShapeName

SHAPE = Struct(
    "Shape",
    size="float3",
    kind="uint",
    radius="float",
    length="float",
    thickness="float",
    hollow="uint",
    scale="float",
    patches="uint",
    # The rest is for an animated mesh, and 0 for any other shape.
    vertices="uint",
    last_frame="uint",
    frame="float",
    frame_rate="float",  # for each second of the scene's time
    loop="uint",
)

KINDS = {shape: index for index, shape in enumerate(get_args(ShapeName))}  # the kernels' enum is in the same order


def pack_shape(shape: Shape, surface: SpawnSurface | None, time: float) -> Packed:
    """`time` matters only to an animated mesh."""
    members = dict.fromkeys(SHAPE.fields, 0) | vars(shape) | {"kind": KINDS[shape.shape]}
    if surface:
        members["patches"] = len(surface.cumulative)
    if surface and (clip := surface.clip):
        playback, last = shape.animation, len(clip.frames) - 1
        members |= {"vertices": clip.frames.shape[1], "last_frame": last, "loop": playback.loop}
        members |= {"frame": playback.progress(time, clip.duration) * last}
        members |= {"frame_rate": playback.speed * last / clip.duration}
    return SHAPE.pack_from(members)


def patches_of(surface: SpawnSurface, order: NDArray[np.intp] | slice = slice(None)) -> Floats:
    """Return three corners, three normals and three colours for each entry.

    An animated mesh's frames follow, and its patches begin with their vertices' numbers in those.
    """
    patches = np.stack([surface.corners, surface.normals, surface.colors[..., :3]], axis=1)[order]
    if surface.clip is None or surface.faces is None:
        return patches
    patches[:, 0, 0] = surface.faces[order].astype(np.uint32).view(np.float32)
    return np.concatenate([patches.ravel(), surface.clip.frames.ravel()])
