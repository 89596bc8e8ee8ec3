"""Mesh particles, and the grain and contact shadows of spheres."""

from dataclasses import replace

import numpy as np
import pytest

from particles.errors import MachineError, SceneError
from particles.formats.inputs import named_files, unreadable_files
from particles.render.camera import View
from particles.render.meshes import Meshes, check_meshes
from particles.scene.look import Look
from particles.scene.model import Scene
from particles.solvers.drawable import RING
from tests.render.measures import ORIGIN
from tests.render.studio import FACING, SIZE

ORTHOGRAPHIC = FACING | {"projection": "orthographic"}


@pytest.fixture
def dart(tmp_path):
    """A red triangle far from its file's origin: 8 long towards its tip at +z, and 4 high."""
    path = tmp_path / "dart.obj"
    path.write_text("v 50 -2 10 1 0 0\nv 50 2 10 1 0 0\nv 50 0 18 1 0 0\nf 1 2 3\n")
    return path


def piece(studio, place=ORIGIN, velocity=ORIGIN, age=0.0, force=(), **look):
    """What one rock of an effect covers."""
    drawable = studio.drawable(place, velocity, shape="mesh", size=0.6, **look)
    upload = studio.runtime.upload
    ring = upload(np.frombuffer(bytes(RING.pack(born=1, head=0, fresh=0)), np.uint8))
    drawable = replace(drawable, position=upload(np.float32([[*place, age]])), ring=ring, lifetime=(9, 9))
    scene = Scene(emitter=[{"look": drawable.look}], camera=ORTHOGRAPHIC, force=force)
    studio.renderer.begin(scene, View.of(scene.camera, 0.0, SIZE), 1, 0.0, 0.0)
    studio.renderer.gather([drawable])
    cover = np.frombuffer(studio.renderer.light().read(), np.float32)[3::4] > 0
    assert cover.sum() > 300
    return cover


@pytest.mark.parametrize("heading", [1, -1])
def test_a_bird_has_the_looks_size_and_its_files_colour_and_faces_its_way(studio, dart, heading):
    light = studio.light(studio.drawable(ORIGIN, (heading, 0, 0), shape="mesh", mesh=dart, size=0.8))
    heights = light[..., 3].sum(axis=0)[::heading]
    assert heights.sum() == pytest.approx(80 * 40 / 2, rel=0.03)
    assert heights[[39, 42, 80, 117, 120]] == pytest.approx([0, 39, 20, 1, 0], abs=1.5)
    assert light[..., 0].sum() > 100
    assert not light[..., 1:3].any()


def test_a_piece_tumbles_as_it_travels_and_lies_still_at_rest(studio):
    assert (piece(studio) == piece(studio, age=2.0)).all()
    assert (piece(studio) != piece(studio, (0, 0, -1))).sum() > 100


def test_a_spin_goes_with_age_until_the_piece_rests_under_gravity(studio):
    def change(**keys):
        return (piece(studio, **keys) != piece(studio, age=1.0, **keys)).sum()

    gravity = [{"kind": "gravity"}]
    assert change(spin=90) > 100
    assert change(spin=360) < 5
    assert change(spin=90, force=gravity, velocity=(1, 0, 0)) > 100
    assert change(spin=90, force=gravity) == 0


def test_each_look_draws_its_own_mesh_and_the_nearest_solid_shows(studio, dart):
    rocks = studio.drawable([(-0.5, 0, 0), (0.5, 0, 0), (0, 0.4, -1)], shape="mesh", size=0.4, color="#00ff00")
    bird = studio.drawable(ORIGIN, (1, 0, 0), shape="mesh", mesh=dart, size=0.4)
    balls = studio.drawable([(-0.5, 0, 0.5), (0.5, 0, -0.5)], shape="sphere", size=0.2, color="#0000ff")
    box = {"kind": "box", "position": (0, 0.4, -0.4), "size": (0.5, 0.3, 0.1), "color": "#ff0000"}
    light = studio.light(rocks, bird, balls, collider=[box], camera=ORTHOGRAPHIC)
    assert [light[place][:3].argmax() for place in ((60, 30), (60, 80), (60, 130), (20, 80))] == [2, 0, 1, 0]


@pytest.mark.parametrize("shape", ["sphere", "mesh", "liquid"])
def test_depth_changes_no_size_in_an_orthographic_view(studio, dart, shape):
    block = np.mgrid[0.2:0.5:0.06, -0.2:0.2:0.06, 0:0.2:0.06].reshape(3, -1).T
    near, far = (
        studio.light(
            studio.drawable(np.add(block, (0, 0, z)), (1, 0, 0), shape=shape, mesh=dart, size=0.06), camera=ORTHOGRAPHIC
        )
        for z in (3, -20)
    )
    assert near[..., 3].sum() > 200
    assert np.abs(near - far)[..., 3].sum() < 0.02 * near[..., 3].sum()


def test_a_slanting_edge_is_smooth(studio, dart):
    cover = studio.light(studio.drawable(ORIGIN, (1, 0, 0), shape="mesh", mesh=dart, size=0.8))[:60, 50:110, 3]
    heights, along = cover.sum(axis=0), np.arange(60)
    assert (heights - np.polyval(np.polyfit(along, heights, 1), along)).std() < 0.14  # whole pixels give 0.28


def test_smoothing_keeps_the_area_of_small_pieces(studio, monkeypatch):
    rocks = studio.drawable(np.random.default_rng(1).uniform(-0.5, 0.5, (150, 3)), shape="mesh", size=0.03)
    smoothed = studio.light(rocks)[..., 3].sum()
    monkeypatch.setattr("particles.render.raster.RasterPass._smooth_edges", lambda self: None)
    assert smoothed == pytest.approx(studio.light(rocks)[..., 3].sum(), rel=0.01)


def test_too_many_triangles_are_refused(studio, monkeypatch):
    monkeypatch.setattr("particles.render.meshes._MOST_TRIANGLES", {True: 1000, False: 1000})
    with pytest.raises(MachineError, match=r"2,000 triangles.*rock has 20, for each of 100 particles"):
        studio.gather(studio.drawable(np.zeros((100, 3)), shape="mesh"))


@pytest.mark.parametrize(("text", "message"), [(None, "bad.obj"), ("v 0 0 0\nv 1 0 0\n", "no faces")])
def test_a_bad_file_is_named_before_any_frame(studio, tmp_path, text, message):
    path = tmp_path / "bad.obj"
    if text:
        path.write_text(text)
    with pytest.raises(SceneError, match=message):
        Meshes.prepare(studio.runtime, Look(shape="mesh", mesh=path))
    used, unused = (Scene(emitter=[{"look": {"shape": shape, "mesh": path}}]) for shape in ("mesh", "glow"))
    assert named_files(used) == {("emitter", 0, "look", "mesh"): path}
    assert (len(unreadable_files(used)), len(unreadable_files(unused))) == (1, 0)


def test_grains_differ_and_are_rough(studio):
    places = np.mgrid[-0.6:0.7:0.4, -0.4:0.5:0.4, 0:1].reshape(3, -1).T
    light = studio.light(studio.drawable(places, shape="sphere", size=0.3))[..., 1]
    grains = light.reshape(3, 40, 4, 40)[:, 12:28, :, 12:28]
    means = grains.mean(axis=(1, 3))
    assert 0.04 < means.std() / means.mean() < 0.3
    assert np.abs(np.diff(grains, axis=3)).mean() > 0.05 * means.mean()


def test_a_grain_is_darker_on_the_side_that_another_touches(studio):
    def sides(gap):
        light = studio.light(studio.drawable([ORIGIN, (gap, 0, 0.02)], shape="sphere", size=0.3), light=(0, 0, 1))
        return np.array([light[55:65, 67:72, 1].sum(), light[55:65, 88:93, 1].sum()])

    left, right = sides(0.3) / sides(0.7)
    assert right < 0.9 * left


def test_too_many_are_refused_before_the_scene_starts():
    scene = Scene(emitter=[{"look": {"shape": "mesh"}}, {}], count=3_000_000)
    check_meshes(scene, software=False)
    with pytest.raises(MachineError, match="30,000,000 triangles"):
        check_meshes(scene, software=True)
