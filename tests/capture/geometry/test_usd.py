"""USD files, read back by USD itself."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdValidation

import particles
from particles.capture.geometry.frame import LiquidBody
from particles.capture.geometry.surface import surface_of
from particles.capture.points import read_points
from particles.capture.progress import JobProgress
from particles.errors import InputError, MachineError
from particles.scene.edit import with_value
from particles.scene.look import Look
from tests.capture.helper import bundled, disk_with_room_for
from tests.formats.gltf_rigs import sliding_cube

SPRAY = {"name": "1st größe", "rate": 600, "lifetime": 0.3, "scatter": 2, "velocity": [1, 2, 3]}
SPRAY["look"] = {"color": ["#ff0000", "#0000ff80"], "size": 0.5, "size_curve": [[0, 0], [1, 1]]}
ROCKS = {"name": "rocks", "rate": 120, "lifetime": 1, "scatter": 2, "look": {"shape": "mesh", "size": 0.2}}


def values(stage, path, name, frame):
    return np.array(stage.GetPrimAtPath(f"/Particles/{path}").GetAttribute(name).Get(frame))


def y_up(vectors, up):
    return vectors if up == "y" else vectors[..., (0, 2, 1)] * (1, 1, -1)


def volume_of(points, faces):
    a, b, c = (points.astype(float) - points[0])[faces.reshape(-1, 3).T]
    return np.einsum("ij,ij", a, np.cross(b, c)) / 6


@pytest.mark.parametrize(("name", "up"), [pytest.param("a.usda", "y", marks=pytest.mark.slow), ("a.usdc", "z")])
def test_one_file_has_every_frame_of_points_and_instances(export, name, up, tmp_path):
    path, engine = export({"emitter": [SPRAY, ROCKS], "time_scale": 0.5}, name, steps=25, every=10, up=up)
    stage, points = Usd.Stage.Open(str(path)), read_points(engine)
    assert list(tmp_path.iterdir()) == [path]
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == (up.upper(), 1)
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()) == (1, 2.5, 3)
    spray = stage.GetPrimAtPath("/Particles/_1st_gr__e")
    assert (spray.GetMetadata("displayName"), spray.GetAttribute("ids").GetTimeSamples()) == ("1st größe", [1, 2, 2.5])
    own, state = points.state.id < 2**56, points.state
    for name, expected in (
        ("ids", state.id),
        ("widths", points.size),
        ("primvars:displayColor", points.color[:, :3]),
        ("primvars:displayOpacity", points.color[:, 3]),
    ):
        np.testing.assert_array_equal(values(stage, spray.GetName(), name, 2.5), expected[own])
    np.testing.assert_array_equal(y_up(values(stage, spray.GetName(), "points", 2.5), up), state.position[own])
    np.testing.assert_array_equal(y_up(values(stage, spray.GetName(), "velocities", 2.5), up), state.velocity[own] / 2)

    rocks = UsdGeom.PointInstancer.Get(stage, "/Particles/rocks")
    matrices = np.array(rocks.ComputeInstanceTransformsAtTime(2.5, 2.5))
    assert list(rocks.GetIdsAttr().Get(2.5)) == state.id[~own].tolist()
    np.testing.assert_allclose(y_up(matrices[:, 3, :3], up), state.position[~own], atol=1e-6)
    np.testing.assert_allclose(np.linalg.norm(matrices[:, 2, :3], axis=1), 0.2, rtol=0.01)
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    errors = UsdValidation.ValidationContext(validators).Validate(stage)
    # This build of USD has no shader definitions to look UsdPreviewSurface up in.
    assert [error.GetMessage() for error in errors if "sdrRegistry" not in error.GetMessage()] == []


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.slow
def test_a_birds_mesh_points_along_its_velocity(export, write, up):
    mesh = write("bird.gltf", sliding_cube().text())
    path, engine = export(bundled("flock", "look.shape=mesh", f"look.mesh={mesh}"), "a.usdc", steps=1, up=up)
    stage = Usd.Stage.Open(str(path))
    (birds,) = (UsdGeom.PointInstancer(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.PointInstancer))
    fronts, velocity = y_up(np.array(birds.ComputeInstanceTransformsAtTime(1, 1))[:, 2, :3], up), engine.read().velocity
    cosines = (fronts * velocity).sum(axis=1) / np.linalg.norm(fronts, axis=1) / np.linalg.norm(velocity, axis=1)
    assert cosines.min() > 0.999


@pytest.mark.slow
def test_frames_at_another_rate_are_a_renders_and_colliders_move(export, write):
    shot = {"rate": 0, "burst": 1, "lifetime": 9, "velocity": [2, 0, 0], "spread": 0, "name": "shot"}
    cube = str(write("cube.gltf", sliding_cube().text()))
    keys = {
        "emitter": [shot],
        "collider": [
            {"kind": "box", "position": [0, -9, 0], "size": [1, 2, 4], "visible": True, "emitters": ["none"]},
            {"kind": "mesh", "file": cube, "position": [0, 9, 0], "resolution": 32, "emitters": ["none"]},
        ],
        "keyframe": [{"target": "collider.0.position.0", "times": [0, 1], "values": [0, 6]}],
    }
    keys["emitter"].append({"name": "none", "muted": True})
    stage = Usd.Stage.Open(str(export(keys, "a.usdc", start=0.25, seconds=0.25, fps="24", up="z")[0]))
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode(), stage.GetFramesPerSecond()) == (6, 11, 24)
    for frame in range(6, 12):
        assert values(stage, "shot", "points", frame)[0] == pytest.approx((2 * frame / 24, 0, 0), abs=1e-5)
    bounds = UsdGeom.BBoxCache(9, ["default", "guide"])
    box, mesh = (stage.GetPrimAtPath(f"/Particles/Colliders/{name}") for name in ("box", "mesh"))
    for prim, middle, size in ((box, (2.25, 0, -9), (1, 4, 2)), (mesh, (0.75, 0, 9), (1, 1, 1))):
        found = bounds.ComputeWorldBound(prim).ComputeAlignedRange()
        assert [*found.GetMidpoint(), *found.GetSize()] == pytest.approx([*middle, *size], abs=1e-5)
    assert [UsdGeom.Mesh(prim).GetPurposeAttr().Get() for prim in (box, mesh)] == ["default", "guide"]
    assert volume_of(*(values(stage, "Colliders/box", key, 9) for key in ("points", "faceVertexIndices"))) == 8


@pytest.mark.parametrize("far", [0, 3000])
def test_a_surface_is_closed_and_keeps_the_liquids_volume_and_velocity(far):
    block = np.stack(np.meshgrid(*[np.arange(14)] * 3), -1).reshape(-1, 3) * 0.02
    block += np.random.default_rng(1).normal(0, 0.001, block.shape)
    position = np.float32([*(block + far), (far + 1, far, far), (np.nan, 0, 0), (1e30, 0, 0)])
    velocity = np.nan_to_num(position - far).clip(-1, 1) * np.float32([1, 0, 0])
    surface = surface_of(LiquidBody("", Look(), 0.02, position, velocity, np.ones_like(position)), 2)
    edges = np.stack([surface.faces, np.roll(surface.faces, 1, axis=1)], -1).reshape(-1, 2)
    assert sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())
    assert volume_of(surface.points, surface.faces) == pytest.approx(14**3 * 0.02**3, rel=0.03)
    assert surface.points[:, 0].max() == pytest.approx(far + 1.012, abs=0.005)  # the lone drop
    np.testing.assert_allclose(surface.velocity[:, 0], surface.points[:, 0] - far, atol=0.025)
    assert ((surface.points - far - 0.13) * surface.normals).sum(axis=1)[surface.points[:, 0] < far + 0.5].min() > 0


@pytest.mark.slow
def test_a_liquid_is_a_surface_or_points_as_asked(export):
    path, engine = export(bundled("fluid"), "a.usdc", steps=4, every=4, liquid="both")
    stage, state = Usd.Stage.Open(str(path)), engine.read("fluid")
    points, faces, speeds = (values(stage, "Liquid", key, 1) for key in ("points", "faceVertexIndices", "velocities"))
    assert volume_of(points, faces) == pytest.approx(state.mass.sum() / 1000, rel=0.08)  # so few round off a lot
    assert speeds.shape == points.shape
    assert 0 > speeds[:, 1].min() >= state.velocity[:, 1].min() - 1e-4
    ids = [list(prim.GetAttribute("ids").Get(1)) for prim in stage.Traverse() if prim.IsA(UsdGeom.Points)]
    assert state.id.tolist() in ids
    assert not Usd.Stage.Open(str(export(bundled("fluid"), "b.usdc", steps=0, liquid="points")[0])).GetPrimAtPath(
        "/Particles/Liquid"
    )


def test_python_steers_an_export_and_what_it_mutes_is_hidden(tmp_path):
    def mute_rocks(sim):
        sim.set("emitter.1.muted", sim.time > 0.04)

    with particles.Simulation(particles.make_scene({"emitter": [SPRAY, ROCKS]})) as sim:
        sim.step(2)
        assert particles.export(sim, tmp_path / "a.usd", steps=3, on_step=mute_rocks) == [tmp_path / "a.usd"]
        assert sim.time == pytest.approx(5 / 60)
    stage = Usd.Stage.Open(str(tmp_path / "a.usd"))
    assert [values(stage, "rocks", "visibility", frame) for frame in (3, 4, 5)] == ["inherited", *["invisible"] * 2]


def test_stopping_keeps_the_frames_so_far(export):
    progress = JobProgress()

    def stop(runner):
        progress.stopped = runner.engine.steps == 4

    path, _ = export({"emitter": [SPRAY]}, "a.usdc", progress, stop, steps=50, every=2)
    assert Usd.Stage.Open(str(path)).GetEndTimeCode() == 2
    path.write_text("old")
    export({"emitter": [SPRAY]}, "a.usdc", progress, steps=50)  # it stops before the first frame
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "room"),
    [
        ("a.usdc", 9000),
        *(pytest.param(*case, marks=pytest.mark.slow) for case in (("a.usdc", 100), ("a.usda", 150000))),
    ],
)
def test_a_full_disk_keeps_the_old_file(export, write, name, room, tmp_path):
    export({"emitter": [SPRAY]}, "a.npz", steps=1)[0].unlink()  # so that the kernels are built
    path = write(name, "old")
    with pytest.raises(MachineError, match=rf"{name}: can't be written.*Nothing was rep"), disk_with_room_for(room):
        export({"emitter": [SPRAY]}, name, steps=20)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal to a group of processes")
@pytest.mark.slow
def test_ctrl_c_leaves_a_whole_file(sparks, tmp_path):
    command = [sys.executable, "-m", "particles", "export", sparks, "--steps", "1000000", "-o", tmp_path / "a.usdc"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert "Simulating" in process.stderr.readline()
        time.sleep(1)
        os.killpg(process.pid, signal.SIGINT)
        assert "stopped after" in process.stderr.read()
    stage = Usd.Stage.Open(str(tmp_path / "a.usdc"))
    assert (process.returncode, sorted(path.name for path in tmp_path.iterdir())) == (130, ["a.usdc", "sparks.toml"])
    assert len(values(stage, "emitter_0", "points", stage.GetEndTimeCode())) > 0


def test_a_huge_export_says_so_before_it_starts(export, caplog):
    progress = JobProgress()
    progress.stop()
    export({"emitter": [SPRAY]}, "a.usdc", progress, steps=5_000_000)
    assert "5,000,000 frames may take about 43 GB" in caplog.text


def test_a_missing_library_names_its_install_command(export, monkeypatch):
    monkeypatch.setattr("particles.extras.find_spec", lambda name: name != "pxr")
    with pytest.raises(MachineError, match=r"-m pip install usd-core$"):
        export({}, "a.usdc")


@pytest.mark.slow
def test_an_animation_is_as_long_as_the_scene_by_default(export):
    scene = with_value(particles.make_scene({"emitter": [SPRAY]}), "timeline.end", 0.1)
    assert export(scene, "a.usdc")[1].steps == 6


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("a-##.usdc", {"steps": 2, "every": 1}, "one USD file holds all"),
        ("a.usdc", {"steps": 2, "seconds": 1}, "--steps or --seconds, not both"),
        ("a.usdc", {"every": 2, "fps": "24"}, "--every or --fps, not both"),
        ("a.usdc", {"seconds": float("nan")}, "--seconds must be 0 or more"),
        ("a.usdc", {"seconds": 1e300}, "limit of 10,000,000 frames"),
        ("a.usdc", {"up": "x"}, "--up must be y or z"),
        ("a.usdc", {"detail": 50}, "--detail must be from 1 to 6"),
        ("a.usdc", {"box": "0,0,0,1,1,1"}, "--box is for .fga"),
        ("a.ply", {"up": "z"}, "--up is for .usdc"),
        ("a.ply", {"fps": "24"}, "For tables, give --every"),
        ("a.vdb", {}, "has no gas"),
        ("a.vdb", {"grids": "densty"}, "Did you mean 'density'"),
        ("a.fga", {"box": "0,0,0,1,1"}, "lowest corner and then the highest"),
        ("a.fga", {"resolution": 129}, "from 2 to 128"),
        ("a.fga", {"emitter": "smoke"}, "no emitter or group is called 'smoke'"),
        ("a.fga", {}, "No force"),
    ],
)
def test_mistakes_are_named_and_write_nothing(export, name, flags, message, tmp_path):
    with pytest.raises(InputError, match=message):
        export({}, name, **flags)
    assert list(tmp_path.iterdir()) == []
