import math

import numpy as np
import pytest
from scipy.spatial import KDTree

from particles import load_scene
from particles.bench.validation.granular import beverloo, momentum_and_heap
from particles.bench.validation.granular import bounce as bounce_check
from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.scene.systems import systems_of
from particles.solvers.engine import Engine
from particles.solvers.granular.packing import pack
from particles.solvers.granular.springs import longest_substep
from particles.solvers.world.layout import Layout
from particles.solvers.world.world import World

RADIUS = 0.02
FLOOR = [{"kind": "plane", "friction": 0.5}]


@pytest.fixture
def grains(start, tmp_path):
    """Starts equal spheres from rows of x, y, z and perhaps velocity and mass."""

    def start_rows(rows, granular=None, **keys):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.npy"
        np.save(path, np.array(rows, np.float32))
        settings = {"variation": 0} | (granular or {})
        return start(solver="granular", granular=settings, group=[{"shape": "file", "file": path}], **keys)

    return start_rows


def after(engine, steps):
    engine.step(steps)
    return engine.read()


def tilted_gravity(degrees):
    angle = math.radians(degrees)
    return [{"kind": "gravity", "acceleration": (10 * math.sin(angle), -10 * math.cos(angle), 0)}]


@pytest.mark.slow
def test_momentum_is_kept_and_friction_holds_a_heap(runtime):
    for check in momentum_and_heap(runtime):
        assert check.passed, check.measured


def test_the_bounce_is_right_at_any_speed_and_moment(runtime):
    check = bounce_check(runtime)
    assert check.passed, check.measured


@pytest.mark.slow
def test_a_bin_drains_by_beverloos_law(runtime):
    check = beverloo(runtime, (8,))
    assert check.passed, check.measured


@pytest.mark.parametrize("count", [1, 255, 256, 257, 1009])
def test_a_pass_matches_all_pairs(grains, count):
    """The spheres overlap at random, many with more contacts than they can remember."""
    rng = np.random.default_rng(count)
    rows = np.hstack([rng.random((count, 3)) * 0.2, rng.normal(0, 0.1, (count, 3)), rng.uniform(1, 3, (count, 1))])
    engine = grains(rows, step=1e-5)
    springs, before = engine.solver.springs, after(engine, 0)
    offset, motion = (values[:, None].astype(float) - values for values in (before.position, before.velocity))
    distance = np.linalg.norm(offset, axis=2, keepdims=True) + np.eye(count)[..., None]
    normal, touching = offset / distance, distance < 2 * RADIUS
    parting = (motion * normal).sum(axis=2, keepdims=True)
    pressure = np.maximum(springs.stiffness * (2 * RADIUS - distance) - springs.damping * parting, 0) * touching
    grip = -2 / 7 * (springs.stiffness * 1e-5 + springs.sliding_damping) * (motion - normal * parting)
    grip *= np.minimum(0.5 * pressure / (np.linalg.norm(grip, axis=2, keepdims=True) + 1e-30), 1)
    share = 2 * before.mass / (before.mass + before.mass[:, None])
    expected = before.velocity + 1e-5 * np.einsum("ij,ijk->ik", share, normal * pressure + grip)
    assert after(engine, 1).velocity == pytest.approx(expected, abs=1e-5)
    assert engine.health(wait=True)["contacts"] == pytest.approx(touching.sum() / count)

    momenta = after(engine, 50).velocity.astype(float) * before.mass[:, None]
    assert momenta.sum(axis=0) == pytest.approx(before.mass @ before.velocity, abs=1e-6 * abs(momenta).sum())


@pytest.mark.parametrize("bounce", [0.2, 0.5, 1])
@pytest.mark.parametrize("mass", [1, 50])
def test_two_grains_part_as_the_bounce_says(grains, bounce, mass):
    speeds = after(grains([[0, 0, 0, 1, 0, 0, mass], [0.1, 0, 0, 0, 0, 0, 1]], {"bounce": bounce}), 6).velocity[:, 0]
    assert speeds[1] - speeds[0] == pytest.approx(bounce, rel=0.05)
    assert mass * speeds[0] + speeds[1] == pytest.approx(mass, rel=1e-5)


def test_a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed(grains):
    engine = grains([[0, RADIUS, 0, 1, 0, 0]], {"rolling": 0}, force=tilted_gravity(0), collider=FLOOR)
    assert after(engine, 20).velocity[0] == pytest.approx((5 / 7, 0, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("degrees", "rolling", "acceleration"),
    [
        (25, 10, 0),
        (35, 10, 10 * (math.sin(math.radians(35)) - 0.5 * math.cos(math.radians(35)))),
        (8, 0.15, 0),
        (20, 0.15, 50 / 7 * (math.sin(math.radians(20)) - 0.15 * math.cos(math.radians(20)))),
    ],
    ids=["grips", "slides", "stands", "rolls"],
)
def test_a_grain_on_a_slope(grains, degrees, rolling, acceleration):
    engine = grains([[0, RADIUS, 0]], {"rolling": rolling}, force=tilted_gravity(degrees), collider=FLOOR)
    assert after(engine, 30).position[0, 0] == pytest.approx(acceleration / 8, rel=0.01, abs=1e-6)


@pytest.mark.parametrize(("friction", "stays"), [(0.5, True), (0.3, False)])
def test_static_friction_holds_one_grain_on_the_side_of_another(grains, friction, stays):
    lean = 2 * RADIUS * np.array([math.sin(0.35), math.cos(0.35), 0])  # tan 0.35 = 0.365
    rows = np.array([[0, 0, 0], lean]) + np.array([0, RADIUS, 0])
    engine = grains(rows, {"friction": friction, "rolling": 10}, force=tilted_gravity(0), collider=FLOOR)
    settled = after(engine, 5).position
    assert (abs(after(engine, 40).position - settled).max() < 1e-6) == stays


def test_a_moving_collider_carries_grains_without_crushing_them(grains):
    lift = [{"target": "collider.0.position", "times": (0, 1), "values": ((0, 0, 0), (0, 2, 0))}]
    rows = [[0, RADIUS * (1 + 2 * level), 0, 0, 2, 0] for level in range(3)]
    state = after(grains(rows, force=tilted_gravity(0), collider=FLOOR, keyframe=lift), 15)
    assert state.position[:, 1] == pytest.approx(0.5 + RADIUS * np.array([1, 3, 5]), abs=1e-3)
    assert state.velocity[:, 1] == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize(("wall_friction", "rolling"), [(0, 0), (0.5, 0.15)])
def test_the_tightest_packing_comes_to_rest_at_the_longest_substep(grains, wall_friction, rolling):
    sites = np.argwhere(np.indices((10, 10, 10)).sum(axis=0) % 2 == 0) * math.sqrt(2) * RADIUS * 0.98
    rows = np.hstack([sites, np.random.default_rng(0).normal(0, 0.01, sites.shape)])
    box = {"kind": "box", "position": (sites.max() / 2,) * 3, "size": (sites.max() + 2 * RADIUS,) * 3}
    walls = [box | {"container": True, "friction": wall_friction}]
    engine = grains(
        rows,
        {"friction": 10, "rolling": rolling},
        collider=walls,
        force=tilted_gravity(0),
        step=longest_substep(RADIUS, 20, 0.4),
    )
    assert abs(after(engine, 600).velocity).max() < 1e-3


def test_a_filled_shape_has_no_overlaps_no_columns_and_stays_inside():
    scene = Scene(solver="granular", group=[{"shape": "box", "size": (0.9, 0.5, 0.9), "rotation": (0, 90, 0)}])
    position = pack(systems_of(scene)["granular"], 2.16 * RADIUS).position
    assert KDTree(position).query(position, 2)[0][:, 1].min() >= 2 * RADIUS
    assert (abs(position) + RADIUS <= (0.45, 0.25, 0.45)).all()
    assert np.median(np.linalg.norm((position[400:] - position[:-400])[:, ::2], axis=1)) > 0.4 * RADIUS


def test_grains_are_drawn_as_large_as_they_are(start):
    engine = start(solver="granular", group=[{"shape": "box"}], count=1000, granular={"variation": 0.3})
    (drawable,) = engine.drawables()
    radii = engine.runtime.download(drawable.position)[:, 3]
    assert len(radii) == 1000
    assert radii.max() == pytest.approx(drawable.look.size * drawable.size_scale / 2, rel=0.01)
    assert radii.min() / radii.max() == pytest.approx(1 - drawable.look.size_variation, rel=0.01)


@pytest.mark.parametrize(
    ("rows", "keys", "words"),
    [
        ([[0, 0, 0]], {"step": 1}, "sound_speed is held"),
        ([[0, 0, 0, 1000, 0, 0]], {}, "may pass through"),
        ([[0, 0, 0]] * 1000, {"step": 1e-4}, "crushed"),
    ],
)
def test_what_is_clamped_is_reported(grains, rows, keys, words):
    engine = grains(rows, **keys)
    assert np.isfinite(after(engine, 1).position).all()
    engine.health(wait=True)
    assert any(words in notice for notice in engine.notices())


@pytest.mark.slow
def test_the_hourglass_runs_and_keeps_its_sand(start):
    engine = start(load_scene("hourglass").model_copy(update={"count": 3000}))
    x, y, z = after(engine, 120).position.T
    assert 20 < (y < 0).sum() < 1000
    assert abs(y).max() < 2
    assert np.hypot(x, z).max() < 1.08
    assert engine.notices() == []


@pytest.mark.parametrize("adding", [True, False])
def test_adding_or_deleting_a_collider_leaves_far_grains_at_rest(start, runtime, adding):
    bed = {
        "solver": "granular",
        "bounds": {"min": (-0.2, 0, -0.2), "max": (0.2, 2, 0.2)},
        "group": [{"shape": "box", "size": (0.4, 0.05, 0.4), "position": (0, 0.025, 0)}],
        "force": [{"kind": "gravity"}],
    }
    bare, boxed = Scene(**bed), Scene(**bed, collider=[{"kind": "box", "size": (0.1,) * 3, "position": (0, 1.5, 0)}])
    engine = start(bare if adding else boxed)
    engine.step(30)
    engine.adopt(engine.prepare(runtime, boxed if adding else bare))
    assert np.abs(after(engine, 1).velocity).max() < 0.01


@pytest.mark.slow
def test_the_forms_for_gpus_and_cpus_agree(runtime):
    other, scene = Runtime(runtime.queue), load_scene("hourglass", settings=["count=3000"])
    other.is_cpu = not runtime.is_cpu
    engines = [Engine(each, Engine.prepare(each, scene)) for each in (runtime, other)]
    for engine in engines:
        engine.step(24)
    ours, theirs = (engine.read() for engine in engines)
    assert np.percentile(np.abs(ours.position - theirs.position), 90) < 1e-3  # a collision can magnify rounding
    assert engines[0].health(wait=True)["contacts"] > 0.1
    other.close()


@pytest.mark.parametrize(("turn", "corner"), [(0, (1, 2, 1)), (90, (2, 1, 1))])
def test_the_grid_is_laid_out_in_a_container(runtime, turn, corner):
    scene = load_scene("hourglass", settings=[f"collider.0.rotation=[0, 0, {turn}]"])
    around = systems_of(scene)["granular"].surroundings
    low, high = World(runtime, Layout(around)).container_box(around)
    assert (*low, *high) == pytest.approx((*np.negative(corner), *corner), abs=0.08)
