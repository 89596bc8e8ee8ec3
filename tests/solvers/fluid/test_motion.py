"""Colliders that move, sub-steps that follow the motion, and tanks far from the origin."""

import numpy as np
import pytest
import trimesh

from particles.scene.edit import with_values
from particles.solvers.base import Pointer
from particles.solvers.engine import Engine
from tests.solvers.fluid.tanks import SPACING, after, block, tank

SPACE = {"min": (-4, -4, -4), "max": (4, 4, 4)}


def keyed(collider, key, first, last, groups, seconds=1.0, ease="linear", **keys):
    """Weightless liquid, and a collider with one animated value."""
    keyframe = {"target": f"collider.0.{key}", "times": (0, seconds), "values": (first, last), "ease": ease}
    return tank(gravity=0, bounds=SPACE, group=groups, collider=[collider], keyframe=[keyframe], **keys)


def droplet(x):
    return block((x - 0.01, -0.01, -0.01), (x + 0.01, 0.01, 0.01))


def sheet(**keys):
    return {"kind": "box", "size": (0.001, 2, 2)} | keys


@pytest.mark.parametrize("bounce", [0, 1])
@pytest.mark.parametrize("most_substeps", [1, 100])
def test_a_thin_bat_sends_a_droplet_off(start, bounce, most_substeps):
    keys = {"fluid": {"most_substeps": most_substeps}}
    state = after(start(keyed(sheet(bounce=bounce), "position", (0, 0, 0), (6, 0, 0), [droplet(0.2)], **keys)), 10)
    np.testing.assert_allclose(state.velocity, [[6 * (1 + bounce), 0, 0]], atol=0.01)
    assert state.position[0, 0] > 0.6


def test_a_thin_bat_carries_a_whole_block(start):
    water = block((0.1, -0.06, -0.06), (0.18, 0.06, 0.06))
    state = after(start(keyed(sheet(bounce=0), "position", (0, 0, 0), (6, 0, 0), [water])), 8)
    assert state.position[:, 0].min() > 0.48
    assert 6 <= state.velocity[:, 0].mean() < 8


def test_a_collider_that_grows_pushes_with_its_surface(start):
    scene = keyed(sheet(bounce=1), "size", (0.001, 2, 2), (4.001, 2, 2), [droplet(0.1)])
    np.testing.assert_allclose(after(start(scene), 10).velocity, [[4, 0, 0]], atol=0.01)


def test_a_mesh_bats_with_its_own_velocity(start, tmp_path):
    trimesh.creation.box((0.2, 1, 1)).export(tmp_path / "bat.stl")
    bat = {"kind": "mesh", "file": tmp_path / "bat.stl", "resolution": 32, "bounce": 1}
    state = after(start(keyed(bat, "position", (0, 0, 0), (6, 0, 0), [droplet(0.3)])), 10)
    np.testing.assert_allclose(state.velocity, [[12, 0, 0]], atol=0.2)


def test_a_collider_that_jumps_hands_on_no_speed(start):
    scene = keyed(sheet(size=(0.2, 2, 2)), "position", (-2, 0, 0), (0, 0, 0), [droplet(0.05)], 0.025, "step")
    state = after(start(scene), 6)
    assert state.position[0, 0] == pytest.approx(0.1 + SPACING / 2, abs=0.002)
    assert np.abs(state.velocity).max() < 1e-6


def test_a_sliding_floor_drags_a_viscous_layer_along(start):
    floor = {"kind": "box", "size": (4, 1, 4), "friction": 0}
    layer = block((-0.1, 0, -0.1), (0.1, 0.06, 0.1))
    scene = keyed(floor, "position", (0, -0.5, 0), (0.2, -0.5, 0), [layer], fluid={"viscosity": 0.02})
    np.testing.assert_allclose(after(start(scene), 40).velocity[:, 0], 0.2, rtol=0.05)


def test_a_thin_tray_lifts_all_of_the_water_on_it(start):
    tray = {"kind": "box", "size": (4, 0.002, 4), "bounce": 0}
    scene = keyed(tray, "position", (0, 0, 0), (0, 1, 0), [block((-0.1, 0.01, -0.1), (0.1, 0.07, 0.1))])
    state = after(start(with_values(scene, force=tank().force)), 90)
    assert 0.9 < state.position[:, 1].min() < state.position[:, 1].mean() < 0.92
    assert np.median(state.velocity[:, 1]) == pytest.approx(1, abs=0.01)


def test_a_rough_turntable_spins_the_water_on_it(start):
    table = {"kind": "box", "size": (4, 1, 4), "position": (0, -0.5, 0), "friction": 1}
    scene = keyed(table, "rotation", (0, 0, 0), (0, 60, 0), [block((0.4, 0, -0.1), (0.6, 0.02, 0.1))])
    state = after(start(with_values(scene, force=tank().force)), 30)
    np.testing.assert_allclose(state.velocity, np.cross((0, np.pi / 3, 0), state.position), atol=0.03)


def pulled():
    """The mouse isn't among the scene's numbers, so only measurements can tell what it needs."""
    return tank(gravity=0, bounds=SPACE, mouse={"strength": 3000, "radius": 10}, fluid={"most_substeps": 1000})


def test_no_speed_is_capped_and_the_substeps_follow(start):
    engine = start(pulled())
    planned = engine.solver.substep_count
    engine.pointer = Pointer((3.9, 0, 1), (0, 0, -1), 1)
    speed = after(engine, 4).velocity[:, 0].mean()
    assert speed > 5 * planned * SPACING / engine.scene.step
    assert engine.solver.substep_count > 5 * planned
    assert engine.notices(wait=True) == []


def test_velocities_that_are_written_get_their_substeps_at_once(start):
    engine = start(tank(gravity=0, bounds=SPACE))
    engine.write(velocity=np.where(engine.read().position[:, :1] < 0.08, 30, -30) * np.array([1, 0, 0]))
    engine.step()
    assert engine.solver.substep_count > 30 * engine.scene.step / SPACING


def test_a_snapshot_keeps_the_measurements_that_are_under_way(runtime, start):
    engine = start(pulled())
    engine.pointer = Pointer((3.9, 0, 1), (0, 0, -1), 1)
    engine.step(2)
    engine.pointer = None
    resumed = Engine(runtime, Engine.prepare(runtime, pulled()), engine.save())
    assert after(resumed, 4).position.tobytes() == after(engine, 4).position.tobytes()


def test_a_long_fall_through_empty_space_takes_no_more_substeps(start):
    engine = start(tank(bounds=None))
    planned = engine.solver.substep_count
    assert after(engine, 200).velocity[:, 1].max() < -19
    assert engine.solver.substep_count == planned


def tank_at(x):
    return tank(
        step=1 / 60,
        fluid={"spacing": 0.05},
        bounds={"min": (x - 0.5, 0, -0.15), "max": (x + 0.5, 2, 0.15)},
        group=[{"shape": "box", "position": (x - 0.3, 0.5, 0), "size": (0.3, 0.3, 0.25)}],
    )


def test_a_far_tank_behaves_like_one_at_the_origin(runtime, start):
    engine = start(tank_at(10_000))
    near, far = after(start(tank_at(0)), 45), after(engine, 45)
    assert far.position[:, 1].mean() == pytest.approx(near.position[:, 1].mean(), rel=0.1)
    assert far.position[:, 0].mean(dtype=float) - 10_000 == pytest.approx(near.position[:, 0].mean(), abs=0.01)
    assert np.linalg.norm(far.velocity) == pytest.approx(np.linalg.norm(near.velocity), rel=0.1)
    assert engine.notices(wait=True) == []
    resumed = Engine(runtime, Engine.prepare(runtime, tank_at(10_000)), engine.save())
    assert after(resumed, 3).velocity.tobytes() == after(engine, 3).velocity.tobytes()


def test_a_drift_under_float32s_resolution_adds_up(start):
    drop = [{"shape": "box", "position": (10_000, 0, 0), "size": (0.02,) * 3, "velocity": (0.02, 0, 0)}]
    state = after(start(tank(gravity=0, bounds=None, group=drop)), 100)
    assert state.position[0, 0] == pytest.approx(10_000.02, abs=0.001)


def test_a_tank_that_float32_cannot_hold_is_reported(start):
    engine = start(tank_at(900_000))
    engine.step()
    assert any("origin" in notice for notice in engine.notices(wait=True))
