import io
import tracemalloc
import wave

import numpy as np
import pytest
from PIL import Image

from particles.errors import SceneError
from particles.formats.readers.audio import RATE, Decoder
from particles.formats.sound import read_sound
from tests.sounds import CODECS, tone, write_sound

LATE_TONE = np.concatenate([np.zeros(88_200), tone(440, 1), np.zeros(44_100)])


@pytest.mark.parametrize("suffix", CODECS)
def test_every_format_has_its_length_and_its_waveform_in_place(tmp_path, suffix):
    sound = read_sound(write_sound(tmp_path / f"tone{suffix}", LATE_TONE))
    assert sound.duration == pytest.approx(4, abs=0.03)
    peaks = sound.peaks(0, 4, 400)
    assert np.flatnonzero(peaks[:, 1] > 0.25)[[0, -1]].tolist() == pytest.approx([200, 299], abs=1)
    assert peaks[250].tolist() == pytest.approx([-0.5, 0.5], abs=0.05)
    assert np.linalg.norm(sound.spectrum[250].astype(float)) == pytest.approx(0.5, abs=0.05)
    assert not sound.lost


@pytest.mark.parametrize("suffix", CODECS)
def test_decoding_from_the_middle_starts_at_that_moment(tmp_path, suffix):
    path = write_sound(tmp_path / f"tone{suffix}", LATE_TONE)
    samples = np.concatenate(list(Decoder(path, 1.75)))
    assert np.argmax(np.abs(samples[:, 0]) > 0.25) / RATE == pytest.approx(0.25, abs=0.002)
    assert not list(Decoder(path, 60))


@pytest.mark.parametrize(
    ("codec", "rate", "channels"), [("pcm_u8", 8000, 1), ("pcm_s24le", 96_000, 6), ("pcm_f32le", 48_000, 2)]
)
def test_any_rate_depth_and_channels(tmp_path, codec, rate, channels):
    samples = np.tile(tone(440, 1, 0.3, rate), (channels, 1))
    sound = read_sound(write_sound(tmp_path / "Tön 1.WAV".lower(), samples, rate, codec))
    assert sound.duration == pytest.approx(1, abs=0.001)
    assert sound.peaks(0, 1, 1)[0, 1] > 0.28


def test_peaks_at_any_zoom_and_outside_the_sound(tmp_path):
    path = write_sound(tmp_path / "tone.wav", LATE_TONE)
    sound = read_sound(path)
    assert read_sound(path) is sound
    assert (sound.peaks(-4, 8, 3)[:, 1] > 0.4).tolist() == [False, True, False]
    assert (sound.peaks(2.5, 2.501, 50)[:, 1] > 0.4).all()
    assert sound.peaks(0, 1000, 10)[:, 1].tolist() == pytest.approx([0.5] + [0] * 9, abs=0.02)
    assert not sound.peaks(10, 20, 5).any()
    assert not sound.peaks(2, 2, 5).any()


@pytest.mark.parametrize("samples", [np.zeros(44_100), np.zeros(3), np.array([np.nan, np.inf, 1e30] * 999)])
def test_silent_tiny_and_wild_files_give_finite_numbers(tmp_path, samples):
    sound = read_sound(write_sound(tmp_path / "odd.wav", samples, 48_000, "pcm_f32le"))
    assert np.isfinite(sound.spectrum).all()
    assert np.isfinite(sound.waveform).all()


@pytest.mark.parametrize("suffix", [".flac", ".ogg"])
def test_a_damaged_stretch_is_silence_and_the_rest_keeps_its_time(tmp_path, suffix):
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, 6 * 44_100)
    path = write_sound(tmp_path / f"hole{suffix}", np.concatenate([noise, tone(440, 1, 0.8)]))
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = bytes(3000)
    path.write_bytes(data)
    sound = read_sound(path)
    assert "damaged, and count as silence" in sound.notices[0]
    assert np.argmax(sound.peaks(0, 7, 700)[:, 1] > 0.6) == pytest.approx(600, abs=3)


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".flac"])
def test_a_file_that_was_cut_short_gives_what_is_there(tmp_path, suffix):
    path = write_sound(tmp_path / f"cut{suffix}", tone(440, 4))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 1.3 < read_sound(path).duration < 2.2


@pytest.mark.parametrize("suffix", CODECS)
@pytest.mark.parametrize("content", [b"", b"not a sound\n" * 99, b"RIFF\x24\0\0\0WAVEfmt "])
def test_what_is_no_sound_is_refused_by_name(tmp_path, suffix, content):
    (path := tmp_path / f"bad{suffix}").write_bytes(content)
    with pytest.raises(SceneError, match=f"bad{suffix}: .*(empty|damaged|no sound)"):
        read_sound(path)


def test_a_playlist_is_not_followed(tmp_path):
    write_sound(tmp_path / "other.wav", tone(440, 1))
    (path := tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(SceneError, match="isn't a sound file"):
        read_sound(path)


def _silence(path, seconds, rate):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 1, rate, 0, "NONE", ""))
        file.writeframes(b"\x80" * (seconds * rate))
    return path


def test_too_long_a_sound_is_refused(tmp_path):
    with pytest.raises(SceneError, match="longer than the limit of 3 hours"):
        read_sound(_silence(tmp_path / "long.wav", 4 * 3600, 1000))


def test_the_samples_are_never_all_in_memory(tmp_path):
    read_sound(_silence(tmp_path / "imports.wav", 1, 8000))
    path = _silence(tmp_path / "long.wav", 180, 8000)
    tracemalloc.start()
    read_sound(path)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < 180 * RATE * 8 / 3


def _tagged(data):
    """With an ID3v2 tag in front that holds a cover, and an ID3v1 tag behind."""
    cover = io.BytesIO()
    Image.new("RGB", (4, 4)).save(cover, "PNG")
    picture = b"\0image/png\0\3\0" + cover.getvalue()
    frame = b"APIC" + len(picture).to_bytes(4) + bytes(2) + picture
    return b"ID3\3\0\0\0\0" + bytes(divmod(len(frame), 128)) + frame + data + b"TAG" + b"\xe9" * 125


def _streamed(data):
    """As a recorder that couldn't go back leaves a WAV: without its sizes."""
    at = data.index(b"data") + 4
    return data[:4] + b"\xff" * 4 + data[8:at] + b"\xff" * 4 + data[at + 4 :]


@pytest.mark.parametrize(
    ("suffix", "name", "change", "seconds"),
    [
        (".mp3", "tagged.mp3", _tagged, 2),
        (".wav", "streamed.wav", _streamed, 2),
        (".mp3", "misnamed.wav", bytes, 2),
        (".mp3", "JOINED.MP3", lambda data: data * 2, 4),
        (".ogg", "joined.ogg", lambda data: data * 2, 4),
    ],
)
def test_files_as_other_programs_leave_them(tmp_path, suffix, name, change, seconds):
    (path := tmp_path / name).write_bytes(change(write_sound(tmp_path / f"plain{suffix}", tone(440, 2)).read_bytes()))
    sound = read_sound(path)
    assert sound.duration == pytest.approx(seconds, abs=0.12)
    assert sound.lost < 0.03  # one frame, where two MP3s meet
