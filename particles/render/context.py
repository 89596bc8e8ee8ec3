"""What the renderer's parts work with: both APIs, the link between them, and the current frame."""

from dataclasses import dataclass

from particles.compute.runtime import Runtime
from particles.interop import Link
from particles.render.camera import View
from particles.render.graphics import Graphics, RenderTarget, Size
from particles.scene.model import Scene

SOLID_DEPTHS_UNIT, SOLIDS_UNIT = 1, 2  # where the drawn colliders' textures are bound while particles are drawn


@dataclass(frozen=True)
class RenderContext:
    graphics: Graphics
    link: Link
    runtime: Runtime
    size: Size
    transparent: bool


@dataclass(slots=True)
class Frame:
    scene: Scene
    view: View
    count: int
    extrapolation: float  # seconds by which drawing runs ahead of the last step
    elapsed: float  # simulated seconds since the frame before
    time: float = 0.0  # that the picture shows


class Canvas(RenderTarget):
    """A texture that kernels see as kernels/render/canvas.h describes. `access` is what they do with it."""

    def __init__(self, context: RenderContext, access: str, precise: bool = True, size: Size | None = None) -> None:
        as_buffer = not context.runtime.uses_images
        super().__init__(context.graphics.gl, size or context.size, "f4" if precise or as_buffer else "f2")
        self.shared = self.own(context.link.share_texture(self.texture, access, as_buffer=as_buffer))
