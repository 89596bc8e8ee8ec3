"""EXR, ProRes and 16-bit PNG, hold-outs, and the length of every video."""

import io
import sys
from fractions import Fraction

import av
import numpy as np
import OpenEXR
import pytest
from PIL import Image

from particles.capture.png import encode_png
from particles.capture.recorder import Recorder
from particles.capture.request import RenderRequest
from particles.errors import InputError, MachineError
from tests.capture.helper import ball, decoded, stage
from tests.render.test_post import linear
from tests.sounds import tone, write_sound

GLOW = ball((1, 0, 0), blend="additive", color="#ff8020", brightness=6)


def channels(path):
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return {name: channel.pixels for name, channel in file.channels().items()}


def deep(path):
    """The first frame as RGBA from 0 to 1."""
    with av.open(str(path)) as container:
        return next(container.decode(video=0)).to_ndarray(format="rgba64le") / 65535


def test_an_exr_is_linear_and_premultiplied_with_passes_in_metres_and_pixels(render):
    scene = stage(ball((-1, 0, 1), (1.5, 3, 0), color="#ff802080"), GLOW, render={"exposure": 1, "tone_map": "film"})
    found = channels(render(scene, "a.exr", fps="24", passes="depth,motion,normal,emission", supersample=2))
    assert {name: str(plane.dtype) for name, plane in found.items() if plane.dtype != np.float16} == {"Z": "float32"}
    orange, smoke, glow = linear(np.array([255, 128, 32])), np.s_[32, 10], np.s_[32, 48]

    def at(place, *names):
        return [float(found[name][place]) for name in names]

    assert at(smoke, *"RGBA") == pytest.approx([*orange * 2 * 128 / 255, 128 / 255], rel=0.01)
    assert at(glow, *"RGBA") == pytest.approx([*orange * 12, 0], rel=0.01)
    assert at(glow, "emission.R", "emission.G", "emission.B") == pytest.approx(orange * 12, rel=0.01)
    assert at(smoke, "Z", "forward.u", "forward.v", "emission.R") == pytest.approx([3, 32 / 24, 64 / 24, 0], rel=0.01)
    assert at(np.s_[29, 13], "N.X", "N.Y", "N.Z") == pytest.approx([0.5, 0.44, 0.75], abs=0.05)
    assert at(np.s_[0, 0], *"RGBA", "N.Z", "Z") == pytest.approx([0, 0, 0, 0, 0, 1e30])
    backed = channels(render(scene, "a.exr", background=True))
    assert [backed[name][0, 0] for name in "RGBA"] == pytest.approx([*linear(np.array([32, 56, 96])), 1], rel=0.01)


def test_a_missing_exr_writer_names_its_install_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "OpenEXR", None)
    request = RenderRequest(tmp_path / "a.exr")
    with pytest.raises(MachineError, match="pip install openexr"):
        request.sink(request.shot())


@pytest.mark.parametrize("transparent", [pytest.param(False, marks=pytest.mark.slow), True])
def test_sixteen_bits_and_prores_show_what_eight_bits_do(render, transparent):
    scene = stage(ball((-1, 0, 0), size=1.5, color="#20c04080"), GLOW, render={"bloom": 0.3, "tone_map": "film"})

    def over_grey(pixels):
        light = linear(pixels[..., :3] * 255) * pixels[..., 3:] + 0.02 * (1 - pixels[..., 3:])
        return 255 * (1.055 * light ** (1 / 2.4) - 0.055)

    usual = over_grey(np.asarray(Image.open(render(scene, "a.png", transparent=transparent)).convert("RGBA")) / 255)
    png = render(scene, "b.png", transparent=transparent, bits=16)
    assert (png.read_bytes()[24], Image.open(png).info["srgb"]) == (16, 0)
    assert len(np.unique(deep(png)[..., 0])) > 500
    assert np.abs(over_grey(deep(png)) - usual).max() < 1.5
    movie = render(scene, "a.mov", transparent=transparent, frames=1)
    errors = np.abs(over_grey(deep(movie)) - usual)
    assert (errors.mean() < 0.5, errors[32, [2, 16, 48]].max() < 2) == (True, True), "sharp edges ring a little"
    with av.open(str(movie)) as container:
        codec, frame = container.streams.video[0].codec_context, next(container.decode(video=0))
        assert (codec.codec_tag, frame.format.name.startswith("yuva444")) == ("ap4h", transparent)
        assert (frame.colorspace, frame.color_primaries, frame.color_trc) == (1, 1, 13)


@pytest.mark.parametrize("suffix", [pytest.param(".mp4", marks=pytest.mark.slow), ".mov"])
@pytest.mark.parametrize("fps", [Fraction(24000, 1001), pytest.param(Fraction(60), marks=pytest.mark.slow)])
def test_a_video_with_sound_has_its_exact_rate_and_length(render, suffix, fps, tmp_path):
    scene = stage(ball(), timeline={"sound": write_sound(tmp_path / "a.wav", tone(440, 1))})
    with av.open(str(render(scene, f"a{suffix}", size="32x32", fps=fps, frames=7))) as container:
        video, audio = container.streams
        assert (video.frames, video.average_rate, video.duration * video.time_base) == (7, fps, 7 / fps)
        assert float(audio.duration * audio.time_base) == pytest.approx(7 / fps, abs=1e-4)
        assert container.duration / 1e6 == pytest.approx(7 / fps, abs=1e-4)


@pytest.mark.parametrize(("last", "stop"), [([5.0], None), ([], 5.0 + 1 / 60)])
def test_a_recording_that_ends_in_a_stall_keeps_its_length(graphics, tmp_path, last, stop, monkeypatch):
    monkeypatch.setattr("particles.capture.encoder_queue._MOST_WAITING", 100)
    recorder = Recorder(graphics[0], tmp_path / "a.mp4", (64, 32))
    for now in [*np.arange(61) / 60, *last]:
        recorder.add(now, (64, 32), lambda framebuffer: framebuffer.clear(0.5, 0.5, 0.5, 1))
    recorder.stop(stop)
    recorder.outcome.result()
    with av.open(io.BytesIO((tmp_path / "a.mp4").read_bytes())) as container:
        assert container.duration / 1e6 == pytest.approx(301 / 60)
    assert decoded(tmp_path / "a.mp4")[1][-1] == 5


@pytest.mark.parametrize(
    ("collider", "flags"),
    [pytest.param({"holdout": True}, {}, marks=pytest.mark.slow), ({"visible": True}, {"holdout": True})],
)
def test_a_holdout_hides_what_is_behind_it_and_stays_clear(render, collider, flags):
    box = {"kind": "box", "position": (1, 0, 0), "size": (2, 2, 0.2)} | collider
    scene = stage(ball((0, 0, -1), size=2), ball((0.75, 0.5, 1), size=0.3), collider=[box])
    found = channels(render(scene, "a.exr", passes="depth", **flags))
    places = [32, 32, 21, 44], [26, 38, 48, 44]  # beside it, behind it, in front of it, and the box alone
    assert (found["A"][places].tolist(), found["R"][places].tolist()) == ([1, 0, 1, 0], [1, 0, 1, 0])
    assert found["Z"][places] == pytest.approx([5, 1e30, 3, 1e30])


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("a.png", {"passes": "depth"}, r"--passes is for \.exr"),
        ("a.exr", {"passes": "depth,moton"}, "Did you mean 'motion'"),
        ("a.exr", {"maps": "motion"}, r"--maps is for \.sheet\.png"),
        ("a.mov", {"premultiplied": True}, "--premultiplied is for"),
        ("a.png", {"bits": 12}, "8 or 16"),
        ("a.sheet.png", {"background": True, "transparent": True}, "opaque"),
        ("a.sheet.png", {"frames": 4, "seconds": float("nan")}, "--seconds"),
        ("a.sheet.png", {"frames": 4, "seconds": 1.0, "start": -1.0}, "--start"),
        ("a.png", {"sise": "64x64"}, "Did you mean 'size'"),
    ],
)
def test_mistakes_are_named(name, flags, message, tmp_path):
    with pytest.raises(InputError, match=message):
        RenderRequest.of(tmp_path / name, **flags).shot()


def test_a_missing_writer_of_16_bit_pngs_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(MachineError, match=r"pip install av$"):
        encode_png(np.zeros((2, 2, 3), np.uint16), {})
