"""Renders beside the window. tests/ui/test_with_the_app.py compares one with the command's."""

import time

import av
import numpy as np
import pytest

import particles
from particles.errors import InputError
from particles.scene.edit import with_value
from tests.sounds import tone, write_sound


def wait(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
@pytest.mark.parametrize("keep", [True, False])
def test_stopping_keeps_the_frames_so_far_and_cancelling_keeps_the_old_file(open_app, tmp_path, keep):
    application, path = open_app().application, tmp_path / "film.mp4"
    path.write_text("old")
    application.renders.start(application.document, path, size="32x32", seconds=10_000)
    job = application.renders.job
    wait(lambda: job.share or job.finished)
    job.stop(keep=keep)
    wait(lambda: job.finished)
    assert (job.failed, application.messages, list(tmp_path.iterdir())) == (False, [job.status], [path])
    if keep:
        with av.open(str(path)) as film:
            assert f"{film.streams.video[0].frames:,} frame" in job.status
    else:
        assert path.read_text() == "old"


def test_a_mistake_is_refused_at_once_and_a_failure_is_reported(open_app, tmp_path):
    application = open_app().application
    document, renders = application.document, application.renders
    with pytest.raises(InputError, match=r"^The length -1 must come to"):
        renders.start(document, tmp_path / "a.mp4", seconds=-1)
    broken = with_value(document.scene, "force.0", {"kind": "code"}).with_trust(False)
    document.edit(broken, "Untrusted code")
    renders.start(document, tmp_path / "a.mp4", size="32x32")
    wait(lambda: renders.job.finished)
    assert renders.job.failed
    assert "trust" in str(application.messages[-1])
    assert not list(tmp_path.glob("*.mp4"))
    document.close(discard=True)


def test_any_frame_of_an_earlier_sequence_counts_as_replaced(open_app, tmp_path):
    renders = open_app().application.renders
    (tmp_path / "a-0030.png").touch()
    assert renders.replaced_by(tmp_path / "a.png", seconds=1) == tmp_path / "a-0030.png"
    assert renders.replaced_by(tmp_path / "a.png", seconds=0.25) is None


@pytest.mark.slow
def test_a_snapshot_of_arrays_is_rendered_from_its_moment_with_the_sound(open_app, tmp_path):
    sound = write_sound(tmp_path / "a.wav", tone(440, 1))
    group = {"shape": "points", "data": {"position": np.zeros((1, 3)), "velocity": np.array([[-2.0, 0, 0]])}}
    keys = {"solver": "nbody", "group": [group], "look": {"size": 1}, "timeline": {"sound": str(sound)}}
    with particles.Simulation(particles.make_scene(keys)) as sim:
        sim.step(60)
        sim.save(tmp_path / "a.snapshot")
    app = open_app()
    app.application.open_snapshot(tmp_path / "a.snapshot")
    app.settle()
    app.application.renders.start(app.application.document, tmp_path / "a.mp4", size="64x64", seconds=0.05)
    wait(lambda: app.application.renders.job.finished)
    with av.open(str(tmp_path / "a.mp4")) as film:
        assert film.streams.audio
        brightness = next(film.decode(video=0)).to_ndarray(format="gray")
    assert brightness.sum(axis=0).argmax() < 16
