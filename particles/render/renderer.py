"""One frame's picture: `begin`, the solver's steps, `gather` in OpenCL, and `draw` in OpenGL."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import moderngl

from particles.compute.runtime import Runtime
from particles.interop import Link
from particles.render.atlas import AtlasCache
from particles.render.camera import View
from particles.render.choice import drawing_bytes, plan_for, wants_splat
from particles.render.context import Frame, RenderContext, Targets
from particles.render.data_targets import DataTargetRenderer, DataTargets
from particles.render.floors import FloorsPass
from particles.render.graphics import Graphics, Owner, Size, check_size
from particles.render.haze import HazePass
from particles.render.kernel_post import KernelPost
from particles.render.layers import LayersPass, ResolvePass
from particles.render.light_grid import LightPass, LitSolidsPass
from particles.render.passes import HandOver, Pass
from particles.render.post import Post
from particles.render.preparation import prepare_drawing
from particles.render.race import Race
from particles.render.raster import RasterPass
from particles.render.solids import SolidsBlurPass, SolidsPass
from particles.render.splat import SplatPass
from particles.render.tiles import TilePass
from particles.render.trails import TrailsPass
from particles.render.volume import MediumPass, VolumePass
from particles.scene.model import Scene
from particles.scene.systems import looks_of
from particles.solvers.drawable import HISTORY_SAMPLES, Drawable, SplatTarget
from particles.solvers.volume import DeviceVolume

__all__ = ["Renderer", "drawing_bytes", "prepare_drawing"]

_RACING_BYTES, _MOST_RACING_BYTES = 300, 2**32  # for each sprite, and for all

_Step = tuple[Any, ...]  # a pass's class, and what it is made with besides the context
_Pass = TypeVar("_Pass", bound=Pass)


def passes_for(frame: Frame) -> list[_Step]:
    """A frame's passes, in order."""
    plan = frame.plan
    wanted: list[tuple[object, _Step]] = [
        (plan.solids, (SolidsPass, plan.lit, plan.blurs_solids)),
        (plan.floors, (FloorsPass,)),
        (frame.scene.render.trails, (TrailsPass,)),
        (plan.volume, (MediumPass,)),
        (plan.lit, (LightPass,)),
        (plan.lit and plan.solids, (LitSolidsPass, plan.direct)),
        (plan.blurs_solids, (SolidsBlurPass,)),
        (plan.volume, (VolumePass, plan.raster)),
        (plan.splat, (SplatPass,)),
        (not (plan.only_splat or plan.raster), (TilePass,)),
        (plan.haze and plan.direct, (HazePass, True)),
        (plan.direct, (KernelPost,)),
        (not plan.direct and (plan.splat or not plan.raster), (ResolvePass,)),
        (plan.raster, (RasterPass, plan.surfaces, plan.precise)),
        (not plan.direct, (LayersPass,)),
        (plan.haze and not plan.direct, (HazePass, False)),
    ]
    return [step for condition, step in wanted if condition]


class Renderer(Owner):
    """Draws frames. Each pass is made when a scene first needs it, and released when it no longer does."""

    def __init__(
        self,
        gl: moderngl.Context,
        link: Link,
        runtime: Runtime,
        size: Size,
        transparent: bool = False,
        *,
        direct: bool = False,
    ):
        """`direct` is for live callers, who never ask for `light`: it allows whichever way is the fastest."""
        super().__init__()
        self._may_go_direct = direct and not transparent
        self.name = "sprites"  # or "splat": the renderer of the latest frame
        self.nominal_count: int | None = None  # of the scene, if the caller keeps that up to date
        self.tiles = True  # whether kernels blend the sprites where they can, unless a race decides
        self._graphics = self.own(Graphics(gl))
        self._race = Race(self._settle) if direct and not self._graphics.software else None
        self._parts = self.own(Owner())
        self._start(RenderContext(self._graphics, link, runtime, check_size(gl, size), transparent, direct))

    def _start(self, context: RenderContext) -> None:
        """Drop every part, since all depend on the size."""
        self._parts.release()
        self._context = context
        self.has_picture = False  # whether `draw` can show the last frame again
        self._frame: Frame | None = None
        self._made: dict[_Step, Pass] = {}
        self._passes: dict[type[Pass], Pass] = {}  # the current frame's
        self._post: Post | None = None
        self._data: DataTargetRenderer | None = None
        self._post_processed: Frame | None = None  # whose bloom the post-processor holds

    @property
    def size(self) -> Size:
        return self._context.size

    @property
    def way(self) -> str:
        """How the latest frame's particles were drawn, other than those that `name` says were splatted."""
        plan = self._current().plan
        return "points" if plan.only_splat else "OpenGL" if plan.raster else "tiles"

    @property
    def on_pass(self) -> Callable[[str], None] | None:
        """Called with each OpenGL pass's name as it starts."""
        return self._graphics.on_pass

    @on_pass.setter
    def on_pass(self, listener: Callable[[str], None] | None) -> None:
        self._graphics.on_pass = listener

    @property
    def before_compiling(self) -> Callable[[], None] | None:
        """Called before each new shader is compiled. It must leave OpenGL's state as it finds it."""
        return self._graphics.before_compiling

    @before_compiling.setter
    def before_compiling(self, listener: Callable[[], None] | None) -> None:
        self._graphics.before_compiling = listener

    def resize(self, size: Size) -> None:
        size = check_size(self._graphics.gl, size)
        if size != self.size:
            self._start(replace(self._context, size=size))

    def reload(self) -> None:
        """Read the pictures and meshes again, as their files have changed."""
        self._start(replace(self._context, atlases=AtlasCache()))

    def close(self) -> None:
        self.release()
        self._start(self._context)

    def clear_trails(self) -> None:
        if trails := self._find(TrailsPass):
            trails.picture = None

    def begin(
        self,
        scene: Scene,
        view: View,
        count: int,
        extrapolation: float,
        elapsed: float,
        time: float = 0.0,
        later: tuple[Scene, float] | None = None,
    ) -> SplatTarget | None:
        """Choose the passes. The result, if any, is for the solver to splat into during its last step.

        The picture is `extrapolation` seconds ahead of that step, and `elapsed` simulated seconds after the last frame.
        It shows the scene at `time`. `later` is as in `Frame`.
        """
        self.has_picture = False
        splat = wants_splat(scene, view, count, self._graphics.software, self.name == "splat", self.nominal_count)
        self.name = "splat" if splat else "sprites"
        plan = plan_for(scene, view, splat, self.tiles, self._may_go_direct)
        if self._race and not (plan.only_splat or plan.raster or plan.volume) and self._has_room_to_race(scene, count):
            looks = tuple((look.shape, look.blend) for look in looks_of(scene))
            if not self._race.tiles((count.bit_length(), round(math.log2(view.distance)), looks, self.size)):
                plan = plan_for(scene, view, splat, tiles=False, direct=False)
        last, self._frame = self._frame, Frame(scene, view, plan, count, extrapolation, elapsed, time, later)
        if last and not elapsed and (last.view != view or looks_of(last.scene) != looks_of(scene)):
            self.clear_trails()  # while paused they wouldn't fade, and would hide the change
        self._passes = {step[0]: self._made.get(step) or self._make(step) for step in passes_for(self._frame)}
        floors, points = self._find(FloorsPass), self._find(SplatPass)
        if floors:
            floors.begin(self._frame)
        return points.begin(self._frame, floors.depths if floors else None) if points else None

    def gather(
        self,
        drawables: list[Drawable],
        meanwhile: Callable[[], None] = lambda: None,
        volume: DeviceVolume | None = None,
    ) -> None:
        """Everything that OpenCL does for the picture, in one hand-over. `meanwhile` runs just before the release."""
        frame, hand_over = self._current(), HandOver()
        frame.targets, frame.volume, self._post_processed = Targets(), volume, None
        drawables = [drawable for drawable in drawables if drawable.slots]
        if self._race:
            self._race.start()
        for each in self._passes.values():
            each.prepare(frame, drawables, hand_over)
        with hand_over.acquire(self._context.link):
            for each in self._passes.values():
                each.compute(frame, drawables)
            meanwhile()
        self._drop_unused()
        self.has_picture = True

    def light(self) -> moderngl.Texture:
        """The frame in premultiplied linear light, before exposure and bloom and without the background."""
        frame = self._current()
        if frame.targets.light is None:
            for each in self._passes.values():
                each.draw(frame)
            if trails := self._find(TrailsPass):
                trails.picture = frame.targets.particles
        assert frame.targets.light, "gather() comes first"
        return frame.targets.light

    def draw(self, framebuffer: moderngl.Framebuffer) -> None:
        """The finished picture. Drawing it into a second framebuffer repeats only the tone map."""
        context, frame = self._context, self._current()
        if finished := self._find(KernelPost):
            finished.show(framebuffer)
        else:
            self._post = self._post or self._parts.own(Post(context.graphics, context.size, context.transparent))
            self._post.draw(self.light(), frame.scene.render, framebuffer, again=self._post_processed is frame)
            self._post_processed = frame
        if self._race:
            self._race.finish()

    def data_targets(
        self, drawables: list[Drawable], emission: bool = True, volume: DeviceVolume | None = None
    ) -> DataTargets:
        """The depth, motion, normals and emission of the frame that was last begun. This waits for the device."""
        self._data = self._data or self._parts.own(DataTargetRenderer(self._context))
        frame = replace(self._current(), volume=volume)
        return self._data.read(frame, [drawable for drawable in drawables if drawable.slots], emission)

    def _has_room_to_race(self, scene: Scene, count: int) -> bool:
        """Both ways need their memory at once, and OpenGL's vertex buffer is the smaller."""
        sprites = count * (1 + HISTORY_SAMPLES * any(look.ribbon for look in looks_of(scene)))
        return sprites * _RACING_BYTES < min(self._context.runtime.device.global_mem_size / 4, _MOST_RACING_BYTES)

    def _current(self) -> Frame:
        assert self._frame, "begin() comes first"
        return self._frame

    def _find(self, kind: type[_Pass]) -> _Pass | None:
        found = self._passes.get(kind)
        return found if isinstance(found, kind) else None

    def _make(self, step: _Step) -> Pass:
        kind, *arguments = step
        self._made[step] = self._parts.own(kind(self._context, *arguments))
        return self._made[step]

    def _drop_unused(self) -> None:
        """Not before the hand-over, in which the trails read the last frame's picture."""
        if len(self._made) > len(self._passes):
            self.clear_trails()  # only until this frame is drawn: the picture that they hold may be about to go
            for step in [step for step, each in self._made.items() if each not in self._passes.values()]:
                self._parts.drop(self._made.pop(step))

    def _settle(self) -> None:
        self._context.runtime.finish()
        with self._context.runtime.waits.counting():
            self._graphics.gl.finish()
