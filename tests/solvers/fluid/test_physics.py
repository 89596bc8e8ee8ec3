"""The liquid against experiments, closed forms and a NumPy reference."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import erf

from particles import load_scene
from particles.bench.validation import fluid as experiments
from particles.solvers.engine import Engine
from particles.solvers.fluid.smoothing import OWN_WEIGHT, SUPPORT
from tests.solvers.fluid.tanks import SPACING, after, block, paddled, tank

SPACE = {"min": (-2, -2, -2), "max": (2, 2, 2)}


def afloat(groups, **keys):
    return tank(gravity=0, bounds=SPACE, group=groups, **keys)


def test_the_dam_break_front_follows_martin_and_moyce(runtime):
    scene = load_scene(Path(__file__).with_name("dam-break.toml"))
    plotted = experiments.column()
    assert all(getattr(scene, key) == getattr(plotted, key) for key in ("step", "fluid", "bounds", "group", "force"))
    check = experiments.dam_break(runtime, scene)
    assert check.passed, check.measured


def test_a_block_that_is_no_whole_number_of_spacings_leaves_no_gap_at_the_walls(runtime):
    state = Engine(runtime, Engine.prepare(runtime, tank((0.175, 0.175, 0.135), (0.4, 0.5, 0.135)))).read()
    stretched = 0.135 / 6
    assert state.position.min(axis=0) == pytest.approx([SPACING / 2, SPACING / 2, stretched / 2], abs=1e-5)
    assert state.position.max(axis=0) == pytest.approx([7.5 * SPACING, 7.5 * SPACING, 5.5 * stretched], abs=1e-5)


def test_still_water_keeps_its_depth_and_comes_to_rest(runtime):
    depth, rest = experiments.still_water(runtime)
    assert depth.passed, depth.measured
    assert rest.passed, rest.measured


@pytest.mark.slow
def test_nothing_leaks_when_stirred(runtime):
    check = experiments.stirring(runtime)
    assert check.passed, check.measured
    assert max(check.curves[1].y) > 8


@pytest.mark.parametrize("experiment", [experiments.bat, experiments.far_tank])
def test_a_bat_and_a_far_tank(runtime, experiment):
    check = experiment(runtime)
    assert check.passed, check.measured


def test_collapsed_water_settles_at_the_depth_of_its_volume(start):
    engine = start(tank(water=(0.12, 0.32, 0.12), room=(0.24, 0.6, 0.12)))
    state = after(engine, 900)
    assert 2 * state.position[:, 1].mean() == pytest.approx(0.16, rel=0.03)
    assert engine.health(wait=True)["speed"] < 0.02


def test_health_is_the_mean_compression_by_brute_force(start):
    blocks = [block((-0.2, 0, 0), (0, 0.2, 0.2), velocity=(2, 0, 0), scatter=0.2), block((0, 0, 0), (0.2, 0.2, 0.2))]
    engine = start(afloat(blocks, step=0.0005))  # one sub-step, which measures before it moves
    engine.step(5)
    position = after(engine, 0).position.astype(float)
    velocity = after(engine, 1).velocity
    far = np.minimum(cdist(position, position) / (SUPPORT * SPACING), 1)
    density = OWN_WEIGHT * ((1 - far) ** 4 * (1 + 4 * far)).sum(axis=1)
    health = engine.health(wait=True)
    assert health["density error"] == pytest.approx(100 * np.maximum(density - 1, 0).mean(), rel=1e-3)
    assert health["density error"] > 0.03
    assert health["speed"] == pytest.approx(np.sqrt((velocity**2).sum(axis=1).mean()), rel=1e-4)


@pytest.mark.parametrize("compression", [0.0025, 0.02])
def test_compression_stays_under_its_setting(start, compression):
    engine = start(tank(room=(0.16, 0.16, 0.12), fluid={"compression": compression}))
    engine.step(150)
    assert 0.3 * compression < engine.health(wait=True)["density error"] / 100 < 1.1 * compression


def test_colliding_blocks_keep_their_momentum_and_lose_energy(start):
    moving = block((-0.2, 0, 0), (-0.04, 0.16, 0.16), velocity=(1, 0, 0))
    velocity = after(start(afloat([moving, block((0, 0.05, 0), (0.16, 0.21, 0.16))])), 30).velocity
    np.testing.assert_allclose(velocity.mean(axis=0), (0.5, 0, 0), atol=1e-3)
    assert 0.25 < (velocity**2).sum(axis=1).mean() < 0.45


def test_without_walls_it_falls_freely(start):
    engine = start(tank(bounds=None))
    state = after(engine, 200)
    np.testing.assert_allclose(state.velocity[:, 1], -9.81 * 2, rtol=2e-3)
    assert state.position[:, 1].mean() == pytest.approx(0.08 - 9.81 * 2, rel=5e-3)


def test_a_shear_layer_spreads_at_the_set_viscosity(start):
    """Two streams at ±U meet in a profile U erf(y / √(4νt))."""
    speed, viscosity = 0.02, 0.004
    streams = [
        block((-0.2, min(y, 0), -0.2), (0.2, max(y, 0), 0.2), velocity=(np.sign(y) * speed, 0, 0))
        for y in (-0.14, 0.14)
    ]
    state = after(start(afloat(streams, fluid={"viscosity": viscosity})), 20)
    core = (np.abs(state.position) < 0.08).all(axis=1)
    expected = speed * erf(state.position[core, 1] / np.sqrt(4 * viscosity * 0.2))
    np.testing.assert_allclose(state.velocity[core, 0], expected, atol=0.05 * speed)


def test_honey_spreads_more_slowly_than_water(start):
    water, honey = (after(start(tank(fluid={"viscosity": nu})), 20).position[:, 0].max() for nu in (1e-6, 0.01))
    assert honey - 0.16 < 0.6 * (water - 0.16)


def test_vorticity_keeps_the_water_livelier(start):
    tanks = (tank(water=(0.2, 0.3, 0.2), room=(0.5, 0.8, 0.2), fluid={"vorticity": amount}) for amount in (0, 1))
    plain, confined = (after(start(scene), 300).velocity for scene in tanks)
    assert 1.3 * plain[:, 2].std() < confined[:, 2].std() < 0.1


def test_cohesion_keeps_a_drop_together(start):
    drop = [block((-0.08,) * 3, (0.08,) * 3, scatter=0.2)]
    loose, held = (after(start(afloat(drop, fluid={"cohesion": pull})), 150).position for pull in (0, 5))
    assert np.percentile(np.linalg.norm(held, axis=1), 98) < 0.12 < np.median(np.linalg.norm(loose, axis=1))
    assert np.median(np.sort(cdist(held, held))[:, 1]) > 0.8 * SPACING


@pytest.mark.parametrize(("seconds", "thickness"), [(1.0, 0.2), (0.1, 0.02)], ids=["slow", "fast and thin"])
def test_a_paddle_pushes_all_the_water_before_it(start, seconds, thickness):
    engine = start(paddled(seconds, thickness=thickness))
    halfway = after(engine, round(50 * seconds))
    beside = (halfway.position[:, 0] < 0.1 + 1.5 * SPACING) & (halfway.position[:, 1] < 0.08)
    assert halfway.velocity[beside, 0].mean() == pytest.approx(0.2 / seconds, rel=0.2)
    state = after(engine, 250)
    assert state.position[:, 0].min() > 0.2
    assert 2 * state.position[:, 1].mean() == pytest.approx(0.2, rel=0.05)


def test_a_rough_floor_holds_the_water_back(start):
    floors = ([{"kind": "plane", "friction": friction}] for friction in (0, 0.5))
    room = {"min": (0, -1, 0), "max": (1, 1, 0.12)}
    smooth, rough = (after(start(tank(collider=floor, bounds=room)), 30).position[:, 0].mean() for floor in floors)
    assert rough < 0.85 * smooth


def test_water_comes_to_rest_in_a_bowl(start):
    bowl = [{"kind": "sphere", "container": True, "radius": 0.16}]
    engine = start(tank(bounds=None, collider=bowl, group=[block((-0.2, -0.2, -0.2), (0.2, 0, 0.2))]))
    state = after(engine, 300)
    assert np.linalg.norm(state.position, axis=1).max() < 0.16
    heights = np.linspace(-0.16, 0.16, 1000)
    slices = np.pi * (0.16**2 - heights**2) * 0.32 / 999
    wet = np.cumsum(slices) < len(state) * SPACING**3
    assert state.position[:, 1].mean() == pytest.approx(np.average(heights[wet], weights=slices[wet]), rel=0.05)
    assert engine.health(wait=True)["speed"] < 0.02
