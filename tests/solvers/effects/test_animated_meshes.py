import numpy as np
import pytest

import particles
from tests.formats.gltf_rigs import skinned_cube, sliding_cube
from tests.solvers.effects.helpers import burst


@pytest.mark.parametrize(("playback", "speed"), [({}, 2), ({"speed": 0.5, "offset": 0.25}, 1), ({"loop": False}, 2)])
def test_births_lie_on_the_mesh_as_it_is_at_their_own_moment(start, write, playback, speed):
    mesh = {"shape": "mesh", "file": write("a.gltf", sliding_cube().text()), "animation": playback}
    engine = start(emitter=[mesh | {"rate": 2000, "lifetime": 9, "inherit_velocity": 1}], step=0.1)
    engine.step(18)
    state = engine.read()
    clip_time = playback.get("offset", 0) + (1.8 - state.age) * speed / 2
    ended = (clip_time > 1) & ("loop" in playback)
    clear = np.abs(clip_time - 1) > 1e-4
    offset = state.position - state.velocity * state.age[:, None]
    offset[:, 0] -= 2 * np.where(ended, 1, clip_time % 1)
    assert np.abs(offset[clear]).max(axis=1) == pytest.approx(0.5, abs=1e-3)
    assert state.velocity[clear, 0] == pytest.approx(np.where(ended, 0, speed)[clear], abs=1e-3)


def cube_collider(write, rig, **keys):
    return {"kind": "mesh", "file": write("a.gltf", rig.text()), "resolution": 32} | keys


@pytest.mark.slow
@pytest.mark.parametrize(("bounce", "speed"), [(0, 2), (1, 4)])
def test_a_moving_mesh_hands_on_its_speed(start, write, bounce, speed):
    cube = cube_collider(write, sliding_cube(way=(1, 0, 0)), bounce=bounce, scale=2, rotation=[0, 0, 90])
    engine = start(emitter=[burst(200, shape="disc", position=[0, 1.5, 0])], collider=[cube])
    engine.step(45)
    state = engine.read()
    assert state.velocity == pytest.approx(np.tile((0, speed, 0), (200, 1)), abs=0.1)
    assert state.position[:, 1] == pytest.approx(1.5 + 0.5 * speed, abs=0.06)


@pytest.mark.parametrize(
    ("solver", "settings"), [("effects", {}), ("granular", {"radius": 0.02}), ("fluid", {"spacing": 0.05})]
)
@pytest.mark.slow
def test_a_skinned_mesh_lifts_what_lies_on_it(start, write, solver, settings):
    rig = skinned_cube("translation", [0, 0.5], [(0, 0.5, 0), (0, 0.8, 0)])
    heap = {"shape": "box", "size": [0.2, 0.04, 0.2], "position": [0, 0.54, 0]}
    source = {"group": [heap], solver: settings} if settings else {"emitter": [burst(50, **heap)]}
    cube = cube_collider(write, rig, bounce=0, friction=1, animation={"loop": False})
    engine = start(solver=solver, **source, force=[{}], collider=[cube])
    engine.step(24)
    state = engine.read()
    assert np.median(state.velocity[:, 1]) == pytest.approx(0.6, abs=0.1)
    assert np.median(state.position[:, 1]) == pytest.approx(0.76, abs=0.03)
    engine.step(30)
    assert np.median(engine.read().position[:, 1]) == pytest.approx(0.82, abs=0.03)


@pytest.mark.slow
def test_a_visible_mesh_is_drawn_as_it_moves(write):
    cube = cube_collider(write, sliding_cube(), visible=True, color="#ffffff")
    keys = {"collider": [cube], "camera": {"target": [1, 0, 0], "pitch": 0}, "render": {"background": "#000000"}}
    with particles.Simulation(particles.make_scene(keys)) as sim:
        middles = []
        for steps in (6, 24, 24):
            sim.step(steps)
            middles.append(np.nonzero(np.asarray(sim.render((96, 54)))[..., 0] > 30)[1].mean() + 0.5 - 48)
    assert middles[0] < -5
    assert middles[1:] == pytest.approx([0, -middles[0]], abs=1.5)
