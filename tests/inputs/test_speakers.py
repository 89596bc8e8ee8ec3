import time

import miniaudio
import numpy as np
import pytest

from particles.errors import MachineError
from particles.formats.soundtrack import Soundtrack
from particles.inputs import devices
from particles.inputs.devices import open_device
from particles.inputs.follower import Playhead, SpeedGauge
from particles.inputs.microphone import Microphone
from particles.inputs.speakers import Speakers
from tests.sounds import write_sound

RATE, LENGTH = 48_000, 10


@pytest.fixture
def clock(tmp_path):
    """A sound whose samples say what time it is."""
    return Soundtrack(write_sound(tmp_path / "clock.wav", np.arange(LENGTH * RATE) / LENGTH / RATE, RATE, "pcm_f32le"))


@pytest.fixture
def play(clock, sound_devices):
    """Plays frames at 50 a second, and returns by how much the sound was ahead in each."""
    speakers, gauge, now = Speakers(), SpeedGauge(), [0.0]

    def run(positions, speed, samples=960):
        ahead = []
        for position in positions:
            now[0] += 0.02
            speakers.follow(Playhead(clock, position, gauge.measure(now[0], position, speed)))
            ahead.append(sound_devices["speakers"].pull(samples)[0, 0] * LENGTH - position)
        return np.array(ahead)

    yield run
    speakers.close()


def test_it_plays_in_step_through_pauses_seeks_loops_and_changes_of_speed(play):
    frames = np.arange(40) * 0.02
    assert np.abs(play(frames, 1)).max() < 1e-4
    assert play([0.8] * 3, 0).tolist() == pytest.approx([-0.8] * 3)  # silence
    for start, speed in [(0.8, 1), (6, 1), (0, 1), (2, 0.25), (2.2, 2), (3.8, 1), (4.45, 1), (5.25, 0.5)]:
        assert np.abs(play(start + frames * speed, speed)).max() < 0.03, (start, speed)


def test_it_slows_down_with_a_scene_that_cannot_keep_up(play):
    positions = np.arange(400) * 0.02 * 0.6
    ahead = play(positions, 1)
    assert np.abs(ahead[-200:]).max() < 0.04
    assert (np.diff(ahead + positions) > 0).all()  # it never stutters


def test_a_device_whose_clock_is_off_stays_in_step(play):
    assert np.abs(play(np.arange(450) * 0.02, 1, samples=965)).max() < 0.04


def test_the_real_library_takes_and_gives_samples_on_its_silent_device(clock, monkeypatch):
    for name in ("PlaybackDevice", "CaptureDevice"):
        make = getattr(miniaudio, name)
        silent = {"backends": [miniaudio.Backend.NULL]}
        monkeypatch.setattr(
            miniaudio, name, lambda *given, make=make, silent=silent, **more: make(*given, **more | silent)
        )
    monkeypatch.setattr(devices, "open_device", open_device)
    speakers, microphone, deadline = Speakers(), Microphone(), time.monotonic() + 20
    speakers.follow(Playhead(clock, 0, 1))
    while (speakers._queue or not microphone._frames) and time.monotonic() < deadline:
        time.sleep(0.02)
        microphone.update()
    assert not speakers._queue
    assert microphone._frames
    assert microphone.level((20, 20_000)) == 0
    speakers.close()
    microphone.close()


def test_no_device_is_a_clear_error(clock, monkeypatch):
    monkeypatch.setattr(miniaudio, "get_enabled_backends", lambda: {miniaudio.Backend.WEBAUDIO, miniaudio.Backend.NULL})
    monkeypatch.setattr(devices, "open_device", open_device)
    with pytest.raises(MachineError, match="speakers can't be opened"):
        Speakers().follow(Playhead(clock, 0, 1))
