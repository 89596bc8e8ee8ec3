"""The window stays alive while the compiler or the device takes its time."""

import threading
from contextlib import closing

import pytest

from particles.app.waiter import Waiter
from particles.editing.document import Document
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.solvers.engine import Engine


@pytest.fixture
def waiter():
    with closing(Waiter(lambda: None)) as waiter:
        yield waiter


@pytest.fixture
def app(open_app, waiter):
    scene = Scene(emitter=[{"rate": 600, "scatter": 1}], force=[{"kind": "drag"}], render={"background": "#204080"})
    app = open_app(Document(scene), waiter, lockstep=False)
    app.play(6)
    return app


def stall(monkeypatch, waiter, owner, name, meanwhile):
    """Have a method take until the window has been redrawn, by `meanwhile`. Returns what each redraw returned."""
    redrawn, results, original = threading.Event(), [], getattr(owner, name)

    def slow(*arguments, **keywords):
        assert threading.current_thread() is not threading.main_thread()
        redrawn.clear()
        waiter.redraw = redraw
        assert redrawn.wait(60)
        monkeypatch.setattr(owner, name, original)
        return original(*arguments, **keywords)

    def redraw():
        waiter.redraw = lambda: None
        results.append(meanwhile())
        redrawn.set()

    monkeypatch.setattr(owner, name, slow)
    return results


@pytest.mark.parametrize(
    ("slow", "path", "value"), [("tune", "seed", 3), ("step", "seed", 3), ("adopt", "force.0.muted", True)]
)
def test_a_slow_edit_shows_the_last_picture_meanwhile(app, waiter, monkeypatch, slow, path, value):
    application, framebuffer = app.application, app.surface.framebuffer

    def corner():
        application.guard.show_picture(framebuffer)
        return list(framebuffer.read()[:3])

    shown = stall(monkeypatch, waiter, Engine, slow, corner)
    application.document.edit(with_value(application.document.scene, path, value), path)
    app.settle()
    assert shown == [pytest.approx([0x20, 0x40, 0x80], abs=1)]
    assert application.player.engine.scene == application.document.scene


def test_what_is_asked_for_during_a_stall_happens_after_it(app, waiter, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    application = app.application

    def ask():
        application.save_screenshot()
        return application.health, application.notices, list(tmp_path.iterdir())

    seen = stall(monkeypatch, waiter, Engine, "restart", ask)
    application.restart()
    app.settle()
    app.play()
    assert seen == [({}, [], [])]
    assert len(list(tmp_path.glob("*.png"))) == 1


def test_steady_frames_never_leave_their_thread(app, waiter, monkeypatch):
    monkeypatch.setattr("particles.app.application._STALLING_MS", 1e9)
    app.play(8)
    handed_over = []
    monkeypatch.setattr(waiter, "run", handed_over.append)
    app.play(3)
    assert (handed_over, app.application.guard.device_bytes) == ([], 0)


def test_an_error_in_the_work_comes_out_of_the_wait(waiter):
    with pytest.raises(ZeroDivisionError):
        waiter.run(lambda: 1 / 0)
