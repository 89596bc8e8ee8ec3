"""The kernels for dust against the general ones. Here any cloud with a plain look counts as dust, on any device."""

import numpy as np
import pytest

from particles.render.camera import View
from particles.render.splat import Splatter
from particles.scene.view import Camera
from particles.solvers import dust
from tests.oclgrind import run_under_oclgrind
from tests.render.test_splat import resolve
from tests.solvers.effects.helpers import burst, edit, read

SIZE = (96, 54)  # more pixels than a pool has cells
VIEW = View.of(Camera(pitch=20, distance=5), 0, SIZE)
FORCES = [{"kind": "curl", "strength": 3}, {"kind": "drag"}, {"kind": "gravity"}]
FLOOR = {"kind": "plane", "position": (0, -0.5, 0)}
LOOK = {"size": 0.02, "color": [[0, "#ff8040"], [1, "#2060ff80"]], "size_curve": [[0, 1], [1, 0.5]]}


def as_dust(monkeypatch):
    monkeypatch.setattr(dust, "suits", lambda _: True)
    monkeypatch.setattr(dust, "_FEWEST_SLOTS", 1)


def launched(runtime, work):
    runtime.events = events = []
    try:
        work()
    finally:
        runtime.events = None
    return {name for name, _ in events}


def cloud_of(look=None, **keys):
    emitter = {"shape": "sphere", "radius": 2.5, "rate": 50_000, "lifetime": (0.2, 0.4), "look": LOOK | (look or {})}
    return {"emitter": [emitter | keys], "force": FORCES, "collider": [FLOOR]}


@pytest.mark.parametrize(
    "keys",
    [
        cloud_of(),
        cloud_of(radius=0.05),
        cloud_of(radius=8),
        cloud_of({"size": 0.15}),
        cloud_of({"brightness": 3000}, radius=0.3),
    ],
    ids=["spread", "crowded", "around the camera", "some larger than a pixel", "some too bright for a pool"],
)
def test_dust_moves_and_shines_as_other_particles_do(start, runtime, monkeypatch, keys):
    splatter, general = Splatter(runtime, SIZE), start(**keys)
    assert "update" in launched(runtime, lambda: general.step(30, splatter.target(VIEW, 0.01)))
    expected = resolve(runtime, splatter, SIZE)

    as_dust(monkeypatch)
    engine = start(**keys)
    assert "update_dust" in launched(runtime, lambda: engine.step(30, splatter.target(VIEW, 0.01)))
    on_the_way = resolve(runtime, splatter, SIZE)
    (cloud,) = engine.clouds()
    assert launched(runtime, lambda: splatter.add(cloud, splatter.target(VIEW, 0.01))) == {"splat_dust"}
    afterwards = resolve(runtime, splatter, SIZE)

    state, reference = read(engine), read(general)
    assert np.array_equal(state.id, reference.id)
    assert engine.alive(wait=True) == len(state) > 10_000
    assert np.isclose(state.position, reference.position, atol=1e-4).mean() > 0.999  # a bounce can magnify rounding
    assert expected.sum() > 10
    for light in (on_the_way, afterwards):
        assert np.isclose(light, expected, rtol=1e-3, atol=2e-4).mean() > 0.998  # a few lie on a pixel's edge
        np.testing.assert_allclose(light.sum(axis=(0, 1)), expected.sum(axis=(0, 1)), rtol=1e-3)


def test_dust_takes_the_same_steps_whether_drawn_or_not(start, runtime, monkeypatch):
    as_dust(monkeypatch)
    drawn, unseen, splatter = start(**cloud_of()), start(**cloud_of()), Splatter(runtime, SIZE)
    for _ in range(20):
        drawn.step(1, splatter.target(VIEW, 0))
    unseen.step(20)
    assert read(drawn).position.tobytes() == read(unseen).position.tobytes()


def test_a_pool_full_of_the_brightest_dust_does_not_wrap(start, runtime, monkeypatch):
    as_dust(monkeypatch)
    view = View.of(Camera(pitch=0, distance=5), 0, (33, 21))
    each = 31.5  # a pool takes up to 32 from one particle
    look = {"size": 0.1, "shape": "disc", "color": "#ffffff", "brightness": each / (np.pi / 4 * (view.focal / 50) ** 2)}
    splatter = Splatter(runtime, view.size)
    start(emitter=[burst(50_000, look=look)]).step(1, splatter.target(view, 0))
    assert resolve(runtime, splatter, view.size)[10, 16].tolist() == [60_000] * 3


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("look.twinkle", 0.5),
        ("look.stretch", 0.1),
        ("look.size_variation", 0.5),
        ("look.color_by", "speed"),
        ("look.size_by", "value"),
        ("palette", "#ff0000"),
    ],
)
def test_a_look_that_stops_being_plain_goes_to_the_general_kernel_with_nothing_to_compile(
    start, runtime, monkeypatch, path, value
):
    as_dust(monkeypatch)
    engine = start(**cloud_of(rate=1000))
    assert "update_dust" in launched(runtime, engine.step)
    assert edit(engine, f"emitter.0.{path}", value)
    assert "update_dust" not in launched(runtime, engine.step)


def test_parents_are_never_dust(start, monkeypatch):
    as_dust(monkeypatch)
    engine = start(emitter=[burst(50, name="rocket", lifetime=0.1), burst(20, parent="rocket")])
    engine.step(12)
    assert len(read(engine)) == 1000


def test_dust_makes_no_invalid_access():
    source = """
from particles.compute.runtime import Runtime
from particles.render.splat import Splatter
from particles.scene.model import Scene
from particles.solvers import dust
from particles.solvers.engine import Engine
from tests.render.test_dust import SIZE, VIEW, burst

dust.suits, dust._FEWEST_SLOTS = lambda _: True, 1
runtime = Runtime.create()
engine = Engine(runtime, Engine.prepare(runtime, Scene(emitter=[burst(4501, shape="sphere", radius=6)])))
splatter = Splatter(runtime, SIZE)
engine.step(1, splatter.target(VIEW, 0))
splatter.add(engine.clouds()[0], splatter.target(VIEW, 0))
assert runtime.download(splatter.sums[2]).any()
"""
    # A pool reads its claims while others make them, on purpose.
    assert run_under_oclgrind(source, races=False) == ""
