import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from particles.app.window import Window
from particles.editing import drafts
from particles.ui.dialogs import files
from particles.ui.editing.editor import Editor
from particles.ui.overlay import Overlay
from tests.ui.standin import StandIn
from tests.ui.user import User


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Drafts and new files stay in the test's folder."""
    monkeypatch.setattr(drafts, "drafts_folder", lambda: tmp_path / ".drafts")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_native_dialogs(monkeypatch):
    monkeypatch.setattr(files, "has_native_dialogs", lambda: False)


@pytest.fixture
def app():
    controls = StandIn()
    yield controls
    controls.inputs.live.close()
    controls.document.close(discard=True)


@pytest.fixture
def editor(app):
    return Editor(app)


@pytest.fixture(scope="session")
def private_display():
    """Input and window managers mustn't reach anyone's desktop, or another test's windows."""
    if sys.platform != "linux" or not shutil.which("Xvfb") or not shutil.which("xdotool"):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "2560x1440x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def screen(private_display, monkeypatch):
    monkeypatch.setenv("DISPLAY", private_display)
    return dict(os.environ)


@pytest.fixture
def sit_down(screen, app, monkeypatch):
    """Opens a window with the overlay on the stand-in app, and returns its user."""
    with ExitStack() as stack:

        def open_window(size=(1280, 720), *, visible=True):
            window = stack.enter_context(Window(size, vsync=False))
            overlay = stack.enter_context(closing(Overlay(window, app, visible=visible)))
            return User(window, overlay, monkeypatch.setattr)

        yield open_window


@pytest.fixture
def user(sit_down):
    return sit_down()
