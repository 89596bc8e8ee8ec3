import numpy as np
import pytest

from particles.scene.animation import Animation
from particles.scene.keyframes import MOST_JUMPS, Keyframes
from particles.scene.model import Scene

KEYS = {"times": (1, 2, 4), "values": (0, 10, 30)}


@pytest.mark.parametrize(
    ("keys", "span", "expected"),
    [
        ({"ease": "step"}, (0, 9), [(2, 0, 10), (4, 10, 30)]),
        ({"ease": "step"}, (2, 4), [(4, 10, 30)]),
        ({"ease": "step", "loop": True}, (0, 5), [(1, 10, 0), (2, 0, 10), (4, 10, 0), (5, 0, 10)]),
        ({}, (0, 9), []),
        ({"loop": True}, (3.5, 7.5), [(4, 30, 0), (7, 30, 0)]),
        ({"loop": True, "values": (0, 10, 0)}, (0, 9), []),
    ],
)
def test_step_keys_and_wraps_are_jumps(keys, span, expected):
    assert [tuple(map(float, jump)) for jump in Keyframes(**KEYS | keys).jumps(*span)] == expected


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("ease", ["linear", "smooth", "spline", "step"])
def test_travel_and_jumps_add_up_to_the_change_however_times_round(ease, loop):
    keys = Keyframes(times=(0.1, 0.3, 0.7), values=(0, 10, 30), ease=ease, loop=loop)
    for step in range(-60, 200):
        begin, end = step / 60, step / 60 + 1 / 60
        jumped = sum(jump.after - jump.before for jump in keys.jumps(begin, end))
        assert keys.travel(begin, end) + jumped == pytest.approx(keys.value_at(end) - keys.value_at(begin))
        assert np.abs(keys.travel(begin, end)) < 2


def test_a_frantic_loop_reports_only_its_last_jumps():
    assert len(Keyframes(times=(0, 1e-6), values=(0, 1), loop=True).jumps(0, 10)) == MOST_JUMPS


def test_a_value_jumps_when_a_part_of_it_does():
    scene = Scene(emitter=[{}, {}], keyframe=[KEYS | {"target": "emitter.0.position.1", "ease": "step"}])
    animation = Animation(scene, scene.keyframe)
    assert [jump.time for jump in animation.jumps(("emitter", 0, "position"), 0, 9)] == [2, 4]
    assert not animation.jumps(("emitter", 1, "position"), 0, 9)
