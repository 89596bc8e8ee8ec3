"""Device times are right on drivers whose clocks are odd."""

import csv
from time import perf_counter_ns

import numpy as np
import pytest

import particles
from particles.compute.clock import OpenCLClock
from particles.formats.settings import apply_setting
from particles.interop.contexts import close_context, headless_context
from particles.interop.gl import RawGL
from particles.interop.gl_clock import OpenGLClock
from tests.platforms.profiles import opencl_clock, opengl_clock

SLACK_NS = 100_000_000  # a busy machine may hold this thread up while a clock is calibrated


@pytest.fixture
def gl(pytestconfig):
    if pytestconfig.getoption("--profile"):
        pytest.skip("the profile has changed the clock already")
    context = headless_context()
    yield context
    close_context(context)


@pytest.mark.parametrize(
    "quirk", [{}, {"tick": 125 / 3}, {"timed_markers": False}], ids=["usual", "Apple Silicon", "Intel on Windows"]
)
def test_a_command_takes_as_long_as_it_really_did(runtime, monkeypatch, pytestconfig, quirk):
    if pytestconfig.getoption("--profile") or runtime.device.platform.name == "Apple":
        pytest.skip("needs a clock that counts nanoseconds")
    array, runtime.events = runtime.empty(2**22, np.uint32), []
    before = perf_counter_ns()
    runtime.fill(array, 1)
    ((_, event),), runtime.events = runtime.events, None
    runtime.finish()
    after, took = perf_counter_ns(), event.profile.end - event.profile.start

    opencl_clock(monkeypatch, **quirk)
    start, end = OpenCLClock(runtime.queue).interval(event)
    assert end - start == pytest.approx(took, abs=100)
    assert before - SLACK_NS < start < end < after + SLACK_NS


def draw_between_stamps(raw):
    """The queries around two passes."""
    raw.gl.framebuffer(raw.gl.renderbuffer((256, 256))).use()
    corners = "void main() { gl_Position = vec4(gl_VertexID % 2, gl_VertexID / 2, 0, 1); }"
    white = "out vec4 color; void main() { color = vec4(1); }"
    triangle = raw.gl.vertex_array(raw.gl.program(*(f"#version 330\n{text}" for text in (corners, white))), [])
    triangle.render(vertices=3)  # llvmpipe misses the start of a query that comes before its first draw
    queries = raw.new_queries(3)
    for query in queries:
        raw.stamp(query)
        triangle.render(vertices=3)
    raw.finish()
    return queries


def test_a_counter_that_wraps_within_a_frame_keeps_its_order(gl, monkeypatch):
    plain = RawGL(gl)
    if plain.timestamp_bits < 64:
        pytest.skip("needs 64-bit timestamps")
    before, queries, after = perf_counter_ns(), draw_between_stamps(plain), perf_counter_ns()
    true = [plain.stamp_ns(query) for query in queries]

    opengl_clock(monkeypatch, bits=36, shift=-true[1])
    times = OpenGLClock(RawGL(gl)).times(queries, 0)
    assert np.diff(times).tolist() == np.diff(true).tolist()
    assert before - SLACK_NS < times[0] < times[2] < after + SLACK_NS


def test_without_timestamps_passes_are_timed_and_laid_end_to_end(gl, monkeypatch):
    opengl_clock(monkeypatch, bits=0)
    raw = RawGL(gl)
    before, queries, after = perf_counter_ns(), draw_between_stamps(raw), perf_counter_ns()
    first, second, third = OpenGLClock(raw).times(queries, before)
    assert before == first < second < third < after
    raw.delete_queries(queries)
    assert gl.error == "GL_NO_ERROR"


def test_a_log_has_true_times(tmp_path):
    """Under a profile too. Ticks taken for nanoseconds would lose the steps' times, or make them 42 times too short."""
    scene = apply_setting(particles.load_scene("nebula"), "count=3000")
    particles.run(scene, size=(160, 90), headless=True, frames=8, log=tmp_path / "log.csv")
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text("utf-8").splitlines()[2:]))
    total = sum(float(row["frametime"]) for row in rows)
    for column in ("sim_ms", "draw_ms"):
        assert all(0 < float(row[column]) < total for row in rows), column
    assert all(float(row["sync_ms"]) < total for row in rows)
