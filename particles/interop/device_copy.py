"""Copies within OpenGL's memory, between a buffer or texture and the staging buffer that OpenCL sees.

On NVIDIA's data-centre GPUs, OpenGL's own copy commands reach a small fraction of the memory's speed. So large copies
go through a compute shader where the driver has them.
"""

import math
from string import Template

import moderngl

from particles.interop.gl import RawGL
from particles.interop.resource import Resource
from particles.resources import SHADERS

_EXTENSIONS = {
    "GL_ARB_compute_shader",
    "GL_ARB_shader_storage_buffer_object",
    "GL_ARB_shader_image_load_store",
    "GL_ARB_shading_language_420pack",
}
_SHADER_STORAGE_BUFFER = 0x90D2
_MOST_STORAGE_BINDINGS = 0x90DD
_LARGEST_STORAGE_BLOCK = 0x90DE
_MOST_IMAGE_UNITS = 0x8F38
_SMALLEST_FOR_A_SHADER = 2**16
_VECTOR_BYTES = 16
_GROUP_BYTES = 256 * _VECTOR_BYTES
_GROUP_TEXELS = (32, 8)
_PIECE_BYTES = 2**27  # needs fewer than the 65,535 work groups that every driver allows
# By the bytes of a texel: the image format of that size, its name in GLSL, and the type that holds it.
_TEXELS = {4: (0x8236, "r32ui", "uint"), 8: (0x823C, "rg32ui", "uvec2"), 16: (0x8D70, "rgba32ui", "uvec4")}


class DeviceCopier:
    """It uses the last image unit and the last two storage bindings, which a program is least likely to rely on."""

    def __init__(self, raw: RawGL) -> None:
        self._raw = raw
        self._shaders: dict[object, moderngl.ComputeShader | None] = {}
        self._largest_block = 0
        if raw.gl.extensions >= _EXTENSIONS:
            self._largest_block = raw.integer(_LARGEST_STORAGE_BLOCK)
            self._binding = raw.integer(_MOST_STORAGE_BINDINGS) - 1
            self._image_unit = raw.integer(_MOST_IMAGE_UNITS) - 1

    def stage(self, resource: Resource, staging: moderngl.Buffer, size: int) -> None:
        """Copy a texture, or the first `size` bytes of a buffer, into `staging`."""
        if isinstance(resource.gl, moderngl.Buffer):
            self._copy_buffer(resource.gl.glo, staging.glo, size)
        elif not self._copy_texture_by_shader(resource, staging, into_picture=False):
            resource.gl.read_into(staging)

    def unstage(self, resource: Resource, staging: moderngl.Buffer, size: int) -> None:
        if isinstance(resource.gl, moderngl.Buffer):
            self._copy_buffer(staging.glo, resource.gl.glo, size)
        elif not self._copy_texture_by_shader(resource, staging, into_picture=True):
            resource.gl.write(staging)

    def release(self) -> None:
        for shader in filter(None, self._shaders.values()):
            shader.release()
        self._shaders.clear()

    def _copy_buffer(self, source: int, target: int, size: int) -> None:
        copied = self._copy_buffer_by_shader(source, target, size - size % _VECTOR_BYTES)
        if copied < size:
            self._raw.copy_buffer(source, target, copied, copied, size - copied)

    def _copy_buffer_by_shader(self, source: int, target: int, size: int) -> int:
        """The bytes copied: all or none."""
        if min(size, self._largest_block) < _SMALLEST_FOR_A_SHADER:
            return 0
        shader = self._shader("copy_buffer", OTHER_BINDING=self._binding - 1)
        if shader is None:
            return 0
        step = min(_PIECE_BYTES, self._largest_block // _GROUP_BYTES * _GROUP_BYTES)
        for offset in range(0, size, step):
            length = min(step, size - offset)
            self._raw.call.glBindBufferRange(_SHADER_STORAGE_BUFFER, self._binding - 1, source, offset, length)
            self._raw.call.glBindBufferRange(_SHADER_STORAGE_BUFFER, self._binding, target, offset, length)
            shader.run(-(-length // _GROUP_BYTES))
        self._raw.gl.memory_barrier()
        return size

    def _copy_texture_by_shader(self, texture: Resource, staging: moderngl.Buffer, *, into_picture: bool) -> bool:
        """Whether it was copied."""
        assert isinstance(texture.gl, moderngl.Texture)
        texel_bytes = texture.size // math.prod(texture.shape)
        if texel_bytes not in _TEXELS or not _SMALLEST_FOR_A_SHADER <= texture.size <= self._largest_block:
            return False
        image_format, name, texel = _TEXELS[texel_bytes]
        shader = self._shader("copy_texture", IMAGE_UNIT=self._image_unit, FORMAT=name, TEXEL=texel)
        if shader is None:
            return False
        shader["size"], shader["into_picture"] = texture.shape, into_picture
        texture.gl.bind_to_image(self._image_unit, format=image_format)
        self._raw.call.glBindBufferRange(_SHADER_STORAGE_BUFFER, self._binding, staging.glo, 0, texture.size)
        shader.run(*(-(-side // group) for side, group in zip(texture.shape, _GROUP_TEXELS, strict=True)))
        self._raw.gl.memory_barrier()
        return True

    def _shader(self, name: str, **words: object) -> moderngl.ComputeShader | None:
        key = (name, *words.values())
        if key not in self._shaders:
            template = Template((SHADERS / "interop" / f"{name}.comp").read_text("utf-8"))
            try:
                self._shaders[key] = self._raw.gl.compute_shader(template.substitute(words, BINDING=self._binding))
            except moderngl.Error:  # a driver may offer these extensions only to a later version of GLSL
                self._shaders[key] = None
        return self._shaders[key]
