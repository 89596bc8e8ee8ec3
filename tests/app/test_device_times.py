"""The hand-over's cost, from made-up timelines in ms."""

from types import SimpleNamespace
from unittest.mock import Mock

import pyopencl as cl
import pytest

from particles.app import device_times
from particles.app.device_times import DeviceTimes, TimedFrame
from particles.telemetry.record import FrameRecord

MS = 10**6


def command(start, end, status=cl.command_execution_status.COMPLETE):
    return "kernel", SimpleNamespace(times=(start * MS, end * MS), command_execution_status=status)


def frame_from(began, **commands):
    names = "simulate", "gather", "hand over", "draw"
    host = [("host", "cpu", name, (began + at) * MS, (began + at + 1) * MS) for at, name in enumerate(names)]
    return TimedFrame(FrameRecord(0, 0.0, 0, spans=host), [(stage, [each]) for stage, each in commands.items()])


@pytest.mark.parametrize(
    ("following", "sync_ms"),
    [
        (None, 3 + 20),
        (frame_from(4, sim=command(60, 70)), 3 + 20),
        (frame_from(4, sim=command(20, 35)), 3 + 5),
        (frame_from(4, sim=command(20, 90, cl.command_execution_status.RUNNING)), 3),
    ],
    ids=["alone", "the next steps come later", "they come first", "they are interrupted"],
)
def test_sync_is_the_time_in_which_the_device_did_nothing(monkeypatch, following, sync_ms):
    opencl = Mock(interval=lambda event: event.times)
    opengl = Mock(times=lambda queries, earliest: [query * MS for query in queries])
    monkeypatch.setattr(device_times, "OpenCLClock", lambda queue: opencl)
    monkeypatch.setattr(device_times, "OpenGLClock", lambda raw: opengl)
    times = DeviceTimes(None, None)
    frame = frame_from(0, sim=command(1, 15), draw=command(18, 20))
    frame.stamps = [("show", 40), ("", 44)]
    times.fill_in(frame, following)
    assert (frame.record.sim_ms, frame.record.sync_ms, frame.record.draw_ms) == (14, sync_ms, 2 + 4)
