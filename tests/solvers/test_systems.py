"""Scenes with several solvers, and emitters that feed the interacting ones."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

import particles
from particles.capture.points import read_points
from particles.errors import InputError
from particles.scene.edit import with_values
from particles.scene.systems import ignored_keys
from particles.solvers.counts import nominal_count
from particles.solvers.engine import Engine
from tests.capture.helper import same_state
from tests.solvers.effects.helpers import edit

POUR = Path(__file__).with_name("pour.toml")
GRAVITY = {"kind": "gravity"}
TANK = {"min": (-0.15, 0, -0.1), "max": (0.15, 1, 0.1)}
TAP = {
    "name": "tap",
    "solver": "fluid",
    "shape": "disc",
    "position": (0, 0.4, 0),
    "radius": 0.05,
    "velocity": (0, -1.5, 0),
}
FLOOR_DRAIN = {"response": "kill"}


@pytest.mark.slow
def test_a_tap_delivers_its_area_times_its_speed_beside_an_effect(start):
    engine = start(particles.load_scene(POUR))
    assert len(engine.read()) == 0
    engine.step(18)
    stream = engine.read("fluid")
    core = (np.hypot(*stream.position[:, ::2].T) < 0.04) & (abs(stream.position[:, 1] - 0.53) < 0.03)
    assert stream.attributes["density"][core].mean() > 750  # it speeds up as it falls
    assert stream.attributes["density"].max() < 1030
    assert abs(stream.velocity[:, ::2]).max() < 0.15  # it falls straight: nothing bursts

    engine.step(232)
    water, sparks, everything = engine.read("fluid"), engine.read("effects"), engine.read()
    assert water.mass.sum() / 1000 == pytest.approx(math.pi * 0.08**2 * 1.5 * 2, rel=0.002)
    assert 2 * water.position[:, 1].mean() == pytest.approx(0.0603 / (0.6 * 0.4), rel=0.1)
    assert (water.age.min(), water.age.max()) == pytest.approx((0.5, 2.5), abs=0.01)
    assert len(sparks) == 100
    assert sparks.position[:, 0].max() > 1  # the bounds don't hold an effect...
    assert sparks.velocity[:, 1].min() < -7  # ...but gravity acts on it
    assert len(set(everything.id.tolist())) == len(water) + len(sparks) == engine.alive(wait=True)
    assert (np.diff(everything.id.astype(float)) >= 0).all()
    assert len(read_points(engine).size) == len(everything)


@pytest.fixture
def stream(start):
    foam = {"solver": "effects", "parent": "tap", "trigger": "foam", "rate": 200, "lifetime": 0.3}
    splashes = {"parent": "tap", "trigger": "death", "burst": 2, "lifetime": 100, "position": (0, 50, 0)}
    ledge = {"kind": "box", "position": (-0.06, 0.15, 0), "size": (0.18, 0.04, 0.3)}
    forces = [GRAVITY, {"kind": "liquid"}]
    return start(
        fluid={"spacing": 0.025},
        bounds=TANK,
        emitter=[TAP, foam, splashes],
        force=forces,
        collider=[ledge, FLOOR_DRAIN],
    )


def births_of(state, number):
    return int((state.id >> np.uint64(56) == number).sum())


@pytest.mark.slow
def test_a_liquid_drains_and_each_death_is_an_event(stream):
    stream.step(60)
    born, water = round(math.pi * 0.05**2 * 1.5 / 0.025**3), stream.read("fluid")
    assert 0 < len(water) < 0.7 * born
    assert water.position[:, 1].min() > 0.0125
    assert births_of(stream.read("effects"), 2) == 2 * (born - len(water))


def test_foam_is_born_where_a_stream_strikes_and_not_while_it_falls(stream):
    stream.step(6)
    assert births_of(stream.read("effects"), 1) < 20  # a little, from its crest
    stream.step(20)
    effects = stream.read("effects")
    foam = effects.position[(effects.id >> np.uint64(56) == 1) & (effects.age < 0.05)]
    assert len(foam) > 20
    assert np.median(foam[:, 1]) < 0.25
    assert KDTree(stream.read("fluid").position).query(foam)[0].mean() < 0.05


def test_a_mixed_scene_continues_to_the_bit(stream):
    stream.step(30)
    resumed = Engine(stream.runtime, stream.prepared, stream.save())
    for engine in (stream, resumed):
        engine.step(10)
    assert all(same_state(stream.read(solver), resumed.read(solver)) for solver in ("fluid", "effects"))


@pytest.mark.slow
def test_bubbles_rise_to_the_surface_and_float(start):
    water = {"solver": "fluid", "shape": "box", "position": (0, 0.1, 0), "size": (0.3, 0.2, 0.2)}
    bubbles = {"shape": "sphere", "radius": 0.02, "position": (0, 0.05, 0), "rate": 0, "burst": 20, "lifetime": 9}
    engine = start(
        fluid={"spacing": 0.025}, bounds=TANK, group=[water], emitter=[bubbles], force=[GRAVITY, {"kind": "liquid"}]
    )
    engine.step(50)
    assert engine.read("effects").position[:, 1] == pytest.approx(0.2, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("density", "floats"), [(2600, False), (400, True)])
def test_grains_sink_or_float_and_displace_the_liquid(density, floats, start):
    water = {"solver": "fluid", "shape": "box", "position": (0, 0.075, 0), "size": (0.2, 0.15, 0.15)}
    sand = {"solver": "granular", "shape": "box", "position": (0, 0.19, 0), "size": (0.18, 0.07, 0.14)}
    bounds = {"min": (-0.1, 0, -0.075), "max": (0.1, 1, 0.075)}
    settings = {"radius": 0.015, "density": density, "sound_speed": 8}
    engine = start(fluid={"spacing": 0.025}, granular=settings, bounds=bounds, group=[water, sand], force=[GRAVITY])
    engine.step(90)
    liquid, grains = engine.read("fluid"), engine.read("granular")
    assert (grains.position[:, 1].mean() > 0.13) if floats else (grains.position[:, 1].mean() < 0.05)
    # Archimedes: the level rises by the volume of what sank, or by that of the floating grains' weight in water.
    displaced = grains.mass.sum() / (1000 if floats else density)
    under = 0 if floats else displaced * grains.position[:, 1].mean()
    level = math.sqrt(2 * (liquid.mass.sum() / 1000 * liquid.position[:, 1].mean() + under) / 0.03)
    assert level == pytest.approx(0.15 + (not floats) * displaced / 0.03, abs=0.012)


def test_sand_and_water_push_each_other_equally(start):
    water = {"solver": "fluid", "radius": 0.08}
    sand = {"solver": "granular", "radius": 0.04, "position": (-0.15, 0, 0), "velocity": (1, 0, 0)}
    engine = start(fluid={"spacing": 0.025}, granular={"radius": 0.012}, group=[water, sand])
    before = engine.read()
    engine.step(20)
    after, liquid = engine.read(), engine.read("fluid")
    momentum = before.mass @ before.velocity[:, 0]
    assert after.mass @ after.velocity[:, 0] == pytest.approx(momentum, rel=0.02)
    assert liquid.mass @ liquid.velocity[:, 0] > 0.3 * momentum


@pytest.mark.parametrize("solver", ["granular", "flock", "nbody"])
def test_an_emitter_feeds_any_solver_and_its_particles_can_expire(solver, start):
    emitter = {"shape": "sphere", "radius": 0.2, "rate": 3000, "lifetime": 0.5}
    engine = start(solver=solver, emitter=[emitter], granular={"radius": 0.01, "sound_speed": 5})
    engine.step(40)
    state = engine.read()
    assert np.array_equal(state.id, np.arange(2000))
    assert state.age == pytest.approx((1999.5 - np.arange(2000)) / 3000, abs=1e-4)
    assert edit(engine, "emitter.0.expire", True)
    engine.step(60)
    assert len(engine.read()) == engine.alive(wait=True) == pytest.approx(2000 + 1500, abs=1)


def test_grains_born_into_each_other_part_gently(start):
    engine = start(solver="granular", emitter=[{"shape": "sphere", "radius": 0.03, "rate": 0, "burst": 60}])
    engine.step(40)
    state = engine.read()
    assert np.linalg.norm(state.velocity, axis=1).max() < 3
    assert KDTree(state.position).query(state.position, 2)[0][:, 1].min() > 0.03


def test_an_effects_deaths_can_feed_another_solver(start):
    rockets = {"name": "rocket", "rate": 0, "burst": 3, "lifetime": 0.1, "velocity": (0, 10, 0)}
    birds = {"solver": "nbody", "parent": "rocket", "burst": 5, "mass": 2}
    engine = start(emitter=[rockets, birds], nbody={"g": 0})
    engine.step(10)
    bodies = engine.read("nbody")
    assert bodies.position == pytest.approx(np.tile([0, 1, 0], (15, 1)), abs=1e-3)
    assert bodies.mass.sum() == 30


def test_a_liquids_deaths_can_feed_grains(start):
    tap = TAP | {"expire": True, "lifetime": 0.05, "duration": 0.03}
    engine = start(fluid={"spacing": 0.025}, emitter=[tap, {"solver": "granular", "parent": "tap", "burst": 1}])
    engine.step(2)
    born = len(engine.read("fluid"))
    engine.step(5)
    assert (len(engine.read("fluid")), len(engine.read("granular")) == born > 0) == (0, True)


def test_systems_come_and_go_beside_running_particles(start):
    engine = start(particles.load_scene(POUR))
    engine.step(5)
    sparks = engine.read("effects")
    edit(engine, "emitter.0.muted", True)
    assert (list(engine.solvers), engine.steps) == (["effects"], 5)
    edit(engine, "emitter.0.muted", False)
    assert same_state(engine.read(), sparks)
    engine.step(5)
    assert engine.read("fluid").age.max() == pytest.approx(0.05, abs=0.001)


def test_a_count_scales_every_system_alike(start):
    engine = start(with_values(particles.load_scene(POUR), count=1000))
    engine.step(210)
    water, sparks = engine.read("fluid"), engine.read("effects")
    assert len(water) + len(sparks) == pytest.approx(1000, rel=0.02)
    assert water.mass.sum() == pytest.approx(60.3, rel=0.005)


def test_writing_follows_the_order_of_reading(stream):
    stream.step(30)
    state = stream.read()
    velocity = np.random.default_rng(0).normal(size=state.velocity.shape).astype(np.float32)
    stream.write(velocity=velocity)
    assert np.array_equal(stream.read().velocity, velocity)
    assert np.array_equal(stream.read().position, state.position)
    for arrays, message in [
        ({"velocity": velocity[1:]}, "a row for each live particle"),
        ({"velocity": velocity * np.nan}, "finite"),
        ({"velocty": velocity}, "Did you mean 'velocity'"),
        ({"mass": 1}, "can't be written"),
    ]:
        with pytest.raises(InputError, match=message):
            stream.write(position=0, **arrays)
    assert np.array_equal(stream.read().position, state.position)
    with pytest.raises(InputError, match="no particles of the solver 'flock'"):
        stream.read("flock")


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["fluid", "granular"])
def test_a_count_holds_for_a_stream_that_drains(start, solver):
    stream = TAP | {"solver": solver, "rate": 300}
    keys = {"emitter": [stream], "force": [GRAVITY], "collider": [FLOOR_DRAIN], "granular": {"radius": 0.01}}
    engine = start(particles.make_scene(keys | {"count": 400}))
    engine.step(20)
    assert engine.alive(wait=True) == pytest.approx(400, rel=0.1)


def test_what_is_poured_into_a_vessel_above_a_drain_counts_as_staying():
    vessel = {"kind": "box", "container": True, "position": (0, 0.6, 0)}
    kept, drained = (
        nominal_count(particles.make_scene({"emitter": [TAP], "force": [GRAVITY], "collider": colliders}))
        for colliders in ([vessel], [vessel, FLOOR_DRAIN])
    )
    assert drained == kept


@pytest.mark.slow
def test_foam_stays_in_the_tank_while_other_effects_fall_through(start):
    foam = {"parent": "tap", "trigger": "foam", "rate": 50, "inherit_velocity": 1}
    keys = {"emitter": [TAP, foam, {"position": (0, 0.5, 0)}], "force": [GRAVITY], "bounds": TANK}
    engine = start(particles.make_scene(keys | {"fluid": {"spacing": 0.03}}))
    engine.step(40)
    effects = engine.read("effects")
    foam, sparks = (effects.position[effects.id >> np.uint64(56) == number] for number in (1, 2))
    assert len(foam) > 50
    assert ((foam >= TANK["min"]) & (foam <= TANK["max"])).all()
    assert sparks[:, 1].min() < -1


def test_a_force_acts_on_the_group_that_it_names(start):
    groups = [{"name": name, "shape": "point", "count": 1, "position": (x, 0, 0)} for x, name in enumerate("ab")]
    keys = {"solver": "nbody", "nbody": {"g": 0}, "group": groups, "force": [GRAVITY | {"emitters": ["b"]}]}
    engine = start(particles.make_scene(keys))
    engine.step(30)
    assert engine.read().velocity[:, 1] == pytest.approx([0, -4.905], abs=1e-4)


@pytest.mark.parametrize(("sound_speed", "squashed"), [(2, True), (8, False)])
def test_squashed_sand_is_announced(start, sound_speed, squashed):
    column = {"shape": "box", "size": (0.1, 0.4, 0.1), "position": (0, 0.2, 0)}
    keys = {"solver": "granular", "granular": {"radius": 0.01, "sound_speed": sound_speed}, "group": [column]}
    tube = {"min": (-0.05, 0, -0.05), "max": (0.05, 1, 0.05)}
    engine = start(particles.make_scene(keys | {"force": [GRAVITY], "bounds": tube}))
    engine.step(60)
    assert any("overlap" in notice for notice in engine.notices(wait=True)) == squashed


@pytest.mark.slow
@pytest.mark.parametrize(("parent", "child"), [("effects", "nbody"), ("nbody", "effects"), ("nbody", "nbody")])
def test_a_count_holds_for_children_in_any_system(start, parent, child):
    shared = {"shape": "sphere", "expire": True}
    emitters = [
        shared | {"name": "shells", "solver": parent, "rate": 20, "lifetime": 0.3},
        shared | {"parent": "shells", "solver": child, "burst": 20, "lifetime": 0.5},
    ]
    engine = start(particles.make_scene({"emitter": emitters, "nbody": {"g": 0}, "count": 1000}))
    engine.step(60)
    assert engine.alive(wait=True) == pytest.approx(1000, rel=0.1)


def test_the_other_emitters_make_up_the_count_for_one_that_opts_out(start):
    bodies = {"shape": "sphere", "rate": 400, "duration": 0.25}
    keys = {"solver": "nbody", "nbody": {"g": 0}, "emitter": [bodies, bodies | {"follow_count": False}]}
    engine = start(particles.make_scene(keys | {"count": 1000}))
    engine.step(20)
    assert engine.alive(wait=True) == 1000


@pytest.mark.parametrize(("x", "keyed", "announced"), [(0, False, False), (5, False, True), (5, True, False)])
def test_an_emitter_that_stays_outside_the_bounds_is_announced(x, keyed, announced):
    keys = [{"target": "emitter.tap.position.0", "times": (0, 1), "values": (0, 0.1)}] * keyed
    scene = particles.make_scene({"emitter": [TAP | {"position": (x, 0.4, 0)}], "bounds": TANK, "keyframe": keys})
    assert any("outside the bounds" in sentence for sentence in ignored_keys(scene)) == announced


@pytest.mark.parametrize(
    "solver", ["fluid", *(pytest.param(name, marks=pytest.mark.slow) for name in ("granular", "flock", "nbody", "gas"))]
)
def test_a_window_can_ask_about_a_system_that_has_yet_to_join_the_warm_up(start, solver):
    late = {"solver": solver, "shape": "sphere", "radius": 0.08}
    emitters, groups = ([late], []) if solver == "gas" else ([], [late | {"count": 100}])
    engine = start(gas={"resolution": 8}, emitter=[{"rate": 100, "prewarm": 0.5}, *emitters], group=groups)
    whole, figures = engine.read(), engine.health(wait=True).keys()
    engine.restart(gradually=True)
    assert engine.warming_up
    assert (engine.notices(), engine.health()) == ([], {})
    assert engine.tune(engine.scene, gradually=True)
    assert engine.drawables()
    assert bool(engine.volume(0.01)) == (solver == "gas")
    assert engine.alive(wait=True) < len(whole)
    assert engine.read().position.tobytes() == whole.position.tobytes()
    assert engine.health(wait=True).keys() == figures
