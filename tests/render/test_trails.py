import math

import pytest

from tests.render.measures import (
    MIDDLE,
    ORIGIN,
    area,
    every_way,
    total,
)
from tests.render.studio import FACING


def jump(studio, renderers, frames, **keys):
    """A particle rests on the left and then jumps right. Gives the light on each side."""
    for renderer, x in zip(renderers, (-0.4, 0.4), strict=True):
        drawable = studio.drawable((x, 0, 0), size=0.01, shape="disc", brightness=1 / area(1))
        for _ in range(frames):
            light = studio.light(drawable, renderer=renderer, trails=0.5, elapsed=0.5 / frames)
    return total(light[:, : MIDDLE[1]]), total(light[:, MIDDLE[1] :]), drawable


@pytest.mark.parametrize(
    "renderers", [("sprites", "sprites"), ("splat", "splat"), ("sprites", "splat"), ("splat", "sprites")]
)
def test_trails_hold_some_of_the_light_and_add_none(studio, renderers):
    left, right, _ = jump(studio, renderers, 5)
    assert 0.15 < left < 0.35
    assert left + right == pytest.approx(1, rel=0.02)


@every_way
@pytest.mark.parametrize("frames", [4, 16])
def test_trails_fade_to_a_third_in_their_time_at_any_frame_rate(studio, renderer, frames):
    keys = {"renderer": renderer, "trails": 0.5}
    for _ in range(2):
        studio.light(studio.drawable(ORIGIN), elapsed=100, **keys)
    totals = [total(studio.light(elapsed=0.5 / frames, **keys)) for _ in range(frames + 1)]
    assert totals[-1] / totals[0] == pytest.approx(1 / math.e, rel=0.01)


@every_way
def test_a_pause_keeps_them_until_the_view_moves(studio, renderer):
    left, _, drawable = jump(studio, (renderer, renderer), 3)
    paused = {"renderer": renderer, "trails": 0.5, "elapsed": 0}
    assert total(studio.light(drawable, **paused)[:, : MIDDLE[1]]) == left
    assert total(studio.light(drawable, camera=FACING | {"yaw": 1}, **paused)[:, : MIDDLE[1]]) == 0


def test_trails_can_be_cleared(studio):
    jump(studio, ("splat", "splat"), 3)
    studio.renderer.clear_trails()
    assert not any(studio.light(renderer="splat", trails=0.5).any() for _ in range(2))
