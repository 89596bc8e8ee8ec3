import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent


def test_the_wheel_runs_from_any_folder(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site packages"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    (entry_points,) = site.glob("particles_cl-*.dist-info/entry_points.txt")
    assert "particles = particles.cli.main:main" in entry_points.read_text()

    def files(package):
        return {path.relative_to(package) for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc"}

    assert files(site / "particles") == files(ROOT / "particles") | {
        name / path for name in ("kernels", "shaders", "assets") for path in files(ROOT / name)
    }
    script = (
        "import particles; particles.Simulation(particles.load_scene('fountain')).step(); print(particles.__file__)"
    )
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONIOENCODING": "utf-8"}
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )
    assert result.stdout.startswith(str(site)), result.stderr
