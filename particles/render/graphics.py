"""OpenGL's plumbing: shaders from files, textures to draw into, and who releases them."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, Protocol, Self, TypeVar

import moderngl

from particles.errors import MachineError
from particles.interop.contexts import is_software
from particles.resources import SHADERS

Size = tuple[int, int]

BRIGHTEST = 60000.0  # light is capped here wherever it may meet a half float, which ends at 65504
OVER = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA

_INCLUDE = re.compile(r'^#include "([^"]+)"$', re.MULTILINE)


class Releasable(Protocol):
    def release(self) -> None: ...


_Owned = TypeVar("_Owned", bound=Releasable)


class Owner:
    """Releases what it was given to `own`, the latest first."""

    def __init__(self) -> None:
        self._owned: list[Releasable] = []

    def own(self, thing: _Owned) -> _Owned:
        self._owned.append(thing)
        return thing

    def drop(self, thing: Releasable | None) -> None:
        if thing is not None:
            self._owned.remove(thing)
            thing.release()

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()

    @property
    def device_bytes(self) -> int:
        """The memory of the textures and buffers among them."""
        return sum(map(_bytes_of, self._owned))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Shader(Owner):
    """A program from two files of shaders/. Each keyword becomes a #define."""

    def __init__(self, gl: moderngl.Context, vertex: str, fragment: str, **defines: int) -> None:
        super().__init__()
        header = f"#version 330 core\n#define BRIGHTEST {BRIGHTEST}\n#define magnitude abs\n"
        header += "".join(f"#define {name} {value:d}\n" for name, value in defines.items())
        try:
            self.program = self.own(gl.program(header + _source(vertex), header + _source(fragment)))
        except moderngl.Error as error:
            raise MachineError(f"The OpenGL driver refused {vertex} with {fragment}:\n{error}") from None
        self._bare = self.own(gl.vertex_array(self.program, []))
        self._uniforms: dict[str, Any] = {name: self.program[name] for name in self.program}
        self._values: dict[str, object] = {}

    def set(self, **values: object) -> None:
        """Set the uniforms that changed. Those that this variant of the program doesn't use are passed over."""
        for name, value in values.items():
            if self._values.get(name) != value:
                self._values[name] = value
                if name in self._uniforms:
                    self._uniforms[name].value = value

    def cover(self) -> None:
        """Run the fragment shader on every pixel."""
        self._bare.render(moderngl.TRIANGLES, 3)


class Graphics(Owner):
    """What all passes have in common: the context, its programs, each built when first used, and who is timing them."""

    def __init__(self, gl: moderngl.Context) -> None:
        super().__init__()
        self.gl = gl
        self.software = is_software(gl.info["GL_RENDERER"])
        self.on_pass: Callable[[str], None] | None = None
        self.before_compiling: Callable[[], None] | None = None
        self._shaders: dict[object, Shader] = {}

    def shader(self, fragment: str, vertex: str = "screen.vert", **defines: int) -> Shader:
        key = fragment, vertex, *defines.values()
        if key not in self._shaders:
            if self.before_compiling:
                self.before_compiling()
            self._shaders[key] = self.own(Shader(self.gl, vertex, fragment, **defines))
        return self._shaders[key]

    def start(self, name: str) -> None:
        if self.on_pass:
            self.on_pass(name)


class RenderTarget(Owner):
    """A filtered RGBA texture that can be drawn into. It starts clear."""

    def __init__(self, gl: moderngl.Context, size: Size, dtype: str, components: int = 4) -> None:
        super().__init__()
        self.size = size
        try:
            self.texture = self.own(gl.texture(size, components, dtype=dtype))
            self.framebuffer = self.own(gl.framebuffer(self.texture))
        except moderngl.Error as error:
            self.release()
            raise MachineError(f"OpenGL has no room for {size[0]}×{size[1]} pixels. Try a smaller size.") from error
        self.texture.repeat_x = self.texture.repeat_y = False
        self.framebuffer.clear()


def check_size(gl: moderngl.Context, size: Size) -> Size:
    """`size`, at least 1×1: a minimised window has no pixels."""
    most = min(gl.info["GL_MAX_TEXTURE_SIZE"], *gl.info["GL_MAX_VIEWPORT_DIMS"])
    if max(size) > most:
        raise MachineError(
            f"{size[0]}×{size[1]} pixels are more than this OpenGL driver draws: at most {most} along each side."
        )
    return max(size[0], 1), max(size[1], 1)


@cache
def _source(name: str) -> str:
    return _INCLUDE.sub(lambda found: _source(found[1]), (SHADERS / name).read_text(encoding="utf-8"))


def _bytes_of(thing: object) -> int:
    match thing:
        case Owner():
            return thing.device_bytes
        case moderngl.Buffer():
            return thing.size
        case moderngl.Texture() | moderngl.Renderbuffer():
            return thing.width * thing.height * thing.components * int(thing.dtype[-1]) * max(thing.samples, 1)
        case moderngl.TextureArray():
            return thing.width * thing.height * thing.layers * thing.components * int(thing.dtype[-1]) * 4 // 3
    return 0
