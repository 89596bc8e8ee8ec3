"""What the frame timer counts as the host's own work."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from particles.app.timer import FrameTimer
from particles.interop.contexts import close_context, headless_context
from particles.interop.gl import RawGL

PAUSE_MS = 200


@pytest.fixture
def timed(runtime):
    gl = headless_context()

    def frame(work):
        records = []
        with closing(FrameTimer(RawGL(gl), runtime, records.append)) as timer:
            work()
            timer.lap("simulate", "sim")
            timer.end_frame()
            timer.drain()
        return records[0]

    yield frame
    close_context(gl)


def slow_download(runtime, monkeypatch):
    array = runtime.zeros(1, "f4")
    monkeypatch.setattr("pyopencl.enqueue_copy", lambda *_: time.sleep(PAUSE_MS / 1000))
    return lambda: runtime.download(array)


def test_a_solver_s_wait_for_the_device_is_no_work(runtime, timed, monkeypatch):
    record = timed(slow_download(runtime, monkeypatch))
    assert record.wait_ms >= PAUSE_MS
    assert record.cpu_ms == pytest.approx(record.frametime_ms - record.wait_ms)


def test_another_thread_s_wait_takes_nothing_off_the_work(runtime, timed, monkeypatch):
    download = slow_download(runtime, monkeypatch)
    with ThreadPoolExecutor() as pool:
        assert timed(lambda: pool.submit(download).result()).cpu_ms >= PAUSE_MS


def test_the_garbage_collector_ignores_a_frame_s_spans(runtime, timed):
    spans = timed(lambda: runtime.zeros(1, "f4")).spans
    gc.collect()
    assert {track for track, *_ in spans} == {"host", "opencl"}
    assert not any(map(gc.is_tracked, spans))
