"""The kernels that work in bulk against the plain ones. Here they take any number of particles, on any device."""

import numpy as np
import pytest

from particles.render.camera import View
from particles.render.splat import Splatter
from particles.scene.view import Camera
from particles.solvers import bulk
from tests.oclgrind import run_under_oclgrind
from tests.render.test_splat import resolve
from tests.solvers.effects.helpers import burst, edit, read

SIZE = (96, 54)  # more pixels than an accumulator has cells
VIEW = View.of(Camera(pitch=20, distance=5), 0, SIZE)
FORCES = [{"kind": "curl", "strength": 3}, {"kind": "drag"}, {"kind": "gravity"}]
FLOOR = {"kind": "plane", "position": (0, -0.5, 0)}
LOOK = {"size": 0.02, "color": [[0, "#ff8040"], [1, "#2060ff80"]], "size_curve": [[0, 1], [1, 0.5]]}


def all_in_bulk(monkeypatch):
    monkeypatch.setattr(bulk, "suits", lambda _: True)
    monkeypatch.setattr(bulk, "_FEWEST_ITEMS", 1000)
    monkeypatch.setattr(bulk, "_FEWEST_SLOTS", 1)


def launched(runtime, work):
    runtime.events = events = []
    try:
        work()
    finally:
        runtime.events = None
    return {name for name, _ in events}


def drawable_of(look=None, **keys):
    emitter = {"shape": "sphere", "radius": 2.5, "rate": 50_000, "lifetime": (0.2, 0.4), "look": LOOK | (look or {})}
    return {"emitter": [emitter | keys], "force": FORCES, "collider": [FLOOR]}


@pytest.mark.parametrize(
    "keys",
    [
        drawable_of(),
        drawable_of(radius=0.05),
        drawable_of(radius=8),
        drawable_of({"size": 0.15}),
        drawable_of({"brightness": 3000}, radius=0.3),
        drawable_of({"size_variation": 0.5, "twinkle": 0.5, "color_by": "speed"}, palette=["#ff0000", "#4080ff"]),
    ],
    ids=[
        "spread",
        "crowded",
        "around the camera",
        "some larger than a pixel",
        "some too bright for an accumulator",
        "varied",
    ],
)
def test_they_move_and_shine_as_other_particles_do(start, runtime, monkeypatch, keys):
    splatter, general = Splatter(runtime, SIZE), start(**keys)
    assert "update" in launched(runtime, lambda: general.step(30, splatter.target(VIEW, 0.01)))
    expected = resolve(runtime, splatter, SIZE)

    all_in_bulk(monkeypatch)
    splatter, engine = Splatter(runtime, SIZE), start(**keys)
    assert "update_bulk" in launched(runtime, lambda: engine.step(30, splatter.target(VIEW, 0.01)))
    on_the_way = resolve(runtime, splatter, SIZE)
    (drawable,) = engine.drawables()
    assert launched(runtime, lambda: splatter.add(drawable, splatter.target(VIEW, 0.01))) == {"splat_bulk"}
    afterwards = resolve(runtime, splatter, SIZE)

    state, reference = read(engine), read(general)
    assert np.array_equal(state.id, reference.id)
    assert engine.alive(wait=True) == len(state) > 10_000
    assert np.isclose(state.position, reference.position, atol=1e-4).mean() > 0.999  # a bounce can magnify rounding
    assert expected.sum() > 10
    for light in (on_the_way, afterwards):
        assert np.isclose(light, expected, rtol=1e-3, atol=2e-4).mean() > 0.998  # a few lie on a pixel's edge
        np.testing.assert_allclose(light.sum(axis=(0, 1)), expected.sum(axis=(0, 1)), rtol=1e-3)


def test_they_take_the_same_steps_whether_drawn_or_not(start, runtime, monkeypatch):
    all_in_bulk(monkeypatch)
    drawn, unseen, splatter = start(**drawable_of()), start(**drawable_of()), Splatter(runtime, SIZE)
    for _ in range(20):
        drawn.step(1, splatter.target(VIEW, 0))
    unseen.step(20)
    assert read(drawn).position.tobytes() == read(unseen).position.tobytes()


def test_an_accumulator_full_of_the_brightest_light_does_not_wrap(start, runtime, monkeypatch):
    all_in_bulk(monkeypatch)
    view = View.of(Camera(pitch=0, distance=5), 0, (33, 21))
    each = 31.5  # an accumulator takes up to 32 from one particle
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
def test_any_look_stays_in_bulk_with_nothing_to_compile(start, runtime, monkeypatch, path, value):
    all_in_bulk(monkeypatch)
    engine = start(**drawable_of(rate=1000))
    assert "update_bulk" in launched(runtime, engine.step)
    assert edit(engine, f"emitter.0.{path}", value)
    assert "update_bulk" in launched(runtime, engine.step)


def test_parents_have_their_children(start, monkeypatch):
    all_in_bulk(monkeypatch)
    engine = start(emitter=[burst(50, name="rocket", lifetime=0.1), burst(20, parent="rocket")])
    engine.step(12)
    assert len(read(engine)) == 1000


@pytest.mark.slow
def test_walls_that_hold_only_another_emitter_add_no_step(start, monkeypatch):
    all_in_bulk(monkeypatch)
    water = {"solver": "fluid", "name": "water", "radius": 0.1, "position": (0, 1, 0)}
    foam = {"parent": "water", "trigger": "foam", "rate": 1}
    sparks = burst(5000, velocity=(0, 3, 0), scatter=0, speed_variation=0)
    engine = start(fluid={"spacing": 0.05}, bounds={}, group=[water], emitter=[sparks, foam])
    engine.step(2)
    heights = engine.read("effects").position[:5000, 1]
    assert heights.min() == heights.max() > 0


@pytest.mark.slow
def test_they_make_no_invalid_access():
    source = """
from particles.compute.runtime import Runtime
from particles.render.splat import Splatter
from particles.scene.model import Scene
from particles.solvers import bulk
from particles.solvers.engine import Engine
from tests.render.test_bulk import SIZE, VIEW, burst

bulk.suits, bulk._FEWEST_SLOTS = lambda _: True, 1
runtime = Runtime.create()
scene = Scene(emitter=[burst(4501, shape="sphere", radius=6)], collider=[{"kind": "plane"}])
engine = Engine(runtime, Engine.prepare(runtime, scene))
splatter = Splatter(runtime, SIZE)
engine.step(1, splatter.target(VIEW, 0))
splatter.add(engine.drawables()[0], splatter.target(VIEW, 0))
assert runtime.download(splatter.sums[0]).any()
"""
    # An accumulator reads its claims while others make them, on purpose.
    assert run_under_oclgrind(source, races=False) == ""
