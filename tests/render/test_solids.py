import numpy as np
import pytest
from PIL import Image

from particles.scene.model import Scene
from particles.solvers.engine import Engine
from tests.render.gallery import write_torus
from tests.render.measures import MIDDLE, ORIGIN, WALL, area, every_way, total
from tests.render.studio import FACING


@every_way
@pytest.mark.parametrize("kind", ["plane", "sphere", "box", "mesh"])
def test_colliders_hide_what_is_behind_them(studio, tmp_path, renderer, kind):
    mesh = {"file": write_torus(tmp_path / "torus.obj"), "position": (1, 0, 0), "rotation": (90, 0, 0)}
    collider = [{"kind": kind} | {"plane": WALL, "mesh": mesh}.get(kind, {})]
    bare = studio.light(collider=collider, renderer=renderer)
    behind, before = (studio.drawable((0, 0, z), size=0.005, brightness=10) for z in (-3, 3))
    assert bare[MIDDLE][3] == pytest.approx(1, abs=0.01)
    assert (studio.light(behind, collider=collider, renderer=renderer) == bare).all()
    added = studio.light(before, collider=collider, renderer=renderer) - bare
    assert total(added) == pytest.approx(10 * area(1) / 4, rel=0.03)


@pytest.mark.parametrize("shape", ["sphere", "liquid"])
def test_colliders_hide_solid_particles_too(studio, shape):
    bare = studio.light(collider=[WALL], renderer="opengl")
    assert (studio.light(studio.drawable((0, 0, -1), size=0.3, shape=shape), collider=[WALL]) == bare).all()


@every_way
def test_a_soft_particle_fades_into_them(studio, renderer):
    bare = studio.light(collider=[WALL], renderer=renderer)
    drawable = studio.drawable((0, 0, 0.01), size=0.01, softness=0.04, brightness=40)
    assert total(studio.light(drawable, collider=[WALL], renderer=renderer) - bare) == pytest.approx(
        area(1) * 2.5, rel=0.03
    )


@pytest.mark.parametrize("kind", ["sphere", "box", "mesh"])
def test_a_container_shows_its_far_walls(studio, tmp_path, kind):
    mesh = {"file": write_torus(tmp_path / "torus.obj"), "position": (1, 0, 0), "rotation": (90, 0, 0)}
    collider = [{"kind": kind, "container": True} | (mesh if kind == "mesh" else {})]
    bare = studio.light(collider=collider)
    assert bare[MIDDLE][3] == 1
    assert total(studio.light(studio.drawable(ORIGIN, size=0.1), collider=collider) - bare) > 19
    assert total(studio.light(studio.drawable((0, 0, -1), size=0.1), collider=collider) - bare) == 0


def test_a_floor_fades_to_the_horizon_and_is_unseen_from_below(studio):
    camera = {"target": (0, 1, 0), "pitch": 5}
    cover = studio.light(collider=[{"kind": "plane"}], camera=camera)[:, MIDDLE[1], 3]
    assert cover[:50].max() == 0
    assert cover.max() > 0.9
    assert np.abs(np.diff(cover)).max() < 0.15
    assert not studio.light(collider=[{"kind": "plane"}], camera=camera | {"pitch": -40}).any()


def test_multisampling_smooths_their_outlines(studio, monkeypatch):
    monkeypatch.setattr("particles.render.graphics.is_software", lambda name: False)
    studio.start()
    light = studio.light(studio.drawable((0, 0, -1), brightness=1000), collider=[{"kind": "sphere"}])
    assert ((light[..., 3] > 0) & (light[..., 3] < 1)).sum() > 150
    assert light.max() == 1


def test_meshes_that_interlock_do_not_blacken_each_other_and_others_still_cast_shadows(studio, tmp_path):
    torus = {"kind": "mesh", "file": write_torus(tmp_path / "torus.obj"), "rotation": (90, 0, 0), "color": "#ffffff"}
    small = torus | {"scale": 0.1}

    def light_on_it(*others):
        return studio.light(collider=[small, *others], light=(0, 0, 1))[60, 90, 1]

    assert light_on_it(torus) == pytest.approx(light_on_it(), rel=0.01)
    assert light_on_it(torus | {"position": (0, 0, 1)}) < 0.5 * light_on_it()


def test_the_lamp_has_a_strength_and_a_colour(studio):
    def lamplight(**keys):
        wall = [WALL | {"color": "#ffffff"}]
        lit, unlit = (studio.light(collider=wall, light=(0, 0, 1), **each) for each in (keys, {"light_strength": 0}))
        return (lit - unlit)[MIDDLE][:3]

    assert lamplight() == pytest.approx(0.8 * np.array([1.12, 1.04, 0.92]), rel=0.01)
    assert lamplight(light_strength=3, light_color="#00ffff") == pytest.approx([0, 2.685, 2.685], rel=0.01)


def test_a_glossy_one_mirrors_the_environment_in_its_own_colour(studio, tmp_path):
    picture = np.zeros((32, 64, 3), np.uint8)
    picture[:, :32, 0] = picture[:, 32:, 1:] = 255  # red towards -x, and cyan towards +x
    Image.fromarray(picture).save(tmp_path / "halves.png")
    ball = {"kind": "sphere", "gloss": 1, "color": "#ffff00"}
    light = studio.light(collider=[ball], environment=tmp_path / "halves.png")
    assert light[60, [65, 95], :3] == pytest.approx(np.array([[1, 0, 0], [0, 1, 0.03]]), abs=0.03)


def test_those_that_are_not_to_be_seen_draw_nothing(studio):
    assert not studio.light(collider=[WALL | {"visible": False}, WALL | {"muted": True}, {"kind": "mesh"}]).any()


@every_way
def test_colliders_follow_the_view(studio, renderer):
    drawable, ball = studio.drawable((0, 0, -1), color="#00ff00", brightness=1000, size=0.01), [{"kind": "sphere"}]
    peaks = [
        studio.light(drawable, collider=ball, camera=FACING | {"yaw": yaw}, renderer=renderer)[..., 1].max()
        for yaw in (0, 0, 180, 180, 0)
    ]
    assert [peak > 10 for peak in peaks] == [False, False, True, True, False]


@every_way
@pytest.mark.parametrize("kind", ["plane", "sphere", "box", "mesh"])
def test_particles_that_stick_to_one_are_seen_from_their_side_alone(studio, tmp_path, renderer, kind):
    shapes = {"sphere": {"radius": 3, "position": (0, -3, 0)}, "box": {"size": (4, 0.2, 4)}, "plane": {}}
    shape = shapes[kind] if kind in shapes else {"file": write_torus(tmp_path / "torus.obj")}
    collider = [{"kind": kind, "response": "stick", "color": "#000000"} | shape]
    fall = {"position": (0, 1, 0), "velocity": (0, -3, 0), "rate": 0, "burst": 2000, "lifetime": 9}
    scene = Scene(emitter=[{"shape": "ring", "radius": 1, "thickness": 0.3} | fall], collider=collider)
    engine = Engine(studio.runtime, Engine.prepare(studio.runtime, scene))
    engine.step(40)
    drawable = studio.drawable(engine.read().position, size=0.005, brightness=20)

    def share_seen(pitch):
        view = {"camera": {"distance": 7, "pitch": pitch}, "renderer": renderer}
        added = studio.light(drawable, collider=collider, **view) - studio.light(collider=collider, **view)
        return total(added) / total(studio.light(drawable, **view))

    assert [share_seen(pitch) for pitch in (90, 60)] == pytest.approx([1, 1], abs=0.02)
    # A plane is not drawn from below, so it hides nothing there.
    assert share_seen(-60) == pytest.approx(1 if kind == "plane" else 0, abs=0.02)
