import numpy as np
import pytest

from tests.formats.gltf_rigs import sliding_cube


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
