"""The overlay's video and snapshot buttons."""

import threading
import time
from contextlib import closing

import numpy as np
import pytest

from particles.app.application import Application
from particles.app.offscreen import Offscreen
from particles.app.options import Options
from particles.capture.recorder import Recorder
from particles.editing.document import Document
from particles.errors import MachineError, SceneError
from tests.capture.helper import decoded, same_state

SIZE = 65, 49


@pytest.fixture
def application(graphics, sparks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (
        closing(Offscreen(graphics[0], SIZE)) as surface,
        closing(Application(*graphics, SIZE, Document.open(sparks), Options(headless=True))) as application,
    ):

        def run(frames):
            for _ in range(frames):
                application.draw(surface.framebuffer, SIZE)
                assert graphics[0].fbo is surface.framebuffer
                surface.framebuffer.clear(0, 1, 0)  # as the overlay would, draw over the scene
                application.player.timer.end_frame()

        application.run = run
        yield application


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_recording_has_the_scene_and_not_the_overlay(application):
    application.toggle_video()
    path = application.video_path
    application.run(12)
    application.toggle_video()
    until(lambda: len(application.messages) == 2)
    frames = decoded(path)[0]
    assert application.video_path is None
    assert application.messages[1].startswith(f"Saved {len(frames)} frames to {path}")
    assert frames.shape[1:] == (48, 64, 4)
    np.testing.assert_allclose(frames[:, 0, 0, :3] - np.array([0x20, 0x38, 0x60]), 0, atol=6)


def test_a_failed_recording_says_so_and_the_app_runs_on(application, monkeypatch):
    def fail(*_):
        raise MachineError("The disk is full.")

    monkeypatch.setattr("particles.capture.video.Video.__call__", fail)
    application.toggle_video()
    until(lambda: application.run(1) or application.video_path is None)
    assert str(application.messages[-1]) == "The disk is full."


def test_a_recording_keeps_to_the_clock_through_a_resize(graphics, tmp_path):
    recorder = Recorder(graphics[0], tmp_path / "a.mp4", (64, 32))
    for now, size in ((5.0, (64, 32)), (5.001, (64, 32)), (5.1, (64, 32)), (5.5, (16, 16))):
        recorder.add(now, size, lambda framebuffer: framebuffer.clear(1, 1, 1, 1))
    recorder.stop()
    recorder.outcome.result()
    frames, times = decoded(tmp_path / "a.mp4")
    assert [float(moment) for moment in times] == [0, 0.1, 0.5]
    np.testing.assert_allclose(frames[:, 16, [4, 32], 0], [[255, 255], [255, 255], [0, 255]], atol=3)


def test_a_slow_encoder_costs_frames_and_never_stalls_the_window(graphics, tmp_path, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr("particles.capture.video.Video.__call__", lambda *_: release.wait(60))
    recorder = Recorder(graphics[0], tmp_path / "a.mp4", (16, 16))
    for frame in range(30):
        recorder.add(frame / 60, (16, 16), lambda framebuffer: framebuffer.clear())
    recorder.stop()
    release.set()
    assert (recorder.frames, recorder.dropped) == (8, 22)


def test_snapshots_are_saved_with_the_users_camera_and_opened(application, tmp_path):
    engine = application.player.engine
    application.run(10)
    application.navigation.zoom(2)
    application.run(1)
    expected, view = engine.read(), application.view
    application.save_snapshot()
    application.save_snapshot()
    until(lambda: len(application.messages) == 2)
    first, _ = tmp_path.glob("*.snapshot")
    application.run(5)

    (tmp_path / "bad.snapshot").write_text("no")
    with pytest.raises(SceneError, match="isn't a snapshot"):
        application.open_snapshot(tmp_path / "bad.snapshot")
    application.open_snapshot(first)
    until(application.follow_edits)
    assert (application.problem, engine.steps) == ("", 11)
    assert same_state(engine.read(), expected)
    application.run(1)
    assert application.view == view
    application.restart()
    until(application.follow_edits)
    assert engine.steps == 0
