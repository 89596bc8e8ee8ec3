"""Forces and colliders that act on some particles only."""

import numpy as np
import pytest

from particles.editing.items import remove_item, rename_item
from particles.scene.model import Scene
from tests.solvers.effects.helpers import assert_even, burst, edit

PUSH = {"kind": "gravity", "acceleration": [0, 1, 0]}
SOLVERS = {
    "nbody": {"nbody": {"g": 0}},
    "granular": {"granular": {"radius": 0.03}},
    "fluid": {"fluid": {"spacing": 0.06}},
    "flock": {"flock": {"speed": 0.01, "radius": 0.05}},
}


def test_a_force_acts_for_just_its_range_of_ages_even_within_a_step(start):
    engine = start(emitter=[{"rate": 500, "lifetime": 9}], force=[PUSH | {"ages": [0.25, 0.28]}], step=0.1)
    engine.step(10)
    state = engine.read()
    assert state.velocity[:, 1] == pytest.approx(np.clip(state.age - 0.25, 0, 0.03), abs=1e-5)
    assert edit(engine, "force.0.ages", [0, 1])


def test_keyframes_on_ages_count_even_if_the_force_is_written_without_any(start):
    engine = start(emitter=[burst(4)], force=[PUSH], keyframe=[{"target": "force.0.ages", "values": [[0, 0.5]]}])
    engine.step(60)
    assert engine.read().velocity[:, 1] == pytest.approx(0.5, abs=1e-4)


def test_a_mask_multiplies_a_force_by_any_input(start):
    line = burst(4000, shape="line", length=400, velocity=[0, 0, 3], speed_variation=1, lifetime=[1, 2])
    engine = start(emitter=[line], force=[PUSH | {"mask": {}}], step=1e-3)

    def felt(**mask):
        assert edit(engine, "force.0.mask", mask)
        before = engine.read()
        engine.step()
        return before, (engine.read().velocity - before.velocity)[:, 1] / 1e-3

    before, found = felt(by="position", position=[10, 0, 0], range=[-50, 50], curve=[[0.25, 2], [0.5, 0], [1, 1]])
    assert found == pytest.approx(np.interp(before.position[:, 0], [-15, 10, 60], [2, 0, 1]), abs=1e-3)
    before, found = felt(by="speed", range=[0, 3])
    assert found == pytest.approx(np.linalg.norm(before.velocity, axis=1) / 3, abs=1e-3)
    before, found = felt(by="distance", range=100)
    assert found == pytest.approx(1.0 * (np.abs(before.position[:, 0]) > 100), abs=1e-3)
    assert felt(by="age", range=[0, 0.007])[1] == pytest.approx(0.5, abs=1e-3)
    assert_even(0.45 / felt(by="life", range=[0, 0.01])[1], 1, 2)
    assert_even(felt(by="random")[1])
    before, noise = felt(by="noise", noise_scale=1)
    assert np.quantile(noise, [0.1, 0.3, 0.5, 0.7, 0.9]) == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9], abs=0.06)
    assert np.abs(np.diff(noise[np.argsort(before.position[:, 0])])).mean() < 0.1


def test_an_effects_collider_is_limited_to_its_emitters(start):
    falling = [burst(4, name=name, position=[0, 1, 0]) for name in ("held", "free")]
    engine = start(emitter=falling, force=[{}], collider=[{"bounce": 0, "emitters": ["held"]}])
    engine.step(60)
    assert engine.read().position[:, 1] == pytest.approx([0] * 4 + [1 - 9.81 / 2] * 4, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("solver", SOLVERS)
def test_particles_that_share_a_set_feel_only_their_own_forces_and_colliders(start, solver):
    places = {"still": -1, "falling": 0, "caught": 1}
    groups = [
        {"name": name, "shape": "box", "size": [0.2] * 3, "count": 20, "position": [x, 0.3, 0]}
        for name, x in places.items()
    ]
    gravity, floor = {"emitters": ["falling", "caught"]}, {"bounce": 0, "emitters": ["caught"]}
    engine = start(solver=solver, **SOLVERS[solver], group=groups, force=[gravity], collider=[floor])
    engine.step(30)
    still, falling, caught = np.split(engine.read().position[:, 1], 3)
    assert still.mean() == pytest.approx(0.3, abs=0.05)
    assert falling.mean() < -0.3
    assert 0 <= caught.min() <= caught.mean() < 0.2


def test_an_emitter_of_bodies_has_its_own_force_ages_and_drain(start):
    emitters = [{"name": name, "rate": 60, "position": [x, 1, 0]} for name, x in (("a", 0), ("b", 1))]
    forces = [PUSH | {"emitters": ["a"], "ages": [0.2, 0.5]}, {"emitters": ["b"]}]
    drain = {"kind": "sphere", "radius": 1.5, "response": "kill", "emitters": ["b"]}
    engine = start(solver="nbody", **SOLVERS["nbody"], emitter=emitters, force=forces, collider=[drain])
    engine.step(60)
    state = engine.read()
    assert state.position[:, 0] == pytest.approx([0] * 60)
    assert state.velocity[:, 1] == pytest.approx(np.clip(state.age - 0.2, 0, 0.3), abs=1e-4)


def test_a_limit_follows_a_rename_and_goes_with_its_group():
    scene = Scene(
        solver="fluid", group=[{"name": "oil"}], force=[{"emitters": ["oil"]}], collider=[{"emitters": ["oil"]}]
    )
    assert rename_item(scene, "group", 0, "tar").collider[0].emitters == ("tar",)
    assert remove_item(scene, "group", 0).collider[0].muted


def test_a_warm_up_takes_plain_steps_for_a_masked_force(start):
    engine = start(emitter=[burst(4, prewarm=90)], force=[PUSH | {"ages": [0, 0.1]}])
    assert engine.read().position[:, 1] == pytest.approx(0.1 * 89.95, abs=2e-3)
