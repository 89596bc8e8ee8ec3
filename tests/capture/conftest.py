import pytest

from particles import caches
from particles.capture.offline import render_frames
from particles.capture.progress import JobProgress
from particles.capture.request import RenderRequest
from particles.interop import connect
from particles.interop.contexts import close_context, headless_context
from tests.capture.helper import SPARKS


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Snapshots unpack their files into the test's folder."""

    monkeypatch.setattr(caches, "user_cache", lambda: tmp_path / "cache")


@pytest.fixture
def sparks(tmp_path):
    path = tmp_path / "sparks.toml"
    path.write_text(SPARKS)
    return path


@pytest.fixture(scope="module")
def graphics():
    gl = headless_context()
    with connect(gl) as link:
        yield gl, link
    close_context(gl)


@pytest.fixture
def render(graphics, tmp_path):
    """Renders into the test's folder with the command's flags, and returns the path."""

    def run(scene, name, progress=None, **flags):
        request = RenderRequest.of(tmp_path / name, **{"size": "64x64"} | flags)
        shot = request.shot_of(scene)
        render_frames(*graphics, scene, None, shot, request.sink(shot), progress or JobProgress())
        return request.path

    return run
