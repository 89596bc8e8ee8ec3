"""Light trails, by feedback between two shared textures."""

import math

from particles.render.context import Canvas, Frame, RenderContext
from particles.render.passes import HandOver, Pass
from particles.render.programs import program_for
from particles.scene.bindings import Binding
from particles.scene.keyframes import Keyframes
from particles.scene.model import Scene
from particles.solvers.drawable import Drawable

_TRAIL_SHARE = 0.75  # of a particle's light; the rest stays where the particle is
_SHORTEST = 0.02  # seconds; a trail this short gets half that share, so that none starts from nothing


class TrailsPass(Pass):
    """Writes `trails`: a mean of the earlier frames' `particles`, each weighted by exp(−its age / duration).

    So they add no light. It must compute before any pass that overwrites the last frame's picture.
    """

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._feed_back = program_for(context.runtime, "trails")["feed_back"]
        self._last, self._next = self.own(Canvas(context, "write")), self.own(Canvas(context, "write"))
        self._weight = 0.0  # of all the pictures so far; it tends to 1
        self.picture: Canvas | None = None  # the last frame's particles; without them, the trails start afresh

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        if not self.picture:
            self._weight = 0.0
        elif frame.elapsed > 0:
            hand_over.changes(self._next.shared)
            hand_over.reads(self._last.shared)
            (hand_over.changes if self.picture.shared.access == "read" else hand_over.reads)(self.picture.shared)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        size, duration = self._context.size, frame.scene.render.trails
        if self.picture and frame.elapsed > 0:
            fresh = -math.expm1(-frame.elapsed / duration)
            old = self._weight * (1 - fresh)
            self._weight = old + fresh
            canvases = (canvas.shared.cl for canvas in (self.picture, self._last, self._next))
            self._feed_back(size[0] * size[1], size, old / self._weight if old else 0.0, *canvases)
            self._last, self._next = self._next, self._last
        share = _TRAIL_SHARE * duration / (duration + _SHORTEST) if self._weight else 0.0
        frame.targets.trails = self._last.texture, share


def has_trails(scene: Scene) -> bool:
    """Whether a picture of the scene may depend on the pictures before it."""
    movers: tuple[Keyframes | Binding, ...] = (*scene.keyframe, *scene.binding)
    keyed = any(mover.target == "render.trails" and not mover.muted for mover in movers)
    return keyed or bool(scene.render.trails)
