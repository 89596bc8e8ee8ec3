"""What the renderer's parts work with: both APIs, the link between them, and the current frame."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import moderngl
import pyopencl as cl

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.interop import Link, Shared
from particles.render.atlas import AtlasCache
from particles.render.camera import View
from particles.render.choice import FramePlan
from particles.render.graphics import Graphics, RenderTarget, Size
from particles.render.medium import Medium
from particles.render.programs import NO_LIGHTING
from particles.scene.model import Scene
from particles.solvers.volume import DeviceVolume

SOLID_DEPTHS_UNIT, SOLIDS_UNIT = 1, 2  # where the drawn colliders' textures are bound while particles are drawn
VEIL_UNIT = 11


@dataclass(frozen=True)
class RenderContext:
    graphics: Graphics
    link: Link
    runtime: Runtime
    size: Size
    transparent: bool
    live: bool = False  # frames are for watching, not for a file
    atlases: AtlasCache = field(default_factory=AtlasCache)


class SharedTarget(RenderTarget):
    """It is shared only once a kernel needs it."""

    def __init__(
        self, context: RenderContext, size: Size, dtype: str, components: int, access: str, as_buffer: bool
    ) -> None:
        super().__init__(context.graphics.gl, size, dtype, components)
        self._share = partial(context.link.share_texture, self.texture, access, as_buffer=as_buffer)

    @cached_property
    def shared(self) -> Shared:
        return self.own(self._share())


class Canvas(SharedTarget):
    """A texture that kernels see as kernels/render/canvas.h describes. `access` is what they do with it."""

    def __init__(self, context: RenderContext, access: str, precise: bool = True, size: Size | None = None) -> None:
        as_buffer = not context.runtime.uses_images
        super().__init__(context, size or context.size, "f4" if precise or as_buffer else "f2", 4, access, as_buffer)


class Layer(SharedTarget):
    """A texture that kernels see as a buffer."""

    def __init__(self, context: RenderContext, dtype: str, components: int = 4, access: str = "read") -> None:
        super().__init__(context, context.size, dtype, components, access, as_buffer=True)
        self.halves = dtype == "f2"
        self.redrawn = True  # since kernels last saw it


@dataclass(slots=True)
class Targets:
    """What a frame's passes leave for later ones. All light is linear and premultiplied."""

    solid_depths: Layer | None = None  # the view depths beyond which drawn colliders hide particles
    solids: Layer | None = None  # their picture
    solid_surfaces: tuple[RenderTarget, ...] = ()  # their two outputs of shaders/surface.glsl
    surfaces: tuple[RenderTarget, ...] = ()  # and the particles'
    gas_surfaces: Layer | None = None  # and the gas's, one above the other
    materials: tuple[Layer, ...] = ()  # their albedo with how much of the lamp's light they show, and their normals
    lit_solids: Array | None = None  # their picture with any shadows of the particles, where only kernels need it
    floor_depths: Array | None = None  # in place of `solid_depths`, likewise
    lighting: tuple[Any, ...] = NO_LIGHTING  # for LIGHTING_PARAMETERS
    sums: tuple[Array | None, Array | None] = (None, None)  # the splat's: light and carries
    medium: Medium | None = None  # the gas, ready for light
    veil: Array | None = None  # its picture, as kernels/render/veil.h has it
    veil_layer: Layer | None = None  # or as OpenGL needs it
    blended: Array | None = None  # the picture of the tiles' sprites and of the gas
    shifts: tuple[Size, Array] | None = None  # the heat haze's grid, where only kernels need it
    particles: Canvas | None = None  # all of the particles, alone
    trails: tuple[moderngl.Texture, float] | None = None  # and their share of the light
    light: moderngl.Texture | None = None  # everything but the background

    @property
    def hiding_depths(self) -> cl.Buffer | Array | None:
        """The colliders' depths for a kernel, whichever API drew them."""
        return self.solid_depths.shared.cl if self.solid_depths else self.floor_depths


@dataclass(slots=True)
class Frame:
    scene: Scene
    view: View
    plan: FramePlan
    count: int
    extrapolation: float  # seconds by which drawing runs ahead of the last step
    elapsed: float  # simulated seconds since the frame before
    time: float = 0.0  # that the picture shows
    later: tuple[Scene, float] | None = None  # if motion matters: the scene an instant later, and that instant's length
    volume: DeviceVolume | None = None  # the gas, once it has been gathered
    targets: Targets = field(default_factory=Targets)
