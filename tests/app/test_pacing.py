import pytest

from particles.app.pacing import Pacer


def play(pacer, rate, seconds, time_scale=1.0):
    """The simulated time that each frame shows."""
    steps, shown = 0, []
    for frame in range(round(rate * seconds) + 1):
        steps += pacer.steps(frame / rate, 1 / 60, time_scale)
        shown.append(steps / 60 + pacer.extrapolation)
    return shown


@pytest.mark.parametrize(("rate", "time_scale"), [(144, 1), (25, 1), (60, 0.1), (60, 3)])
def test_shown_time_follows_the_clock_smoothly(rate, time_scale):
    pacer = Pacer(lockstep=False)
    pacer.step_cost = 1e-4
    assert play(pacer, rate, 2, time_scale) == pytest.approx(
        [frame / rate * time_scale for frame in range(2 * rate + 1)]
    )


def test_catching_up_is_capped():
    pacer = Pacer(lockstep=False)
    pacer.step_cost = 1e-4
    pacer.steps(0, 0.01, 1)
    assert pacer.steps(3600, 0.01, 1) in (24, 25)
    pacer.step_cost = 0.009
    assert pacer.steps(3600.2, 0.01, 1) == 2
    assert pacer.steps(3600.201, 0.01, 1) == 0


def test_a_pause_is_not_caught_up_and_lockstep_ignores_the_clock():
    pacer = Pacer(lockstep=False)
    pacer.steps(0, 0.01, 1)
    pacer.hold()
    assert pacer.steps(9, 0.01, 1) == 0
    assert play(Pacer(lockstep=True), 144, 1)[-1] == 145 / 60
