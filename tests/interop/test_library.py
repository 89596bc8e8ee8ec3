"""The library as another program uses it."""

import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True, **options)


def test_importing_it_pulls_in_no_scene_or_ui_code():
    modules = python("-c", "import sys, particles.interop; print(*sys.modules)").stdout.split()
    unwanted = ("particles.scene", "particles.ui", "particles.app", "imgui_bundle", "glfw", "pydantic", "typer")
    assert "particles.interop.link" in modules
    assert [module for module in modules if module.startswith(unwanted)] == []


@pytest.mark.parametrize("name", ["interop_vbo", "interop_feedback"])
def test_an_example_draws_its_picture(name, tmp_path):
    python(EXAMPLES / f"{name}.py", tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as picture:
        lit = sum(picture.convert("L").histogram()[32:]) / (picture.width * picture.height)
    assert 0.02 < lit < 0.8
