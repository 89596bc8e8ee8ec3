import pytest

from particles.interop import probe, selection
from particles.interop.contexts import close_context, headless_context
from particles.interop.modes import MODES, Verdict
from tests.interop.standin import StandIn


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty folder for the probe's verdicts, and a log that has said nothing yet."""
    monkeypatch.setattr(probe, "user_cache", lambda: tmp_path / "cache")
    selection._say_once.cache_clear()
    return tmp_path / "cache"


@pytest.fixture
def gl():
    context = headless_context()
    yield context
    close_context(context)


@pytest.fixture
def driver(gl, monkeypatch):
    """A stand-in on which everything works. The test fails if it breaks one of its rules or leaves anything behind."""
    stand_in = StandIn("complete", monkeypatch)
    monkeypatch.setattr(selection, "probe", lambda *_: dict.fromkeys(MODES, Verdict()))
    yield stand_in
    assert stand_in.violations == []
    assert stand_in.leaks() == []
