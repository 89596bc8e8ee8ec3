"""Particles as solid, lit spheres, matt and rough like grains of sand."""

import moderngl

from particles.render.batch import DrawBatch, write_depth
from particles.render.context import Frame, RenderContext
from particles.render.crowding import CONTACTS, CROWD, ContactTable, CrowdGrid
from particles.render.lighting import lighting_uniforms
from particles.render.uniforms import pack_lens
from particles.solvers.drawable import Drawable

_MOST_RIMS = {True: 2_000, False: 400_000}  # spheres that are few enough to draw twice, by `Graphics.software`
# Drivers cap a point's size, some at 64 pixels, and may drop one whose centre has left the picture.
_POINT_HEADROOM = 12
_LARGEST_POINT = 12  # pixels, at the camera's target


class Spheres(DrawBatch):
    """Lit, solid and unsorted. Where there are few enough, a second pass blends their rims, against jagged edges.

    Where there are more they are points, a third faster than quads, as long as they are small.
    """

    name = "spheres"
    structs = (CROWD, CONTACTS)

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._largest_point = min(context.graphics.gl.info["GL_POINT_SIZE_RANGE"][1] / _POINT_HEADROOM, _LARGEST_POINT)
        self._diameter = 0.0
        self._crowd, self._contacts = CrowdGrid(context.runtime), ContactTable(context.runtime)

    def pack(self, drawables: list[Drawable], frame: Frame) -> None:
        self._diameter = max(drawable.look.size * drawable.size_scale for drawable in drawables)
        crowd, contacts = (
            self._crowd.start(frame, self._diameter),
            self._contacts.start(frame, self._diameter, self._count),
        )
        shading = pack_lens(frame.view, frame.extrapolation), *crowd, *contacts
        for drawable in drawables:
            self._program["crowd_spheres"](drawable.slots, *drawable.arguments, *shading)
        first = 0
        for drawable in drawables:
            self._program["pack_spheres"].splittable()(
                drawable.slots, *drawable.arguments, *frame.targets.lighting, *shading, first, self._vertices.shared.cl
            )
            first += drawable.slots

    def draw(self, frame: Frame, target: moderngl.Framebuffer, solids: bool) -> None:
        gl, lighting = self._graphics.gl, lighting_uniforms(frame.view, frame.scene.render)
        rims = self._count <= _MOST_RIMS[self._graphics.software]
        points = not rims and self._diameter * frame.view.focal / frame.view.distance < self._largest_point
        core = self._shader("sphere", frame, SOLIDS=solids, RIM=False, POINTS=points)
        core.set(rimmed=rims, **lighting)
        gl.disable(moderngl.BLEND)
        gl.enable(moderngl.PROGRAM_POINT_SIZE)
        self._vertices.draw(core, self._count, points)
        gl.enable(moderngl.BLEND)
        if rims:
            rim = self._shader("sphere", frame, SOLIDS=solids, RIM=True, POINTS=False)
            rim.set(**lighting)
            write_depth(target, False)
            self._vertices.draw(rim, self._count)
