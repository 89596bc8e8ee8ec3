"""Light trails, by feedback between two shared textures."""

import math

import moderngl

from particles.interop import Shared
from particles.render.context import Canvas, RenderContext
from particles.render.graphics import Owner
from particles.render.programs import program_for
from particles.scene.bindings import Binding
from particles.scene.keyframes import Keyframes
from particles.scene.model import Scene

_TRAIL_SHARE = 0.75  # of a particle's light; the rest stays where the particle is
_SHORTEST = 0.02  # seconds; a trail this short gets half that share, so that none starts from nothing


class Trails(Owner):
    """The trail is a mean of the earlier pictures, each weighted by exp(−its age / duration), so it adds no light."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        self._size = context.size
        self._feed_back = program_for(context.runtime, "trails")["feed_back"]
        self.last, self.next = self.own(Canvas(context, "write")), self.own(Canvas(context, "write"))
        self._weight = 0.0  # of all the pictures so far; it tends to 1

    @property
    def texture(self) -> moderngl.Texture:
        return self.last.texture

    def share(self, duration: float) -> float:
        return _TRAIL_SHARE * duration / (duration + _SHORTEST) if self._weight else 0.0

    def clear(self) -> None:
        self._weight = 0.0

    def add(self, picture: Shared, elapsed: float, duration: float) -> None:
        """Take in the last frame's picture. It, `last` and `next` must be acquired."""
        fresh = -math.expm1(-elapsed / duration)
        old = self._weight * (1 - fresh)
        self._weight = old + fresh
        pixels, kept = self._size[0] * self._size[1], old / self._weight if old else 0.0
        self._feed_back(pixels, self._size, kept, picture.cl, self.last.shared.cl, self.next.shared.cl)
        self.last, self.next = self.next, self.last


def has_trails(scene: Scene) -> bool:
    """Whether a picture of the scene may depend on the pictures before it."""
    movers: tuple[Keyframes | Binding, ...] = (*scene.keyframe, *scene.binding)
    keyed = any(mover.target == "render.trails" and not mover.muted for mover in movers)
    return keyed or bool(scene.render.trails)
