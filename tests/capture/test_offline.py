import subprocess
import sys
from contextlib import closing
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from particles.app.offscreen import Offscreen
from particles.app.player import Player
from particles.capture.offline import render_frames
from particles.capture.progress import JobProgress
from particles.capture.request import RenderRequest
from particles.formats.scene_file import scene_from_text
from particles.formats.settings import apply_setting
from particles.formats.snapshot.file import read_snapshot, write_snapshot
from particles.scene.edit import with_values
from tests.capture.helper import SOLVERS, SPARKS, bundled, decoded
from tests.render.test_post import linear
from tests.systems import CTRL_C, INTERRUPTIBLE, needs_console


def sparks_with(*settings):
    return reduce(apply_setting, settings, scene_from_text(SPARKS))


@pytest.fixture
def shoot(graphics):
    def run(scene, saved=None, size="64x48", **flags):
        pictures, shot = [], RenderRequest(Path("a.webm"), size, **flags).shot()
        assert render_frames(*graphics, scene, saved, shot, pictures.extend, JobProgress()) == len(shot.part)
        assert [picture.number for picture in pictures] == list(shot.part)
        return np.array([picture.pixels for picture in pictures]).astype(int)

    return run


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.slow
def test_a_later_start_gives_the_bits_of_one_whole_run(solver, shoot):
    whole = shoot(bundled(solver), frames=5, fps="50")
    assert not np.array_equal(whole[3], whole[4])
    np.testing.assert_array_equal(shoot(bundled(solver), start=0.06, frames=2, fps="50"), whole[3:])


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        (["render.trails=0.3"], {"fps": "24"}),
        (["render.renderer=splat"], {"fps": "144"}),
        (["render.trails=0.3", "camera.orbit=9"], {"fps": "20", "loop": True, "motion_blur": 2, "supersample": 2}),
    ],
)
def test_ranges_join_up_into_one_whole_run(settings, flags, shoot):
    scene = sparks_with(*settings)
    parts = [shoot(scene, frames=10, part=part, **flags) for part in ("0-2", "3-6", "7-9")]
    np.testing.assert_array_equal(np.concatenate(parts), shoot(scene, frames=10, **flags))


def test_a_frame_is_what_the_window_shows_and_a_snapshot_carries_the_film_on(graphics, shoot, tmp_path):
    scene = sparks_with("camera.orbit=30")
    with closing(Offscreen(graphics[0], (65, 47))) as surface, Player(*graphics, scene, (65, 47), print) as player:
        player.frame(surface.framebuffer, steps=30)
        window = np.frombuffer(surface.framebuffer.read(components=4), np.uint8).reshape(47, 65, 4)[::-1]
        write_snapshot(tmp_path / "a.snapshot", player.engine.scene, player.engine.save())
    frames = shoot(scene, size="65x47", start=0.5, frames=3)
    assert np.abs(frames[0] - window.astype(int)).max() <= 1  # the window's bloom is in single floats, not halves
    snapshot = read_snapshot(tmp_path / "a.snapshot")
    np.testing.assert_array_equal(shoot(snapshot.scene, snapshot.saved, size="65x47", frames=3), frames)


def test_a_loops_seam_is_like_any_other_step(shoot):
    scene = sparks_with("emitter.0.rate=30", "emitter.0.lifetime=1.5", "emitter.0.velocity=0,1,0", "camera.orbit=40")

    def seam(frames):
        changes = np.abs(frames - np.roll(frames, 1, axis=0)).mean(axis=(1, 2, 3))
        return changes[0] / np.median(changes)

    assert seam(shoot(scene, seconds=0.5, start=2.0)) > 2.5
    looped = shoot(scene, seconds=0.5, loop=True)
    assert seam(looped) < 1.4
    light = looped[..., 0].mean(axis=(1, 2)) - 0x20
    assert light.min() > 0.7 * light.max()


def test_motion_blur_spreads_the_same_light_along_the_path(shoot):
    bullet = {
        "rate": 0,
        "burst": 1,
        "position": (-1.5, 0.6, 0),
        "velocity": (10, 0, 0),
        "look": {"size": 0.3, "brightness": 0.3},
    }
    scene = with_values(sparks_with("render.bloom=0", "render.background=#000000"), emitter=[bullet])
    sharp, blurred, fine = (
        ((shoot(scene, fps="10", start=0.1, frames=1, **flags)[0, ..., 2] / 255 + 0.055) / 1.055) ** 2.4
        for flags in ({}, {"motion_blur": 16, "shutter": 1.0}, {"supersample": 3})
    )
    widths = [np.count_nonzero(light.max(axis=0) > 0.004) for light in (sharp, blurred)]
    assert widths[1] - widths[0] == pytest.approx(15, abs=3)  # a metre is 16 pixels
    for light in (blurred, fine):
        assert (light - light.min()).sum() == pytest.approx((sharp - sharp.min()).sum(), rel=0.15)
    assert not np.array_equal(fine, sharp)


def test_transparent_light_over_black_is_the_opaque_picture(shoot):
    clear = shoot(sparks_with("render.bloom=0"), start=0.5, frames=1, transparent=True)[0]
    opaque = shoot(sparks_with("render.bloom=0", "render.background=#000000"), start=0.5, frames=1)[0]
    assert (clear[-1, 0, 3], clear[..., 3].max() > 200) == (0, True)
    assert linear(clear[..., :3]) * clear[..., 3:] / 255 == pytest.approx(linear(opaque[..., :3]), rel=0.06, abs=5e-4)


def test_the_command_numbers_a_sequence_from_its_start_with_no_display(cli, sparks, tmp_path):
    flags = "--start", 1, "--seconds", 0.3, "--fps", 10, "--size", "33x17"
    result = cli("render", sparks, "-o", tmp_path / "f.png", *flags, env={"DISPLAY": None})
    assert (result.returncode, result.stdout) == (0, f"{tmp_path / 'f-0010.png'} to f-0012.png\n")
    assert "Rendering: 3 of 3 frames" in result.stderr
    assert [Image.open(path).size for path in tmp_path.glob("*.png")] == [(33, 17)] * 3


@needs_console
def test_ctrl_c_leaves_a_playable_video(sparks, tmp_path):
    command = [sys.executable, "-m", "particles", "render", sparks, "-o", tmp_path / "a.mp4"]
    with subprocess.Popen(
        [*command, "--seconds", "9000", "--size", "64x48"], stderr=subprocess.PIPE, encoding="utf-8", **INTERRUPTIBLE
    ) as child:
        try:
            assert any(" left" in line for line in child.stderr)
            child.send_signal(CTRL_C)
            rest = child.communicate(timeout=60)[1]
        finally:
            child.kill()
    frames = len(decoded(tmp_path / "a.mp4")[0])
    assert child.returncode == 130
    assert f"stopped after {frames:,} of 540,000 frames" in rest
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.mp4", "sparks.toml"]
