"""What a checkout needs in order to work on every system."""

import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from particles.resources import SHADERS

ROOT = Path(__file__).parents[2]
FOLDERS = ("particles", "kernels", "shaders", "assets", "tests", "docs", "examples", "scripts")


def test_every_file_name_is_allowed_on_windows_and_macos():
    paths = [path.relative_to(ROOT) for folder in FOLDERS for path in (ROOT / folder).rglob("*")]
    paths = [path for path in paths if "__pycache__" not in path.parts]
    refused = re.compile(r'[<>:"\\|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
    assert [path for path in paths if refused.search(path.name) or len(str(path)) > 150] == []
    assert len({str(path).casefold() for path in paths}) == len(paths)


def test_shaders_are_ascii():
    """GLSL 3.30 allows nothing else, even in a comment."""
    assert [path.name for path in SHADERS.rglob("*.*") if not path.read_bytes().isascii()] == []


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for the installed program is a script")
def test_the_run_script_passes_on_its_arguments_and_exit_status(tmp_path):
    root = tmp_path / "Zoë's clone"
    shutil.copytree(ROOT / "scripts", root / "scripts")
    venv.create(root / ".venv", symlinks=True)
    for name in ("pyproject.toml", ".venv/installed"):
        (root / name).write_bytes(b"the same")
    program = root / ".venv/bin/particles"
    program.write_text('#!/bin/sh\nprintf "%s|" "$PWD" "$@"\nexit 3\n', encoding="utf-8")
    program.chmod(0o755)
    command = [sys.executable, root / "scripts/run", "my scène.toml", "--set", "a=$b"]
    result = subprocess.run(command, cwd=tmp_path, env={"PATH": ""}, capture_output=True, encoding="utf-8")
    assert (result.returncode, result.stdout) == (3, f"{tmp_path}|my scène.toml|--set|a=$b|"), result.stderr


def test_a_clone_with_a_non_ascii_name_is_found_in_any_code_page(tmp_path):
    root = tmp_path / "Łukasz Müller"
    shutil.copytree(ROOT / "scripts", root / "scripts")
    site = root / ".venv/Lib/site-packages"
    site.mkdir(parents=True)
    (pointer := site / "_particles_cl.pth").write_bytes(str(root).encode())
    program = "import bootstrap; bootstrap.make_editable_path_ascii()"
    subprocess.run([sys.executable, "-c", program], cwd=root / "scripts", check=True)
    assert (site / pointer.read_text(encoding="ascii").strip()).samefile(root)
