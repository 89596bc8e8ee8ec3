import numpy as np
import pytest

from particles.errors import ComparisonError
from particles.telemetry.compare import METRICS, setup_warnings
from particles.telemetry.intervals import estimate, percent_interval
from particles.telemetry.reader import read_log
from particles.telemetry.report import build_report
from particles.telemetry.summary import summarise
from tests.telemetry.helper import correlated_times, records, run_of, write_log


def coverage(key, correlation, frames, trials):
    """The share of intervals that hold the true change, between runs that differ by exactly 10%."""
    random, metric = np.random.default_rng(1), METRICS[key]
    truth = 100 * (1 / 1.1 - 1) if key.endswith("fps") else 10
    held = 0
    for _ in range(trials):
        runs = (correlated_times(random, frames, correlation, mean) for mean in (10, 11))
        low, high = percent_interval(*(estimate(metric.figure, times, metric.fewest) for times in runs))
        held += low <= truth <= high
    return held / trials


@pytest.mark.parametrize("correlation", [0, 0.95])
@pytest.mark.parametrize("key", ["mean_ms", "median_ms", "low_1_fps"])
def test_intervals_hold_the_truth_even_when_neighbours_are_correlated(key, correlation):
    assert 0.89 <= coverage(key, correlation, frames=3000, trials=200) <= 0.99


def test_an_interval_by_hand():
    # Without one block of two frames, the mean is 10 ± 1/7: the variance of its logarithm is about 7 × (1/70)².
    times = np.repeat([9.0, 11.0] * 4, 2)
    interval = percent_interval(estimate(np.mean, times, 16), estimate(np.mean, np.full(16, 10.0), 16))
    margin = 2.3646 * np.sqrt(7) / 70  # Student's t with 7 degrees of freedom
    assert interval == pytest.approx(100 * np.expm1([-margin, margin]), rel=1e-3)


@pytest.mark.parametrize(("mean", "verdict"), [(12, "slower"), (10, "within noise"), (8, "faster")])
def test_times_and_rates_agree_on_the_verdict(mean, verdict):
    random = np.random.default_rng(0)
    before, after = (run_of(correlated_times(random, 1000, 0.8, each)) for each in (10, mean))
    changes = build_report([after], [before]).comparisons[0].differences
    assert [changes[key].verdict for key in ("mean_ms", "average_fps", "sim_ms")] == [verdict] * 3
    assert (changes["low_01_fps"].interval_percent, changes["low_01_fps"].verdict) == (None, "too few frames")


def test_the_gate_is_on_the_mean_frame_time():
    report = build_report([run_of([11] * 50)], [run_of([10] * 50)])
    report.check_not_slower(10)
    with pytest.raises(ComparisonError, match=r"10\.00% slower"):
        report.check_not_slower(9.9)


def test_only_real_differences_of_setup_are_warned_of():
    before, after = (run_of([10], size=size, vsync=False, started=size) for size in ("720p", "1080p"))
    (warning,) = build_report([after], [before]).comparisons[0].warnings
    assert warning == "The set-ups differ in size: 720p in the baseline, 1080p here."


def test_swap_chains_meet_their_counterparts(tmp_path):
    header = "Application,ProcessID,SwapChainAddress,FrameTime\n"
    (tmp_path / "a.csv").write_text(header + "dwm,1,0x1,16\n" * 5 + "game,2,0x2,10\n" * 3)
    (tmp_path / "b.csv").write_text(header + "game,7,0x9,15\n" * 9 + "new,8,0x3,1\n" + "dwm,1,0x1,16\n" * 2)
    report = build_report(read_log(tmp_path / "b.csv"), read_log(tmp_path / "a.csv"))
    assert [(c.name, c.slower_percent) for c in report.comparisons] == [("b.csv: game", 50), ("b.csv: dwm", 0)]
    assert "Not compared" in report.summaries[3].notes[0]


def test_the_render_scale_is_that_of_the_frames_kept(tmp_path):
    frames = records([10] * 100)
    for frame in frames[60:]:
        frame.scale = 0.5
    shrunk = write_log(tmp_path / "shrunk.csv", frames, render_scale="auto")
    full = tmp_path / "full.csv"  # without the column
    rows = write_log(full, records([10] * 100)).read_text().splitlines()
    full.write_text("\n".join([*rows[:2], *(row.rpartition(",")[0] for row in rows[2:]), ""]))

    def compared(path, skip):
        (before,), (after,) = read_log(full, skip), read_log(path, skip)
        return setup_warnings(summarise(before), summarise(after)), summarise(after).notes

    assert compared(shrunk, 0)[0] == ["The set-ups differ in scale: 1 in the baseline, 0.5 to 1 here."]
    warnings, notes = compared(shrunk, 0.7)
    assert warnings == ["The set-ups differ in scale: 1 in the baseline, 0.5 here."]
    assert "Drawn smaller and enlarged: 30 frames" in notes[-1]
    assert compared(write_log(tmp_path / "same.csv", records([10] * 100), render_scale="auto"), 0) == ([], [])
