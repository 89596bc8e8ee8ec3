"""`confetti` in OpenGL's compute shaders alone: shaders/baseline/."""

from collections.abc import Sequence
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from particles.bench.baselines.confetti import UNITS, Baseline
from particles.errors import MachineError
from particles.render.graphics import Size
from particles.resources import SHADERS
from particles.scene.model import Scene

_GROUP, _ROW = 256, 1024  # invocations in a group, and groups in a row of a dispatch
_NEEDED = "GL_ARB_compute_shader", "GL_ARB_shader_storage_buffer_object", "GL_ARB_shader_image_load_store"
_WIDE = "GL_NV_shader_atomic_int64", "GL_NV_gpu_shader5"


class ComputeShaders(Baseline):
    def __init__(self, gl: moderngl.Context, scene: Scene, count: int, size: Size) -> None:
        super().__init__(scene, count, size)
        if missing := set(_NEEDED) - gl.extensions:
            raise MachineError(f"this OpenGL has no {min(missing)}")
        self._gl, wide = gl, set(_WIDE) <= gl.extensions
        waves = (
            f"WAVE(vec3{tuple(vector)}, phases{index // 4}[{index % 4}], vec3{tuple(flow)})"
            for index, (vector, _, _, flow) in enumerate(self.waves)
        )
        defines = {
            "WIDE": int(wide),
            "COUNT": f"{count}u",
            "SIZE": f"uvec2{size}",
            "DT": self.dt,
            "DIAMETER": f"{self.diameter:e}",
            "UNITS": UNITS,
            "BACKGROUND": f"vec3{self.background}",
            "WAVES": " ".join(waves),
        }
        header = "#version 430 core\n" + "".join(f"#extension {name} : require\n" for name in _WIDE * wide)
        header += "".join(f"#define {name} {value}\n" for name, value in defines.items())
        self._update, self._resolve = (
            self.own(gl.compute_shader(header + (SHADERS / "baseline" / f"{name}.comp").read_text("utf-8")))
            for name in ("update", "resolve")
        )
        sums = bytes((8 if wide else 12) * size[0] * size[1])
        buffers = gl.buffer(reserve=16 * count), gl.buffer(reserve=16 * count), gl.buffer(sums), gl.buffer(self.palette)
        for binding, buffer in enumerate(buffers):
            self.own(buffer).bind_to_storage_buffer(binding)
        self._screen = self.own(gl.texture(size, 4))
        self._screen.bind_to_image(0, read=False)
        self._uniforms: list[tuple[str, Any]] = [
            (name, shader[name]) for shader in (self._update, self._resolve) for name in shader
        ]

    def frame(self, numbers: dict[str, Sequence[float]], number: int) -> None:
        values: dict[str, object] = {**numbers, "frame": number}
        for name, uniform in self._uniforms:
            if name in values:
                uniform.value = values[name]
        groups = -(-self.count // _GROUP)
        self._update.run(min(groups, _ROW), -(-groups // _ROW))
        self._gl.memory_barrier(moderngl.SHADER_STORAGE_BARRIER_BIT)
        self._resolve.run(-(-self.size[0] // 32), -(-self.size[1] // 8))
        self._gl.memory_barrier(moderngl.SHADER_STORAGE_BARRIER_BIT)

    def finish(self) -> None:
        self._gl.finish()

    def picture(self) -> NDArray[np.uint8]:
        self._gl.memory_barrier()
        return np.frombuffer(self._screen.read(), np.uint8).reshape(*self.size[::-1], 4)[..., :3]
