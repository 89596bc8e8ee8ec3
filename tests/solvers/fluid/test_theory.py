"""The liquid against closed forms for waves, viscosity and surface tension."""

import numpy as np
import pytest

from particles.bench.validation import fluid_theory as experiments
from tests.solvers.fluid.tanks import after, block, tank


def aspect(position):
    spread = np.sqrt(np.linalg.eigvalsh(np.cov(position.T)))
    return spread.max() / spread.min()


def test_the_fit_finds_a_damped_sines_frequency():
    times = np.linspace(1, 4, 60)
    values = 3 + np.exp(-0.5 * times) * np.sin(2 * np.pi * 0.9 * times)
    assert experiments.frequency_of(times, values, 0.75) == pytest.approx(0.9, rel=0.003)


def test_small_waves_slosh_as_linear_theory_says():
    check = experiments.small_waves()
    assert check.passed, check.measured


def test_flow_between_walls_is_poiseuilles():
    check = experiments.poiseuille()
    assert check.passed, check.measured


def test_a_drop_of_mercurys_density_rings_at_rayleighs_frequency():
    check = experiments.ringing_drop(radius=5, density=13500)
    assert check.passed, check.measured


@pytest.mark.parametrize("fluid", [{"cohesion": 5}, {"surface_tension": 0.5, "viscosity": 0.001}], ids=str)
def test_a_weightless_block_rounds_into_a_ball(start, fluid):
    engine = start(
        solver="fluid", fluid={"spacing": 0.01} | fluid, group=[{"shape": "box", "size": (0.14, 0.07, 0.07)}]
    )
    position = after(engine, 200).position
    assert aspect(position) < 1.1
    assert np.linalg.norm(position, axis=1).max() < 0.055  # the radius of its volume, about where it began


def test_a_drop_meets_a_wall_at_right_angles(start):
    fluid = {"spacing": 0.01, "surface_tension": 7, "viscosity": 0.003}
    scene = tank(gravity=0, room=(1, 1, 1), group=[block((0.46, 0, 0.46), (0.54, 0.06, 0.54))], fluid=fluid)
    position = after(start(scene), 50).position
    hemisphere = (3 * len(position) / (2 * np.pi)) ** (1 / 3) * 0.01
    assert position[:, 1].mean() == pytest.approx(3 / 8 * hemisphere, rel=0.08)
