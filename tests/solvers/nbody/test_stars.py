import numpy as np
import pytest

from particles.scene.groups import Group
from particles.scene.nbody import NBody
from particles.solvers.shapes.stars import galaxy, plummer


def make(model, count, g=1.0, **keys):
    return model(Group(**keys), count, NBody(g=g), np.random.default_rng(1))


@pytest.mark.parametrize("count", [0, 1, 2, 7, 1000])
@pytest.mark.parametrize("model", [plummer, galaxy])
def test_has_the_groups_mass_and_stands_still(model, count):
    stars = make(model, count, mass=3)
    assert stars.position.shape == stars.velocity.shape == (count, 3)
    assert stars.mass.sum() == pytest.approx(3 if count else 0)
    np.testing.assert_allclose(stars.mass @ np.hstack([stars.position, stars.velocity]), 0, atol=1e-9)


@pytest.mark.parametrize(
    "keys", [{"radius": 0}, {"mass": 0}, {"halo": 0, "bulge": 0}, {"bulge": 1}, {"thickness": 1e6}]
)
@pytest.mark.parametrize("model", [plummer, galaxy])
def test_extreme_settings_stay_finite(model, keys):
    stars = make(model, 100, **keys)
    assert np.isfinite([stars.position, stars.velocity]).all()


@pytest.mark.parametrize("model", [plummer, galaxy])
def test_is_in_virial_equilibrium_for_the_scenes_g(model):
    stars = make(model, 2000, g=2.5, mass=4, radius=2)
    distances = np.linalg.norm(stars.position[:, None] - stars.position, axis=2)
    virial = 2.5 * stars.mass @ (distances**2 / np.hypot(distances, NBody().softening) ** 3) @ stars.mass / 2
    assert stars.mass @ (stars.velocity**2).sum(axis=1) == pytest.approx(virial, rel=0.06)


def test_a_plummer_spheres_half_mass_radius():
    radii = np.linalg.norm(make(plummer, 20_000, radius=2).position, axis=1)
    assert np.median(radii) == pytest.approx(2 * 1.305, rel=0.01)


def test_a_galaxys_halo_is_dark_and_its_disc_turns_about_y():
    stars = make(galaxy, 5000, halo=0.6, shades=(0.3, 0.5))
    lit = stars.value > 0
    assert stars.mass[~lit].sum() == pytest.approx(0.6)
    assert 0.3 <= stars.value[lit].min() < stars.value[lit].max() <= 0.5
    spin = np.cross(stars.position, stars.velocity)[lit].sum(axis=0)
    assert spin[1] > 0.99 * np.linalg.norm(spin)


def test_arms_trail():
    x, _, z = make(galaxy, 50_000, arms=2, halo=0, bulge=0, radius=5).position.T
    waves = [np.exp(2j * np.arctan2(-z, x))[np.abs(np.hypot(x, z) - ring) < 0.1].mean() for ring in (2, 2.4)]
    assert min(map(abs, waves)) > 0.25
    assert np.angle(waves[1] / waves[0]) < -0.5


def test_a_galaxy_keeps_its_size_and_stays_flat(start):
    engine = start(solver="nbody", group=[{"shape": "galaxy", "count": 6000, "radius": 1, "bulge": 0}])
    disc = engine.read().attributes["value"] > 0

    def extent():
        x, y, z = engine.read().position[disc].T
        return np.median(np.hypot(x, z)), np.median(np.abs(y))

    radius, _ = extent()
    engine.step(120)  # about one turn
    later_radius, height = extent()
    assert later_radius == pytest.approx(radius, rel=0.08)
    assert height < 0.08 * radius
