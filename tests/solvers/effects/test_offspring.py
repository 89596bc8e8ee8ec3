import numpy as np
import pytest

from tests.oclgrind import run_under_oclgrind
from tests.solvers.effects.helpers import burst, of_emitter, read

ROCKETS = burst(50, name="rocket", shape="line", lifetime=(0.5, 1), velocity=(0, 10, 0))
FLOOR = {"kind": "plane", "position": (0, 3, 0), "normal": (0, -1, 0)}


def children(state, number=1):
    own = of_emitter(state, number)
    return state.position[own], state.velocity[own], state.age[own]


def test_children_are_born_where_and_when_the_parent_dies(start):
    engine = start(step=0.1, emitter=[ROCKETS, burst(20, parent="rocket")])
    parents = read(engine).position
    engine.step(15)
    position, _, age = children(read(engine))
    assert np.array_equal(np.sort(position[:, 0]), np.repeat(np.sort(parents[:, 0]), 20))
    np.testing.assert_allclose(position[:, 1], 10 * (1.5 - age), atol=1e-3)
    assert position[:, 1].min() >= 5
    assert len(np.unique(position[:, 1])) == 50


@pytest.mark.parametrize("response", ["bounce", "kill", "stick"])
def test_children_are_born_at_a_collision(start, response):
    splash = burst(3, parent="rocket", trigger="collision")
    engine = start(step=0.07, emitter=[ROCKETS, splash], collider=[FLOOR | {"response": response}])
    engine.step(20)
    position, _, age = children(read(engine))
    assert len(position) == 150
    np.testing.assert_allclose(position[:, 1], 3, atol=1e-3)
    np.testing.assert_allclose(age, 1.4 - 0.3, atol=1e-4)


def test_resting_on_a_collider_is_no_collision(start):
    emitters = [burst(10, name="stone", position=(0, 1, 0)), burst(1, parent="stone", trigger="collision")]
    engine = start(emitter=emitters, force=[{"kind": "gravity"}], collider=[{"kind": "plane", "bounce": 0}])
    engine.step(200)
    assert of_emitter(read(engine), 1).sum() == 10


def test_a_trail_is_evenly_spaced_and_inherits(start, runtime):
    rocket = ROCKETS | {"burst": 1, "lifetime": 9, "palette": "#ff0000"}
    trail = {
        "parent": "rocket",
        "trigger": "trail",
        "rate": 130,
        "lifetime": 9,
        "inherit_velocity": 0.5,
        "inherit_color": True,
    }
    engine = start(step=0.1, emitter=[rocket, trail])
    engine.step(10)
    position, velocity, age = children(read(engine))
    assert len(age) == 130
    np.testing.assert_allclose(-np.diff(age), 1 / 130, atol=1e-5)
    np.testing.assert_allclose(position[:, 1], 10 * (1 - age) + 5 * age, atol=1e-4)
    np.testing.assert_allclose(velocity, [[0, 5, 0]] * 130)
    assert set(runtime.download(engine.drawables()[1].tint)[:130]) == {1023}


def test_three_generations_repeat_to_the_bit_and_lose_nobody(start):
    emitters = [
        {"parent": "spark", "trigger": "trail", "rate": 20, "lifetime": 0.5},
        {"name": "rocket", "rate": 4, "lifetime": 0.7, "velocity": (0, 5, 0), "spread": 20},
        {"name": "spark", "parent": "rocket", "burst": 100, "lifetime": 1, "outward": 1},
    ]
    one, other = start(emitter=emitters), start(emitter=emitters)
    one.step(400)
    other.step(400)
    state = read(one)
    assert state.position.tobytes() == read(other).position.tobytes()
    assert one.alive(wait=True) == len(state)
    for number, lifetime in ((0, 0.5), (2, 1.0)):
        assert state.age[of_emitter(state, number)].max() > 0.7 * lifetime
    assert of_emitter(state, 2).sum() % 100 == 0


def test_a_count_multiplies_sparks_not_rockets(start):
    emitters = [{"name": "rocket", "rate": 20, "lifetime": 1}, {"parent": "rocket", "burst": 10, "lifetime": 2}]
    state = read(start(count=40000, emitter=emitters))
    assert of_emitter(state, 0).sum() == pytest.approx(20, abs=1)
    assert len(state) == pytest.approx(40000, rel=0.03)


@pytest.mark.slow
def test_no_invalid_access_or_race():
    source = """
import numpy as np
from particles.compute.runtime import Runtime
from particles.render.camera import View
from particles.render.splat import Splatter
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.solvers.engine import Engine

scene = Scene(
    step=0.1,
    emitter=[
        {"name": "a", "shape": "text", "text": "i", "scale": 0.1, "rate": 70, "lifetime": (0.1, 0.3),
         "velocity": (0, -2, 0), "look": {"ribbon": 1}},
        {"parent": "a", "burst": 2, "lifetime": 0.2, "palette": ["#ff0000", "#0000ff"],
         "look": {"brightness": 1e6, "size": 0.5}},
        {"parent": "a", "trigger": "trail", "rate": 9, "lifetime": 0.2, "look": {"stretch": 0.1}},
    ],
    force=[{"kind": kind} for kind in ("curl", "spring", "vortex")],
    collider=[{"kind": kind} for kind in ("plane", "box")],
)
runtime = Runtime.create()
engine, splatter = Engine(runtime, Engine.prepare(runtime, scene)), Splatter(runtime, (17, 9))
for rate in (70, 300, 1):
    engine.tune(with_value(scene, "emitter.0.rate", rate))
    engine.step(4, splatter.target(View.of(scene.camera, 0, (17, 9)), 0))
    splatter.add_large(engine.drawables()[0], splatter.target(View.of(scene.camera, 0, (17, 9)), 0))
assert engine.alive(wait=True) == len(engine.read()) > 0
"""
    assert run_under_oclgrind(source) == ""
