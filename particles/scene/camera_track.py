"""A camera from a 3-D program: where it is, which way it looks and what its lens does, as time passes."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from particles.scene.view import Camera

_NEAREST_TARGET = 0.1  # of the scene's `camera.distance`; a camera may fly right through its target


@dataclass(frozen=True, eq=False)
class CameraTrack:
    """Samples that are close enough together for straight lines between them. Metres and seconds; y is up."""

    times: NDArray[np.float64]  # rising
    eyes: NDArray[np.float64]  # (n, 3)
    turns: NDArray[np.float64]  # (n, 4): quaternions xyzw, from a camera that looks down -z; neighbours agree in sign
    # (n, 4): half the picture's height, at a depth of 1 m unless it is orthographic; its width over its height, or 0;
    # the lens's diameter, or 0 where the file has no depth of field; and the distance in focus.
    lenses: NDArray[np.float64]
    orthographic: bool = False
    is_shifted: bool = False  # the film lies off the lens's axis, which no picture of ours can show

    def applied(self, camera: Camera, seconds: float) -> Camera:
        """Return `camera` with the file's place, direction and lens, after that many seconds of the film.

        Lights and shadows gather round a camera's target. So the new one lies straight ahead, as far away as the old.
        """
        eye, (x, y, z, w), (height, aspect, aperture, focus) = self._at(seconds + camera.offset)
        scale = 2 / (x * x + y * y + z * z + w * w)
        right = 1 - scale * (y * y + z * z), scale * (x * y + z * w), scale * (x * z - y * w)
        back = scale * (x * z + y * w), scale * (y * z - x * w), 1 - scale * (x * x + y * y)
        yaw, pitch = math.atan2(back[0], back[2]), math.atan2(back[1], math.hypot(back[0], back[2]))
        across = right[0] * math.cos(yaw) - right[2] * math.sin(yaw)
        rising = right[1] * math.cos(pitch) - (right[0] * math.sin(yaw) + right[2] * math.cos(yaw)) * math.sin(pitch)
        distance = max(math.dist(eye, camera.target), _NEAREST_TARGET * camera.distance)
        keys = {
            "target": tuple(start - axis * distance for start, axis in zip(eye, back, strict=True)),
            "distance": distance,
            "yaw": math.degrees(yaw),
            "pitch": math.degrees(pitch),
            "roll": math.degrees(math.atan2(rising, across)),
            "fov": 2 * math.degrees(math.atan(height / distance if self.orthographic else height)),
            "aspect": aspect,
            "orbit": 0.0,
            "projection": "orthographic" if self.orthographic else "perspective",
        }
        return camera.model_copy(update=keys | ({"aperture": aperture, "focus": focus} if aperture else {}))

    def notices(self, camera: Camera) -> list[str]:
        sentences, start = [], float(self.times[0])
        if self.is_shifted:
            sentences.append(
                "camera.file has a lens shift, which is ignored, so the picture is off centre by that much. "
                "Export the camera without it."
            )
        if len(self.times) > 1 and start > 30 and not camera.offset:  # shots are often numbered from frame 1001
            sentences.append(
                f"camera.file stands still for its first {start:,.4g} s. To skip those, set camera.offset = {start!r}."
            )
        return sentences

    def _at(self, time: float) -> list[list[float]]:
        after = min(int(np.searchsorted(self.times, time)), len(self.times) - 1)
        before = max(after - 1, 0)
        span = self.times[after] - self.times[before]
        share = min((time - self.times[before]) / span, 1.0) if span else 0.0
        parts = self.eyes, self.turns, self.lenses
        return [(rows[before] + (rows[after] - rows[before]) * share).tolist() for rows in parts]
