"""The combinations of targets that OpenGL draws particles into. Each is made when it is first needed."""

from functools import cached_property

import moderngl

from particles.render.graphics import Owner, RenderTarget


class Framebuffers(Owner):
    """Around a `canvas`. With `surfaces`, there are also the two targets of shaders/surface.glsl."""

    def __init__(self, gl: moderngl.Context, canvas: RenderTarget, surfaces: bool) -> None:
        super().__init__()
        self._gl, self._canvas = gl, canvas
        self.surfaces = tuple(self.own(RenderTarget(gl, canvas.size, "f4")) for _ in range(2 * surfaces))
        self._textures = [target.texture for target in (canvas, *self.surfaces)]

    @cached_property
    def depths(self) -> moderngl.Texture:
        return self._new_depths()

    @cached_property
    def described(self) -> moderngl.Framebuffer:
        return self.own(self._gl.framebuffer(self._textures))

    @cached_property
    def with_depth(self) -> moderngl.Framebuffer:
        return self.own(self._gl.framebuffer(self._textures, self.depths))

    def clear_depths(self) -> None:
        self._depths_alone.clear()  # llvmpipe clears single floats several times slower than it copies them

    def copy(self, with_depths: bool) -> tuple[moderngl.Texture, ...]:
        """Copies of the canvas and perhaps the depths, for a shader to read while it draws into those."""
        if with_depths:
            self._gl.copy_framebuffer(*self._copying)
            return self._copy.texture, self._depths_copy
        self._gl.copy_framebuffer(self._copy.framebuffer, self._canvas.framebuffer)
        return (self._copy.texture,)

    def blacken(self) -> None:
        """Clear the canvas's light, and keep its opacity."""
        framebuffer = self._canvas.framebuffer
        framebuffer.color_mask = True, True, True, False
        framebuffer.clear()
        framebuffer.color_mask = True, True, True, True

    @cached_property
    def _depths_alone(self) -> moderngl.Framebuffer:
        return self.own(self._gl.framebuffer(depth_attachment=self.depths))

    @cached_property
    def _copy(self) -> RenderTarget:
        return self.own(RenderTarget(self._gl, self._canvas.size, "f4"))

    @cached_property
    def _depths_copy(self) -> moderngl.Texture:
        return self._new_depths()

    @cached_property
    def _copying(self) -> tuple[moderngl.Framebuffer, ...]:
        pairs = (self._copy.texture, self._depths_copy), (self._canvas.texture, self.depths)
        return tuple(self.own(self._gl.framebuffer(*pair)) for pair in pairs)

    def _new_depths(self) -> moderngl.Texture:
        depths = self.own(self._gl.depth_texture(self._canvas.size))
        depths.compare_func, depths.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        depths.repeat_x = depths.repeat_y = False
        return depths
