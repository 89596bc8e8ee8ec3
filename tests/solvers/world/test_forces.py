import numpy as np
import pytest

from particles.errors import SceneError
from particles.formats.load import load_scene
from particles.scene.model import Scene
from particles.solvers.base import Pointer
from particles.solvers.engine import Engine
from particles.solvers.world import curl
from particles.solvers.world.layout import active_colliders, active_forces
from particles.solvers.world.source import SceneCode, scene_header
from tests.solvers.effects.helpers import burst, edit, of_emitter, read

CLOUD = burst(257, shape="box", size=(4, 4, 4), scatter=1)
CENTRE = np.array([0.5, -0.25, 0.1])
STEP = 1e-3


def measure(engine):
    """Positions and velocities half-way through one step, and the mean acceleration in it."""
    before = read(engine)
    engine.step()
    after = read(engine)
    velocity = (before.velocity.astype(float) + after.velocity) / 2
    return (
        before.position + before.velocity.astype(float) * STEP / 2,
        velocity,
        (after.velocity - before.velocity.astype(float)) / STEP,
    )


def squares(vectors):
    return (vectors**2).sum(axis=1, keepdims=True)


def vortex(position, _):
    axis = np.array([0, 0.6, 0.8])
    radial = position - CENTRE - np.outer((position - CENTRE) @ axis, axis)
    return (3 * np.cross(axis, radial) - 2 * radial + 1.5 * 0.7 * axis / 2) * 2 * 0.7 / (squares(radial) + 0.7**2)


def curl_noise(position, _, phase=0.3 * STEP / curl.PERIOD):
    total = 0
    for octave, waves in enumerate(curl.waves()[:3]):
        turns = ((position - CENTRE) / 1.5 + curl.SHIFT) @ waves[:, :3].T + waves[:, 6] * phase
        total = total + 2 * 0.4**octave * np.sin(2 * np.pi * turns) @ waves[:, 3:6]
    return total


def falling_off(weight):
    return lambda x, _: weight(np.sqrt(squares(x - CENTRE)) / 2) * np.array([0, -9.81, 0])


FORMULAS = [
    ({"kind": "drag", "strength": 3}, lambda _, v: -3 * v),
    ({"kind": "wind", "strength": 2, "velocity": (1, 2, 3)}, lambda _, v: 2 * ((1, 2, 3) - v)),
    (
        {"kind": "attractor", "strength": 4, "radius": 0.5},
        lambda x, _: 4 * (CENTRE - x) / (squares(CENTRE - x) + 0.25) ** 1.5,
    ),
    ({"kind": "vortex", "axis": (0, 3, 4), "strength": 3, "pull": 2, "lift": 1.5, "radius": 0.7}, vortex),
    ({"kind": "curl", "strength": 2, "scale": 1.5, "speed": 0.3, "octaves": 3, "roughness": 0.4}, curl_noise),
    ({"kind": "gravity", "falloff": "linear"}, falling_off(lambda q: np.maximum(1 - q, 0))),
    ({"kind": "gravity", "falloff": "smooth"}, falling_off(lambda q: np.maximum(1 - q * q, 0) ** 2)),
    ({"kind": "gravity", "falloff": "inverse-square"}, falling_off(lambda q: 1 / (1 + q * q))),
    (
        {"kind": "code", "code": "// param k = 1\nacceleration = k * position.yzx;\ndrag = 2;", "values": {"k": 3}},
        lambda x, v: 3 * np.roll(x, -1, axis=1) - 2 * v,
    ),
]


@pytest.mark.parametrize(("force", "formula"), FORMULAS, ids=[force["kind"] for force, _ in FORMULAS])
def test_each_force_follows_its_formula(start, force, formula):
    position, velocity, acceleration = measure(
        start(step=STEP, emitter=[CLOUD], force=[force | {"position": tuple(CENTRE)}])
    )
    np.testing.assert_allclose(acceleration, formula(position, velocity), atol=0.01)


def test_curl_noise_has_no_divergence_and_the_stated_strength():
    waves = curl.waves()
    assert np.abs((waves[..., :3] * waves[..., 3:6]).sum(axis=2)).max() < 1e-12
    assert (waves[0, :, 3:6] ** 2).sum() / 2 == pytest.approx(1)
    assert not (waves[..., 6] % 1).any()  # or the pattern would jump when the phase wraps


def test_a_spring_swings_about_the_birth_place(start):
    engine = start(step=0.005, emitter=[CLOUD], force=[{"kind": "spring", "strength": 4, "damping": 0}])
    born = read(engine)
    engine.step(200)
    np.testing.assert_allclose(read(engine).position, born.position + born.velocity * np.sin(2) / 2, atol=1e-4)


@pytest.mark.parametrize("flat", [False, True])
def test_a_field_is_sampled_z_y_x_and_is_zero_outside(start, tmp_path, flat):
    def field(x, y, z):
        return np.stack([x + 2 * y, x * y - (0 if flat else z), (0 if flat else 3) * z * x], axis=-1)

    low, high = np.array([-1, -1.5, -1]), np.array([1.5, 1, 1.8])
    z, y, x = np.meshgrid(
        *(np.linspace(low[axis], high[axis], size) for axis, size in ((2, 3), (1, 4), (0, 5))), indexing="ij"
    )
    np.save(tmp_path / "field.npy", field(x, y, z)[0, ..., :2] if flat else field(x, y, z))
    force = {"kind": "field", "file": tmp_path / "field.npy", "min": tuple(low), "max": tuple(high), "strength": 2}
    position, _, acceleration = measure(start(step=STEP, emitter=[CLOUD], force=[force]))
    inside = ((position >= low) & (position <= high)).all(axis=1, keepdims=True)
    np.testing.assert_allclose(acceleration, 2 * field(*position.T) * inside, atol=0.005)


@pytest.mark.parametrize("drag", [0.5, 1e6])
def test_drag_reaches_the_terminal_velocity_at_any_strength(start, drag):
    engine = start(step=0.05, emitter=[burst(1)], force=[{"kind": "gravity"}, {"kind": "drag", "strength": drag}])
    engine.step(40)
    state, terminal = read(engine), -9.81 / drag
    assert state.velocity[0, 1] == pytest.approx(terminal * (1 - np.exp(-2 * drag)), rel=1e-4)
    assert state.position[0, 1] == pytest.approx(terminal * (2 - (1 - np.exp(-2 * drag)) / drag), rel=1e-4)


def test_a_force_acts_on_chosen_emitters_only(start):
    forces = [{"kind": "gravity", "emitters": ["b"]}, {"kind": "wind", "muted": True}]
    engine = start(emitter=[burst(2, name="a"), burst(2, name="b")], force=forces)
    engine.step(60)
    state = read(engine)
    np.testing.assert_allclose(state.velocity, np.outer(of_emitter(state, 1), (0, -9.81, 0)), atol=1e-4)


def test_only_what_a_scene_has_is_compiled():
    scene = Scene(force=[{"kind": "drag"}, {"kind": "curl", "muted": True}])
    header = scene_header(SceneCode(active_forces(scene), active_colliders(scene, False)))
    assert (header.count("force_"), header.count("DO(0"), header.count("stiffness_")) == (1, 0, 0)


@pytest.mark.parametrize("pull", [1, -1])
def test_the_mouse_pulls_towards_its_line_or_pushes_away(start, pull):
    engine = start(step=STEP, emitter=[CLOUD], mouse={"strength": 7, "radius": 0.5})
    engine.pointer = Pointer((0, 0, 9), (0, 0, -1), pull)
    position, _, acceleration = measure(engine)
    inward = -position * (1, 1, 0) / 0.5
    np.testing.assert_allclose(acceleration, pull * 7 * 16 * inward / (3 + squares(inward)) ** 2, atol=0.005)


def test_keyframes_move_a_force(start):
    keys = {"target": "force.0.acceleration.0", "times": (0, 1), "values": (0, 2)}
    engine = start(step=0.002, emitter=[burst(1)], force=[{"kind": "gravity"}], keyframe=[keys])
    engine.step(750)
    assert read(engine).velocity[0, 0] == pytest.approx(1 + 1, abs=0.003)


def test_code_needs_trust(runtime):
    with pytest.raises(SceneError, match="--trust"):
        Engine.prepare(runtime, Scene(emitter=[CLOUD], force=[{"kind": "code"}]))


def test_a_mistake_in_code_shows_at_the_users_line_and_the_scene_runs_on(start):
    engine = start(
        emitter=[burst(1)], force=[{"kind": "code", "name": "mine", "code": "// param up = 1\nacceleration.y = up;"}]
    )
    with pytest.raises(SceneError, match=r"mine:3:.*nonsense"):
        edit(engine, "force.0.code", "// one\n\nacceleration = nonsense;")
    assert edit(engine, "force.0.values.up", 5)
    engine.step(60)
    assert read(engine).velocity[0, 1] == pytest.approx(5, rel=1e-5)


def test_what_a_users_code_blows_up_dies_before_it_is_a_nan(start):
    code = "// param up = 1\nacceleration.y = up;"
    engine = start(
        step=10, emitter=[burst(9, lifetime=3600)], force=[{"kind": "code", "code": code, "values": {"up": 1e6}}]
    )
    engine.step(200)
    assert len(read(engine)) == 0 == engine.alive(wait=True)


def test_code_never_sees_an_empty_slot(start):
    code = "for (float t = 0; t < age; t += 0.5f) acceleration.y += 1;"
    engine = start(emitter=[{"rate": 100}], force=[{"kind": "code", "code": code}])
    engine.step(6)
    state = read(engine)
    np.testing.assert_allclose(state.velocity[:, 1], state.age, atol=1e-5)


def test_return_ends_a_code_force_with_what_it_has_set(start):
    code = """// param clamp = 2
        acceleration.x = clamp;
        if (age < 0.25) return;
        const float up = 10;
        acceleration.y = up;"""
    engine = start(emitter=[burst(9)], force=[{"kind": "code", "code": code}])
    engine.step(30)
    np.testing.assert_allclose(read(engine).velocity, [(1, 2.5, 0)] * 9, atol=1e-4)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("acceleration = nonsense;", "nonsense"),
        ("return position;", "`return` takes no value"),
        ("if (age > 1) {", "'{' is never closed"),
        ("}", "'}' closes nothing"),
        ("/* unfinished", "comment never ends"),
        ("// param float = 1", ""),
        ("// param age = 1", "is taken"),
    ],
)
def test_a_mistake_in_code_names_the_scenes_line_and_the_force(runtime, write, line, words):
    force = '[[force]]\nkind = "code"\n'
    text = f'format = 1\n[[emitter]]\n{force}{force}code = """\n\n{line}\ndrag = 1;"""'
    with pytest.raises(SceneError) as caught:
        Engine.prepare(runtime, load_scene(write("mine.toml", text), trust=True))
    heading, first, *_ = str(caught.value).split("\n")
    assert heading.endswith("mine.toml:9: The code of force.1 has a mistake.")
    assert first.startswith("code:2: ")
    assert words in first
    assert ".h:" not in str(caught.value)
