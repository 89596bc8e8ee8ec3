import pytest

from particles.cli.main import expand_wildcards
from particles.formats.scene_file import bundled_scenes
from tests.systems import symlink

NO_OPENCL = {"PYOPENCL_CTX": "none", "OCL_ICD_VENDORS": "none", "DISPLAY": None}


@pytest.mark.slow
def test_every_bundled_scene_is_listed_and_valid(cli):
    solvers = dict(line.split()[:2] for line in cli("scenes", env=NO_OPENCL).stdout.splitlines())
    names = list(solvers)
    assert names == list(bundled_scenes())
    assert [solvers[name] for name in ("explosion", "waterfall", "nebula")] == ["gas", "fluid", "effects"]
    result = cli("check", *names, env=NO_OPENCL)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [f"{name}: ok" for name in names]


def test_check_reports_every_scene_and_reads_the_files_they_name(cli, tmp_path):
    files = {
        "code.toml": 'format = 1\n[[force]]\nkind = "code"\ncode = "never compiled"',
        "range.toml": "format = 1\n[camera]\nfov = 500",
        "mesh.toml": 'format = 1\n[[emitter]]\nshape = "mesh"\nfile = "a.obj"\n[[force]]\nkind = "field"',
        "a.obj": "v 0 0 nan",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = cli("check", "range.toml", "code.toml", "mesh.toml", cwd=tmp_path, env=NO_OPENCL)
    assert result.returncode == 2
    assert result.stdout == "code.toml: ok; it brings its own code, which needs --trust to run\n"
    first, second, third = result.stderr.splitlines()
    assert "range.toml:3: camera.fov: must be from 1 to 150" in first
    assert second.startswith(f"mesh.toml:4: emitter.0.file: {tmp_path / 'a.obj'}: vertex 1 holds NaN")
    assert third.startswith("mesh.toml:5: force.0.file: is missing")


def test_a_file_name_cannot_command_the_terminal(cli, tmp_path):
    result = cli("check", "a\x1b[2J.toml", cwd=tmp_path, env=NO_OPENCL)
    assert result.returncode == 2
    assert result.stderr.startswith("particles: a\ufffd[2J.toml: can't be read")


def test_a_link_that_loops_is_a_mistake_in_the_scene(cli, tmp_path):
    symlink(tmp_path / "a.obj", "a.obj")
    (tmp_path / "a.toml").write_text('format = 1\n[[emitter]]\nshape = "mesh"\nfile = "a.obj"')
    result = cli("check", "a.toml", cwd=tmp_path, env=NO_OPENCL)
    assert result.returncode == 2
    assert f"a.toml:4: emitter.0.file: {tmp_path / 'a.obj'}: can't be read" in result.stderr


def test_particles_that_the_solver_ignores_are_pointed_out(cli, tmp_path):
    (tmp_path / "scene.toml").write_text("format = 2\n[[group]]\n")
    assert "group.0 is ignored" in cli("check", "scene.toml", cwd=tmp_path).stdout
    assert "group.0 is ignored" in cli("export", "scene.toml", "-o", "points.csv", cwd=tmp_path).stderr


def test_wildcards_are_expanded_as_a_shell_would(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.toml", "a [1].toml", "c.csv"):
        write(name, "")
    words = ["check", "*.toml", "a [1].?oml", "none*", "--set", "seed=[1]"]
    assert expand_wildcards(words) == ["check", "a [1].toml", "b.toml", "a [1].toml", *words[3:]]
