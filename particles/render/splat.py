"""The splat renderer: particles add their light to sums, which a later pass takes."""

import numpy as np
import pyopencl as cl

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.render.camera import View
from particles.render.choice import POINT_DIAMETER
from particles.render.context import Frame, RenderContext
from particles.render.floors import NO_CLEARANCE, Row, clearance_row
from particles.render.passes import HandOver, Pass
from particles.render.programs import NO_LIGHTING, program_for
from particles.render.sprite_list import pack_style
from particles.render.uniforms import pack_lens
from particles.solvers import bulk
from particles.solvers.drawable import MARKS, SPLAT, Drawable, SplatTarget, splat_defines

_CENSUS_ITEMS = 2**16
# By `Runtime.is_cpu`: how many times over one look's large particles may cover the picture, and still be drawn whole.
_MOST_OVERDRAW = {True: 24, False: 200}
_FEWEST_PIXELS = 2**18  # that this is reckoned for, so that a small picture is drawn whole
_WORKERS = {True: 64, False: 2048}  # that share the large particles
_LARGE_OPERATIONS = 100_000  # for each of their work-items, at the most overdraw


class Splatter:
    def __init__(self, runtime: Runtime, size: tuple[int, int]) -> None:
        self._runtime, self._size = runtime, size
        self._program = program_for(runtime, "splat")
        self._veiled = False
        pixels = size[0] * size[1]
        wide = splat_defines(runtime)["WIDE_ATOMICS"]
        self._light = runtime.zeros(pixels, np.uint64) if wide else runtime.zeros(pixels, np.uint32, 3)
        self._carries = runtime.zeros(pixels, np.uint32, 3)
        self._marks, self._stamp = runtime.zeros(MARKS, np.uint32), 0
        self._density = runtime.empty(1, np.float32)

    @property
    def sums(self) -> tuple[Array, Array]:
        return self._light, self._carries

    def veil(self, veiled: bool) -> None:
        """Say whether the targets' depths will be a gas's veil."""
        if veiled != self._veiled:
            self._program, self._veiled = program_for(self._runtime, "splat", **{"VEILED": 1} if veiled else {}), veiled

    def target(
        self, view: View, extrapolation: float, depth: cl.Buffer | Array | None = None, clearance: Row = NO_CLEARANCE
    ) -> SplatTarget:
        """One frame's. `depth` has each pixel's view depth of the nearest solid, bottom row first."""
        self._stamp = self._stamp % (2**32 - 1) + 1
        self._view, self._lens = view, pack_lens(view, extrapolation)
        return SplatTarget(self._pack(view, extrapolation, clearance), self._light, self._carries, self._marks, depth)

    def add(self, drawable: Drawable, target: SplatTarget, lighting: tuple[object, ...] = NO_LIGHTING) -> None:
        """Draw the particles that are no larger than a pixel. `add_large` draws the rest."""
        if self._view.blurs:
            return
        arguments = *target.arguments, *drawable.arguments, *lighting
        if bulk.applies(self._runtime, drawable.slots):
            rounds, group = bulk.rounds_for(drawable.slots), self._runtime.group_size
            splat = self._program["splat_bulk"].splittable(rounds * bulk.OPERATIONS)
            splat(-(-drawable.slots // (rounds * group)) * group, *arguments, rounds)
        else:
            self._program["splat"].splittable()(drawable.slots, *arguments)

    def add_large(self, drawable: Drawable, target: SplatTarget, lighting: tuple[object, ...] = NO_LIGHTING) -> None:
        runtime, look, view = self._runtime, drawable.look, self._view
        arguments = *target.arguments, *drawable.arguments, *lighting, self._lens, pack_style(look), int(view.blurs)
        # Where they are points at the target, the few that come nearer can't cover much.
        diameter = (
            look.size * drawable.size_scale * max(size for _, size in look.size_curve) * view.focal / view.distance
        )
        surveyed = bool(view.blurs or look.stretch or look.size_driver or diameter >= POINT_DIAMETER)
        if surveyed:
            budget = _MOST_OVERDRAW[runtime.is_cpu] * max(self._size[0] * self._size[1], _FEWEST_PIXELS)
            self._program["survey_fill"](1, *arguments, budget, self._density)
        workers = min(_WORKERS[runtime.is_cpu], max(-(-drawable.slots // runtime.group_size), 1))
        group = 1 if runtime.is_cpu else runtime.group_size
        slices = min(_WORKERS[runtime.is_cpu] // workers, group)
        self._program["splat_large"].splittable(_LARGE_OPERATIONS * surveyed)(
            workers * slices * group, *arguments, workers, slices, self._density if surveyed else None, group_size=group
        )

    def census(self, drawables: list[Drawable], view: View) -> tuple[int, int]:
        """Count the particles that are alive, and those of them in the picture. This waits for the device."""
        counts = self._runtime.empty(_CENSUS_ITEMS, np.uint32, 2)
        total = np.zeros(2, np.int64)
        for drawable in drawables:
            self._program["census"](_CENSUS_ITEMS, self._pack(view, 0.0), *drawable.arguments, _CENSUS_ITEMS, counts)
            total += self._runtime.download(counts).sum(axis=0, dtype=np.int64)
        return int(total[0]), int(total[1])

    def _pack(self, view: View, extrapolation: float, clearance: Row = NO_CLEARANCE) -> Packed:
        right, up, forward = view.rows
        return SPLAT.pack(
            right=right,
            up=up,
            forward=forward,
            clearance=clearance,
            size=self._size,
            centre=(self._size[0] / 2, self._size[1] / 2),
            foreshortening=view.foreshortening,
            focal=view.focal,
            near=view.near,
            extrapolation=extrapolation,
            stamp=self._stamp,
        )


class SplatPass(Pass):
    """Reads `solid_depths` and `lighting`, and writes `sums`."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._splatter = Splatter(context.runtime, context.size)
        self._target: SplatTarget | None = None

    def begin(self, frame: Frame, floor_depths: Array | None) -> SplatTarget | None:
        """Where the frame needs nothing that comes later, return a target for the last step to draw into."""
        plan = frame.plan
        early = plan.only_splat and not (plan.solids or plan.lit or plan.volume or frame.view.blurs)
        self._target = self._new_target(frame, floor_depths) if early else None
        return self._target

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        hand_over.reads(frame.targets.solid_depths)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        splatter, targets = self._splatter, frame.targets
        splatter.veil(bool(targets.veil))
        target = self._target or self._new_target(frame, targets.veil or targets.hiding_depths)
        for drawable in drawables:
            if frame.plan.splats(drawable.look):
                if not (self._target and drawable.splatted):
                    splatter.add(drawable, target, targets.lighting)
                splatter.add_large(drawable, target, targets.lighting)
        targets.sums = splatter.sums

    def _new_target(self, frame: Frame, depths: cl.Buffer | Array | None) -> SplatTarget:
        return self._splatter.target(frame.view, frame.extrapolation, depths, clearance_row(frame))
