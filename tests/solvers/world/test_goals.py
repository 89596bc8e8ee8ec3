import numpy as np
import pytest
from PIL import Image

import particles
from particles.scene.geometry import basis
from tests.formats.gltf_rigs import sliding_cube
from tests.solvers.effects.helpers import assert_even, burst, edit

BALL = burst(4000, shape="sphere", radius=2)


def goal(**keys):
    return {"kind": "goal"} | keys


def run(engine, seconds):
    engine.step(round(seconds / engine.scene.step))
    return engine.read()


def tints(engine):
    packed = engine.runtime.download(engine.drawables()[0].tint)[: len(engine.read())]
    return (packed[:, None] >> np.array([0, 10, 20]) & 1023) / 1023


@pytest.fixture
def flag(tmp_path):
    """Red on the left, and blue on the right."""
    Image.fromarray(np.uint8([[(255, 0, 0, 255)] * 3 + [(0, 0, 0, 0)] + [(0, 0, 255, 255)]] * 3)).save(
        tmp_path / "flag.png"
    )
    return tmp_path / "flag.png"


def test_a_ball_gathers_on_a_ring_and_follows_it(start):
    keys = {"target": "force.0.position", "times": [3, 5], "values": [[0, 0, 0], [4, 1, 0]]}
    engine = start(emitter=[BALL], force=[goal(shape="ring", radius=1, strength=25, damping=10)], keyframe=[keys])
    angles = []
    for seconds, centre in ((3, (0, 0, 0)), (5, (4, 1, 0))):
        x, y, z = (run(engine, seconds).position - centre).T
        assert np.hypot(np.hypot(x, z) - 1, y).max() < 1e-3
        assert_even(np.arctan2(z, x), -np.pi, np.pi)
        angles.append(x + 1j * z)
    assert np.abs(angles[0] - angles[1]).max() < 1e-3


@pytest.mark.parametrize("strength", [25, 1e5])
def test_a_goal_is_a_damped_spring_however_stiff(start, strength):
    engine = start(emitter=[burst(4, position=[1, 0, 0])], force=[goal(strength=strength, damping=2 * strength**0.5)])
    phase = 0.5 * strength**0.5
    assert run(engine, 0.5).position[:, 0] == pytest.approx((1 + phase) * np.exp(-phase), abs=0.012)


@pytest.mark.slow
def test_every_shape_is_the_same_as_a_goal_and_as_an_emitter(start, write, flag):
    svg = write("a.svg", '<svg viewBox="0 0 9 9"><path d="M0 0H9V4Z"/></svg>')
    mesh = write("a.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 3\nf 1 2 3\nf 1 2 4\n")
    shapes = [{"shape": name} for name in ("point", "sphere", "box", "disc", "ring", "cone", "line", "text", "curve")]
    shapes += [{"shape": name, "file": file} for name, file in (("svg", svg), ("picture", flag), ("mesh", mesh))]
    common = {"thickness": 0.2, "scale": 2, "position": [1, 2, 3], "rotation": [10, 20, 30]}
    born = start(emitter=[burst(4000, **shape, **common) for shape in shapes]).read().position
    # One program for all: each goal has a turn of two seconds.
    turns = [
        goal(**shape, **common, start=2 * turn, transition=0.2, strength=100, damping=20)
        for turn, shape in enumerate(shapes)
    ]
    engine = start(emitter=[BALL], force=turns)
    for shape, wanted in zip(shapes, np.split(born, len(shapes)), strict=True):
        found, wanted = (
            (places - (1, 2, 3)) @ np.array(basis((10, 20, 30))).T for places in (run(engine, 2).position, wanted)
        )
        shares = np.linspace(0.05, 0.95, 7)
        assert np.quantile(found, shares, axis=0) == pytest.approx(
            np.quantile(wanted, shares, axis=0), abs=0.04 * np.ptp(wanted) + 1e-3
        ), shape


def test_a_later_goal_takes_over_lets_go_and_comes_round_again(start):
    first = goal(position=[1, 0, 0], repeat=12, strength=400, damping=40)
    second = first | {"position": [3, 0, 0], "start": 2, "transition": 4, "duration": 5}
    engine = start(emitter=[burst(4)], force=[second, first])
    places = [run(engine, seconds).position[0, 0] for seconds in (2, 2.1, 2.9, 4.9, 2.1)]
    assert places == pytest.approx([1, 2, 3, 3, 1], abs=0.02)


def test_goals_that_start_together_add_up(start):
    engine = start(
        emitter=[burst(4)], force=[goal(strength=30, damping=5), goal(position=[4, 0, 0], strength=10, damping=7)]
    )
    assert run(engine, 3).position[:, 0] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("source", [{"emitter": [BALL]}, {"solver": "nbody", "group": [{"count": 400, "mass": 0}]}])
def test_particles_take_the_colour_of_their_place_and_then_of_the_next_goal(start, flag, source):
    engine = start(**source, force=[goal(shape="picture", file=flag, scale=5), goal(start=4, color="#00ff00")])
    left = run(engine, 4).position[:, 0] < 1
    assert left.mean() == pytest.approx(0.75, abs=0.01)
    left = engine.runtime.download(engine.drawables()[0].position)[: len(left), 0] < 1
    assert np.array_equal(tints(engine), np.where(left[:, None], (1, 0, 0), (0, 0, 1)))
    run(engine, 0.6)
    assert (tints(engine)[:, 1] > 0.05).all() & (tints(engine)[:, 1] < 0.95).all()
    run(engine, 3)
    assert (tints(engine) == (0, 1, 0)).all()


def test_a_goal_that_is_added_later_is_covered_evenly_and_its_numbers_are_live(start):
    engine = start(emitter=[BALL])
    assert not edit(engine, "force", [goal(shape="line")])
    assert edit(engine, "force.0.length", 4)
    assert_even(run(engine, 3).position[:, 0], -2, 2)


@pytest.mark.parametrize(("shuffle", "likeness"), [(0, 1), (1, 0)])
def test_neighbours_stay_neighbours_in_a_morph_unless_they_are_shuffled(start, shuffle, likeness):
    words = [goal(shape="text", text="H"), goal(shape="text", text="O", start=3, shuffle=shuffle)]
    engine = start(emitter=[BALL], force=words)
    before, after = run(engine, 3).position, run(engine, 4).position
    assert [np.corrcoef(before[:, axis], after[:, axis])[0, 1] for axis in range(2)] == pytest.approx(
        [likeness] * 2, abs=0.2
    )


def test_particles_follow_the_nearest_path_of_an_svg(start, write):
    rails = write("a.svg", '<svg viewBox="0 0 10 10"><path d="M0 0H10M10 4H0"/></svg>')
    engine = start(
        emitter=[burst(200, shape="box", size=[1, 3, 1])], force=[{"kind": "follow", "file": rails, "scale": 10}]
    )
    side = np.sign(engine.read().position[:, 1])
    state, clear = run(engine, 2), np.abs(start(engine.scene).read().position[:, 1]) > 0.2
    assert state.position[clear, 1] == pytest.approx(2 * side[clear], abs=0.01)
    assert state.velocity[clear, 0] == pytest.approx(2 * side[clear], abs=0.01)


def test_particles_keep_their_places_on_an_animated_mesh(start, write):
    mesh = goal(shape="mesh", file=write("a.gltf", sliding_cube(seconds=8).text()))
    engine = start(emitter=[BALL], force=[mesh])
    before, after = run(engine, 3), run(engine, 4)
    assert after.position - before.position == pytest.approx(np.tile((1, 0, 0), (4000, 1)), abs=1e-3)
    assert np.abs(after.position - (7 / 4 - 0.1, 0, 0)).max(axis=1) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("speed", [3, -3])
def test_particles_follow_a_closed_curve_at_its_speed(start, speed):
    turns = np.arange(12) * np.pi / 6
    ring = {"points": np.stack([np.cos(turns), np.sin(turns), 0 * turns], axis=1).tolist(), "closed": True, "scale": 2}
    engine = start(
        emitter=[BALL | {"radius": 6}], force=[{"kind": "follow", "speed": speed, "position": [0, 0, 1]} | ring]
    )
    state = run(engine, 5)
    x, y, z = state.position.T
    assert np.hypot(np.hypot(x, y) - 2, z - 1).max() < 0.03
    assert (x * state.velocity[:, 1] - y * state.velocity[:, 0]) / 2 == pytest.approx(speed, rel=0.02)


def test_particles_carry_on_beyond_an_open_curve(start):
    bend = {"kind": "follow", "points": [[0, 0, 0], [2, 0, 0], [2, 2, 0]], "smooth": False}
    state = run(start(emitter=[burst(100, shape="sphere", radius=0.3)], force=[bend]), 5)
    assert state.position[:, 0] == pytest.approx(2, abs=0.01)
    assert state.velocity[:, 1] == pytest.approx(2, abs=0.01)


@pytest.mark.slow
def test_seeking_and_snapshots_give_the_same_bits(write, flag, tmp_path):
    cube = write("a.gltf", sliding_cube().text())
    wipe = {"by": "position", "range": [-1, -0.5], "sweep": 1, "noise": 0.3, "noise_speed": 1}
    scene = particles.make_scene(
        {
            "emitter": [burst(300, shape="text", hold=wipe), {"shape": "mesh", "file": cube, "rate": 200}],
            "force": [goal(shape="picture", file=flag, start=0.3, stagger=0.5), {"mask": wipe, "ages": [0.2, 1]}],
            "collider": [{"kind": "mesh", "file": cube, "resolution": 32}],
        }
    )
    with particles.Simulation(scene) as sim:
        sim.step(40)
        sim.save(tmp_path / "a.snapshot")
        sim.step(50)
        straight = sim.read().position
        sim.seek(0.5)
        sim.seek(1.5)
        assert np.array_equal(sim.read().position, straight)
    with particles.Simulation(particles.load_scene(tmp_path / "a.snapshot")) as sim:
        sim.step(50)
        assert np.array_equal(sim.read().position, straight)
