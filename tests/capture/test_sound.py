from fractions import Fraction

import av
import numpy as np
import pytest

import particles
from particles.capture.encoder_queue import Picture
from particles.capture.offline import render_frames
from particles.capture.progress import JobProgress
from particles.capture.request import RenderRequest
from particles.capture.video import Video
from particles.editing.opening import open_source
from particles.formats.soundtrack import Soundtrack
from particles.inputs.follower import Playhead
from tests.sounds import tone, write_sound

BEEPS = [0.2, 0.7, 1.3]


@pytest.fixture
def scene(tmp_path):
    samples = np.zeros(66_150)
    for beep in BEEPS:
        samples[round(beep * 44_100) :][:2205] = tone(1000, 0.05)
    keys = {
        "timeline": {"sound": write_sound(tmp_path / "beeps.mp3", samples)},
        "emitter": [{"rate": 0, "scatter": 2, "look": {"size": 0.2}}],
        "binding": [{"target": "emitter.0.burst", "follow": "onsets", "range": [0, 50]}],
    }
    return particles.make_scene(keys)


@pytest.fixture
def render(graphics, tmp_path):
    def run(scene, name="a.mp4", saved=None, **flags):
        request = RenderRequest(tmp_path / name, "32x32", **{"fps": "10"} | flags)
        shot = request.shot()
        render_frames(*graphics, scene, saved, shot, request.sink(shot), JobProgress())
        return request.path

    return run


def heard(path):
    """When each beep begins, and how long the sound is."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
        samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    loud = np.flatnonzero(np.abs(samples) > 0.2) / 48_000
    return loud[np.diff(loud, prepend=-1) > 0.02].tolist(), len(samples) / 48_000


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_a_video_has_the_sound_in_its_place_and_silence_after_it(render, scene, name):
    beeps, length = heard(render(scene, name, seconds=2, fps="29.97"))
    assert beeps == pytest.approx(BEEPS, abs=0.002)
    assert length == pytest.approx(2, abs=0.025)


def test_a_later_start_and_a_range_take_their_own_part_of_it(render, scene):
    assert heard(render(scene, start=0.5, seconds=1))[0] == pytest.approx([0.2, 0.8], abs=0.002)
    assert heard(render(scene, start=0.5, seconds=1, part="12-14"))[0] == pytest.approx([0.1], abs=0.002)


def test_a_snapshot_carries_on_with_the_sound(render, scene, tmp_path):
    with particles.Simulation(scene) as sim:
        sim.seek(0.6)
        sim.save(tmp_path / "a.snapshot")
    document, saved = open_source(tmp_path / "a.snapshot")
    assert heard(render(document.scene, saved=saved, seconds=1))[0] == pytest.approx([0.1, 0.7], abs=0.002)
    document.close()


def test_a_late_sound_repeats(render, scene):
    timeline = scene.timeline.model_copy(update={"sound_start": 0.4, "sound_loop": True})
    beeps, _ = heard(render(scene.model_copy(update={"timeline": timeline}), seconds=2.2))
    assert beeps == pytest.approx([0.2, 0.6, 1.1, 1.7, 2.1], abs=0.002)


@pytest.mark.parametrize(("name", "flags"), [("a.gif", {}), ("a.mp4", {"mute": True})])
def test_a_gif_and_a_muted_video_have_none(render, scene, name, flags):
    with av.open(str(render(scene, name, frames=2, **flags))) as container:
        assert [stream.type for stream in container.streams] == ["video"]


def test_a_render_split_by_ranges_equals_the_whole(graphics, scene, tmp_path):
    def shoot(part):
        pictures, shot = [], RenderRequest(tmp_path / "a.mp4", "32x32", "24", 1.0, part=part).shot()
        render_frames(*graphics, scene, None, shot, pictures.extend, JobProgress())
        return [picture.pixels for picture in pictures]

    whole = shoot(None)
    assert not np.array_equal(whole[4], whole[8])
    assert np.array_equal(shoot("0-9") + shoot("10-23"), whole)


def test_a_live_recording_keeps_its_sound_through_dropped_pictures_and_pauses(scene, tmp_path):
    track, black = Soundtrack.of(scene), np.zeros((16, 16, 4), np.uint8)
    playheads = {n: Playhead(track, n / 10, 1.0) for n in (0, 4)} | {5: None}
    playheads |= {n: Playhead(track, (n - 1) / 10, 1.0) for n in (6, 9)}
    Video(tmp_path / "a.mp4", Fraction(10), sound=playheads.get)(Picture(n, black) for n in playheads)
    assert heard(tmp_path / "a.mp4")[0] == pytest.approx([0.2, 0.8], abs=0.002)


def test_the_timeline_gives_a_video_its_length(tmp_path):
    assert len(RenderRequest(tmp_path / "a.mp4", fps="10", start=1).shot(4).frames) == 30
    assert len(RenderRequest(tmp_path / "a.mp4", fps="10", seconds=1).shot(4).frames) == 10
    assert len(RenderRequest(tmp_path / "a.png").shot(4).frames) == 1
