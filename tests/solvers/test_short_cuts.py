"""The short cuts that liquids and grains take, mostly on a GPU. Here they run on a CPU, against the plain ways."""

import numpy as np
import pytest

from particles.scene.model import Scene
from particles.solvers import bulk
from particles.solvers.engine import Engine
from particles.solvers.fluid import pbf

TANK = {
    "bounds": {"min": (-0.6, 0, -0.4), "max": (0.6, 1, 0.4)},
    "collider": [{"kind": "sphere", "position": (0.4, 0.1, 0), "radius": 0.12}],
    "force": [{"kind": "gravity"}],
}
BLOCK = {"shape": "box", "size": (0.5, 0.4, 0.5), "position": (0, 0.21, 0), "velocity": (2, 0, 0)}
LIQUID = {"solver": "fluid", "fluid": {"spacing": 0.05}}
SCENES = {
    "liquid": LIQUID | {"group": [BLOCK]},
    "liquid whose lists are full": LIQUID | {"group": [BLOCK] * 4},
    "one drop": LIQUID | {"group": [BLOCK | {"size": (0.05, 0.05, 0.05)}]},
    "grains": {"solver": "granular", "granular": {"radius": 0.03}, "group": [BLOCK]},
}


def places_after(runtime, keys, steps):
    engine = Engine(runtime, Engine.prepare(runtime, Scene.model_validate(TANK | keys)))
    engine.step(steps)
    return engine.read().position


@pytest.mark.parametrize("name", SCENES)
def test_they_move_particles_as_the_plain_kernels_do(runtime, monkeypatch, name):
    if not runtime.is_cpu:
        pytest.skip("The plain neighbour search is laid out for a CPU.")
    plain = places_after(runtime, SCENES[name], 4)
    monkeypatch.setattr(bulk, "suits", lambda _: True)
    monkeypatch.setattr(pbf, "_FEWEST_IN_BULK", 1)
    assert len(plain)
    np.testing.assert_allclose(places_after(runtime, SCENES[name], 4), plain, atol=1e-4)


def test_a_liquid_s_leeway_hides_no_solid(runtime, monkeypatch):
    skipping = places_after(runtime, SCENES["liquid"], 30)
    monkeypatch.setitem(pbf._DEFINES, "STEEPEST", "1e30f")  # any move uses it up
    np.testing.assert_array_equal(places_after(runtime, SCENES["liquid"], 30), skipping)
