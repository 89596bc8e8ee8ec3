"""The OpenGL side of a shared buffer or texture: its checks, its size and format, and copies to and from it."""

from dataclasses import dataclass

import moderngl
import pyopencl as cl

from particles.errors import InputError
from particles.interop.gl import Bytes, RawGL

_CHANNEL_ORDERS = {1: cl.channel_order.R, 2: cl.channel_order.RG, 4: cl.channel_order.RGBA}
# By moderngl's dtype: OpenCL's channel type, and OpenGL's internal formats for 1, 2 and 4 components.
_FORMATS = {
    "f1": (cl.channel_type.UNORM_INT8, (0x8229, 0x822B, 0x8058)),
    "f2": (cl.channel_type.HALF_FLOAT, (0x822D, 0x822F, 0x881A)),
    "f4": (cl.channel_type.FLOAT, (0x822E, 0x8230, 0x8814)),
    "nu1": (cl.channel_type.UNORM_INT8, (0x8229, 0x822B, 0x8058)),
    "nu2": (cl.channel_type.UNORM_INT16, (0x822A, 0x822C, 0x805B)),
    "u1": (cl.channel_type.UNSIGNED_INT8, (0x8232, 0x8238, 0x8D7C)),
    "u2": (cl.channel_type.UNSIGNED_INT16, (0x8234, 0x823A, 0x8D76)),
    "u4": (cl.channel_type.UNSIGNED_INT32, (0x8236, 0x823C, 0x8D70)),
    "i1": (cl.channel_type.SIGNED_INT8, (0x8231, 0x8237, 0x8D8E)),
    "i2": (cl.channel_type.SIGNED_INT16, (0x8233, 0x8239, 0x8D88)),
    "i4": (cl.channel_type.SIGNED_INT32, (0x8235, 0x823B, 0x8D82)),
}


class MisuseError(InputError):
    """The sharing library was called in a way that is undefined for a driver. Nothing was passed on to it."""


@dataclass(frozen=True)
class Resource:
    raw: RawGL
    gl: moderngl.Buffer | moderngl.Texture
    size: int
    """In bytes; for a texture, of its rows without padding."""
    flags: int
    image_format: cl.ImageFormat | None = None
    """None if kernels see a buffer."""

    @property
    def shape(self) -> tuple[int, int]:
        assert isinstance(self.gl, moderngl.Texture)
        return self.gl.width, self.gl.height

    def new_memory(self, context: cl.Context) -> cl.Buffer | cl.Image:
        """Memory of OpenCL's own, as kernels are to see it."""
        if self.image_format:
            return cl.create_image(context, self.flags, self.image_format, shape=self.shape)
        return cl.Buffer(context, self.flags, self.size)

    def read(self, data: Bytes) -> None:
        """Fill `data` from the start of a buffer or from a whole texture."""
        if isinstance(self.gl, moderngl.Texture):
            self.gl.read_into(data)
        else:
            self.raw.read_buffer(self.gl.glo, 0, data)

    def write(self, data: Bytes, offset: int = 0) -> None:
        if isinstance(self.gl, moderngl.Texture):
            self.gl.write(data)
        else:
            self.raw.write_buffer(self.gl.glo, offset, data)


def buffer_resource(raw: RawGL, buffer: moderngl.Buffer, flags: int) -> Resource:
    _check_object(raw, buffer, moderngl.Buffer)
    size = raw.buffer_size(buffer.glo)
    if size == 0:
        raise MisuseError("The buffer has no storage: OpenGL may have run out of memory. Make a smaller one.")
    return Resource(raw, buffer, size, flags)


def texture_resource(raw: RawGL, texture: moderngl.Texture, flags: int, as_buffer: bool) -> Resource:
    _check_object(raw, texture, moderngl.Texture)
    fault = _texture_fault(raw, texture)
    if fault:
        raise MisuseError(f"The texture can't be shared: {fault}.")
    size = texture.width * texture.height * texture.components * int(texture.dtype[-1])
    image_format = cl.ImageFormat(_CHANNEL_ORDERS[texture.components], _FORMATS[texture.dtype][0])
    return Resource(raw, texture, size, flags, None if as_buffer else image_format)


def is_released(thing: object) -> bool:
    """Whether a moderngl object or context was released."""
    return type(getattr(thing, "mglo", None)).__name__ == "InvalidObject"


def _check_object(raw: RawGL, thing: moderngl.Buffer | moderngl.Texture, kind: type) -> None:
    name = kind.__name__.lower()
    if not isinstance(thing, kind):
        raise MisuseError(f"share_{name} takes a moderngl.{kind.__name__}, not {type(thing).__name__}.")
    if is_released(thing):
        raise MisuseError(f"The {name} was released. Make a new one.")
    if thing.ctx is not raw.gl:
        raise MisuseError(f"The {name} belongs to another OpenGL context than the link.")


def _texture_fault(raw: RawGL, texture: moderngl.Texture) -> str | None:
    if texture.samples or texture.depth:
        return "it is a multisample or depth texture. Resolve or copy it into a plain colour texture"
    if texture.components not in _CHANNEL_ORDERS:
        return "OpenCL has no RGB images. Give it 1, 2 or 4 components"
    if texture.dtype not in _FORMATS:
        return f"OpenCL has no match for dtype '{texture.dtype}'. Use one of {', '.join(_FORMATS)}"
    if raw.has_mipmaps(texture) or texture.filter[0] not in (moderngl.NEAREST, moderngl.LINEAR):
        return "it has mipmaps or a mipmap filter. Share one with a single level, filtered by NEAREST or LINEAR"
    if raw.internal_format(texture) != _FORMATS[texture.dtype][1][texture.components // 2]:
        return "its internal format doesn't follow from its components and dtype. Leave internal_format out"
    return None
