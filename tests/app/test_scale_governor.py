from itertools import groupby

import pytest

from particles.app.scale_governor import ScaleGovernor


def play(governor, frames, other_ms, fill_ms, height=720):
    """The scale of each frame of a scene whose drawing takes `fill_ms` at full size."""
    scales = []
    for _ in range(frames):
        scales.append(governor.scale_for(height))
        draw_ms = fill_ms * scales[-1] ** 2
        governor.add(height, other_ms + draw_ms, draw_ms)
    return scales


def changes(scales):
    return [scale for scale, _ in groupby(scales)]


@pytest.mark.parametrize(
    ("other_ms", "fill_ms", "expected"), [(5, 5, 1), (10, 39, 1), (10, 50, 0.75), (10, 90, 0.625), (10, 400, 0.5)]
)
def test_it_settles_at_the_largest_scale_that_holds_twenty_frames_a_second(other_ms, fill_ms, expected):
    scales = play(ScaleGovernor(), 3000, other_ms, fill_ms)
    assert set(scales[500:]) == {expected}
    assert len(changes(scales)) <= 3


def test_a_slow_scene_is_relieved_within_a_few_frames():
    assert play(ScaleGovernor(), 8, 10, 100)[-1] < 1


def test_a_scene_that_is_slow_to_simulate_stays_sharp():
    assert set(play(ScaleGovernor(), 100, 300, 30)) == {1}


def test_a_sluggish_start_changes_nothing():
    governor = ScaleGovernor()
    assert set(play(governor, 12, 10, 48) + play(governor, 100, 10, 30)) == {1}


def test_a_stall_changes_nothing():
    governor = ScaleGovernor()
    scales = play(governor, 50, 10, 30) + play(governor, 1, 10, 2000) + play(governor, 100, 10, 30)
    assert set(scales) == {1}


@pytest.mark.parametrize(("height", "least"), [(100, 1), (479, 1), (480, 0.75), (720, 0.5), (2160, 0.25)])
def test_it_keeps_360_rows(height, least):
    governor = ScaleGovernor()
    assert min(play(governor, 50, 10, 5000, height)) == least
    assert governor.scale_for(400) == 1


def test_it_returns_to_full_size_when_the_load_goes():
    governor = ScaleGovernor()
    assert changes(play(governor, 50, 10, 200) + play(governor, 500, 10, 20)) == [1, 0.5, 1]


def test_a_load_that_comes_and_goes_does_not_make_it_flicker():
    governor, scales = ScaleGovernor(), []
    for _ in range(40):
        scales += play(governor, 100, 10, 200) + play(governor, 400, 10, 20)
    assert changes(scales) == [1, 0.5, 1, 0.5]
