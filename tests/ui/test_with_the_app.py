"""The overlay on the real app: what the hand does reaches the particles."""

import json
import subprocess
import sys
from contextlib import ExitStack, closing

import av
import numpy as np
import pytest
from PIL import Image

import particles
from particles.app.application import Application
from particles.app.options import Options
from particles.app.window import Window
from particles.editing.document import Document
from particles.formats.cameras.file import read_camera
from particles.interop import connect
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.ui.overlay import Overlay
from tests.sounds import drums, write_sound
from tests.ui.user import User

SCENE = {"emitter": [{"rate": 600, "lifetime": 0.1}], "force": [{"kind": "code", "code": "drag = 0;"}]}


@pytest.fixture
def running(screen, monkeypatch):
    """The user, the app, and a function that runs some frames and returns the particles."""
    with ExitStack() as stack:
        window = stack.enter_context(Window((960, 540), vsync=False))
        link = stack.enter_context(connect(window.gl, "copy"))
        document = Document(Scene(**SCENE, render={"bloom": 0}).with_trust())
        stack.callback(document.close, discard=True)
        studio = stack.enter_context(
            closing(Application(window.gl, link, window.size, document, Options(lockstep=True)))
        )
        user = User(window, stack.enter_context(closing(Overlay(window, studio))), monkeypatch.setattr)

        def run(frames=8):
            user.wait(lambda: not (studio.follow_edits() or studio.compiling))
            while frames > 0 or studio.playback.reached is not None:
                frames -= 1
                studio.draw(window.framebuffer, window.size)
                studio.player.timer.end_frame()
            user.settle()
            return studio.player.engine.read()

        yield user, studio, run


def test_a_slider_the_right_button_and_typed_code_each_change_the_simulation(running):
    user, studio, run = running
    assert not run().velocity.any()

    user.drag("emitter.0.velocity.1", 34)
    assert np.allclose(run().velocity, (0, 4, 0), atol=0.15)
    user.press("ctrl+z")

    user.move(720, 210)
    user.xdotool("mousedown", 3)
    pulled = run().velocity
    user.xdotool("mouseup", 3)
    assert pulled[:, 0].mean() > 0.1

    user.click("force tab")
    user.move(600, 360)
    user.xdotool("click", 1)
    user.press("ctrl+a")
    user.type("drag = 0;\nacceleration.z = gale;")
    user.wait(lambda: "gale" in studio.document.scene.force[0].code)
    assert len(run()) > 0, "the last good version runs on"
    assert user.sees("Line 2:")
    assert user.sees("gale")


def test_the_picture_fills_the_space_that_the_panels_leave_and_a_screenshot_the_window(running, tmp_path):
    user, studio, run = running
    studio.document.edit(with_value(studio.document.scene, "emitter.0.look.size", 0.3), "Larger")
    run()
    left, top, right, bottom = studio.margins
    assert min(left, top, bottom) > 30
    user.window.framebuffer.clear()
    studio.draw(user.window.framebuffer, user.window.size)
    pixels = np.frombuffer(user.window.framebuffer.read((0, 0, 960, 540)), np.uint8).reshape(540, 960, 3)[::-1]
    assert brightest(pixels) == pytest.approx(((left + 960 - right) / 2, (top + 540 - bottom) / 2), abs=1)

    user.press("F12")
    assert brightest(np.asarray(Image.open(next(tmp_path.glob("*.png"))))) == pytest.approx((480, 270), abs=1)


def brightest(pixels):
    rows, columns = np.nonzero(pixels[..., 2] > 128)
    return columns.mean() + 0.5, rows.mean() + 0.5


@pytest.mark.slow
def test_the_render_dialog_writes_what_the_command_writes(running, tmp_path):
    user, studio, _ = running
    studio.document.save_as(tmp_path / "scene.toml")
    user.press("ctrl+r")
    user.fill("render file", "window.sheet.png")
    for name, words in {"width": "48", "height": "32", "from": "0.25", "to": "0.5", "frames": "8"}.items():
        user.fill(f"render {name}", words)
    user.click("render fit", "render loop", "render maps motion", "Preview")
    user.wait(lambda: "preview blending" in user.places)
    assert not list(tmp_path.glob("*.png"))
    user.fill("preview frame", "3")
    assert user.overlay._render._preview._frame == 2, "the third frame, which the box calls 3 of 8"
    user.click("Render")
    assert "Cancel" in user.places
    user.wait(lambda: user.sees("Rendered"))
    flags = "--trust --size 48x32 --start 0.25 --seconds 0.25 --transparent"
    command = [sys.executable, "-m", "particles", "render", "scene.toml", "-o", "command.sheet.png", *flags.split()]
    subprocess.run(command, check=True, capture_output=True)
    window, command = (np.asarray(Image.open(f"{name}.sheet.png")) for name in ("window", "command"))
    assert window[..., :3].max() > 20
    assert np.array_equal(window, command)


@pytest.mark.slow
def test_the_window_looks_through_a_shots_camera_and_exports_usd(running, write, tmp_path):
    user, studio, run = running
    studio.document.save_as(tmp_path / "scene.toml")
    lens = {"type": "perspective", "perspective": {"yfov": 1}}
    shot = write("shot.gltf", json.dumps({"nodes": [{"camera": 0, "translation": [0, 1, 3]}], "cameras": [lens]}))
    studio.document.edit(with_value(studio.document.scene, "camera.file", str(shot)), "Camera")
    run()
    assert studio.player.viewport.view.eye == pytest.approx((0, 1, 3))
    user.press("k")
    assert user.sees("The camera comes from a file")

    old = write("scene.usdc", "old")
    studio.renders.start(studio.document, old, seconds=10_000)
    user.wait(lambda: studio.renders.job.share)
    studio.renders.job.stop(keep=False)
    user.wait(lambda: studio.renders.job.finished)
    assert (old.read_text(), list(tmp_path.glob(".particles*"))) == ("old", [])

    user.press("ctrl+r")
    user.fill("render file", "scene.usdc")
    user.fill("render to", "0.5")
    user.click("Export", "Replace")
    user.wait(lambda: user.sees("12 frames at 24 a second"))
    assert read_camera(old).eyes[0] == pytest.approx((0, 1, 3))


@pytest.mark.slow
def test_the_dialog_exports_the_gas_and_its_field_at_the_moment_that_the_window_shows(running, tmp_path):
    user, studio, run = running
    studio.document.edit(particles.load_scene("explosion", settings=["gas.resolution=16"]), "Explosion")
    studio.document.save_as(tmp_path / "boom.toml")
    run(30)
    moment = round(studio.player.engine.time, 2)
    user.press("ctrl+r")
    user.fill("render file", "boom.fga")
    user.click("Export")
    user.wait(lambda: user.sees("Exported"))
    user.press("ctrl+r")
    user.fill("render file", "boom.vdb")
    user.fill("render to", "0.25")
    user.click("render up", "render up=1", "Export")
    user.wait(lambda: user.sees("boom-0005.vdb"))

    (field,) = particles.export(studio.document.scene, "python.fga", seconds=moment)
    *_, volume = particles.export(studio.document.scene, "python.vdb", seconds=0.25, fps=24, up="z")
    assert np.loadtxt(field, delimiter=",", skiprows=3, usecols=2).max() > 100, "it rises, in centimetres a second"
    assert (tmp_path / "boom.fga").read_bytes() == field.read_bytes()
    after_the_uuid = slice(100, None)
    assert (tmp_path / "boom-0005.vdb").read_bytes()[after_the_uuid] == volume.read_bytes()[after_the_uuid]


@pytest.mark.slow
def test_a_logo_forms_to_music_and_is_rendered_with_its_sound(running, write, tmp_path):
    """The job of docs/logo-to-music.md, with fewer particles."""
    user, studio, run = running
    user.press("ctrl+n")
    run()
    user.window.dropped.append(write("logo.svg", '<svg viewBox="0 0 8 2"><path d="M0 0H8V2H0Z" fill="red"/></svg>'))
    user.click("Gather on it")
    user.wait(lambda: studio.document.scene.force)
    assert len(run(2)) == 100_000, "time goes back for the cloud's burst"
    user.click("emitter tab")
    user.fill("emitter.0.burst", "4000")

    user.window.dropped.append(write_sound(tmp_path / "song.wav", drums([0.5, 3], 3.6)))
    user.click("recipe burst")
    user.press("space")
    run(0)
    spread = {}
    for seconds in (3.15, 2.9):
        studio.playback.seek(seconds)
        spread[seconds] = np.ptp(run(0).position[:, 1])
    assert spread[2.9] == pytest.approx(2.15, abs=0.05)  # the logo's height
    assert spread[3.15] > 4

    user.press("i", "ctrl+s")
    user.fill("file name", "opener")
    user.press("ctrl+r")
    user.fill("render width", "96")
    user.fill("render height", "54")
    user.click("Render")
    user.wait(lambda: user.sees("Rendered"))
    assert particles.load_scene("opener.toml").timeline.sound == tmp_path / "song.wav"
    with av.open("opener.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]
    with av.open("opener.mp4") as video:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in video.decode(audio=0)])
    red_rows = [np.count_nonzero((frame[..., 0] > frame[..., 2] + 15).any(axis=1)) for frame in frames]
    assert len(frames) == 42
    assert red_rows[15] > 1.3 * red_rows[0] > 0
    assert np.argmax(np.abs(sound) > 0.1) / 48_000 == pytest.approx(0.1, abs=0.01)
