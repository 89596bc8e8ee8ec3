"""The Python contract: what docs/python.md promises."""

import subprocess
import sys
import warnings

import numpy as np
import pytest
from PIL import Image

import particles
from particles import InputError, ParticlesError, SceneError, Simulation, SimulationWarning, make_scene
from particles.solvers.engine import Engine

BALL = {
    "emitter": [{"name": "ball", "rate": 0, "burst": 1, "lifetime": 99, "look": {"size": 0.4, "color": "#ff0000"}}],
    "force": [{"kind": "gravity", "acceleration": (0, 0, 0)}],
    "camera": {"target": (0, 0, 0), "distance": 5, "yaw": 0, "pitch": 0},
    "render": {"background": "#000080", "bloom": 0},
}


@pytest.fixture
def sim():
    with Simulation(make_scene(BALL)) as sim:
        sim.step()
        yield sim


def test_edits_apply_to_the_running_particles(sim):
    sim.set("force.0.acceleration", np.array([6.0, 0, 0]))
    sim.step(30)
    sim.set("force.0.muted", True)  # this one needs the compiler
    sim.step(30)
    assert sim.read().velocity.tolist() == [pytest.approx([3, 0, 0], abs=1e-4)]
    assert (sim.get("force.0.acceleration"), sim.time) == ((6, 0, 0), pytest.approx(61 / 60))
    look = sim.get("emitter.ball.look")
    sim.set("emitter.ball.look", look | {"size": np.float32(0.5)})
    assert sim.get("emitter.0.look") == look | {"size": 0.5}


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("render.blom", 1, "'bloom'"),
        ("render.bloom", 2, "from 0 to 1"),
        ("emitter.0.rate", 1e11, "largest count"),
        ("emitter.0.look.texture", "absent.png", "absent.png"),
        ("force", [{"kind": "code", "code": "acceleration.x = 1;"}], "trust"),
    ],
)
def test_a_refused_edit_changes_nothing(sim, path, value, words):
    before = [sim.get(key) for key in BALL]
    with pytest.raises(InputError, match=words):
        sim.set(path, value)
    sim.step()
    assert ([sim.get(key) for key in BALL], len(sim.read())) == (before, 1)


def test_one_solvers_particles_can_be_read_and_written(sim):
    sim.set("group", [{"solver": "nbody", "shape": "points", "data": {"position": [[0, 1, 0], [0, 2, 0]]}}])
    sim.write("nbody", mass=[3, 4])
    sim.write(velocity=np.eye(3))
    assert (sim.read().mass.tolist(), sim.read("nbody").velocity.tolist()) == ([1, 3, 4], [[0, 1, 0], [0, 0, 1]])
    assert [(found.solver, found.slots > 0) for found in sim.buffers()] == [("effects", True), ("nbody", True)]


def test_mistakes_are_named(sim):
    with pytest.raises(SceneError, match="'ball'"):
        sim.get("emitter.bal.rate")
    with pytest.raises(InputError, match="whole number"):
        sim.step(1.5)
    with pytest.raises(InputError, match="0x5"):
        sim.render((0, 5))
    sim.close()
    with pytest.raises(ParticlesError, match="closed"):
        sim.get("seed")


def test_a_picture_is_the_frame_that_the_render_command_makes(sim, cli, tmp_path):
    sim.set("force.0.acceleration", (0, 4, 0))
    sim.step(40)
    picture = sim.render((64, 36))
    pixels = np.asarray(picture)
    assert (pixels.shape, pixels.dtype, picture._repr_png_()[1:4]) == ((36, 64, 4), np.uint8, b"PNG")
    assert np.argwhere(pixels[..., 0] > 100)[:, 0].mean() < 14  # the ball has risen, and the top row comes first
    assert np.asarray(sim.render((32, 18), transparent=True))[0, 0, 3] == 0
    sim.save(tmp_path / "a.snapshot")
    assert cli("render", tmp_path / "a.snapshot", "-o", tmp_path / "a.png", "--size", "64x36").returncode == 0
    np.testing.assert_array_equal(np.asarray(Image.open(tmp_path / "a.png")), pixels[..., :3])


def test_opengl_is_loaded_only_for_a_picture_and_the_callers_context_stays_current():
    program = f"""
import sys, particles
sim = particles.Simulation(particles.make_scene({BALL}))
sim.step(), sim.set("seed", 2), sim.read(), sim.health()
assert not {{"moderngl", "glfw"}} & set(sys.modules)
from particles.interop.contexts import headless_context
buffer = headless_context().buffer(b"mine")
sim.render((32, 32))
assert buffer.read() == b"mine"
"""  # and it ends without closing the simulation
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_notice_warns_once_at_the_callers_line(sim, monkeypatch):
    monkeypatch.setattr(Engine, "notices", lambda engine, wait: [f"The energy has drifted by {engine.steps}.5%."])
    with pytest.warns(SimulationWarning, match="drifted by 2.5%") as caught:
        sim.step()
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        sim.step()
        sim.close()


def test_what_only_a_thorough_check_finds_is_said_at_the_latest_on_closing(sim, monkeypatch):
    monkeypatch.setattr(Engine, "notices", lambda _, wait: ["Grains overlap."] * wait)
    with pytest.warns(SimulationWarning, match="overlap"):
        sim.close()


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "run nebula --count 2k --headless --frames 2 --size 32x32",
        "render nebula --count 2k -o a.png --size 32x32",
        "export nebula --count 2k --steps 2 -o a.npz",
        "bench --sweep nebula --count 2k --headless --frames 10 --repeats 1 --size 32x32",
    ],
    ids=lambda command: command.split()[0],
)
def test_every_command_prints_a_notice_as_one_line(command, tmp_path):
    program = (
        "from particles.solvers.engine import Engine; from particles.cli.main import main;"
        "Engine.notices = lambda _, wait=False: ['Grains overlap.'] * wait; main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", program, *command.split()], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stderr
    assert [line for line in result.stderr.splitlines() if "overlap" in line] == ["particles: Grains overlap."]


def test_on_frame_steers_each_frame_and_can_end_the_run():
    times, kept = [], []

    def steer(sim):
        times.append(round(60 * sim.time))
        if len(times) == 3:
            sim.set("force.0.acceleration", (60, 0, 0))
        if len(times) == 6:
            kept.extend([sim, sim.read().velocity[0, 0], np.asarray(sim.render((32, 32)))[..., 0].max()])
            sim.close()

    particles.run(make_scene(BALL), headless=True, size=(32, 32), frames=50, on_frame=steer)
    assert (times, kept[1], kept[2] > 100) == ([0, 1, 2, 3, 4, 5], pytest.approx(3), True)
    with pytest.raises(ParticlesError, match="closed"):
        kept[0].step()


def test_on_frame_works_in_a_window_and_leaves_nothing_to_save(display, monkeypatch):
    program = f"""
import particles
from particles.editing.drafts import recoverable_drafts
def steer(sim):
    sim.set("seed", sim.get("seed") + 1)
    if sim.get("seed") == 5:
        print(sim.render((32, 18)).size, sim.application.document.dirty, sim.application.document.can_undo)
        raise KeyError("mine")
try:
    particles.run(particles.make_scene({BALL}), size=(96, 54), on_frame=steer)
except KeyError as error:
    print(error, recoverable_drafts())
"""
    monkeypatch.setenv("DISPLAY", display)
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300)
    assert result.stdout == "(32, 18) False False\n'mine' []\n", result.stderr
