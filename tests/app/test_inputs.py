import time

import av
import numpy as np
import pytest

from particles.editing.document import Document
from particles.errors import MachineError
from particles.inputs import devices
from particles.scene.model import Scene
from tests.sounds import write_sound

KNOB = {"target": "emitter.0.rate", "source": "midi", "range": [0, 1270]}
PAD = {"target": "emitter.0.burst", "source": "midi", "message": "note", "follow": "onsets", "range": [0, 1000]}


@pytest.fixture
def singing(tmp_path):
    """Its sound's samples say what time it is, in tens of seconds."""
    clock = write_sound(tmp_path / "clock.wav", np.arange(480_000) / 480_000, 48_000, "pcm_f32le")
    return Document(Scene(emitter=[{"rate": 10}], timeline={"sound": clock}))


@pytest.fixture
def playable():
    return Document(Scene(emitter=[{"rate": 0, "lifetime": 9}], binding=[KNOB, PAD], timeline={"end": 1}))


def test_the_window_plays_from_the_playhead_and_is_silent_while_paused(open_app, singing, sound_devices):
    app = open_app(singing, lockstep=False)
    application = app.application
    for moment in (3.0, 1.0):
        application.paused = False
        application.playback.seek(moment)
        while application.playback.reached is not None:
            app.play()
        assert sound_devices["speakers"].pull(480)[0, 0] * 10 == pytest.approx(moment, abs=0.02)
        application.paused = True
        app.play()
        assert not sound_devices["speakers"].pull(480).any()


def test_without_speakers_the_scene_plays_on_and_says_so_once(open_app, singing, monkeypatch):
    def refuse(*_):
        raise MachineError("The speakers can't be opened.")

    monkeypatch.setattr(devices, "open_device", refuse)
    app = open_app(singing, lockstep=False)
    while app.application.time < 0.1:
        app.play()
    assert [text for text in app.application.messages if "speakers" in text] == [
        "The speakers can't be opened. The scene plays on without its sound."
    ]


def test_a_muted_window_opens_no_device_and_still_records_the_sound(
    open_app, singing, sound_devices, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    app = open_app(singing, lockstep=False, mute=True)
    app.application.playback.seek(5.0)
    app.application.toggle_video()
    path = app.application.video_path
    while app.application.time < 5.3:
        app.play()
        time.sleep(0.01)
    app.application.outputs.close()
    with av.open(str(path)) as container:
        assert max(frame.to_ndarray().max() for frame in container.decode(audio=0)) > 0.4
    assert not sound_devices


def test_live_inputs_act_on_the_particles_and_a_seek_replays_without_them(open_app, playable, midi):
    app = open_app(playable, midi=True)
    app.application.player.runner.timeline.enable()
    midi.send(0xB0, 1, 60)
    midi.send(0x90, 36, 127)
    app.play(45)
    assert len(app.read()) == 1000 + 450
    app.application.playback.seek(0.6)
    app.application.paused = True
    while app.application.playback.reached is not None:
        app.play()
    assert len(app.read()) == 0


def test_a_recording_ends_with_the_loop_and_then_replays(open_app, playable, midi):
    app = open_app(playable, midi=True)
    app.application.inputs.live.recording = True
    for frame in range(60):
        midi.send(0xB0, 1, frame)
        if frame == 20:
            midi.send(0x90, 36, 127)
        app.play()
    performed = len(app.read())
    while app.application.inputs.live.recording:
        app.play()
    app.settle()
    app.application.player.runner.timeline.seek(1.0, afresh=True)
    assert len(app.read()) == pytest.approx(performed, abs=2)
    assert performed > 1250
