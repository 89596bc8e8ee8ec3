import numpy as np
import pytest
from PIL import Image

import particles
from tests.solvers.effects.helpers import burst

LINE = {"shape": "line", "length": 2}
WIPE = {"by": "position", "range": -1, "sweep": 1}


def test_a_title_holds_still_and_starts_to_age_behind_a_wipe(start):
    engine = start(emitter=[burst(2000, **LINE, hold=WIPE, velocity=[0, 0, 3], lifetime=0.5)], force=[{}])
    born = dict(zip(engine.read().id, engine.read().position, strict=True))
    engine.step(90)
    state = engine.read()
    x = state.position[:, 0]
    held = x > 0.5
    assert np.array_equal(state.position[held], [born[number] for number in state.id[held]])
    assert not state.velocity[held].any()
    assert len(x) == pytest.approx(1000, abs=60)
    assert state.age == pytest.approx(np.maximum(0.5 - x, 0), abs=0.017)
    assert state.position[:, 1:] == pytest.approx(np.stack([-9.81 / 2 * state.age**2, 3 * state.age], axis=1), abs=1e-4)


def test_a_noise_threshold_lets_go_at_an_even_rate(start):
    noise = {"by": "noise", "range": 0, "sweep": 1, "noise_scale": 0.1}
    engine = start(emitter=[burst(4000, shape="box", size=[4, 4, 0], hold=noise, velocity=[0, 0, 1])], step=0.25)
    for share in (0.25, 0.5, 0.75):
        engine.step()
        assert (engine.read().position[:, 2] > 0).mean() == pytest.approx(share, abs=0.05)


def test_held_particles_of_an_endless_emitter_age_and_die(start):
    engine = start(emitter=[{"rate": 600, "lifetime": 0.5, "hold": {"curve": 1}}], force=[{}])
    engine.step(60)
    assert engine.read().position == pytest.approx(np.zeros((300, 3)))


def test_a_driver_scales_the_velocity_at_birth_once(start):
    driver = {"by": "position", "range": [-1, 1], "curve": [[0, 0], [1, 4]]}
    engine = start(emitter=[LINE | {"burst": 100, "velocity": [0, 1, 0], "speed_driver": driver}])
    engine.step(10)
    state = engine.read()
    assert state.velocity[:, 1] == pytest.approx(2 * (state.position[:, 0] + 1), abs=1e-4)


@pytest.mark.parametrize("renderer", ["splat", "sprites"])
@pytest.mark.parametrize("table", ["emitter", "group"])
def test_drivers_change_the_picture_where_they_apply(renderer, table):
    right = {"by": "position", "range": 0}
    look = {"color": ["#ff0000", "#0000ff"], "size": 0.05, "brightness": 0.05}
    item = burst(3000) if table == "emitter" else {"count": 3000, "mass": 0, "solver": "nbody"}
    keys = {
        table: [item | {"shape": "box", "size": [3, 1, 0], "look": look}],
        "camera": {"target": [0, 0, 0], "pitch": 0},
    }
    render = {"renderer": renderer, "bloom": 0, "background": "#000000"}
    with particles.Simulation(particles.make_scene(keys | {"render": render})) as sim:

        def halves(driver):
            sim.set(f"{table}.0.look", look | {driver: right})
            sim.step()
            picture = np.asarray(sim.render((96, 54)))[..., :3]
            return picture[:, :44].sum(axis=(0, 1)), picture[:, 52:].sum(axis=(0, 1))

        for driver in ("size_driver", "opacity_driver", "brightness_driver"):
            dark, lit = halves(driver)
            assert dark[0] < 0.02 * lit[0], driver
        red, blue = halves("color_driver")
        assert red[0] > 3 * red[2]
        assert blue[2] > 3 * blue[0]


@pytest.mark.parametrize(("driver", "value", "frames"), [("frame_driver", 1, 2), ("angle_driver", 0.5, 1)])
def test_a_driver_picks_a_frame_or_turns_a_texture(tmp_path, driver, value, frames):
    Image.fromarray(np.uint8([[(255, 0, 0)] * 16 + [(0, 0, 255)] * 16] * 16)).save(tmp_path / "a.png")
    look = {"size": 3, "texture": tmp_path / "a.png", "flipbook": [frames, 1]}
    keys = {"emitter": [burst(1, look=look)], "camera": {"target": [0, 0, 0], "pitch": 0}, "render": {"bloom": 0}}
    with particles.Simulation(particles.make_scene(keys)) as sim:
        assert np.asarray(sim.render((96, 54)))[27, 43, :3].argmax() == 0
        sim.set(f"emitter.0.look.{driver}", {"curve": value})
        assert np.asarray(sim.render((96, 54)))[27, 43, :3].argmax() == 2
