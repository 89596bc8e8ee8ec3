"""Gravity in kilograms, metres and seconds, and runs that go wrong."""

import math

import numpy as np
import pytest
from PIL import Image

import particles
from particles.bench.validation.nbody import lunar_month
from tests.solvers.effects.helpers import edit

G, SUN, AU = 6.6743e-11, 1.989e30, 1.496e11
YEAR = math.tau * math.sqrt(AU**3 / (G * SUN))
EARTH = {
    "shape": "point",
    "count": 1,
    "mass": 5.972e24,
    "position": (AU, 0, 0),
    "velocity": (0, 0, math.tau * AU / YEAR),
}
SOLAR = {
    "solver": "nbody",
    "nbody": {"g": G},
    "step": YEAR / 400,
    "group": [{"shape": "point", "count": 1, "mass": SUN}, EARTH],
}


@pytest.mark.parametrize("steps", [2000, 12_000])
def test_the_moons_month_closes(runtime, steps):
    check = lunar_month(runtime, steps)
    assert check.passed, check.measured


@pytest.mark.parametrize("method", ["exact", "tree"])
def test_a_year_closes_beside_a_far_belt(start, method):
    belt = {"shape": "sphere", "count": 400, "mass": 1e29, "radius": AU, "position": (0, 3000 * AU, 0)}
    engine = start(**SOLAR | {"nbody": {"g": G, "method": method, "softening": 1e8}, "group": [*SOLAR["group"], belt]})
    engine.step(400)
    state = engine.read()
    assert np.isfinite(state.position).all()
    assert state.position[1] / AU == pytest.approx([1, 0, 0], abs=1e-3)


def test_a_film_follows_the_scenes_time_scale(cli, tmp_path):
    scene = particles.make_scene(
        SOLAR | {"time_scale": YEAR, "look": {"size": AU / 5}, "camera": {"distance": 4 * AU, "pitch": 90}}
    )
    with particles.Simulation(scene) as sim:
        sim.save(tmp_path / "a.snapshot")
    assert cli("render", "a.snapshot", "-o", "a.png", "--size", "64x64", "--start", "0.5", cwd=tmp_path).returncode == 0
    row = np.asarray(Image.open(tmp_path / "a.png").convert("L"))[32]
    assert row[32 - 22] > 60 > row[32 + 22]  # half a year on, the Earth is on the other side


@pytest.mark.parametrize(
    ("keys", "words"), [({"step": 60}, "step: must be at most 10"), ({"group": [EARTH]}, "position")]
)
def test_other_solvers_keep_to_earthly_sizes(keys, words):
    with pytest.raises(particles.SceneError, match=words):
        particles.make_scene({"solver": "fluid"} | keys)


@pytest.mark.parametrize("isolated", [True, False])
def test_an_energy_that_drifts_is_announced_unless_a_force_explains_it(start, isolated):
    engine = start(solver="nbody", step=0.3, nbody={"softening": 0}, group=[{"count": 50, "radius": 0.2}])
    assert engine.notices(wait=True) == []
    if not isolated:
        edit(engine, "force", [{"kind": "gravity"}])
    engine.step(20)
    assert any("energy has drifted" in notice for notice in engine.notices(wait=True)) == isolated
