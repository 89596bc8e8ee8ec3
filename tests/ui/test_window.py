"""The window: its size, scale and states."""

import ctypes
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from particles.app.window import Window
from particles.errors import MachineError
from particles.ui import theme
from particles.ui.toolkit import glfw
from tests.systems import only_on_linux


@pytest.fixture
def window_manager(screen):
    if not shutil.which("openbox"):
        pytest.skip("needs the window manager openbox")
    command = ["openbox", "--sm-disable", "--startup", "echo ready"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as manager:
        manager.stdout.readline()
        yield
        manager.terminate()
    # GLFW 3.4 aborts on the name of a window manager that is gone.
    subprocess.run(["xprop", "-root", "-remove", "_NET_SUPPORTING_WM_CHECK"], check=True)


@pytest.fixture
def double_scale(screen):
    if not shutil.which("xprop"):
        pytest.skip("needs xprop")
    subprocess.run(
        ["xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", "Xft.dpi: 192"], check=True
    )
    yield
    subprocess.run(["xprop", "-root", "-remove", "RESOURCE_MANAGER"], check=True)


def lies_inside(user):
    width, height = user.window.size
    shown = (place for place in user.places.values() if "keys" not in place[4].name)  # the keys scroll
    return all(0 <= left < right <= width and 0 <= top < bottom <= height for left, top, right, bottom, _ in shown)


@only_on_linux
def test_without_a_display_the_error_names_headless(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(MachineError, match="--headless"):
        Window()


@pytest.mark.parametrize("size", [(1700, 900), (800, 500), (640, 360)])
def test_the_picture_and_the_overlay_follow_a_resize(user, size):
    user.click("add", "add point")
    user.xdotool("windowsize", user.id, *size)
    user.wait(lambda: user.window.size == size)
    user.picture()  # Mesa resizes the framebuffer at a swap
    user.settle()
    assert user.window.framebuffer.viewport == (0, 0, *size)
    assert lies_inside(user)
    assert np.asarray(user.picture())[4].all(), "the toolbar spans the top"


def test_a_tiny_window_is_harmless(user):
    user.click("add", "add point")
    user.press("p", "F1")
    user.xdotool("windowsize", user.id, 3, 2)
    user.wait(lambda: user.window.size == (3, 2))
    assert user.picture().size == (3, 2)


@pytest.mark.parametrize("name", [b"/a/b c.ply", b"/a/caf\xe9.ply"])
def test_a_dropped_file_arrives_whatever_its_names_encoding(screen, name):
    with Window((64, 64), visible=False) as window:
        _, callback = glfw._window_drop_callback_repository[ctypes.cast(window.handle, ctypes.c_void_p).value]
        callback(window.handle, 1, (ctypes.c_char_p * 1)(name))  # as GLFW calls it
        window.poll()
        assert window.dropped == [Path(os.fsdecode(name))]


def test_fullscreen_and_minimising(window_manager, user):
    user.press("F11")
    user.wait(lambda: user.window.size == (2560, 1440))
    user.press("Escape")
    user.wait(lambda: user.window.size == (1280, 720))

    user.xdotool("windowminimize", user.id)
    user.wait(lambda: user.window.minimised)
    user.xdotool("windowactivate", user.id)
    user.wait(lambda: not user.window.minimised)
    assert lies_inside(user)


def test_at_double_scale_everything_is_twice_the_size(double_scale, sit_down, app):
    user = sit_down(None)
    assert user.window.size == (2560, 1440)
    user.click("add", "add point")
    _, top, _, bottom, _ = user.places["emitter.0.rate"]
    assert bottom - top == 2 * theme.ROW
    assert lies_inside(user)
    user.drag("emitter.0.spread", 68)
    assert app.document.scene.emitter[0].spread == pytest.approx(56, abs=1)
