import numpy as np
import pytest

from particles.telemetry.history import History
from particles.telemetry.record import FrameRecord


@pytest.mark.parametrize("looks_every", [1, 2, 100])
def test_figures_cover_the_last_frames_however_often_they_are_read(looks_every):
    history = History(size=4)
    for ms in range(1, 11):
        spans = [("opencl", "sim", "update", 0, ms * 500_000)] * 2
        history.add(FrameRecord(ms, ms, 0, sim_ms=ms, spans=spans if ms > 2 else [("host", "cpu", "old", 0, 9)]))
        if ms % looks_every == 0:
            history.figures()
    figures = history.figures()
    assert history.series("frametime").tolist() == [7, 8, 9, 10]
    assert np.isnan(history.series("draw")).all()
    assert (figures.fps, figures.median_ms, figures.p99_ms, figures.low_1_fps) == pytest.approx(
        (4000 / 34, 8.5, 9.97, 100)
    )
    assert (figures.stage_ms, figures.span_ms) == ({"sim": 8.5}, {("opencl", "update"): 8.5})


def test_a_pinned_snapshot_outlives_clearing():
    history = History()
    history.add(FrameRecord(0, 10, 0))
    pinned = history.figures()
    history.clear()
    assert (len(history.series("sim")), history.figures().frames) == (0, 0)
    history.add(FrameRecord(1, 20, 0))
    assert (pinned.fps, history.figures().fps) == (100, 50)
