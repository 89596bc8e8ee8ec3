import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from tests.solvers.effects.helpers import burst, edit, read

GRAVITY = [{"kind": "gravity"}]
TURN = (25, 40, 10)


def local(points):
    return Rotation.from_euler("xyz", TURN, degrees=True).inv().apply(points.astype(float))


def test_a_bounce_keeps_its_share_of_the_normal_speed(start):
    engine = start(
        step=0.07,
        emitter=[burst(1, position=(0, 1, 0), velocity=(3, -4, 0))],
        collider=[{"kind": "plane", "bounce": 0.5}],
    )
    engine.step(10)
    state = read(engine)
    np.testing.assert_allclose(state.velocity, [[3, 2, 0]], atol=1e-5)
    np.testing.assert_allclose(state.position, [[2.1, 2 * 0.45, 0]], atol=1e-4)


def test_elastic_bounces_gain_no_height(start):
    drop = burst(100, shape="line", rotation=(0, 0, 90), position=(0, 1.5, 0))
    engine = start(emitter=[drop], force=GRAVITY, collider=[{"kind": "plane", "bounce": 1}])
    heights = read(engine).position[:, 1]
    engine.step(1200)
    state = read(engine)
    np.testing.assert_allclose(state.position[:, 1] + state.velocity[:, 1] ** 2 / (2 * 9.81), heights, rtol=0.02)


def test_friction_stops_a_slide_where_coulomb_says(start):
    floor = {"kind": "plane", "bounce": 0, "friction": 0.5}
    engine = start(step=0.005, emitter=[burst(1, velocity=(3, 0, 0))], force=GRAVITY, collider=[floor])
    engine.step(400)
    state = read(engine)
    np.testing.assert_allclose(state.position, [[9 / (2 * 0.5 * 9.81), 0, 0]], atol=0.02)
    assert np.abs(state.velocity).max() < 1e-3


def test_sticking_and_killing(start):
    emitters = [burst(100, position=(0, 1, 0), velocity=(1, -5, 0), spread=20)]
    engine = start(
        emitter=emitters,
        force=[{"kind": "wind", "velocity": (0, 3, 0), "strength": 0.5}],
        collider=[{"response": "stick"}],
    )
    engine.step(200)
    state = read(engine)
    np.testing.assert_allclose(state.position[:, 1], [0] * 100, atol=1e-4)
    assert not state.velocity.any()
    engine = start(emitter=emitters, collider=[{"response": "kill"}])
    engine.step(60)
    assert len(read(engine)) == 0 == engine.alive(wait=True)


@pytest.mark.parametrize("speed", [3, 3000])
@pytest.mark.parametrize(
    ("collider", "reach"),
    [
        ({"kind": "sphere", "radius": 1}, lambda points: np.linalg.norm(points, axis=1)),
        (
            {"kind": "box", "size": (2, 1, 3), "rotation": TURN},
            lambda points: np.abs(local(points) / (1, 0.5, 1.5)).max(axis=1),
        ),
    ],
    ids=["sphere", "box"],
)
def test_a_container_never_leaks(start, collider, reach, speed):
    engine = start(
        emitter=[burst(2000, scatter=speed)], force=GRAVITY, collider=[collider | {"container": True, "bounce": 0.9}]
    )
    for _ in range(20):
        engine.step(15)
        state = read(engine)
        assert len(state) == 2000
        assert reach(state.position).max() < 1.0001


@pytest.mark.parametrize(
    "collider",
    [{"kind": "sphere", "radius": 0.1}, {"kind": "box", "size": (1, 0.001, 1), "rotation": TURN}, {"kind": "plane"}],
    ids=lambda collider: collider["kind"],
)
def test_fast_particles_do_not_tunnel(start, collider):
    shots = burst(1000, shape="disc", radius=0.05, thickness=3, position=(0, 9, 0), velocity=(0, -5000, 0))
    engine = start(emitter=[shots], collider=[collider | {"bounce": 1}])
    engine.step(3)
    state = read(engine)
    assert (state.velocity[:, 1] > -4000).all()
    np.testing.assert_allclose(np.linalg.norm(state.velocity, axis=1), [5000] * 1000, rtol=1e-3)


def test_a_collider_that_moves_onto_particles_pushes_them_out(start):
    engine = start(emitter=[burst(500, shape="sphere")], collider=[{"kind": "sphere", "radius": 0.1, "bounce": 1}])
    assert edit(engine, "collider.0.radius", 2)
    engine.step()
    np.testing.assert_allclose(np.linalg.norm(read(engine).position, axis=1), 2, atol=1e-3)


@pytest.mark.parametrize("container", [False, True])
def test_a_mesh_never_leaks(start, tmp_path, container):
    trimesh.creation.box((1, 0.5, 1.5)).export(tmp_path / "box.stl")
    mesh = {
        "kind": "mesh",
        "file": tmp_path / "box.stl",
        "scale": 2,
        "rotation": TURN,
        "resolution": 32,
        "container": container,
    }
    emitter = burst(1000, scatter=30) if container else burst(1000, shape="sphere", hollow=True, radius=4, outward=-30)
    engine = start(
        emitter=[emitter], force=[{"kind": "attractor", "strength": -5 if container else 20}], collider=[mesh]
    )
    for _ in range(20):
        engine.step(5)
        depth = (np.abs(local(read(engine).position)) - (1, 0.5, 1.5)).max(axis=1)
        assert len(depth) == 1000
        assert depth.max() < 0.05 if container else depth.min() > -0.05


@pytest.mark.parametrize("bounce", [0, 0.05, 0.2])
def test_sliding_in_a_bowl_gains_no_energy(start, bounce):
    bowl = {"kind": "sphere", "radius": 1, "container": True, "bounce": bounce}
    engine = start(emitter=[burst(1, position=(0.866, -0.4999, 0))], force=GRAVITY, collider=[bowl])
    swing = []
    for _ in range(60):
        engine.step(3)
        state = read(engine)
        assert state.position[0, 1] + (state.velocity**2).sum() / (2 * 9.81) < -0.49
        swing.append(state.position[0, 0])
    assert min(swing) < -0.7


def test_what_is_wedged_in_a_groove_is_at_rest(start):
    walls = [{"normal": (side, 0.03, 0), "bounce": 0} for side in (1, -1)]
    engine = start(emitter=[burst(20, position=(0, 1, 0), scatter=0.1)], force=GRAVITY, collider=walls)
    engine.step(200)
    state = read(engine)
    assert state.position[:, 1].min() > -1e-3
    assert np.abs(state.velocity[:, :2]).max() < 0.5


@pytest.mark.parametrize("ground", [{"kind": "sphere", "radius": 500}, {"kind": "box", "size": (1000,) * 3}])
def test_particles_slide_on_a_huge_collider(start, ground):
    engine = start(
        emitter=[burst(9, velocity=(1, 0, 0))], force=GRAVITY, collider=[ground | {"position": (0, -500, 0)}]
    )
    engine.step(60)
    np.testing.assert_allclose(read(engine).position[:, 0], 1, atol=0.02)


@pytest.mark.parametrize(
    ("emitter", "collider"),
    [
        ({"shape": "disc", "position": (0, 0.5, 0), "velocity": (0, 5, 0)}, {"kind": "box"}),
        ({"shape": "sphere", "hollow": True, "outward": 3}, {"kind": "sphere"}),
    ],
)
def test_particles_born_on_a_collider_can_leave_it(start, emitter, collider):
    engine = start(emitter=[burst(500, rate=6000, **emitter)], collider=[collider | {"response": "kill"}])
    engine.step(10)
    assert len(read(engine)) == 1500


def test_being_stuck_is_not_inherited_and_ends_with_the_glue(start):
    splash = burst(1, parent="drop", trigger="collision", inherit_velocity=1, velocity=(0, 4, 0))
    emitters = [burst(1, name="drop", position=(0, 0.1, 0)), splash]
    engine = start(emitter=emitters, force=GRAVITY, collider=[{"response": "stick"}, {"position": (0, -9, 0)}])
    engine.step(30)
    assert read(engine).position[1, 1] > 0.5
    edit(engine, "collider.0.muted", True)
    engine.step(30)
    assert read(engine).position[0, 1] < -1
