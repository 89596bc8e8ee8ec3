import pytest

from particles.capture.export import run_export
from particles.capture.export_request import ExportRequest
from particles.capture.progress import JobProgress
from particles.formats.load import make_scene
from particles.runner.runner import Runner


@pytest.fixture
def export(runtime, tmp_path):
    """Exports a scene, or the keys of one, into the test's folder. Returns the file, and the engine as it ends."""

    def export(scene, name, progress=None, before_step=None, **flags):
        runner = Runner(runtime, make_scene(scene) if isinstance(scene, dict) else scene)
        steer = before_step and (lambda: before_step(runner))
        run_export(ExportRequest(name and tmp_path / name, **flags), runner, progress or JobProgress(), steer)
        return name and tmp_path / name, runner.engine

    return export
