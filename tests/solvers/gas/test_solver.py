import re

import numpy as np
import pytest

import particles
from particles.errors import InputError
from particles.scene.edit import with_value
from particles.scene.gas import GasGrid
from particles.scene.model import Scene
from particles.solvers.engine import Engine
from particles.solvers.gas.memory import gas_footprint, with_resolution_for
from particles.solvers.saved import MisfitError
from tests.oclgrind import run_under_oclgrind
from tests.solvers.gas.boxes import PUFF, PUFF_VOLUME, STILL, after, middle, places, same, total

FIRE = PUFF | {"heat": 900, "fuel": 5, "noise": 1, "palette": ["#ff0000", "#00ff00"]}
SWAY = {"target": "emitter.0.position.0", "times": (0, 1), "values": (0, 0.5)}
LIVELY = {"gas": STILL | {"vorticity": 5, "turbulence": 5, "walls": "closed"}, "emitter": [FIRE], "keyframe": [SWAY]}


@pytest.mark.slow
def test_seeking_and_snapshots_give_the_very_bits(tmp_path):
    with particles.Simulation(particles.make_scene(LIVELY)) as sim:
        sim.step(7)
        sim.save(tmp_path / "early.snapshot")
        sim.step(8)
        expected = sim.read_volume()
        sim.seek(1.5)
        sim.seek(15 / 60)
        assert same(sim.read_volume(), expected)
    with particles.Simulation(particles.load_scene(tmp_path / "early.snapshot")) as sim:
        sim.step(8)
        assert same(sim.read_volume(), expected)


@pytest.mark.slow
def test_seeking_gives_the_very_bits_among_moving_colliders_and_particles():
    sparks = {"name": "sparks", "rate": 20, "velocity": (0, 2, 0), "spread": 40}
    trails = PUFF | {"parent": "sparks", "trigger": "trail", "radius": 0.05}
    stop_and_go = {"target": "collider.0.position.0", "times": (0, 0.5, 1, 1.5), "values": (-0.5, 0.4, 0.4, 0)}
    world = {"collider": [{"kind": "sphere", "radius": 0.3}], "force": [{"kind": "gas"}], "keyframe": [stop_and_go]}
    scene = particles.make_scene({"gas": STILL, "count": 300, "emitter": [FIRE, sparks, trails]} | world)
    with particles.Simulation(scene) as sim:
        expected = {}
        for steps in (31, 62, 93):
            sim.seek(steps / 60)
            expected[steps] = sim.read_volume()
        for steps in (62, 31, 93):
            sim.seek(steps / 60)
            assert same(sim.read_volume(), expected[steps])


def test_a_checkpoint_and_a_picture_between_steps_change_nothing(start):
    engine = start(**LIVELY)
    engine.step(5)
    checkpoint, expected = engine.checkpoint(), after(engine, 5)
    engine.rewind(checkpoint)
    engine.volume(0.01)
    assert same(after(engine, 5), expected)


def test_a_picture_between_steps_has_moved_on(start, runtime):
    engine = start(gas=STILL, emitter=[PUFF | {"duration": 0.01}])
    engine.step()
    engine.write_volume(velocity=(6, 0, 0))
    assert middle(engine.volume(0.01).read(runtime)) == pytest.approx((0.06, 0, 0), abs=0.005)


@pytest.mark.parametrize(("name", "value"), [("smoke", np.nan), ("smoke", -1), ("across_y", 1e9), ("heat", -293)])
def test_a_damaged_snapshot_is_refused(start, runtime, name, value):
    engine = start(**LIVELY)
    fields = engine.solver.fields.host_copy()
    fields[name][3, 3, 3] = value
    with pytest.raises(MisfitError, match=name):
        engine.solver.fields.restore(fields)


def test_numbers_are_live_and_a_new_grid_starts_again(start, runtime):
    engine = start(gas=STILL, emitter=[PUFF])
    engine.step(10)
    assert engine.tune(with_value(with_value(engine.scene, "emitter.0.smoke", 12), "gas.walls", "closed"))
    assert total(after(engine, 10)) == pytest.approx(3 * PUFF_VOLUME, rel=0.03)
    engine.adopt(Engine.prepare(runtime, with_value(engine.scene, "gas.resolution", 10)))
    assert engine.read_volume().density.shape == (10, 10, 10)
    assert engine.time == 0


def test_a_new_grid_can_warm_up_over_a_windows_next_frames(start):
    engine = start(gas=STILL | {"resolution": 10}, emitter=[PUFF | {"prewarm": 0.2}])
    assert engine.tune(with_value(engine.scene, "gas.resolution", 24), gradually=True)
    assert engine.warming_up
    while engine.warming_up:
        engine.step()
    assert total(engine.read_volume()) == pytest.approx(1.2 * PUFF_VOLUME, rel=0.03)


def test_keyframes_drive_the_gas(start):
    fade = {"target": "gas.dissipation", "times": (0, 0.1), "values": (0, 1000), "ease": "step"}
    engine = start(gas=STILL, emitter=[PUFF | {"duration": 0.05}], keyframe=[fade])
    assert total(after(engine, 4)) > 0
    assert total(after(engine, 4)) == 0


def test_its_health_says_what_the_fields_hold(start):
    engine = start(gas=STILL, emitter=[PUFF | {"heat": 300, "duration": 0.2}])
    gas, health = after(engine, 20), engine.health(wait=True)
    assert health["smoke"] == pytest.approx(total(gas), rel=0.01)
    assert health["top speed"] == pytest.approx(np.linalg.norm(gas.velocity, axis=-1).max(), rel=0.01)


def test_a_grid_that_cannot_fit_is_refused_with_the_largest_that_can(runtime):
    scene, allocated = Scene(gas=STILL | {"resolution": 100_000}, emitter=[PUFF]), runtime.allocated
    with pytest.raises(InputError, match="100,000 × 100,000 × 100,000 cells doesn't fit") as refusal:
        Engine.prepare(runtime, scene)
    assert runtime.allocated <= allocated
    largest = int(re.search(r"that would is (\d+)", str(refusal.value))[1])
    with_resolution_for(runtime, with_value(scene, "gas.resolution", largest))
    with pytest.raises(InputError):
        with_resolution_for(runtime, with_value(scene, "gas.resolution", largest + 1))


def test_a_grid_that_is_only_too_long_is_refused_for_that(runtime):
    pipe = Scene(gas={"min": (0, 0, 0), "max": (100, 0.01, 0.01), "resolution": 5000}, emitter=[PUFF])
    with pytest.raises(InputError, match=r"at most 4,096 along a side.* would is 4096"):
        with_resolution_for(runtime, pipe)


def test_it_takes_no_more_memory_than_it_says(start, runtime):
    engine = start(gas=STILL | {"resolution": 64}, emitter=[PUFF])
    grid, before = GasGrid.of(engine.scene.gas), runtime.allocated
    solver = type(engine.solver)(runtime, engine.prepared.systems["gas"], engine.prepared.plans["gas"])
    assert (
        50 * solver.grid.cells
        < runtime.allocated - before
        <= gas_footprint(grid, tinted=False).total
        <= 64 * grid.cells
    )


@pytest.mark.slow
@pytest.mark.parametrize("walls", ["open", "closed"])
@pytest.mark.parametrize(
    ("keys", "gas", "emitter"),
    [
        ({}, {"buoyancy": 1000, "weight": -1e6, "vorticity": 1000, "turbulence": 1e6, "turbulence_scale": 1e-4}, {}),
        ({}, {"expansion": 1000, "burn_rate": 1000, "soot": 1000, "flame_heat": 1e4, "ignition": 0}, {"fuel": 1e4}),
        ({}, {"viscosity": 1000, "radiation": 1000}, {"velocity": (1e6, -1e6, 1e6), "scatter": 1e6, "heat": 1e4}),
        ({"step": 1}, {"cycles": 1, "weight": 1e6}, {"outward": -1e6, "smoke": 1e4, "heat": -200, "radius": 1e6}),
        ({"step": 1e-6}, {"min": (0, 0, 0), "max": (1e-3, 1e-6, 1e-3)}, {"outward": 1e6, "orbit": 1e6}),
        ({}, {"min": (-1e6,) * 3, "max": (1e6,) * 3}, {"outward": 1e6, "radius": 0}),
    ],
    ids=["forces", "fire", "jet", "long step", "tiny", "huge"],
)
def test_no_setting_brings_a_nan(start, keys, gas, emitter, walls):
    engine = start(gas=STILL | {"resolution": 12, "walls": walls} | gas, emitter=[FIRE | emitter], **keys)
    engine.step(40)
    saved = engine.solver.fields.host_copy()
    assert [name for name, values in saved.items() if not np.isfinite(values).all()] == []
    assert np.isfinite(list(engine.health(wait=True).values())).all()
    engine.solver.fields.restore(saved)  # whatever a run reaches, its snapshot opens


def test_notices_say_what_is_wrong(start):
    engine = start(gas=STILL | {"viscosity": 100}, emitter=[PUFF | {"position": (5, 0, 0)}])
    held, outside = engine.notices(wait=True)
    assert "viscosity is held at" in held
    assert "emitter.0 lies outside the gas's box" in outside


@pytest.mark.parametrize(("heat", "noticed"), [(200, True), (201, False)])
def test_a_notice_says_when_fuel_has_nothing_to_light_it(start, heat, noticed):
    engine = start(gas=STILL, emitter=[PUFF | {"fuel": 5, "smoke": 0, "heat": heat}])
    assert after(engine, 10).density.any() != noticed
    assert any("nothing to light it" in sentence for sentence in engine.notices()) == noticed


def test_written_smoke_keeps_its_colour_and_is_white_where_there_was_none(start):
    engine = start(gas=STILL, emitter=[PUFF | {"palette": ["#ff0000"]}])
    engine.write_volume(density=3 * after(engine, 5).density + 0.1)
    color = engine.read_volume().color
    assert (*color[12, 12, 12], *color[0, 0, 0]) == pytest.approx((1, 0, 0, 1, 1, 1), abs=0.002)


@pytest.mark.slow
def test_a_write_leaves_colliders_empty_even_before_the_first_step(start):
    engine = start(gas=STILL, solver="gas", collider=[{"kind": "sphere", "radius": 0.3}])
    engine.write_volume(density=1, velocity=(1, 0, 0))
    gas = engine.read_volume()
    outside = np.linalg.norm(places(gas), axis=-1) > 0.3
    assert np.array_equal(gas.density, outside)
    assert np.array_equal(gas.velocity[..., 0], outside)


@pytest.mark.parametrize(
    ("fields", "words"),
    [({"densty": 1}, "density"), ({"fuel": np.ones(3)}, r"\(24, 24, 24\)"), ({"velocity": np.nan}, "finite")],
)
def test_a_bad_write_is_refused(start, fields, words):
    with pytest.raises(InputError, match=words):
        start(gas=STILL, solver="gas").write_volume(**fields)


PROGRAM = """
import os

os.environ["OCLGRIND_BUILD_OPTIONS"] = "-cl-opt-disable"  # the optimiser emits intrinsics that Oclgrind lacks

from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.solvers.engine import Engine
from particles.solvers.gas import pressure

runtime = Runtime.create()
runtime.is_cpu, runtime.group_size = {on_cpu}, 4
pressure._MOST_TOGETHER[{on_cpu}] = 8
fire = {{"shape": "sphere", "radius": 3, "heat": 900, "fuel": 5, "velocity": (90, 200, 0), "palette": ["#ff0000"]}}
gas = {{"min": (-3, -4, -2), "max": (4, 5, 3), "resolution": 9, "viscosity": 1, "walls": "floor"}}
slide = {{"target": "collider.0.position.0", "times": (0, 1), "values": (2, 9)}}
scene = Scene(solver="gas", gas=gas, emitter=[fire], collider=[{{"kind": "sphere", "radius": 1.2}}], keyframe=[slide])
engine = Engine(runtime, Engine.prepare(runtime, scene))
engine.step(2)
assert engine.read_volume().density.any()
"""


@pytest.mark.parametrize("on_cpu", [False, True])
@pytest.mark.slow
def test_no_invalid_access_and_no_race(on_cpu):
    assert run_under_oclgrind(PROGRAM.format(on_cpu=on_cpu)) == ""
