"""Fixtures that every test can use."""

import os
import shutil
import subprocess
import sys

import pytest


def pytest_addoption(parser):
    parser.addoption("--profile", choices=["macos", "small-gpu"], help="hold the drivers to this machine's limits")


def pytest_configure(config):
    if name := config.getoption("--profile"):
        from tests.platforms.profiles import PROFILES

        PROFILES[name](pytest.MonkeyPatch())


def pytest_collection_modifyitems(items):
    marked = [item for item in items if item.get_closest_marker("gpu")]
    if marked and not _has_gpu():
        for item in marked:
            item.add_marker(pytest.mark.skip(reason="needs a GPU"))


def _has_gpu():
    from particles.compute.devices import is_cpu, list_devices

    return any(not is_cpu(device) for device in list_devices())


@pytest.fixture(scope="session")
def display():
    """An X display for real windows: a private Xvfb where there is one, or else the current display."""
    if sys.platform != "linux":
        yield ""  # the desktop needs no name
        return
    if not shutil.which("Xvfb") or (_has_gpu() and os.environ.get("DISPLAY")):
        if not os.environ.get("DISPLAY"):
            pytest.skip("needs Xvfb or a display")
        yield os.environ["DISPLAY"]
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def cli():
    """Runs `particles ARGUMENT...` in a child process; `env` adds variables, or removes those set to None."""

    def run(*arguments, env=None, **options):
        variables = {name: value for name, value in (os.environ | (env or {})).items() if value is not None}
        command = [sys.executable, "-m", "particles", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=variables, timeout=300, **options)

    return run


@pytest.fixture(scope="session")
def runtime():
    """One runtime on the best device, so that tests share its built programs."""
    from particles.compute.runtime import Runtime

    shared = Runtime.create()
    yield shared
    shared.close()


@pytest.fixture
def start(runtime):
    """Starts an engine on a scene, or on the keys of one."""
    from particles.scene.model import Scene
    from particles.solvers.engine import Engine

    return lambda scene=None, **keys: Engine(runtime, Engine.prepare(runtime, scene or Scene(**keys).with_trust()))


@pytest.fixture(autouse=True)
def _own_state_folder(tmp_path_factory, monkeypatch):
    """Or the app would offer its user the drafts and consents that tests leave behind, and offer tests the user's."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))  # for child processes
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder))  # the same on Windows
    monkeypatch.setattr("platformdirs.user_state_path", lambda name, **_: folder / name)


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes, unchanged, to a file of this test's, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(autouse=True)
def sound_devices(monkeypatch):
    """No test plays on the user's speakers, or opens their microphone. These stand-ins were opened instead, by kind."""
    from particles.inputs import devices
    from tests.devices import SoundDevice

    opened = {}

    def open_device(kind, callback):
        opened[kind] = SoundDevice(callback)
        return opened[kind]

    monkeypatch.setattr(devices, "open_device", open_device)
    return opened


@pytest.fixture(autouse=True)
def midi(monkeypatch):
    """The one MIDI input that seems to be plugged in."""
    from types import SimpleNamespace

    from tests.devices import MidiPort

    port = MidiPort()
    monkeypatch.setitem(sys.modules, "supriya_midi", SimpleNamespace(MidiIn=lambda: port, list_ports=lambda: ["Knobs"]))
    return port
