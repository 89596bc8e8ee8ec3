"""The writers of pictures, fed with made-up ones."""

import json
import threading
from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from particles.capture.encoder_queue import EncoderQueue, Picture
from particles.capture.request import RenderRequest
from particles.capture.sequence import Sequence
from particles.errors import InputError, MachineError
from tests.capture.helper import decoded, disk_with_room_for

BARS = np.uint8([[0, 0, 0], [255, 255, 255], [230, 30, 20], [20, 200, 60], [30, 50, 240], [32, 56, 96]])


def write(path, frames, **flags):
    height, width = frames[0].shape[:2]
    order = RenderRequest(path, size=f"{width}x{height}", frames=len(frames), **flags)
    order.sink(order.shot())(Picture(number, pixels) for number, pixels in enumerate(frames))


def bars(height=32, extra=0):
    row = np.pad(np.repeat(BARS, 16, axis=0), ((0, extra), (0, 1)), constant_values=255)
    return np.tile(row, (height, 1, 1))


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
@pytest.mark.parametrize("odd", [0, 1])
def test_a_video_is_tagged_bt709_and_holds_bt709(suffix, odd, tmp_path):
    write(tmp_path / f"a{suffix}", [bars(32 + odd, odd)] * 3, fps="25")
    with av.open(str(tmp_path / f"a{suffix}")) as container:
        frame = next(container.decode(video=0))
        codec = container.streams.video[0].codec_context
        assert (frame.colorspace, codec.color_primaries, codec.color_trc, frame.color_range) == (1, 1, 13, 1)
        assert container.duration == 120_000
    assert (frame.width, frame.height) == (96 + odd, 32 + odd)
    planes = [
        np.frombuffer(plane, np.uint8)[(np.arange(8, 96, 16) * plane.width) // frame.width] for plane in frame.planes
    ]
    luma, blue, red = (planes[0] - 16.0) / 219, (planes[1] - 128.0) / 224, (planes[2] - 128.0) / 224
    shown = np.stack([luma + 1.5748 * red, luma - 0.1873 * blue - 0.4681 * red, luma + 1.8556 * blue], axis=1)
    assert np.abs(255 * shown - BARS).max() < 3


@pytest.mark.parametrize(("suffix", "fps"), [(".mp4", "29.97"), (".webm", "60"), (".gif", "30")])
def test_every_frame_is_there_on_time_and_every_run_writes_the_same_bytes(suffix, fps, tmp_path):
    frames = [np.roll(bars(), 4 * (index // 2), axis=1) for index in range(30)]  # each comes twice
    for name in "ab":
        write(tmp_path / f"{name}{suffix}", frames, fps=fps)
    pixels, times = decoded(tmp_path / f"a{suffix}")
    assert np.abs(pixels.astype(int) - frames).mean(axis=(1, 2, 3)).max() < 8
    np.testing.assert_allclose(np.array(times, float), np.arange(30) / float(fps), atol=0.0051)
    assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


def test_transparency_survives_and_leaves_nothing_behind(tmp_path):
    frames = np.zeros((3, 32, 96, 4), np.uint8)
    for index, frame in enumerate(frames):
        frame[:16, 32 * index : 32 * index + 32] = 250, 120, 20, 255
        frame[16:, 32 * index : 32 * index + 32] = 20, 120, 250, 64
    frames[0] = 255
    for suffix in (".webm", ".gif"):
        write(tmp_path / f"a{suffix}", frames, transparent=True)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.info["loop"] == 0
        from_gif = np.array([frame.convert("RGBA") for frame in ImageSequence.Iterator(gif)])
    for pixels in (from_gif, decoded(tmp_path / "a.webm", "libvpx-vp9")[0]):
        cover = [alpha[..., 3].reshape(3, 2, 16, 3, 32).mean(axis=(2, 4)) for alpha in (pixels, frames)]
        np.testing.assert_allclose(*cover, atol=3)


def test_a_sheet_runs_across_and_then_down(tmp_path):
    write(tmp_path / "a.sheet.png", [np.full((16, 20, 4), 10 + n, np.uint8) for n in range(5)], transparent=True)
    with Image.open(tmp_path / "a.sheet.png") as sheet:
        assert np.asarray(sheet)[::16, ::20, 3].tolist() == [[10, 11, 12], [13, 14, 0]]
        assert json.loads(sheet.info["flipbook"]) == {"columns": 3, "rows": 2, "frames": 5, "fps": 32}


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov", "a.gif", "a.sheet.png", "a-#.png", "a-#.exr"])
def test_a_full_disk_is_a_message_and_keeps_the_old_file(name, tmp_path):
    old = tmp_path / name.replace("#", "0")
    old.write_text("old")
    noise = np.random.default_rng(0).integers(256, size=(4, 64, 64, 4), dtype=np.uint8)
    with pytest.raises(MachineError, match=r"can't be written.*Nothing was replaced"), disk_with_room_for(4096):
        write(tmp_path / name, noise.astype(np.float16) if name.endswith(".exr") else noise)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_part_of_a_sheet_does_not_replace_a_whole_one(tmp_path):
    (tmp_path / "a.sheet.png").write_text("old")
    order = RenderRequest(tmp_path / "a.sheet.png", "96x32", frames=4)
    order.sink(order.shot())(Picture(number, bars()) for number in range(3))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_abandoned_video_leaves_nothing(tmp_path):
    order = RenderRequest(tmp_path / "a.mp4")
    with closing(EncoderQueue(order.sink(order.shot()))) as encoder:
        for number in range(20):
            encoder.put(Picture(number, bars()))
    assert not list(tmp_path.iterdir())


def test_the_relay_holds_few_frames_and_passes_on_a_failure():
    release = threading.Event()

    def stuck(pictures):
        release.wait()
        raise MachineError("full")

    with closing(EncoderQueue(stuck)) as encoder:
        for number in range(8):
            encoder.put(Picture(number, bars()))
        assert encoder.full
        release.set()
        with pytest.raises(MachineError, match="full"):
            encoder.put(Picture(8, bars()))


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("a.png", "a-0012.png"),
        ("a_###_b.png", "a_012_b.png"),
        ("a%05d.png", "a00012.png"),
        ("a%d.png", "a12.png"),
        ("#1 take 50%.png", "#1 take 50%-0012.png"),
    ],
)
def test_sequence_names(pattern, name, tmp_path):
    assert Sequence(tmp_path / "##" / pattern)[12] == tmp_path / "##" / name


@pytest.mark.parametrize(
    ("name", "flags", "frames"),
    [
        ("a.png", {"start": 2.0}, range(120, 121)),
        ("a.png", {"seconds": 0.1, "fps": "30"}, range(3)),
        ("a.MP4", {"seconds": 2.3, "fps": "50", "start": 0.7}, range(35, 150)),
        ("a.webm", {"seconds": 100.1, "fps": "29.97"}, range(3000)),
        ("a.gif", {}, range(100)),
    ],
)
def test_seconds_times_fps_frames(name, flags, frames, tmp_path):
    assert RenderRequest(tmp_path / name, **flags).shot().part == frames
    assert RenderRequest(tmp_path / name, fps="23.976").shot().fps == Fraction(24000, 1001)


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("a.avi", {}, r"Use one of \.gif, \.mp4"),
        ("long" * 70 + "/a.mp4", {}, "can't be written"),
        ("long" * 70 + "/a.png", {"frames": 2}, "can't be written"),
        ("taken.png", {"frames": 9}, r"taken-0007\.png: is there already"),
        *(("a.mp4", {"fps": fps}, "--fps must be") for fps in ("0", "-1", "nan", "1/0", "1e999", "fast", "")),
        *(("a.mp4", {"seconds": seconds}, "--seconds") for seconds in (0.0, -1.0, 0.001, 1e300, np.nan, np.inf)),
        ("a.mp4", {"start": -1.0}, "--start"),
        ("a.mp4", {"frames": 0}, "--frames must be"),
        ("a.mp4", {"frames": 1, "seconds": 1.0}, "not both"),
        ("a.mp4", {"part": "250-300"}, "render's frames, 0-299"),
        ("a.mp4", {"part": "9-3"}, "--range"),
        ("a.mp4", {"part": "1:3"}, "FIRST-LAST"),
        ("a.mp4", {"transparent": True}, "no transparency"),
        ("a.mp4", {"size": "8200x100"}, "at most 8192"),
        ("a.mp4", {"size": "7680x4320", "supersample": 3}, "23040x12960"),
        ("a.mp4", {"motion_blur": 0}, "--motion-blur"),
        ("a.mp4", {"shutter": np.nan}, "--shutter"),
        ("a.mp4", {"fade": 1.0}, "needs --loop"),
        ("a.mp4", {"fade": 6.0, "loop": True}, "must fit"),
        ("a.mp4", {"crf": 52}, "--crf must be"),
        ("a.gif", {"crf": 20}, "--crf is for"),
        ("a.gif", {"fps": "60"}, "at most 50"),
        ("a.png", {"columns": 4}, r"\.sheet\.png"),
        ("a.sheet.png", {"size": "4096x4096"}, "32768x32768"),
    ],
)
def test_mistakes_show_before_any_work(name, flags, message, tmp_path):
    (tmp_path / "taken-0007.png").write_text("mine")
    order = RenderRequest(tmp_path / name, **flags)
    with pytest.raises(InputError, match=message):
        order.sink(order.shot())
