"""Commands spare their inputs, and survive a closed terminal and a damaged cache."""

import json
import os
import signal
import subprocess
import sys

import pytest
from PIL import Image

from particles.cli.main import build_app
from particles.compute.kernel_cache import delete_damaged
from particles.errors import InputError
from particles.formats.load import load_scene
from particles.formats.snapshot.file import write_snapshot
from particles.stopping import stop_requests
from particles.telemetry.log import FrameLog
from tests.capture.helper import SPARKS, decoded
from tests.systems import only_on_linux

SCENE = """format = 1
emitter = [{ shape = "picture", file = "logo-0001.png" }, { shape = "mesh", file = "a.gltf", muted = true }]
group = [{ shape = "file", file = "stars-0002.csv" }]
"""


@pytest.mark.parametrize(
    "command",
    [
        "run scene.toml --headless --frames 1 --log scene.toml",
        "run scene.toml --headless --frames 1 --trace ./stars-0002.csv",
        "run scene.toml --headless --frames 1 --log a.bin",
        "run scene.toml --headless --frames 1 --screenshot logo-0001.png",
        "run a.snapshot --headless --frames 1 --log a.snapshot",
        "render scene.toml -o logo-0001.png",
        "render scene.toml --frames 3 -o logo-####.png",
        "export scene.toml -o stars-0002.csv",
        "export a.snapshot -o a.snapshot",
        "bench --sweep scene.toml --html scene.toml",
    ],
)
def test_no_command_replaces_a_file_that_it_reads(command, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("particles.caches.user_cache", lambda: tmp_path / "cache")
    Image.new("RGB", (2, 2), "red").save("logo-0001.png")
    write("stars-0002.csv", "x,y,z\n1,2,3\n")
    write("a.gltf", json.dumps({"buffers": [{"uri": "a.bin"}]}))
    write("a.bin", "vertices")
    write_snapshot(tmp_path / "a.snapshot", load_scene(write("scene.toml", SCENE)), {})
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    with pytest.raises(InputError, match="this command reads"):
        build_app(command.split()[0])(command.split(), standalone_mode=False)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


@pytest.mark.parametrize("flag", ["-o", "--health"])
def test_an_export_cannot_replace_a_log_that_is_being_written(tmp_path, flag):
    with FrameLog(tmp_path / "a.csv", "gpu", "driver", {}) as log, pytest.raises(InputError, match="another run"):
        build_app("export")(["export", "nebula", flag, str(log.path)], standalone_mode=False)
    assert log.path.read_text(encoding="utf-8").startswith("os,cpu")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
def test_closing_the_terminal_keeps_the_film(write, tmp_path):
    terminal, childs_end = os.openpty()
    login = "import os, sys; os.login_tty(0); os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
    film = [
        "render",
        write("sparks.toml", SPARKS),
        "-o",
        tmp_path / "new/a.mp4",
        "--seconds",
        "9000",
        "--size",
        "64x48",
    ]
    command = [sys.executable, "-c", login, "-m", "particles", *film]
    with subprocess.Popen(command, stdin=childs_end, env=os.environ | {"TERM": "xterm", "COLUMNS": "100"}) as child:
        try:
            os.close(childs_end)
            shown = b""
            while b" left" not in shown:
                shown += os.read(terminal, 4096)
            os.close(terminal)
            child.send_signal(signal.SIGHUP)  # as the shell does too
            assert child.wait(60) == 130
        finally:
            child.kill()
    assert "━".encode() in shown
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["a.mp4"]
    assert len(decoded(tmp_path / "new/a.mp4")[0]) >= 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGHUP")
def test_nohup_is_respected():
    before, stops = signal.signal(signal.SIGHUP, signal.SIG_IGN), []
    try:
        with stop_requests(lambda: stops.append(True)):
            signal.raise_signal(signal.SIGHUP)
            assert not stops
            signal.raise_signal(signal.SIGTERM)
            assert stops
    finally:
        signal.signal(signal.SIGHUP, before)


HANDLERS = """
import ctypes, signal
from particles.compute.devices import list_devices
from particles.stopping import stop_requests
handler_of = ctypes.pythonapi.PyOS_getsig
handler_of.restype = ctypes.c_void_p
with stop_requests(print):
    ours = handler_of(signal.SIGTERM)
    list_devices()
    assert handler_of(signal.SIGTERM) == ours
"""


def test_no_driver_takes_a_jobs_signals_over():
    assert subprocess.run([sys.executable, "-c", HANDLERS]).returncode == 0


LAUNCH = """
import pyopencl as cl
from particles.compute.devices import choose_device
queue = cl.CommandQueue(cl.Context([choose_device()]))
cl.Program(queue.context, "kernel void nothing() {}").build().nothing(queue, (1,), (1,)).wait()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caches lie elsewhere")
def test_kernels_run_with_a_damaged_or_unwritable_cache(runtime, write, tmp_path):
    def launch(cache):
        variables = {name: value for name, value in os.environ.items() if name != "POCL_CACHE_DIR"}
        subprocess.run([sys.executable, "-c", LAUNCH], env=variables | {"XDG_CACHE_HOME": str(cache)}, check=True)

    if "PoCL" not in runtime.device.platform.version:
        pytest.skip("needs PoCL")
    launch(tmp_path / "cache")
    (bitcode,), (library,) = tmp_path.rglob("program.bc"), tmp_path.rglob("*.so")
    whole = {path: path.read_bytes() for path in (bitcode, library)}
    for path, content in whole.items():
        half = len(content) // 2
        for damaged in (content, b"", content[:half], bytes(len(content)), content[:half].ljust(len(content), b"\0")):
            path.write_bytes(damaged)
            delete_damaged(tmp_path / "cache")
            assert path.exists() == (damaged == content)
    for path, content in whole.items():
        path.write_bytes(content[:100])
    launch(tmp_path / "cache")
    assert library.stat().st_size == len(whole[library])
    assert not list(tmp_path.rglob("*.sqlite"))
    launch(write("a file", "") / "cache")


DRAW = """
import shutil, sys, types
from particles.interop.contexts import headless_context
shutil.disk_usage = lambda _: types.SimpleNamespace(free=int(sys.argv[1]))
print(headless_context().info["GL_VERSION"])
"""


@only_on_linux
@pytest.mark.parametrize("free", [0, 2**30])
def test_mesa_keeps_no_cache_on_a_full_disk(tmp_path, free):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("MESA_SHADER_CACHE")}
    command = [sys.executable, "-c", DRAW, str(free)]
    if "Mesa" not in subprocess.check_output(command, env=variables | {"XDG_CACHE_HOME": str(tmp_path)}, text=True):
        pytest.skip("needs Mesa")
    assert any(tmp_path.glob("mesa*")) == bool(free)
