"""Grains among moving colliders, at high speed, under stiff forces, and far from the origin."""

import math

import numpy as np
import pytest
import trimesh

from particles.solvers.engine import Engine
from tests.solvers.effects.helpers import edit

G, RADIUS = 9.81, 0.02
GRAVITY = [{"kind": "gravity"}]
WEIGHTLESS = [{"kind": "gravity", "acceleration": (0, 0, 0)}]
FLOOR = {"kind": "box", "size": (8, 0.001, 8), "position": (0, -0.0005, 0), "friction": 0.5, "bounce": 0}
BAT = {"kind": "box", "size": (0.001, 2, 2), "position": (-1, 0, 0), "bounce": 1}


@pytest.fixture
def grains(start):
    def start_at(position, velocity=0.0, granular=None, force=GRAVITY, **keys):
        data = {"position": np.array(position, float), "velocity": np.zeros_like(position, float) + velocity}
        settings = {"variation": 0} | (granular or {})
        return start(
            solver="granular", granular=settings, group=[{"shape": "points", "data": data}], force=force, **keys
        )

    return start_at


def keys(target, first, last, seconds=1, **more):
    return [{"target": f"collider.0.{target}", "times": (0, seconds), "values": (first, last)} | more]


def after(engine, steps):
    engine.step(steps)
    return engine.read()


def column(count, x=0.0):
    return [(x, RADIUS * (1 + 2 * level), 0) for level in range(count)]


@pytest.mark.parametrize(
    ("motion", "speed"),
    [(keys("position.0", -1, 5), 12), (keys("position.0", -1, 59), 120), (keys("size.0", 0.001, 12.001), 12)],
    ids=["travels", "fast", "grows"],
)
def test_a_thin_bat_doubles_its_speed(grains, motion, speed):
    engine = grains([(0, 0, 0), (-0.3, 0.5, 0)], force=WEIGHTLESS, collider=[BAT], keyframe=motion)
    np.testing.assert_allclose(after(engine, 180 // speed + 1).velocity, [(speed, 0, 0)] * 2, atol=0.001 * speed)


def test_a_swinging_bat_hits_with_its_speed_at_the_contact(grains):
    bat = BAT | {"size": (4, 0.001, 1), "position": (0, 0, 0)}
    engine = grains([(0.8, 0.6, 0)], force=WEIGHTLESS, collider=[bat], keyframe=keys("rotation.2", 0, math.degrees(3)))
    np.testing.assert_allclose(after(engine, 20).velocity, [(-3.6, 4.8, 0)], atol=0.12)


def test_a_mesh_bats_grains(grains, tmp_path):
    trimesh.creation.box((0.1, 1, 1)).export(tmp_path / "bat.stl")
    bat = {"kind": "mesh", "file": tmp_path / "bat.stl", "resolution": 32, "bounce": 1}
    engine = grains([(0, 0, 0)], force=WEIGHTLESS, collider=[bat], keyframe=keys("position.0", -1, 5))
    np.testing.assert_allclose(after(engine, 20).velocity, [(12, 0, 0)], atol=0.05)


def test_a_single_edit_shoves_a_grain_without_throwing_it(grains):
    engine = grains([(0, 0, 0)], force=WEIGHTLESS, collider=[BAT])
    edit(engine, "collider.0.position.0", 3)
    state = after(engine, 3)
    np.testing.assert_allclose(state.position[0], (3.0005 + RADIUS, 0, 0), atol=1e-4)
    np.testing.assert_allclose(state.velocity, 0, atol=1e-5)


def test_a_shove_takes_along_what_lies_on_the_floor(grains):
    engine = grains([(0, RADIUS, z) for z in (-0.5, 0, 0.5)], collider=[BAT, FLOOR])
    edit(engine, "collider.0.position.0", 3)
    np.testing.assert_allclose(after(engine, 3).position[:, 0], 3.0005 + RADIUS, atol=1e-3)


def test_a_conveyor_belt_drags_grains(grains):
    belt = keys("position.0", 0, 0.5, 0.25, loop=True)
    engine = grains(column(1), granular={"rolling": 10}, collider=[FLOOR], keyframe=belt)
    state = after(engine, 60)
    np.testing.assert_allclose(state.velocity[:, ::2], [(2, 0)], atol=1e-3)
    assert state.position[0, 0] == pytest.approx(2 - 2**2 / (2 * 0.5 * G), abs=0.005)


def test_a_turntable_takes_a_grain_round_without_creep(grains):
    turn = keys("rotation.1", 0, math.degrees(2), 2)
    engine = grains(column(1, 1), (0, 0, -1), {"rolling": 10}, collider=[FLOOR], keyframe=turn)
    np.testing.assert_allclose(after(engine, 120).position, [(math.cos(2), RADIUS, -math.sin(2))], atol=5e-4)


def test_a_grain_rolls_off_an_edge(grains):
    engine = grains(column(1, 4 + RADIUS / 2), collider=[FLOOR])
    assert after(engine, 30).position[0, 1] < -0.3


def test_a_fast_grain_keeps_its_speed_and_takes_more_sub_steps(grains):
    engine = grains([(0, 0, 0)], (50, 0, 0), force=WEIGHTLESS)
    np.testing.assert_allclose(after(engine, 6).position, [(5, 0, 0)], rtol=1e-4)
    assert engine.health(wait=True)["sub-steps"] > 120
    assert engine.notices() == []


def test_written_velocities_count_at_once(grains):
    engine = grains([(-0.5, 0, 0), (0.5, 0, 0)], force=WEIGHTLESS)
    engine.write(velocity=[(80, 0, 0), (-80, 0, 0)])
    np.testing.assert_allclose(after(engine, 1).velocity[:, 0], (-32, 32), rtol=0.05)


def test_a_long_fall_ends_on_the_grain_below_and_repeats_from_a_saved_state(grains, runtime):
    strong = [{"kind": "gravity", "acceleration": (0, -100, 0)}]
    engine = grains([*column(1), (0, 20, 0)], force=strong, collider=[FLOOR])
    assert after(engine, 30).velocity[1, 1] == pytest.approx(-50, rel=1e-3)
    twin = Engine(runtime, engine.prepared, engine.save())
    first, second = after(engine, 12), after(twin, 12)
    assert first.velocity[1, 1] > 5
    assert np.array_equal(first.position, second.position)
    assert np.array_equal(first.velocity, second.velocity)


def test_a_stack_stays_still_while_a_fast_grain_comes_and_goes(grains):
    engine = grains([*column(12), (1, RADIUS, 0)], collider=[FLOOR])
    resting = after(engine, 90).position[:12]
    engine.write(velocity=[(0, 0, 0)] * 12 + [(0, -60, 0)])
    substeps = []
    for _ in range(40):
        np.testing.assert_allclose(after(engine, 1).position[:12], resting, atol=2e-5)
        substeps.append(engine.health(wait=True)["sub-steps"])
    assert (substeps[0] > 150, substeps[-1]) == (True, 32)


def test_a_fall_past_everything_needs_no_more_sub_steps(grains):
    engine = grains(
        [(5, 0, 0)], collider=[FLOOR], force=[{"kind": "gravity", "acceleration": (0, -100, 0)}], bounds=None
    )
    assert after(engine, 90).velocity[0, 1] == pytest.approx(-150, rel=1e-3)
    assert engine.health(wait=True)["sub-steps"] < 100


@pytest.mark.parametrize(("strength", "radius"), [(5, 0.01), (1e6, 1e-4)])
def test_an_attractor_is_no_slingshot(grains, strength, radius):
    engine = grains([(0.6, 0.1, 0)], force=[{"kind": "attractor", "strength": strength, "radius": radius}])
    reaches = [np.linalg.norm(after(engine, 1).position) for _ in range(60 if strength < 10 else 4)]
    assert max(reaches) < 0.62


def test_a_pile_far_from_the_origin_behaves_like_one_at_the_origin(start, runtime):
    def pile(x):
        return start(
            solver="granular",
            group=[{"shape": "box", "size": (0.25, 0.3, 0.25), "position": (x, 0.2, 0), "velocity": (0.02, 0, 0)}],
            force=GRAVITY,
            collider=[FLOOR | {"position": (x, 0, 0)}],
        )

    near, far = pile(0), pile(10_000)
    np.testing.assert_allclose(after(far, 10).velocity, after(near, 10).velocity, atol=0.01)
    twin = Engine(runtime, far.prepared, far.save())
    here, there = after(near, 80).position, after(far, 80).position
    assert np.array_equal(after(twin, 80).position, there)
    assert there[:, 1].mean() == pytest.approx(here[:, 1].mean(), rel=0.05)
    assert there[:, 0].astype(float).std() == pytest.approx(here[:, 0].std(), rel=0.1)
    assert far.notices() == []


def test_sand_that_float32_cannot_show_is_announced(grains):
    (notice,) = grains([(1e6, 0, 0)]).notices()
    assert "origin" in notice
