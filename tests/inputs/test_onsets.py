import numpy as np
import pytest

from particles.formats.listening import find_onsets
from particles.formats.sound import read_sound
from particles.resources import SCENES
from tests.sounds import drums, tone, write_sound

WHOLE = (20, 20_000)
NOISE = np.random.default_rng(1).normal(size=8 * 44_100)
UNEVEN = np.cumsum(np.random.default_rng(2).uniform(0.12, 0.6, 20)).round(3).tolist()


@pytest.fixture
def onsets(tmp_path):
    def find(samples, band=WHOLE, suffix=".wav"):
        sound = read_sound(write_sound(tmp_path / f"sound{suffix}", samples))
        return find_onsets(sound.spectrum, band, 0.5)[0].tolist()

    return find


@pytest.mark.parametrize("suffix", [".wav", ".mp3"])
def test_drums_are_found_within_a_frame_through_noise_and_a_held_note(onsets, suffix):
    samples = drums(UNEVEN, 8) + 0.03 * NOISE + tone(220, 8, 0.1)
    assert onsets(samples, suffix=suffix) == pytest.approx(UNEVEN, abs=1 / 60)


def test_clicks(onsets):
    samples = np.zeros(8 * 44_100)
    samples[(np.array(UNEVEN) * 44_100).astype(int)] = 1
    assert onsets(samples) == pytest.approx(UNEVEN, abs=1 / 60)


def test_a_quiet_verse_has_its_beats_too(onsets):
    beats = np.arange(0, 10, 0.5).tolist()
    found = onsets(drums(beats, 10, loudness=[0.1] * 10 + [0.8] * 10))
    assert found[:7] + found[-10:] == pytest.approx(beats[:7] + beats[-10:], abs=1 / 60)


def test_notes_that_follow_without_a_gap_begin_but_do_not_end(onsets):
    notes = [np.zeros(22_050), *(tone(hertz, 0.5) for hertz in (440, 660, 880, 550)), np.zeros(22_050)]
    assert onsets(np.concatenate(notes)) == pytest.approx([0.5, 1, 1.5, 2], abs=0.021)


def test_what_only_goes_on_has_one_onset_and_silence_none(onsets):
    time = np.arange(3 * 44_100) / 44_100
    vibrato = 0.5 * np.sin(2 * np.pi * 440 * time + 2 * np.sin(2 * np.pi * 6 * time))
    assert [len(onsets(samples)) for samples in (tone(100, 3), 0.2 * NOISE, vibrato, 0 * time)] == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("band", "sensitivity", "beats"),
    [
        ((30, 150), 0.5, [beat for beat in range(32) if beat not in (15, 30, 31)]),
        ((2500, 5000), 0.25, range(1, 32, 2)),
        ((7000, 16_000), 0.5, np.arange(0.5, 32)),
    ],
)
def test_bands_tell_the_kick_the_clap_and_the_hi_hat_apart_in_a_full_mix(band, sensitivity, beats):
    times, _ = find_onsets(read_sound(SCENES / "visualiser-music.ogg").spectrum, band, sensitivity)
    assert times.tolist() == pytest.approx([beat / 2 for beat in beats], abs=1 / 60)
