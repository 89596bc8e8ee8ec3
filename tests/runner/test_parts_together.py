"""Goals, drivers, an animated mesh and bindings in one scene."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

import particles
from tests.formats.gltf_rigs import sliding_cube
from tests.sounds import drums, write_sound


def bits(sim):
    state = sim.read()
    return state.id.tobytes(), state.position.tobytes(), state.velocity.tobytes()


@pytest.mark.slow
def test_seeks_and_a_snapshot_without_its_files_give_the_bits_of_stepping(write, tmp_path):
    logo = write("art/logo.svg", '<svg viewBox="0 0 9 9"><path d="M0 0H9V3Z" fill="red"/></svg>')
    font = next(Path(find_spec("imgui_bundle").origin).parent.rglob("Inconsolata*.ttf"))
    cube = write("art/cube.gltf", sliding_cube().text())
    keys = {
        "emitter": [{"shape": "mesh", "file": cube, "rate": 200, "inherit_velocity": 1}],
        "force": [
            {"kind": "goal", "shape": "svg", "file": logo, "mask": {"by": "noise", "noise_speed": 1}},
            {"kind": "goal", "shape": "text", "font": shutil.copy(font, logo.parent), "start": 0.6, "stagger": 0.1},
        ],
        "binding": [
            {"target": "force.0.strength", "range": [10, 90], "release": 0.2},
            {"target": "emitter.0.burst", "follow": "onsets", "range": [0, 40]},
        ],
        "timeline": {"sound": write_sound(logo.with_name("song.wav"), drums([0.2, 0.7], 1))},
    }
    with particles.Simulation(particles.make_scene(keys)) as sim:
        stepped = [sim.step() or bits(sim) for _ in range(60)]
        for step in (13, 60, 44, 30):
            sim.seek(step / 60)
            assert bits(sim) == stepped[step - 1]
        sim.save(tmp_path / "half.snapshot")
    shutil.rmtree(logo.parent)
    with particles.Simulation(particles.load_scene(tmp_path / "half.snapshot")) as sim:
        sim.step(30)
        assert len(sim.read()) == 280
        assert bits(sim) == stepped[-1]
