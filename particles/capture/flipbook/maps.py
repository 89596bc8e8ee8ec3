"""One cell of each of a flipbook's textures, from a frame's picture and layers. Values run from 0 to 1."""

import numpy as np

from particles.capture.flipbook.bleed import Floats, bled

_SMOOTHING = 1 / 100  # of the cell's side: the standard deviation over which motion is averaged
_FAINT = np.float32(0.004)  # the opacity under which a texel's own value is mostly noise
_SURE = np.float32(0.1)  # and that from which it counts in full


def straight_color(pixels: Floats) -> Floats:
    """With colour bled into the clear texels."""
    color, alpha = pixels[..., :3], pixels[..., 3:]
    return np.dstack([np.where(alpha > 0, color, bled(color, np.minimum(alpha / _SURE, 1))), alpha])


def displacement(flow: Floats, border: float | None) -> Floats:
    """Where each texel has gone by the next frame, in cells, to the right and upwards.

    It follows the flow through the frame, since a frame of a flipbook is long enough for a blast to slow and turn. With
    a `border` of that many pixels in every cell, no vector reaches past it into a neighbour's picture.
    """
    from scipy.ndimage import map_coordinates

    height, width = flow.shape[:2]
    fields = [_smooth_motion(moment) for moment in np.split(flow, flow.shape[2] // 3, axis=2)]
    start, step = np.indices((height, width), np.float32), np.float32(1 / (len(fields) - 1))

    def motion_at(field: Floats, places: Floats) -> Floats:
        right, up = (map_coordinates(field[..., axis], places, order=1, mode="nearest") for axis in range(2))
        return np.stack([-up * step, right * step])

    places = start
    for now, later in zip(fields, fields[1:], strict=False):  # noqa: RUF007
        guess = motion_at(now, places)
        places = places + (guess + motion_at(later, places + guess)) / 2  # Heun's method
    moved, sides = places - start, np.array([height, width], np.float32)[:, None, None]
    if border is not None:
        reach = np.minimum(start + 0.5, sides - start - 0.5) + np.float32(border)
        moved = np.clip(moved, -reach, reach)
    down, right = moved / sides
    return np.dstack([right, -down])


def normal_map(normal: Floats, weight: Floats) -> Floats:
    """In tangent space, with green upwards, as OpenGL has it. It flattens out where little shows."""
    tilt = normal[..., :2] * np.sqrt(np.minimum(weight / _SURE, 1))
    towards = np.sqrt(np.maximum(1 - (tilt**2).sum(axis=2, keepdims=True), 0))
    return np.dstack([tilt / 2 + 0.5, towards / 2 + 0.5])


def six_way_maps(lightmaps: Floats, emission: Floats, color: Floats, premultiplied: bool) -> tuple[Floats, Floats]:
    """Right, top, back and alpha; and left, bottom, front and emission. Both go with the alpha of the `color` cell."""
    alpha, shown = color[..., 3:], ((color[..., :3].max(axis=2, keepdims=True) + 0.055) / 1.055) ** 2.4
    peak = emission.max(axis=2, keepdims=True)
    # Rolled off as by the tone map, and no more than the colour shows, which has faded out towards the border.
    glow = np.minimum(peak / np.sqrt(1 + peak * peak), shown * (1 if premultiplied else alpha))
    light = lightmaps[..., :6] / np.maximum(np.maximum(alpha, lightmaps[..., 6:]), np.float32(1e-6))
    if premultiplied:
        channels = np.dstack([light * alpha, glow * (color[..., :3].max(axis=2, keepdims=True) > 0)])
    else:
        channels = bled(np.dstack([light, glow / np.maximum(alpha, np.float32(1e-6))]), np.minimum(alpha / _FAINT, 1))
    return np.dstack([channels[..., :3], alpha]), channels[..., 3:]


def _smooth_motion(moment: Floats) -> Floats:
    """Averaged by what shows, so that a spark doesn't tear the smoke behind it, and carried past the edges."""
    from scipy.ndimage import gaussian_filter

    weight = np.minimum(moment[..., 2:], 1)
    radius = _SMOOTHING * max(moment.shape[:2])
    blurred = gaussian_filter(np.dstack([moment[..., :2] * weight, weight]), (radius, radius, 0), truncate=2.5)
    return bled(
        blurred[..., :2] / np.maximum(blurred[..., 2:], np.float32(1e-12)), np.minimum(blurred[..., 2:] / 0.02, 1)
    )
