"""The default scene under each profile. For the whole gallery: `pytest --profile NAME tests/assets`."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pyopencl as cl
import pytest

from particles.compute.devices import is_gpu
from particles.compute.program import BuildError
from particles.formats.load import load_scene
from particles.formats.scene_file import bundled_scenes
from particles.interop.contexts import close_context, headless_context
from particles.render.renderer import drawing_bytes
from particles.scene.systems import has_volume
from particles.solvers.counts import count_of, footprint, largest_count, with_count_for
from tests.platforms.profiles import GIB, MIB
from tests.systems import only_on_linux

ROOT = Path(__file__).parents[2]


@only_on_linux
@pytest.mark.parametrize("profile", ["macos", pytest.param("small-gpu", marks=pytest.mark.slow)])
def test_the_default_scene_looks_as_pinned(profile, pytestconfig):
    if pytestconfig.getoption("--profile"):
        pytest.skip("a profile is in force already")
    tests = ["tests/assets/test_scenes.py::test_it_moves_and_looks_as_pinned[nebula]"]
    tests += ["tests/platforms/test_clocks.py::test_a_log_has_true_times"]
    tests += [f"tests/platforms/test_profiles.py::{test_a_profile_is_in_force.__name__}"]
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--profile", profile, *tests]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert " 3 passed" in result.stdout, result.stdout + result.stderr


def test_a_profile_is_in_force(runtime, pytestconfig):
    profile = pytestconfig.getoption("--profile")
    if not profile:
        pytest.skip("runs under each profile, from the test above")
    assert is_gpu(runtime.device)
    with pytest.raises(BuildError, match="this_device_has_no_atom_add"):
        runtime.program("wide.cl", headers={"wide.cl": "kernel void add(global ulong *sum) { atom_add(sum, 1); }"})
    gl = headless_context()
    version, renderer = gl.version_code, gl.info["GL_VERSION"]
    close_context(gl)
    assert "Mesa" not in renderer or version == {"macos": 410, "small-gpu": 330}[profile]


@pytest.mark.parametrize("integrated", [False, True], ids=["discrete", "integrated"])
@pytest.mark.parametrize("name", bundled_scenes())
def test_a_scenes_default_count_fits_in_a_quarter_of_2_gb(name, integrated):
    """The rest is for the desktop and the picture."""
    device = SimpleNamespace(
        type=cl.device_type.GPU, global_mem_size=2 * GIB, max_mem_alloc_size=512 * MIB, host_unified_memory=integrated
    )
    runtime, scene = SimpleNamespace(device=device, is_cpu=False), load_scene(name)
    fitted = with_count_for(runtime, scene, drawing_bytes(scene))
    if has_volume(scene):
        assert fitted.gas.resolution >= scene.gas.budget.cpu
        assert footprint(fitted).total <= 512 * MIB
    else:
        assert scene.budget.cpu <= count_of(fitted) <= 1.01 * largest_count(runtime, scene, drawing_bytes(scene), 0.25)
