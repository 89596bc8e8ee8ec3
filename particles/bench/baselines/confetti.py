"""The scene `confetti`, and what its baselines share.

A baseline is written for this one scene, with its numbers as constants. It keeps a pool of particles that are born
again in place, so it has no empty slots and no launch for births. It steps and splats in one pass, with one 64-bit
atomic add for each particle. It leaves out bloom, and takes no care that a sum doesn't wrap or a bounce is exact.
"""

import math
import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.render.camera import View
from particles.render.floors import floor_numbers
from particles.render.graphics import Owner, Size
from particles.render.lighting import lighting_of
from particles.scene.colliders import Plane
from particles.scene.forces import Curl
from particles.scene.model import Scene
from particles.scene.ramps import linear_rgba, sample_gradient
from particles.solvers.counts import nominal_count
from particles.solvers.world import curl

KEYS: dict[str, Any] = {
    "emitter": [
        {
            "shape": "sphere",
            "position": [0, 1.5, 0],
            "radius": 0.8,
            "rate": 50000,
            "lifetime": [3, 6],
            "outward": 0.6,
            "scatter": 0.3,
            "palette": ["#ff6040", "#ffd060", "#40c0ff"],
            "look": {
                "size": 0.006,
                "size_variation": 0.5,
                "color": ["#ffffff00", "#ffffff", "#ffffff00"],
                "brightness": 2,
            },
        }
    ],
    "force": [{"kind": "gravity", "acceleration": [0, -0.6, 0]}, {"kind": "curl", "strength": 1}, {"kind": "drag"}],
    "collider": [{"kind": "plane", "visible": True}],
    "camera": {"target": [0, 1, 0], "distance": 7, "orbit": 10},
}
UNITS = 16384.0  # of the sums, in a light of 1

_WARM_UP = 6.1  # seconds before time 0, in which the scene fills up
_TIMED_FRAMES = 100


class Baseline(Owner):
    """Subclasses have the kernels. Each frame gets `numbers`: named vectors of four floats."""

    def __init__(self, scene: Scene, count: int, size: Size) -> None:
        super().__init__()
        noise, plane = scene.force[1], scene.collider[0]
        assert isinstance(noise, Curl)
        assert isinstance(plane, Plane)
        self.count, self.size, self._scene, self._noise, self._plane = count, size, scene, noise, plane
        self.dt = scene.step
        self.diameter = scene.emitter[0].look.size * math.sqrt(nominal_count(scene) / count)
        self.palette = sample_gradient(scene.emitter[0].palette, np.linspace(0, 1, 256))
        self.background = linear_rgba(scene.render.background)[:3]
        # Each wave's vector and shift in radians, its frequency, and its flow.
        waves = curl.waves()[: noise.octaves].copy()
        waves[..., 3:6] *= noise.strength * noise.roughness ** np.arange(noise.octaves)[:, None, None]
        self.waves = [
            (
                (math.tau * wave[:3] / noise.scale).tolist(),
                math.tau * float(wave[:3] @ curl.SHIFT),
                wave[6],
                wave[3:6].tolist(),
            )
            for wave in waves.reshape(-1, 7)
        ]

    def frame_ms(self, end: float) -> float:
        """Run up to the scene's time `end`, and return the mean time of the last frames."""
        frames = round((end + _WARM_UP) / self.dt)
        for number in range(frames):
            if number == frames - _TIMED_FRAMES:
                self.finish()
                began = time.perf_counter()
            self.frame(self._numbers((number + 1) * self.dt), number)
        self.finish()
        return (time.perf_counter() - began) * 1e3 / _TIMED_FRAMES

    @abstractmethod
    def frame(self, numbers: dict[str, Sequence[float]], number: int) -> None:
        """Queue a step and its picture."""

    @abstractmethod
    def finish(self) -> None:
        """Wait for the device."""

    @abstractmethod
    def picture(self) -> NDArray[np.uint8]:
        """The last frame's rows of RGB, from the bottom."""

    def _numbers(self, elapsed: float) -> dict[str, Sequence[float]]:
        view = View.of(self._scene.camera, elapsed - _WARM_UP, self.size)
        floor = floor_numbers(self._plane, view, lighting_of(self._scene.render))
        phase = self._noise.speed * elapsed / curl.PERIOD
        phases = [(shift + math.tau * frequency * phase) % math.tau for _, shift, frequency, _ in self.waves]
        return {
            **dict(zip(("right", "up", "forward"), view.rows, strict=True)),
            "lens": (view.focal, view.near, self.size[0] / 2, self.size[1] / 2),
            **{name: (*vector, 0.0) for name, vector in floor.items()},
            **{f"phases{first // 4}": phases[first : first + 4] for first in range(0, len(phases), 4)},
        }
