import pytest

from particles.render.race import Race


def run(tiles_ms, opengl_ms, frames, subject=lambda frame: None):
    """Each frame's choice, and how often the device was waited for. A way's first frame is slow."""
    now, waits, choices = [0.0], [], []
    race = Race(lambda: waits.append(1), lambda: now[0])
    for frame in range(frames):
        tiles = race.tiles(subject(frame))
        race.start()
        now[0] += (tiles_ms if tiles else opengl_ms)(frame) + 500 * (choices[-1:] != [tiles])
        race.finish()
        choices.append(tiles)
    return choices, len(waits)


@pytest.mark.parametrize(("opengl", "winner", "trials"), [(1, False, None), (1.9, True, 3), (13, True, 2)])
def test_the_faster_way_wins_and_a_hopeless_one_is_hardly_tried(opengl, winner, trials):
    choices, waits = run(lambda _: 2, lambda _: opengl, 150)
    assert set(choices[30:]) == {winner}
    assert trials is None or choices.count(False) == trials
    assert waits <= 12


def test_a_scene_that_fills_up_is_timed_again():
    choices, _ = run(lambda _: 2, lambda frame: 1 if frame < 100 else 9, 300)
    assert (choices[100], choices[-1]) == (False, True)


def test_a_scene_that_keeps_changing_is_never_timed():
    assert run(lambda _: 2, lambda _: 1, 100, subject=lambda frame: frame // 5) == ([True] * 100, 0)
