"""Cameras in and out. scripts/check_blender.py does the same with Blender's own files."""

import codecs

import numpy as np
import pytest
from pxr import Usd, UsdGeom

from particles.errors import SceneError
from particles.formats.cameras.file import read_camera
from particles.formats.load import make_scene
from particles.render.camera import View
from particles.scene.edit import with_value
from particles.scene.view import Camera
from tests.formats.gltf_rigs import Rig, turn_about_z

SIZE = 640, 480
POINTS = np.array([[0, 0, 0], [1, 0.5, -1], [-0.7, 1.2, 0.4]])
MOVING = {
    "camera": {"target": [0.2, 0.5, 0], "distance": 6, "orbit": 400, "roll": 20, "aperture": 0.05, "focus": 3},
    "keyframe": [
        {"target": "camera.fov", "times": [0, 1], "values": [30, 70]},
        {"target": "camera.pitch", "times": [0, 0.5], "values": [-30, 90]},
    ],
}
# A lens of 50 mm at f/2, in centimetres with z up. It looks along +y, and its rig turns a quarter in a second.
STAGE = """#usda 1.0
(
    upAxis = "Z"
    timeCodesPerSecond = 25
)
def Xform "shot" {
    double xformOp:rotateZ.timeSamples = {1001: 0, 1026: 90}
    uniform token[] xformOpOrder = ["xformOp:rotateZ"]
    def Camera "shotShape" {
        double3 xformOp:translate = (0, -500, 100)
        double xformOp:rotateX = 90
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateX"]
        float focalLength = 50
        float horizontalAperture = 36
        float verticalAperture = 24
        float fStop = 2
        float focusDistance = 400
    }
}
"""


def pixels(view):
    x, y, depth = np.array(view.rows) @ np.c_[POINTS, np.ones(len(POINTS))].T
    a, b = view.foreshortening
    return np.stack([x, y], axis=1) * (view.focal / (a * depth + b))[:, None]


def seen(path, time=0.0, size=SIZE, **keys):
    return View.of(read_camera(path, keys.get("name", "")).applied(Camera(**keys), time), time, size)


def rig(*nodes, **lens):
    made = Rig()
    made.header |= {"nodes": list(nodes), "cameras": [{"type": "perspective", "perspective": {"yfov": 1.0} | lens}]}
    return made


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
@pytest.mark.parametrize(("name", "up"), [("c.glb", None), ("c.gltf", None), ("c.usda", "z"), ("c.usdc", "y")])
def test_a_camera_that_went_out_comes_back_in(export, start, name, up, projection, tmp_path):
    scene = with_value(make_scene(MOVING), "camera.projection", projection)
    _, engine = export(scene, None, write_camera=tmp_path / name, seconds=1, fps="24", size="640x480", up=up)
    again = start(make_scene({"camera": {"file": tmp_path / name}}))
    assert engine.steps == 0
    for time in np.arange(24) / 24:
        ours, theirs = (View.of(run.scene_at(time).camera, time, SIZE) for run in (engine, again))
        np.testing.assert_allclose(pixels(theirs), pixels(ours), atol=0.01)
    if "usd" in name and projection == "perspective":
        assert (theirs.aperture, theirs.focus) == pytest.approx((0.05, 3))


def test_usd_itself_projects_as_we_do(export, tmp_path):
    _, engine = export(MOVING, None, write_camera=tmp_path / "c.usda", steps=20, size="640x480")
    stage = Usd.Stage.Open(str(tmp_path / "c.usda"))
    frustum = UsdGeom.Camera.Get(stage, "/Particles/Camera").GetCamera(12).frustum
    matrix = frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()
    theirs = np.array([matrix.Transform(tuple(point.tolist())) for point in POINTS])[:, :2] * SIZE / 2
    np.testing.assert_allclose(theirs, pixels(View.of(engine.scene_at(0.2).camera, 0.2, SIZE)), atol=0.01)


@pytest.mark.parametrize(
    "text",
    [STAGE.encode(), codecs.BOM_UTF8 + STAGE.replace("\n", "\r\n").encode(), STAGE.encode("utf-16")],
    ids=["plain", "marked", "utf-16"],
)
def test_a_stages_units_axes_rig_and_lens_are_followed(write, text):
    path = write("shot.usda", text)
    view = seen(path, 0.5, (1920, 1080), name="shot", offset=1001 / 25)
    side = 5 * 0.5**0.5
    assert (*view.eye, *view.forward) == pytest.approx((side, 1, side, -(0.5**0.5), 0, -(0.5**0.5)), abs=1e-3)
    assert (view.focal, view.aperture, view.focus) == pytest.approx((1920 * 50 / 36, 0.025, 4))
    assert "set camera.offset = 40.04" in read_camera(path).notices(Camera())[0]


def test_a_lens_in_millimetres_on_a_stage_in_metres_keeps_its_size(write):
    text = STAGE.replace("upAxis", "metersPerUnit = 1\n    upAxis").replace(
        "fStop", "verticalApertureOffset = 1\nfloat fStop"
    )
    assert seen(path := write("shot.usda", text)).aperture == pytest.approx(0.025)
    assert "lens shift" in read_camera(path).notices(Camera())[0]


def test_gltf_plays_each_nodes_own_animation_and_cuts_on_the_frame(write):
    cut = 2401 / 24
    made = rig({"children": [1], "scale": [2, 2, 2]}, {"camera": 0})
    made.animate(0, "rotation", [0, 1], [turn_about_z(0), turn_about_z(120)])
    path = write("a.gltf", made.animate(1, "translation", [0, cut], [(1, 0, 3), (0, 0, 7)], "STEP").text())
    view = seen(path, 0.75)
    assert (*view.eye, *view.right) == pytest.approx((0, 2, 6, 0, 1, 0), abs=1e-3)
    assert view.focal == pytest.approx(240 / np.tan(0.5))
    assert [seen(path, time).eye[2] for time in (cut - 1 / 240, cut, 1e6)] == pytest.approx([6, 14, 14])


def test_edits_and_snapshots_follow_the_file(start, write, tmp_path):
    import particles

    near, far = (write(f"{z}.gltf", rig({"camera": 0, "translation": [0, 0, z]}).text()) for z in (2, 9))
    with particles.Simulation(make_scene({"camera": {"file": near}})) as sim:
        sim.set("camera.file", far)
        assert sim._runner.engine.scene_at(0).camera.distance == 9
        sim.save(tmp_path / "a.snapshot")
    far.unlink()
    assert start(particles.load_scene(tmp_path / "a.snapshot")).scene_at(0).camera.distance == 9


@pytest.mark.parametrize(
    ("name", "text", "wanted", "message"),
    [
        ("a.gltf", rig({}).text(), "", "has no camera. Export it again with cameras"),
        ("a.gltf", rig({"camera": 0, "name": "wide"}, {"camera": 0}).text(), "", "2 cameras.*: wide, 1"),
        ("a.gltf", rig({"camera": 0, "name": "wide"}).text(), "wid", "Did you mean 'wide'"),
        ("a.gltf", rig({"camera": 0}, yfov=-1).text(), "", "lens or film has no size"),
        ("a.gltf", rig({"camera": 0, "scale": [0, 0, 0]}).text(), "", "scaled to nothing"),
        ("a.usda", STAGE[:300], "", "is damaged or isn't USD"),
        ("a.usdc", "PXR-USDC and no more", "", "is damaged or isn't USD"),
        ("a.usda", '#usda 1.0\ndef "a" (references = @gone.usda@) {}', "", "1 of its references can't be read"),
        ("a.fbx", "x", "", r"Use one of \.gltf"),
    ],
    ids=range(9),
)
def test_a_bad_file_says_what_is_wrong(write, name, text, wanted, message):
    with pytest.raises(SceneError, match=message):
        read_camera(write(name, text), wanted)
