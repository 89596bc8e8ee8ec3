import csv
import json
from contextlib import ExitStack, closing

import numpy as np
import pytest
from PIL import Image

from particles.app.application import Application
from particles.app.offscreen import Offscreen
from particles.app.options import Options
from particles.editing.document import Document
from particles.scene.model import Scene
from tests.app.conftest import SIZE, App

HALF = SIZE[0] // 2, SIZE[1] // 2


@pytest.fixture
def open_slow(linked, monkeypatch, tmp_path):
    """Opens a still scene on a machine for which every frame is too slow, and plays it for a while."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("particles.app.scale_governor.ScaleGovernor.scale_for", lambda *_: 0.5)
    with ExitStack() as stack:

        def open_one(software=True, trails=0, **options):
            monkeypatch.setattr("particles.render.graphics.is_software", lambda name: software)
            ball = {"kind": "sphere", "position": (1, 1, 0), "visible": True, "color": "#ffffff"}
            document = Document(Scene(emitter=[{"rate": 0}], collider=[ball], render={"trails": trails}))
            surface = stack.enter_context(closing(Offscreen(linked[0], SIZE)))
            app = App(stack.enter_context(closing(Application(*linked, SIZE, document, Options(**options)))), surface)
            app.play(3)
            return app

        yield open_one


def shown(app):
    return np.frombuffer(app.surface.framebuffer.read(), np.uint8).reshape(SIZE[1], SIZE[0], 3)[::-1].astype(int)


def screenshot(app, folder):
    app.application.save_screenshot()
    (path,) = folder.glob("*.png")
    with Image.open(path) as picture:
        return np.asarray(picture)


@pytest.mark.slow
@pytest.mark.parametrize("software", [True, False])
def test_the_smaller_picture_fills_the_window(open_slow, software):
    small, full = open_slow(software), open_slow(software, render_scale=1)
    assert (small.application.view.size, small.application.render_scale) == (HALF, 0.5)
    assert full.application.view.size == SIZE
    enlarged, exact = (np.argwhere(shown(app)[..., 0] > 64) for app in (small, full))
    assert enlarged.mean(axis=0) == pytest.approx(exact.mean(axis=0), abs=0.75)
    assert len(enlarged) == pytest.approx(len(exact), rel=0.3)


@pytest.mark.parametrize("case", [{"headless": True}, {"lockstep": True}, {"trails": 1}])
def test_auto_leaves_these_at_full_size(open_slow, case):
    assert open_slow(**case).application.view.size == SIZE


def test_slow_frames_shrink_a_scene_and_the_next_one_starts_at_full_size(linked, monkeypatch):
    monkeypatch.setattr("particles.render.graphics.is_software", lambda name: True)
    for name, value in (
        ("FEWEST_ROWS", HALF[1]),
        ("SLOW_MS", 0),
        ("AIM_MS", 0),
        ("LEAST_SAVING", 0),
        ("CLEARLY_SLOW_MS", 0),
    ):
        monkeypatch.setattr(f"particles.app.scale_governor._{name}", value)
    with (
        closing(Offscreen(linked[0], SIZE)) as surface,
        closing(Application(*linked, SIZE, Document(Scene()), Options())) as application,
    ):
        app = App(application, surface)
        app.play(10)
        assert application.view.size == HALF
        application.document = Document(Scene(seed=2))
        app.settle()
        assert application.view.size == SIZE


def test_a_screenshot_has_every_pixel(open_slow, tmp_path):
    full, app = shown(open_slow(render_scale=1)), open_slow()
    time = app.application.time
    assert (screenshot(app, tmp_path) == full).all()
    assert app.application.time == time
    app.play()
    assert app.application.view.size == HALF


def test_a_recording_has_every_pixel(open_slow):
    app = open_slow()
    app.application.toggle_video()
    app.play(2)
    assert app.application.view.size == SIZE
    app.application.toggle_video()
    app.play()
    assert app.application.view.size == HALF


def test_a_scale_that_was_asked_for_holds_everywhere(open_slow, tmp_path):
    app = open_slow(render_scale=0.25, headless=True, software=False)
    assert (screenshot(app, tmp_path) == shown(app)).all()
    assert app.application.view.size == (SIZE[0] // 4, SIZE[1] // 4)


@pytest.mark.parametrize(("options", "setting", "scale"), [({}, "auto", "0.5"), ({"lockstep": True}, "1", "1")])
def test_the_log_says_so(open_slow, tmp_path, caplog, options, setting, scale):
    app = open_slow(**options)
    app.application.toggle_log()
    app.play(3)
    app.application.toggle_log()
    (log,) = tmp_path.glob("*.csv")
    setup = json.loads(log.with_suffix(".json").read_text())
    assert (setup["size"], setup["render_scale"]) == ("64x36", setting)
    assert [row["scale"] for row in csv.DictReader(log.read_text().splitlines()[2:])] == [scale] * 3
    assert caplog.text.count("--render-scale 1") == (setting == "auto")
