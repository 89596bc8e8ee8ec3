from pathlib import Path

import numpy as np
import pytest

import particles
from particles.errors import InputError
from particles.scene.model import Scene
from particles.solvers.counts import footprint, with_count_for
from tests.solvers.effects.helpers import assert_even, burst, edit, of_emitter, read


def test_ballistic_follows_its_closed_form(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with particles.Simulation(particles.load_scene(Path(__file__).with_name("ballistic.toml"))) as sim:
        assert sim.read().position.tolist() == [[0, 1, 0]] * 1000
        sim.step(100)
        state = sim.read()
        assert sim.time == pytest.approx(0.5)
    assert state.position.dtype == state.velocity.dtype == np.float32
    assert state.id.tolist() == list(range(1000))
    np.testing.assert_allclose(state.position, [[1.5, 1 + 2 - 9.81 / 8, 0]] * 1000, atol=2e-5)
    np.testing.assert_allclose(state.velocity, [[3, 4 - 9.81 / 2, 0]] * 1000, atol=2e-5)
    np.testing.assert_allclose(state.age, 0.5, atol=1e-5)
    with pytest.raises(particles.ParticlesError, match="closed"):
        sim.step()


@pytest.mark.parametrize(("rate", "step"), [(3, 0.002), (1000, 0.02), (77.7, 0.01)])
def test_births_are_evenly_spaced_whatever_the_step(start, rate, step):
    engine = start(step=step, emitter=[{"rate": rate, "lifetime": 9, "velocity": (1, 0, 0)}])
    engine.step(round(2 / step))
    state = read(engine)
    assert len(state) == round(2 * rate) == engine.alive(wait=True)
    np.testing.assert_allclose(-np.diff(state.age), 1 / rate, atol=5e-5)
    np.testing.assert_allclose(state.position[:, 0], state.age, atol=5e-5)


def test_lifetimes_fill_their_range(start):
    engine = start(step=0.05, emitter=[burst(20000, lifetime=(1, 2))])
    alive = []
    for _ in range(5):
        engine.step(10)
        alive.append(len(read(engine)))
    np.testing.assert_allclose(alive, [20000, 20000, 10000, 0, 0], atol=300)


def test_bursts_repeat_between_start_and_duration(start):
    engine = start(step=0.03, emitter=[burst(10, start=0.5, duration=1, burst_interval=0.25)])
    engine.step(100)
    np.testing.assert_allclose(3 - read(engine).age, np.repeat([0.5, 0.75, 1, 1.25], 10), atol=1e-4)


def test_a_rate_runs_between_start_and_duration(start):
    engine = start(step=0.03, emitter=[{"rate": 100, "lifetime": 9, "start": 0.5, "duration": 1}])
    engine.step(100)
    np.testing.assert_allclose(3 - read(engine).age, 0.505 + np.arange(100) / 100, atol=1e-4)


def test_prewarming_starts_in_the_past(start):
    state = read(start(emitter=[{"rate": 100, "lifetime": 9, "prewarm": 2, "velocity": (0, 1, 0)}]))
    assert len(state) == 200
    np.testing.assert_allclose(state.position[:, 1], 1.995 - np.arange(200) / 100, atol=1e-4)


def test_a_fast_emitter_leaves_no_gaps_and_passes_on_its_velocity(start):
    path = {"target": "emitter.0.position", "times": (0, 1), "values": ((0, 0, 0), (100, 0, 0))}
    still, carried = ({"rate": 0, "distance_rate": 20, "lifetime": 9, "inherit_velocity": share} for share in (0, 0.5))
    engine = start(step=0.1, emitter=[still, carried], keyframe=[path, path | {"target": "emitter.1.position"}])
    engine.step(15)
    state = read(engine)
    np.testing.assert_allclose(state.position[of_emitter(state, 0), 0], (np.arange(2000) + 0.5) / 20, atol=1e-3)
    np.testing.assert_allclose(state.velocity[of_emitter(state, 1)], [[50, 0, 0]] * 2000, atol=1e-2)


def test_a_count_starts_in_the_steady_state_and_keeps_the_light(start):
    emitters = [{"rate": 100, "lifetime": (1, 3)}, {"rate": 100, "lifetime": 6}]
    engine = start(count=20000, emitter=emitters)
    for _ in range(3):
        assert len(read(engine)) == pytest.approx(20000, rel=0.01)
        assert engine.drawables()[0].size_scale == pytest.approx((800 / 20000) ** 0.5, rel=1e-3)
        engine.step(100)
    edit(engine, "count", 5000)
    for _ in range(8):
        engine.step(50)
        lit = np.bincount(read(engine).id >> np.uint64(56)) * [
            drawable.size_scale**2 for drawable in engine.drawables()
        ]
        np.testing.assert_allclose(lit, [200, 600], rtol=0.1)
    assert len(read(engine)) == pytest.approx(5000, rel=0.02)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("emitter.0.rate", 50000),
        ("emitter.0.rate", 1),
        ("emitter.0.lifetime", 30),
        ("count", 100000),
        ("step", 0.004),
        ("emitter.0.look.ribbon", 1),
    ],
)
def test_a_number_never_restarts_or_compiles(start, runtime, monkeypatch, path, value):
    engine = start(step=0.01, emitter=[{"rate": 500, "lifetime": 2, "velocity": (1, 0, 0)}])
    engine.step(250)
    before = read(engine)
    monkeypatch.setattr(runtime, "program", None)
    assert edit(engine, path, value)
    engine.step(round(0.4 / engine.scene.step))
    after = read(engine)
    assert engine.time == pytest.approx(2.9)
    young = before.age < 1.59
    kept = np.isin(after.id, before.id[young])
    np.testing.assert_allclose(after.position[kept, 0], before.position[young, 0] + 0.4, atol=1e-4)
    assert np.all(np.diff(after.id) == 1)
    assert engine.alive(wait=True) == len(after)


def test_an_idle_ring_gives_its_memory_back(start):
    engine = start(step=0.05, emitter=[{"rate": 50000, "lifetime": 1}])
    engine.step(30)
    edit(engine, "emitter.0.rate", 100)
    engine.step(60)
    assert engine.drawables()[0].slots < 200
    assert len(read(engine)) == 100 == engine.alive(wait=True)


def test_emitters_keep_their_particles_through_structural_edits(start):
    engine = start(emitter=[burst(5, name="a"), burst(7, name="b", position=(1, 0, 0))])
    engine.step(3)
    assert not edit(engine, "emitter", engine.scene.emitter[1:])
    edit(engine, "emitter.0.name", "renamed")
    engine.step(3)
    state = read(engine)
    assert state.position.tolist() == [[1, 0, 0]] * 7
    np.testing.assert_allclose(state.age, 0.1, atol=1e-6)
    assert engine.alive(wait=True) == 7


def test_the_same_seed_gives_the_same_bits_however_steps_are_grouped(start):
    keys = {"emitter": [{"shape": "sphere", "scatter": 1, "lifetime": (0.2, 1)}], "force": [{"kind": "curl"}]}
    one, other, reseeded = start(**keys), start(**keys), start(seed=1, **keys)
    one.step(60)
    reseeded.step(60)
    for count in (1, 0, 22, 37):
        other.step(count)
    assert read(one).position.tobytes() == read(other).position.tobytes()
    assert not np.isin(read(one).position[:, 0], read(reseeded).position[:, 0]).any()


def test_motion_is_as_smooth_after_30_days_and_2_to_the_32_births(start, runtime):
    keys = {"emitter": [{"rate": 6000, "lifetime": 1, "velocity": (1, 0, 0), "shape": "line", "rotation": (0, 0, 0)}]}
    engine = start(**keys, force=[{"kind": "curl", "strength": 0}])
    saved, steps = engine.save(), 30 * 86400 * 60
    saved["clock"]["steps"], saved["systems"]["effects"]["time"] = steps, steps / 60
    saved["systems"]["effects"]["emitters"]["0"]["born"] = 2**32 - 3000
    engine = type(engine)(runtime, engine.prepared, saved)
    engine.step(50)
    before = read(engine)
    engine.step(1)
    after = read(engine)
    assert before.id.tolist() == list(range(2**32 - 3000, 2**32 + 2000))
    np.testing.assert_allclose(-np.diff(before.age), 1 / 6000, atol=2e-6)
    np.testing.assert_allclose(after.position[:5000, 0] - before.position[:, 0], 1 / 60, atol=1e-6)
    assert_even((before.position[:, 0] - before.age)[3000:], -0.5, 0.5)


def test_a_count_that_cannot_fit_is_refused_with_the_largest_that_would(start, runtime):
    before = runtime.allocated
    ribbons = [{"look": {"ribbon": 1}}]
    with pytest.raises(
        InputError, match=r"4,000,000,000 particles don't fit .* The largest count that would is [\d,]+"
    ) as error:
        start(count=4_000_000_000, emitter=ribbons)
    assert runtime.allocated <= before
    largest = int(str(error.value).split()[-1].strip(".").replace(",", ""))
    assert with_count_for(runtime, Scene(count=largest, emitter=ribbons)).count == largest
    with pytest.raises(InputError):
        with_count_for(runtime, Scene(count=int(largest * 1.02), emitter=ribbons))


def test_an_empty_scene_steps(start):
    engine = start()
    engine.step(2)
    assert read(engine).position.shape == (0, 3)


@pytest.mark.parametrize(
    "keys",
    [
        {"emitter": [{"burst": 1}]},
        {"emitter": [{"start": 0.1, "lifetime": 60}]},
        {"emitter": [{}], "keyframe": [{"target": "emitter.0.rate", "times": (0, 1), "values": (55e3, 55e3)}]},
        {"emitter": [{"lifetime": 60, "scatter": 1}], "force": [{"kind": "spring", "strength": 50, "damping": 0.5}]},
    ],
)
def test_a_count_is_met_from_the_start_within_the_footprint(start, keys):
    engine = start(count=10000, **keys)
    engine.step(30)
    state = read(engine)
    assert len(state) == pytest.approx(10000, rel=0.02)
    assert np.abs(state.position).max() < 1
    assert engine.drawables()[0].position.nbytes == footprint(engine.scene).largest


def test_a_count_is_met_by_the_trails_of_one_burst(start):
    trail = {"parent": "a", "trigger": "trail", "rate": 100, "lifetime": 0.5}
    engine = start(count=20000, emitter=[burst(10, name="a", lifetime=10), trail])
    engine.step(60)
    assert len(read(engine)) == pytest.approx(20000, rel=0.02)


def test_a_long_life_does_not_coarsen_the_warm_up_of_a_short_one(start):
    spray = {"rate": 1000, "lifetime": 3, "velocity": (0, 4, 0), "position": (0, 0.01, 0)}
    world = {"force": [{"kind": "gravity"}], "collider": [{}]}
    beside, alone = (
        start(count=6000, emitter=[spray, {"rate": 5, "lifetime": 60}], **world),
        start(emitter=[spray], **world),
    )
    alone.step(200)
    state = read(beside)
    assert state.position[of_emitter(state, 0), 1].mean() == pytest.approx(read(alone).position[:, 1].mean(), rel=0.03)


@pytest.mark.parametrize("births", [300, 512, 6001])
def test_births_of_one_step_are_even_in_time_in_every_part_of_the_shape(start, births):
    engine = start(step=0.1, emitter=[{"shape": "line", "length": 1, "thickness": 0, "rate": births * 10}])
    engine.step(1)
    state = read(engine)
    np.testing.assert_allclose(np.sort(state.age), (np.arange(births) + 0.5) * 0.1 / births, atol=1e-6)
    along = state.position[:, 0] + 0.5
    assert_even(along)
    for quarter in range(4):
        assert_even(state.age[along // 0.25 == quarter], 0, 0.1)


def test_many_born_together_lie_near_those_with_the_next_ids(start):
    position = read(start(emitter=[burst(100_000, shape="ring", radius=1, thickness=0)])).position
    assert np.linalg.norm(position[100:] - position[:-100], axis=1).max() < 0.03
    assert_even(np.arctan2(position[:, 0], position[:, 2]), -np.pi, np.pi)
