import json
import os

import pytest

from particles.interop.modes import MODES
from particles.interop.survey import Choice, ContextFacts, DeviceFacts, ModeFacts, PlatformFacts, advise
from tests.systems import CONTEXT_KINDS, only_on_linux


def test_json_holds_a_verdict_on_every_mode_and_the_choice(cli, display):
    result = cli("doctor", "--json", env={"DISPLAY": display})
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout)
    assert [context["kind"] for context in found["contexts"]] == [CONTEXT_KINDS[0], CONTEXT_KINDS[-1]]
    for context in found["contexts"]:
        assert [(mode["interop"], mode["sync"]) for mode in context["modes"]] == list(MODES)
        assert all(mode["works"] != bool(mode["reason"]) for mode in context["modes"])
        first = next(mode for mode in context["modes"] if mode["works"])
        assert (context["chosen"]["interop"], context["chosen"]["sync"]) == (first["interop"], first["sync"])
    assert found["chosen"] == found["contexts"][0]["chosen"]
    names = [device["name"] for platform in found["platforms"] for device in platform["devices"]]
    assert found["chosen"]["device"].startswith(tuple(names))


@pytest.mark.slow
@only_on_linux
def test_text_without_a_display_names_headless(cli):
    result = cli("doctor", env={"DISPLAY": None})
    assert result.returncode == 0, result.stderr
    assert "--headless" in result.stdout
    assert "copy             finish  works" in result.stdout
    assert "auto picks" in result.stdout


@only_on_linux
def test_a_machine_that_can_run_nothing_still_gets_its_report(cli, tmp_path):
    result = cli("doctor", "--json", env={"DISPLAY": None, "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none")})
    assert result.returncode == 1
    assert json.loads(result.stdout)["chosen"] is None
    assert "apt install" in result.stderr
    assert "Traceback" not in result.stderr


def test_advice_follows_from_what_is_missing():
    def advice(device_type, renderer, interop, reason=None):
        platform = PlatformFacts("", "", [DeviceFacts("", device_type, "", "", 1, 1)])
        modes = [ModeFacts("external-memory", "fence", not reason, reason)]
        return " ".join(
            advise([platform], [ContextFacts("window", "GLX", renderer, "", modes, Choice("", interop, ""))])
        )

    assert advice("GPU", "a GPU", "gl-sharing") == ""
    assert "OpenCL has no GPU here" in advice("CPU", "a GPU", "copy")
    assert "install its OpenGL driver" in advice("GPU", "llvmpipe", "copy")
    assert "libvulkan1" in advice("GPU", "a GPU", "copy", "the Vulkan loader, libvulkan.so.1, isn't installed")
    assert "same GPU" in advice("GPU", "a GPU", "copy", "OpenGL runs on another device")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["doctor", "run"])
def test_a_missing_run_time_library_is_named_with_what_to_install(cli, write, command):
    broken = write("site/imgui_bundle.py", "raise ImportError('DLL load failed while importing _imgui_bundle')")
    result = cli(command, env={"PYTHONPATH": f"{broken.parent}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"})
    words = " ".join((result.stdout + result.stderr).split())
    assert "imgui-bundle, can't be loaded (DLL load failed while importing _imgui_bundle). Install" in words
    assert "Traceback" not in words
