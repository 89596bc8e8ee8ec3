"""Drawn colliders: their picture, and the depths at which they hide particles."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import moderngl

from particles.formats.readers.gltf_animation import clip_of
from particles.render import models
from particles.render.camera import View, dot
from particles.render.choice import drawn_colliders
from particles.render.context import Frame, Layer, RenderContext
from particles.render.graphics import Owner, Shader
from particles.render.lighting import lighting_uniforms
from particles.render.passes import HandOver, Pass
from particles.render.uniforms import lens_uniforms, seen_direction, seen_point
from particles.scene.colliders import Box, Collider, Mesh, Plane, Sphere
from particles.scene.geometry import Basis, basis, unit
from particles.scene.params import ORIGIN, Vector
from particles.scene.playback import Playback
from particles.scene.ramps import linear_rgba
from particles.solvers.drawable import Drawable

_NO_SOLID = 1e30  # the depth where there is none
_MOST_BLOCKERS = 4
_LIT_DISTANCES = 3.0  # a plane has faded out at this many camera distances from the target
_SLACK_CELLS = 0.3  # of a mesh's distance field; less than the shell that keeps particles off a sheet's far side
_SAMPLES = 4
_MOST_SAMPLED_PIXELS = 3840 * 2160
_BUILT_IN = {"plane": models.square, "sphere": models.ball, "box": models.cube}

ModelKey = str | tuple[Path, Playback]

_albedo = lru_cache(maxsize=128)(lambda color: linear_rgba(color)[:3])


class SolidModel(Owner):
    def __init__(self, gl: moderngl.Context, triangles: models.Triangles) -> None:
        super().__init__()
        self.middle, self.extent = triangles.middle, triangles.extent
        self._gl = gl
        self._arrays: dict[Shader, moderngl.VertexArray] = {}
        parts = (triangles.corners, triangles.faces) if len(triangles.faces) else ()  # a point cloud has no faces
        self._buffers = [self.own(gl.buffer(part)) for part in parts]

    def pose(self, triangles: models.Triangles) -> None:
        """Take another frame of the same animation."""
        self.middle, self.extent = triangles.middle, triangles.extent
        for buffer, part in zip(self._buffers, (triangles.corners, triangles.faces), strict=False):
            buffer.write(part)

    def draw(self, shader: Shader) -> None:
        if not self._buffers:
            return
        if shader not in self._arrays:
            corners, faces = self._buffers
            layout = [(corners, "3f 3f", "position", "normal")]
            self._arrays[shader] = self.own(self._gl.vertex_array(shader.program, layout, faces))
        self._arrays[shader].render()


@dataclass(frozen=True, slots=True)
class Placed:
    """A collider's model in view space."""

    collider: Collider
    model: SolidModel
    centre: Vector
    turn: tuple[float, ...]  # a 3×3 matrix, column after column
    extent: Vector

    @property
    def reach(self) -> float:
        return self.extent[0] * self.model.extent[0] + self.extent[1] * self.model.extent[1]

    @property
    def slack(self) -> float:
        """How far the surface that particles meet may lie from the one that is drawn."""
        match self.collider:
            case Mesh(scale=scale, resolution=resolution):
                return _SLACK_CELLS * 2 * max(self.model.extent) * scale / resolution
            case Sphere(radius=radius):
                return models.BALL_SAG * radius
        return 0.0


class Solids(Owner):
    """Draws colliders, and does so again only when they, the lamp or the view have changed."""

    def __init__(self, context: RenderContext, materials: bool = False) -> None:
        super().__init__()
        self._graphics = graphics = context.graphics
        # In software the picture is copied under the sprites, which is fast only between equal formats.
        dtype = "f4" if graphics.software else "f2"
        self.picture = self.own(Layer(context, dtype))
        self.depths = self.own(Layer(context, "f4", 1))
        self.depths.texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self.materials = self.own(Layer(context, dtype)) if materials else None
        self._layers = [layer for layer in (self.picture, self.depths, self.materials) if layer]
        self._targets: dict[int, list[moderngl.Framebuffer]] = {}
        self._models: dict[ModelKey, SolidModel] = {}
        self._drawn: object = None

    def draw(self, colliders: list[Collider], frame: Frame, view: View) -> None:
        light = lighting_uniforms(view, frame.scene.render)
        clips = {key: clip for key in map(_model_key, colliders) if isinstance(key, tuple) and (clip := clip_of(*key))}
        time = frame.time if clips else None
        if self._drawn == (colliders, view, light, time):
            return
        self._drawn = colliders, view, light, time
        self._graphics.start("colliders")
        self._load(colliders)
        for key, clip in clips.items():
            self._models[key].pose(models.from_clip(clip, key[1].progress(time or 0.0, clip.duration)))
        # Planes come last, when most of what hides them is there.
        placed = [self._place(each, view) for each in sorted(colliders, key=lambda each: each.kind == "plane")]
        samples = self._samples(colliders)
        target, *singles = self._target(samples)
        target.clear()
        singles[self._layers.index(self.depths)].clear(_NO_SOLID)
        target.use()
        self._draw_models(placed, lens_uniforms(view) | light)
        for layer, single in zip(self._layers, singles, strict=True):
            layer.redrawn = True
            if samples:
                self._graphics.gl.copy_framebuffer(layer.framebuffer, single)

    def _draw_models(self, placed: list[Placed], uniforms: dict[str, object]) -> None:
        gl = self._graphics.gl
        solid = [each for each in placed if not isinstance(each.collider, Plane) and not each.collider.container]
        blockers = sorted(solid, key=lambda each: -each.reach)[:_MOST_BLOCKERS]
        for index, blocker in enumerate(blockers):
            uniforms |= {f"blockers[{index}].{name}": value for name, value in _blocker_uniforms(blocker).items()}
        for each in placed:
            plane = isinstance(each.collider, Plane)
            # A mesh may be open, so it shows both sides.
            culled = each not in solid or each.collider.kind != "mesh"
            gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE * culled)
            gl.cull_face = "back" if plane or each in solid else "front"
            shader = self._graphics.shader(
                "solids/solid.frag",
                "solids/solid.vert",
                PLANE=plane,
                BLOCKERS=len(blockers),
                MATERIALS=bool(self.materials),
            )
            shader.set(
                **uniforms,
                turn=each.turn,
                extent=each.extent,
                centre=each.centre,
                slack=each.slack,
                albedo=_albedo(each.collider.color),
                room=each.extent if each.collider.kind == "box" and each not in solid else ORIGIN,
                own_blocker=blockers.index(each) if each in blockers else -1,
            )
            each.model.draw(shader)
        gl.cull_face = "back"

    def _load(self, colliders: list[Collider]) -> None:
        wanted = {_model_key(collider) for collider in colliders}
        for key in self._models.keys() - wanted:
            self.drop(self._models.pop(key))
        for key in wanted - self._models.keys():
            if isinstance(key, str):
                triangles = _BUILT_IN[key]()
            else:
                triangles = models.from_clip(clip, 0) if (clip := clip_of(*key)) else models.from_file(key[0])
            self._models[key] = self.own(SolidModel(self._graphics.gl, triangles))

    def _place(self, collider: Collider, view: View) -> Placed:
        centre, axes = collider.position, basis(ORIGIN)
        match collider:
            case Plane():
                centre, axes, extent = _lit_part(collider, view)
            case Sphere(radius=radius):
                extent = radius, radius, radius
            case Box(size=(x, y, z)):
                axes, extent = basis(collider.rotation), (x / 2, y / 2, z / 2)
            case Mesh(scale=scale):
                axes, extent = basis(collider.rotation), (scale, scale, scale)
        turn = (*seen_direction(view, axes[0]), *seen_direction(view, axes[1]), *seen_direction(view, axes[2]))
        return Placed(collider, self._models[_model_key(collider)], seen_point(view, centre), turn, extent)

    def _samples(self, colliders: list[Collider]) -> int:
        """The number of samples for each pixel, or 0 for none. Planes have no outline to smooth."""
        graphics = self._graphics
        affordable = not graphics.software and math.prod(self.picture.size) <= _MOST_SAMPLED_PIXELS
        return min(_SAMPLES, graphics.gl.max_samples) * (affordable and any(each.kind != "plane" for each in colliders))

    def _target(self, samples: int) -> list[moderngl.Framebuffer]:
        """The framebuffer to draw into, then one for each of its layers, to clear and resolve them."""
        if samples not in self._targets:
            gl, size = self._graphics.gl, self.picture.size
            layers: list[moderngl.Texture | moderngl.Renderbuffer] = [each.texture for each in self._layers]
            if samples:
                layers = [self.own(gl.renderbuffer(size, each.components, samples, each.dtype)) for each in layers]
            nearest = self.own(gl.depth_renderbuffer(size, samples=samples))
            singles = [self.own(gl.framebuffer(layer)) for layer in layers]
            self._targets[samples] = [self.own(gl.framebuffer(layers, nearest)), *singles]
        return self._targets[samples]


class SolidsPass(Pass):
    """Writes `solids` and `solid_depths`, and with `lit` their `materials`."""

    def __init__(self, context: RenderContext, lit: bool) -> None:
        super().__init__(context)
        self._solids = self.own(Solids(context, materials=lit))

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        solids, targets = self._solids, frame.targets
        solids.draw(drawn_colliders(frame.scene), frame, frame.view)
        targets.solids, targets.solid_depths, targets.materials = solids.picture, solids.depths, solids.materials


def _model_key(collider: Collider) -> ModelKey:
    return (collider.file, collider.animation) if isinstance(collider, Mesh) and collider.file else collider.kind


def _lit_part(plane: Plane, view: View) -> tuple[Vector, Basis, Vector]:
    """The centre, axes and extent of the part of a plane that is lit: the part around the camera's target."""
    x, y, z = normal = unit(plane.normal)
    tx, ty, tz = (eye + view.distance * forward for eye, forward in zip(view.eye, view.forward, strict=True))
    height = dot(normal, (tx, ty, tz)) - dot(normal, plane.position)
    a, b, c = across = unit((y, -x, 0.0) if abs(z) < 0.9 else (0.0, z, -y))
    radius = _LIT_DISTANCES * (view.distance + abs(height))
    axes = across, normal, (b * z - c * y, c * x - a * z, a * y - b * x)
    return (tx - height * x, ty - height * y, tz - height * z), axes, (radius, radius, radius)


def _blocker_uniforms(placed: Placed) -> dict[str, object]:
    """A rounded box that stands in for the shape. A mesh fills only part of its bounding box."""
    kind, model, turn = placed.collider.kind, placed.model, placed.turn
    half = [(0.75 if kind == "mesh" else 1.0) * a * b for a, b in zip(placed.extent, model.extent, strict=True)]
    half = [max(side, 1e-9) for side in half]
    rounding = 0.0 if kind == "box" else min(half)
    x, y, z = (a * b for a, b in zip(placed.extent, model.middle, strict=True))
    centre = (placed.centre[row] + turn[row] * x + turn[3 + row] * y + turn[6 + row] * z for row in range(3))
    return {"turn": turn, "centre": (*centre, rounding), "extent": tuple(side - rounding for side in half)}
