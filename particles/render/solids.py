"""Drawn colliders: their picture, and the depths at which they hide particles."""

import math
from pathlib import Path

import moderngl

from particles.formats.readers.gltf_animation import clip_of
from particles.render import models
from particles.render.camera import View
from particles.render.choice import drawn_colliders
from particles.render.context import Frame, Layer, RenderContext
from particles.render.graphics import Owner
from particles.render.lens_blur import LensBlur
from particles.render.lighting import lighting_uniforms
from particles.render.passes import HandOver, Pass
from particles.render.solid_models import Placed, SolidModel, albedo_of, blocker_uniforms, place, shading_of
from particles.render.surroundings import Panorama
from particles.render.uniforms import lens_uniforms
from particles.scene.colliders import Collider, Mesh, Plane
from particles.scene.params import ORIGIN
from particles.scene.playback import Playback
from particles.solvers.drawable import Drawable

_NO_SOLID = 1e30  # the depth where there is none
_MOST_BLOCKERS = 4
_PANORAMA_UNIT = 8
_SAMPLES = 4
_MOST_SAMPLED_PIXELS = 3840 * 2160
_BUILT_IN = {"plane": models.square, "sphere": models.ball, "box": models.cube}

ModelKey = str | tuple[Path, Playback]


class Solids(Owner):
    """Draws colliders, and does so again only when they, the lamp or the view have changed."""

    def __init__(self, context: RenderContext, materials: bool = False, surfaces: bool = False) -> None:
        super().__init__()
        self._graphics = graphics = context.graphics
        # In software the picture is copied under the sprites, which is fast only between equal formats.
        dtype = "f4" if graphics.software else "f2"
        self.picture = self.own(Layer(context, dtype))
        self.depths = self.own(Layer(context, "f4", 1))
        self.depths.texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self.materials = tuple(self.own(Layer(context, dtype)) for _ in range(2 * materials))
        self.surfaces = tuple(self.own(Layer(context, "f4")) for _ in range(2 * surfaces))
        self._layers = [self.picture, self.depths, *self.materials, *self.surfaces]
        self._targets: dict[int, list[moderngl.Framebuffer]] = {}
        self._models: dict[ModelKey, SolidModel] = {}
        self._panorama = self.own(Panorama(graphics.gl))
        self._drawn: object = None

    def draw(self, colliders: list[Collider], frame: Frame, view: View) -> None:
        light = lighting_uniforms(view, frame.scene.render)
        if any(each.gloss for each in colliders):
            light |= self._panorama.use(_PANORAMA_UNIT, view, frame.scene.render)
        clips = {key: clip for key in map(_model_key, colliders) if isinstance(key, tuple) and (clip := clip_of(*key))}
        time = frame.time if clips else None
        later = _later(colliders, frame) if self.surfaces else [None] * len(colliders)
        if self._drawn == (colliders, later, view, light, time):
            return
        self._drawn = colliders, later, view, light, time
        self._graphics.start("colliders")
        self._load(colliders)
        for key, clip in clips.items():
            self._models[key].pose(models.from_clip(clip, key[1].progress(time or 0.0, clip.duration)))
        placed = [
            place(each, self._models[_model_key(each)], view, then) for each, then in zip(colliders, later, strict=True)
        ]
        placed.sort(key=lambda each: each.collider.kind == "plane")  # last, when most of what hides them is there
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
            uniforms |= {f"blockers[{index}].{name}": value for name, value in blocker_uniforms(blocker).items()}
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
                GLOSSY=each.collider.gloss > 0,
                BLOCKERS=len(blockers),
                MATERIALS=bool(self.materials),
                SURFACE=len(self._layers) - 2 if self.surfaces else 0,
            )
            shader.set(
                **uniforms,
                turn=each.turn,
                extent=each.extent,
                centre=each.centre,
                moving=each.moving,
                slack=each.slack,
                albedo=albedo_of(each.collider.color),
                gloss=each.collider.gloss,
                holdout=each.collider.holdout,
                room=each.extent if each.collider.kind == "box" and each not in solid else ORIGIN,
                blocking=(*(shading_of(blocker, each) for blocker in blockers), 0, 0, 0, 0)[:_MOST_BLOCKERS],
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
    """Writes `solids` and `solid_depths`, and if asked their `materials` and `solid_surfaces`."""

    def __init__(self, context: RenderContext, materials: bool, surfaces: bool) -> None:
        super().__init__(context)
        self._solids = self.own(Solids(context, materials, surfaces))

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        solids, targets = self._solids, frame.targets
        solids.draw(drawn_colliders(frame.scene), frame, frame.view)
        targets.solids, targets.solid_depths, targets.materials = solids.picture, solids.depths, solids.materials
        targets.solid_surfaces = solids.surfaces


class SolidsBlurPass(Pass):
    """Reads `solid_surfaces`, and replaces `solids` with their picture through the lens."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._lens = self.own(LensBlur(context))

    def draw(self, frame: Frame) -> None:
        targets = frame.targets
        assert targets.solids
        targets.solids = self._lens.apply(targets.solids, targets.solid_surfaces[0], frame.view)


def _later(colliders: list[Collider], frame: Frame) -> list[tuple[Collider, float] | None]:
    """Each collider an instant later. One that is just then shown or hidden leaves them all standing still."""
    scene, instant = frame.later or (frame.scene, 1.0)
    later = drawn_colliders(scene)
    return [(each, instant) for each in (later if len(later) == len(colliders) else colliders)]


def _model_key(collider: Collider) -> ModelKey:
    return (collider.file, collider.animation) if isinstance(collider, Mesh) and collider.file else collider.kind
