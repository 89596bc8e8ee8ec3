"""`confetti` in Taichi: the method of shaders/baseline/, on CUDA. Taichi isn't among our dependencies."""

from collections.abc import Sequence

import numpy as np
import taichi as ti
from numpy.typing import NDArray
from taichi.math import vec3, vec4

from particles.bench.baselines.confetti import UNITS, Baseline
from particles.errors import MachineError
from particles.render.graphics import Size
from particles.scene.model import Scene

_FOR_UPDATE = "right", "up", "forward", "lens", "phases0", "phases1", "phases2"
_FOR_RESOLVE = "lens", "centre", "normal", "across", "along", "light"
_Numbers, _FloorNumbers = (ti.types.matrix(len(names), 4, ti.f32) for names in (_FOR_UPDATE, _FOR_RESOLVE))


@ti.func
def _in_ball() -> vec3:
    height, angle = 2 * ti.random() - 1, 6.2831853 * ti.random()
    around = ti.sqrt(1 - height * height)
    return ti.random() ** (1 / 3) * vec3(around * ti.cos(angle), around * ti.sin(angle), height)


@ti.func
def _trait(seed: ti.u32, which: ti.template()) -> ti.f32:
    return (ti.cast((seed >> (8 * which)) & 255, ti.f32) + 0.5) / 256


@ti.data_oriented
class TaichiKernels(Baseline):
    """With `on_cpu` it runs on Taichi's backend for CPUs."""

    def __init__(self, scene: Scene, count: int, size: Size, on_cpu: bool) -> None:
        super().__init__(scene, count, size)
        try:
            ti.init(arch=ti.cpu if on_cpu else ti.cuda, enable_fallback=False, offline_cache=False, log_level=ti.ERROR)
        except RuntimeError as error:
            raise MachineError("Taichi finds no CUDA device") from error
        self._places, self._motions = (ti.Vector.field(4, ti.f32, count) for _ in range(2))
        self._sums, self._screen = ti.field(ti.u64, size[0] * size[1]), ti.field(ti.u32, size[0] * size[1])
        self._palette = ti.Vector.field(4, ti.f32, len(self.palette))
        self._palette.from_numpy(self.palette)

    def frame(self, numbers: dict[str, Sequence[float]], number: int) -> None:
        self._update(_Numbers([numbers[name] for name in _FOR_UPDATE]), number)
        self._resolve(_FloorNumbers([numbers[name] for name in _FOR_RESOLVE]))

    def finish(self) -> None:
        ti.sync()

    def picture(self) -> NDArray[np.uint8]:
        words: NDArray[np.uint32] = self._screen.to_numpy()
        return words.view(np.uint8).reshape(*self.size[::-1], 4)[..., :3]

    def release(self) -> None:
        ti.reset()

    @ti.kernel
    def _update(self, numbers: _Numbers, frame: ti.i32):  # Taichi refuses `-> None`
        ti.loop_config(block_dim=256)
        for index in range(self.count):
            place, motion = self._places[index], self._motions[index]
            position, age, velocity, seed = place.xyz, place.w, motion.xyz, ti.bit_cast(motion.w, ti.u32)
            if frame == 0 or age >= 3 + 3 * _trait(seed, 0):
                offset = _in_ball()
                position, age, seed = vec3(0, 1.5, 0) + 0.8 * offset, 0.0, ti.random(ti.u32)
                velocity = 0.6 * offset.normalized(1e-12) + 0.3 * _in_ball()
                if frame == 0:
                    age = -ti.random() * ti.sqrt(9 + 27 * ti.random())
            age += self.dt
            if age > 0:
                push = vec3(0, -0.6, 0)
                for wave in ti.static(range(len(self.waves))):
                    angle = vec3(self.waves[wave][0]).dot(position) + numbers[4 + wave // 4, wave % 4]
                    push += vec3(self.waves[wave][3]) * ti.sin(angle)
                velocity = (velocity + push * self.dt) * (1 / (1 + self.dt))
                position += velocity * self.dt
                if position.y < 0:
                    position.y *= -0.5
                    velocity.y *= -0.5
            self._places[index], self._motions[index] = vec4(position, age), vec4(velocity, ti.bit_cast(seed, ti.f32))

            point = vec4(position, 1)
            depth = numbers[2, :].dot(point)
            scale = numbers[3, 0] / depth
            x, y = numbers[0, :].dot(point) * scale + numbers[3, 2], numbers[1, :].dot(point) * scale + numbers[3, 3]
            if age > 0 and depth > numbers[3, 1] and 0 <= x < self.size[0] and 0 <= y < self.size[1]:
                diameter = self.diameter * scale * (1 - 0.5 * _trait(seed, 1))
                alpha = ti.max(1 - ti.abs(2 * age / (3 + 3 * _trait(seed, 0)) - 1), 0)
                light = self._palette[ti.cast(seed >> 24, ti.i32)].xyz * (UNITS * 0.3926991 * alpha * diameter**2)
                units = ti.cast(ti.cast(light + _trait(seed, 2), ti.u32), ti.u64)
                self._sums[int(y) * self.size[0] + int(x)] += units.x | units.y << 21 | units.z << 42

    @ti.kernel
    def _resolve(self, numbers: _FloorNumbers):
        for cell in range(self.size[0] * self.size[1]):
            word, lens, centre, normal = self._sums[cell], numbers[0, :], numbers[1, :].xyz, numbers[2, :].xyz
            self._sums[cell] = ti.u64(0)
            x, y = cell % self.size[0] + 0.5 - lens.z, cell // self.size[0] + 0.5 - lens.w
            ray = vec3(x / lens.x, y / lens.x, 1)
            depth = centre.dot(normal) / ray.dot(normal)
            point = ray * depth - centre
            square = point.dot(numbers[3, :].xyz) ** 2 + point.dot(numbers[4, :].xyz) ** 2
            cover = ti.select(depth > 0, ti.max(1 - square, 0) ** 2 / (1 + 14 * square), 0.0)
            units = ti.cast(ti.Vector([word, word >> 21, word >> 42]) & 0x1FFFFF, ti.f32)
            color = units / UNITS + numbers[5, :].xyz * cover
            color += 0.06 * color.max() ** 2 / (color.max() + 4)
            color = color / ti.sqrt(1 + color * color) + vec3(self.background) * (1 - cover)
            encoded = ti.min(12.92 * color, ti.max(1.055 * color ** (1 / 2.4) - 0.055, 0.04045), 1)
            steps = ti.cast(255 * encoded + 0.5, ti.u32)
            self._screen[cell] = steps.x | steps.y << 8 | steps.z << 16
