import numpy as np
import pytest

from particles.telemetry.history import History
from particles.telemetry.reader import read_log
from particles.telemetry.report import build_report
from particles.telemetry.run import Run
from particles.telemetry.statistics import find_stutters, low_fps
from particles.telemetry.summary import summarise
from tests.telemetry.helper import records, run_of, write_log


def test_four_frames_by_hand():
    summary = summarise(run_of([10, 40, 20, 30]))
    assert (summary.frames, summary.average_fps, summary.median_ms, summary.seconds) == (4, 40, 25, pytest.approx(0.1))
    assert summary.p99_ms == pytest.approx(39.7)  # rank 0.99 × 3 = 2.97, between 30 and 40
    assert summary.low_1_fps == summary.low_01_fps == 25


def test_one_frame_is_enough():
    summary = summarise(run_of([8]))
    assert (summary.average_fps, summary.p99_ms, summary.low_01_fps, summary.stutters) == (125, 8, 125, 0)


@pytest.mark.parametrize(
    ("frames", "one_in", "slowest"), [(100, 100, 1), (101, 100, 2), (700, 100, 7), (1000, 1000, 1), (1001, 1000, 2)]
)
def test_the_lows_round_their_number_of_frames_up(frames, one_in, slowest):
    times = np.random.default_rng(0).permutation(np.arange(1.0, frames + 1))
    assert low_fps(times, one_in) == pytest.approx(1000 / (frames - (slowest - 1) / 2))


def test_a_stutter_is_a_spike_not_a_new_rate_or_a_jitter():
    times = np.array([10.0] * 50 + [30.0] * 50 + [0.2] * 50)
    times[[0, 20, 25, 70, 80, 130]] = [21, 20, 21, 61, 50, 1.1]
    assert find_stutters(times).tolist() == [0, 25, 70]


@pytest.mark.parametrize("stage", ["cpu", "sim", "sync", "draw", "wait"])
def test_a_planted_stall_is_blamed_on_its_stage_and_frame(stage):
    frames = records([10] * 100, wait_ms=9.0)
    for column in {"frametime", stage, "cpu" if stage == "cpu" else "wait"}:
        setattr(frames[40], f"{column}_ms", getattr(frames[40], f"{column}_ms") + 50)
    (stutter,) = summarise(Run.from_records("a", frames)).worst_stutters
    assert (stutter.frame, stutter.stage, stutter.stage_frame) == (40, stage, 40)


def test_a_device_stall_that_the_host_meets_later_is_traced_back():
    frames = records([10] * 100, wait_ms=9.0)
    frames[40].draw_ms += 50
    frames[42].frametime_ms, frames[42].wait_ms = 60, 59
    frames[70].frametime_ms = 40
    stutters = summarise(Run.from_records("a", frames)).worst_stutters
    assert [(s.frame, s.stage, s.stage_frame) for s in stutters] == [(42, "draw", 40), (70, None, None)]


def test_the_bottleneck_is_the_longest_stage_unless_the_frame_is_mostly_idle():
    frames = records([10] * 5)
    busy = summarise(Run.from_records("a", frames))
    assert busy.bottleneck == "The bottleneck is simulation (sim_ms): 6 ms of the average 10 ms frame (60%)."
    for record in frames:
        record.frametime_ms = 50
    idle = summarise(Run.from_records("a", frames))
    assert (busy.bottleneck_stage, idle.bottleneck_stage) == ("sim", "wait")


def test_a_drag_is_one_change_with_its_final_value():
    frames = records([10] * 200)
    for frame in [*range(10, 90), 190]:
        frames[frame].event = f"drag = {frame}"
    events = summarise(Run.from_records("a", frames)).events
    assert [(event.frame, event.text) for event in events] == [(10, "drag = 89"), (190, "drag = 190")]


def test_stage_times_are_per_frame_when_frames_outnumber_steps(tmp_path):
    frames = records([10] * 40)
    for record in frames:
        record.draw_ms = 4
        if record.frame % 4:
            record.steps, record.sim_ms = 0, None
    history = History()
    for record in frames:
        history.add(record)
    (logged,) = read_log(write_log(tmp_path / "a.csv", frames))
    for run in logged, Run.from_records("a", frames):
        summary = summarise(run)
        assert (summary.stage_ms["sim"], summary.bottleneck_stage) == (1.5, "draw")
        assert build_report([run], [run_of([10] * 40)]).comparisons[0].differences["sim_ms"].percent == -75
    assert history.figures().stage_ms["sim"] == 1.5
