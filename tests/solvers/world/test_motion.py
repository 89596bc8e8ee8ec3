"""Motion within a step: moving colliders, contacts and stiff forces. The scenes share a few kernels."""

import math

import numpy as np
import pytest
import trimesh

from particles.bench.validation import effects
from particles.formats.load import load_scene
from particles.scene.model import Scene
from particles.scene.systems import systems_of
from particles.solvers.engine import Engine
from tests.solvers.effects.helpers import burst, edit, read

G = 9.81
GRAVITY = [{"kind": "gravity"}]
WEIGHTLESS = [{"kind": "gravity", "acceleration": (0, 0, 0)}]
BAT = {"kind": "box", "size": (0.001, 2, 2), "position": (-1, 0, 0), "bounce": 1}


def keys(target, first, last, seconds=1, **more):
    return {"target": f"collider.{target}", "times": (0, seconds), "values": (first, last)} | more


def after(engine, steps):
    engine.step(steps)
    return read(engine)


def height(state):
    return state.position[:, 1] + (state.velocity**2).sum(axis=1) / (2 * G)


def lengths(vectors):
    return np.linalg.norm(vectors, axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("experiment", effects.EXPERIMENTS, ids=lambda experiment: experiment.__name__)
def test_validation(runtime, experiment):
    check = experiment(runtime)
    assert check.passed, check.measured


def test_a_thin_tray_lifts_all_that_lies_on_it(start):
    tray = {"kind": "box", "size": (2, 0.02, 2), "bounce": 0}
    lift = {"target": "collider.0.position.1", "times": (0, 1, 3), "values": (0, 0, 2)}
    grit = burst(500, shape="disc", radius=0.3, position=(0, 0.3, 0))
    state = after(start(emitter=[grit], force=GRAVITY, collider=[tray], keyframe=[lift]), 180)
    np.testing.assert_allclose(state.position[:, 1], [2.01] * 500, atol=1e-4)


@pytest.mark.parametrize("spin", [3, 100])
def test_a_swinging_bat_hits_with_its_speed_at_the_contact(start, spin):
    bat = BAT | {"size": (4, 0.001, 1), "position": (0, 0, 0)}
    swing = keys("0.rotation.2", 0, math.degrees(spin))
    engine = start(emitter=[burst(1, position=(0.8, 0.6, 0))], force=WEIGHTLESS, collider=[bat], keyframe=[swing])
    np.testing.assert_allclose(after(engine, 60 // spin + 1).velocity / (2 * spin), [(-0.6, 0.8, 0)], atol=0.005)


def test_a_bead_on_a_turning_blade_flies_out_as_cosh(start):
    blade = {"kind": "box", "size": (20, 0.001, 1), "bounce": 0}
    turn = keys("0.rotation.2", 0, 360, math.tau / 3, loop=True)
    engine = start(emitter=[burst(1, position=(1, 6e-4, 0))], force=WEIGHTLESS, collider=[blade], keyframe=[turn])
    assert lengths(after(engine, 30).position) == pytest.approx(math.cosh(1.5), rel=0.005)


def test_a_growing_box_bats_too(start):
    growth = keys("0.size.0", 0.001, 12.001)
    engine = start(emitter=[burst(50, shape="box")], force=WEIGHTLESS, collider=[BAT], keyframe=[growth])
    np.testing.assert_allclose(after(engine, 30).velocity, [(12, 0, 0)] * 50, atol=1e-3)


def test_a_shrinking_ball_bats_inwards(start):
    ball = {"kind": "sphere", "container": True, "bounce": 1}
    shell = burst(50, shape="sphere", hollow=True, radius=1.5)
    state = after(start(emitter=[shell], force=WEIGHTLESS, collider=[ball], keyframe=[keys("0.radius", 2, 1)]), 45)
    np.testing.assert_allclose(state.velocity, -2 * state.position, atol=1e-3)


@pytest.mark.parametrize("steps_a_frame", [1, 3])
def test_a_dragged_bat_hits_with_the_speed_of_the_drag(start, steps_a_frame):
    engine = start(emitter=[burst(50, shape="box", size=(0.9, 1, 1))], force=WEIGHTLESS, collider=[BAT])
    while engine.steps < 30:
        assert edit(engine, "collider.0.position.0", -1 + 0.1 * (engine.steps + steps_a_frame))
        engine.step(steps_a_frame)
    np.testing.assert_allclose(read(engine).velocity, [(12, 0, 0)] * 50, atol=1e-3)


def test_a_single_edit_shoves_particles_without_throwing_them(start):
    engine = start(emitter=[burst(50, shape="box")], force=WEIGHTLESS, collider=[BAT])
    edit(engine, "collider.0.position.0", 3)
    state = after(engine, 5)
    np.testing.assert_allclose(state.position[:, 0], 3.0005, atol=1e-4)
    np.testing.assert_allclose(state.velocity, 0, atol=1e-5)


def test_a_drag_carries_on_to_the_bit_from_a_saved_state(runtime, start):
    engine = start(emitter=[burst(50, shape="box", size=(3, 1, 1))], force=WEIGHTLESS, collider=[BAT])
    for place in (-0.9, -0.8, -0.7):
        engine.step(2)
        edit(engine, "collider.0.position.0", place)
    twin = Engine(runtime, engine.prepared, engine.save())
    first, second = after(engine, 3), after(twin, 3)
    assert first.velocity[:, 0].max() > 5
    assert np.array_equal(first.position, second.position)
    assert np.array_equal(first.velocity, second.velocity)


def test_a_step_keyframe_is_no_flight(start):
    jump = keys("0.position.0", -1, 5, 0.1, ease="step")
    engine = start(emitter=[burst(50, shape="box")], force=WEIGHTLESS, collider=[BAT], keyframe=[jump])
    before = read(engine)
    assert np.array_equal(after(engine, 20).position, before.position)


def test_a_looping_floor_is_a_conveyor_belt(start):
    belt = keys("0.position.0", 0, 0.5, 0.25, loop=True)
    engine = start(emitter=[burst(1)], force=GRAVITY, collider=[{"friction": 0.5}], keyframe=[belt])
    state = after(engine, 120)
    np.testing.assert_allclose(state.velocity, [(2, 0, 0)], atol=1e-4)
    assert state.position[0, 0] == pytest.approx(2 * 2 - 2**2 / (2 * 0.5 * G), abs=0.002)


def test_a_belt_presses_nothing_through_a_wall(start):
    planes = [{"friction": 0.5}, {"normal": (-1, 0, 0), "position": (1, 0, 0)}]
    engine = start(
        emitter=[burst(9, shape="disc")], force=GRAVITY, collider=planes, keyframe=[keys("0.position.0", 0, 9, 4)]
    )
    np.testing.assert_allclose(after(engine, 180).position[:, 0], 1, atol=1e-4)


def test_both_sides_of_a_groove_brake(start):
    sides = [{"normal": (side, 1, 0), "friction": 0.2} for side in (1, -1)]
    engine = start(emitter=[burst(1)], force=[{"acceleration": (0, -10, 5)}], collider=sides)
    np.testing.assert_allclose(after(engine, 60).velocity, [(0, 0, 5 - 0.2 * 10 * math.sqrt(2))], atol=1e-3)


@pytest.mark.parametrize("bounce", [0.5, 0.9])
def test_bouncing_ends_in_rest(start, bounce):
    drop = burst(200, shape="box", position=(0, 1, 0))
    state = after(start(emitter=[drop], force=GRAVITY, collider=[{"bounce": bounce}]), 720)
    assert np.abs(state.velocity).max() < 1e-6
    assert state.position[:, 1].max() < 1e-5


def test_friction_holds_on_a_slope_without_creep(start):
    engine = start(emitter=[burst(1)], force=GRAVITY, collider=[{"normal": (1, 2, 0), "friction": 0.51}])
    assert np.array_equal(after(engine, 10).position, after(engine, 300).position)


def test_friction_on_a_curve_feels_the_centripetal_force(start):
    ball = {"kind": "sphere", "radius": 1, "container": True, "friction": 0.2}
    engine = start(emitter=[burst(1, position=(1, 0, 0), velocity=(0, 0, 20))], force=WEIGHTLESS, collider=[ball])
    assert lengths(after(engine, 60).velocity) == pytest.approx(20 / (1 + 0.2 * 20), rel=0.01)


def test_a_particle_slides_off_a_ball_two_thirds_of_the_way_up(start):
    ball = {"kind": "sphere", "radius": 1, "bounce": 0}
    state = after(start(emitter=[burst(1, position=(0.02, 0.9998, 0))], force=GRAVITY, collider=[ball]), 200)
    assert state.velocity[0, 0] == pytest.approx(math.sqrt(2 * G / 3) * 2 / 3, rel=0.002)
    assert height(state) == pytest.approx(0.9998, abs=0.001)


@pytest.mark.slow
def test_a_mesh_bowl_keeps_the_energy_and_loses_nothing_when_it_is_thrown(start, tmp_path):
    trimesh.creation.icosphere(3).export(tmp_path / "ball.stl")
    bowl = {"kind": "mesh", "file": tmp_path / "ball.stl", "resolution": 32, "container": True, "bounce": 0}
    throw = {"target": "collider.0.position.0", "times": (10, 11), "values": (0, 30)}
    release = burst(20, position=(0.85, -0.5, 0), scatter=0.3)
    engine = start(emitter=[release], force=GRAVITY, collider=[bowl], keyframe=[throw])
    np.testing.assert_allclose(height(after(engine, 100)), height(after(engine, 500)), atol=0.005)
    state = after(engine, 60)
    assert lengths(state.position - (30, 0, 0)).max() < 1.01
    assert state.velocity[:, 0].mean() == pytest.approx(30, rel=0.5)


def test_stuck_particles_turn_with_their_collider_and_fall_when_it_jumps_away(start):
    plate = {"kind": "box", "size": (4, 0.2, 4), "response": "stick"}
    turn = {"target": "collider.0.rotation.2", "times": (0.5, 1), "values": (0, 180)}
    jump = keys("0.position.2", 0, 9, 1.25, ease="step")
    engine = start(emitter=[burst(1, position=(1, 0.2, 0))], force=GRAVITY, collider=[plate], keyframe=[turn, jump])
    np.testing.assert_allclose(after(engine, 70).position, [(-1, -0.1, 0)], atol=1e-4)
    assert after(engine, 30).position[0, 1] < -0.5


@pytest.mark.parametrize(("strength", "radius"), [(5, 0.1), (5, 1e-4), (1e6, 0.3), (1e6, 1e-4)])
def test_an_attractor_is_no_slingshot(start, strength, radius):
    attractor = {"kind": "attractor", "strength": strength, "radius": radius}
    engine = start(emitter=[burst(30, shape="sphere", radius=1)], force=[attractor])
    released = lengths(read(engine).position)
    for _ in range(20):
        assert (lengths(after(engine, 3).position) < 1.02 * released).all()


@pytest.mark.parametrize(("strength", "step"), [(15_000, 1 / 60), (1e6, 1 / 60), (1e6, 10)])
def test_a_spring_of_any_strength_keeps_its_energy(start, strength, step):
    engine = start(
        step=step, emitter=[burst(100, scatter=1)], force=[{"kind": "spring", "strength": strength, "damping": 0}]
    )
    speeds, state = lengths(read(engine).velocity), after(engine, 9)
    swing = np.hypot(lengths(state.velocity), math.sqrt(strength) * lengths(state.position))
    np.testing.assert_allclose(swing, speeds, rtol=0.002)


@pytest.mark.parametrize("strength", [1e4, 1e6])
def test_a_spring_that_is_slowed_says_so(start, strength):
    engine = start(emitter=[burst(1)], force=[{"kind": "spring", "strength": strength}])
    assert ["force.0 swings too quickly" in notice for notice in engine.notices()] == [True] * (strength > 1e5)


def test_a_stiff_spring_swings_at_its_own_frequency(start):
    engine = start(emitter=[burst(1, velocity=(1, 0, 0))], force=[{"kind": "spring", "strength": 1e4, "damping": 0}])
    assert after(engine, 6).position[0, 0] == pytest.approx(math.sin(10) / 100, abs=5e-4)


def test_a_vortexs_pull_adds_no_energy(start):
    vortex = {"kind": "vortex", "strength": 0, "pull": 1000, "radius": 0.01}
    engine = start(emitter=[burst(100, shape="disc", radius=1)], force=[vortex])
    released = lengths(read(engine).position)
    assert (lengths(after(engine, 120).position) < 1.001 * released).all()


def stiff_forces(scene):
    return systems_of(scene)["effects"].surroundings.stiff


def test_only_stiff_forces_compile_sub_steps():
    assert not any(stiff_forces(load_scene(name)) for name in ("nebula", "fireworks", "campfire", "vortex", "dissolve"))
    soft = {"force": [{}, {"kind": "attractor", "strength": 4, "radius": 1}]}
    assert stiff_forces(Scene(**soft)) == ()
    shrinking = {"target": "force.1.radius", "times": (0, 1), "values": (1, 0.1)}
    assert stiff_forces(Scene(**soft, keyframe=[shrinking])) == stiff_forces(Scene(**soft, step=0.1)) == (1,)
