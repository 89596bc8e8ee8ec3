"""The short cuts that software OpenGL takes give the picture that a GPU's way does."""

import numpy as np
import pytest

from tests.render.measures import ORIGIN, WALL, total

LIT_WALL = WALL | {"color": "#80c0ff"}
SCATTERED = np.random.default_rng(1).uniform((-0.9, -0.7, -0.2), (0.9, 0.7, 0.5), (60, 3))


@pytest.fixture
def start_as(studio, monkeypatch):
    def start(software, **keys):
        monkeypatch.setattr("particles.render.graphics.is_software", lambda name: software)
        studio.start(**keys)

    return start


def both_ways(studio, start_as, *drawables, size=(160, 120), **keys):
    """For each way, the light and the names of its passes."""
    results = []
    for software in (True, False):
        start_as(software, size=size)
        passes = []
        studio.renderer.on_pass = passes.append
        studio.light(*drawables, extrapolation=0.05, **keys)  # nothing of it may stay
        results.append((studio.light(*drawables, **keys), passes))
    return results


@pytest.mark.parametrize(
    "look", [{}, {"blend": "alpha", "color": "#ff800080"}, {"shape": "sphere"}, {"shape": "liquid"}]
)
def test_drawing_over_the_colliders_equals_layering(studio, start_as, look):
    drawable = studio.drawable(SCATTERED, (3, 0, 0), size=0.2, **look)
    (over, few), (layered, many) = both_ways(studio, start_as, drawable, collider=[LIT_WALL], renderer="opengl")
    assert ("layers" in few, "layers" in many) == (False, True)
    assert over == pytest.approx(layered, abs=0.01)


@pytest.mark.parametrize("size", [(160, 120), (157, 93), (333, 407), (5, 3)])
def test_shading_only_near_the_liquid_leaves_none_of_it_out(studio, start_as, size):
    drawable = studio.drawable(SCATTERED, (3, 0, 0), size=0.15, shape="liquid")
    (near, _), (everywhere, _) = both_ways(studio, start_as, drawable, size=size)
    assert everywhere.any()
    assert near == pytest.approx(everywhere, abs=1e-3)


def test_trails_that_are_switched_on_take_in_no_collider(studio, start_as):
    start_as(True)
    dark = studio.drawable(ORIGIN, brightness=0)
    bare = studio.light(dark, collider=[LIT_WALL])
    studio.light(dark, collider=[LIT_WALL], trails=1)
    assert total(bare) > 100
    assert not studio.light(dark, trails=1).any()


def test_the_liquid_is_alike_by_a_cpus_kernels_and_a_gpus(studio, monkeypatch):
    heap = np.random.default_rng(2).uniform(-0.4, 0.4, (1500, 3))
    drawable = studio.drawable(heap, size=0.1, shape="liquid", color="#2080c0")
    lights = []
    for is_cpu in (True, False):
        monkeypatch.setattr(studio.runtime, "is_cpu", is_cpu)
        studio.start((157, 120))
        lights.append(studio.light(drawable))
    assert lights[0][..., 3].sum() > 5000
    assert np.abs(lights[0] - lights[1]).mean() < 0.01


@pytest.mark.parametrize("look", [{"shape": "sphere"}, {"shape": "liquid"}, {"shape": "sphere", "brightness": 1e6}])
def test_a_gpu_s_window_draws_solid_looks_in_half_floats_as_its_files_do_in_full(studio, start_as, monkeypatch, look):
    monkeypatch.setattr("particles.compute.queue.DeviceQueue.uses_images", True)
    drawable = studio.drawable(SCATTERED, (3, 0, 0), size=0.2, **look)
    start_as(False)
    filed = studio.light(drawable, collider=[LIT_WALL])
    start_as(False, direct=True)
    passes = []
    studio.renderer.on_pass = passes.append
    live = studio.light(drawable, collider=[LIT_WALL])
    assert (studio.renderer.light().dtype, "layers" in passes) == ("f2", False)
    assert live == pytest.approx(filed, rel=0.003, abs=0.003)
