"""Whole renders from Python: resuming, cancelling, and the settings that a scene remembers."""

from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

import particles
from particles.capture.export_request import ExportRequest
from particles.capture.png import encode_png
from particles.capture.remembered import export_flags, request_for
from particles.capture.request import RenderRequest
from particles.capture.stills import STAMP_KEY
from particles.errors import InputError
from particles.formats.scene_file import dump_scene, scene_from_text
from particles.scene.edit import with_value
from particles.scene.motion import moves_alike
from tests.capture.helper import ball, stage

SCENE = stage(ball((-1, 0, 0), (4, 0, 0)), render={"trails": 0.1})
SHEET = {
    "file": "fx/a.sheet.png",
    "size": (32, 32),
    "frames": 16,
    "seconds": 2,
    "transparent": True,
    "maps": ["motion"],
}


class CancelledError(Exception):
    pass


def contents(files):
    return [path.read_bytes() for path in files]


@pytest.mark.parametrize("suffix", [".exr", pytest.param(".png", marks=pytest.mark.slow)])
def test_an_interrupted_sequence_resumes_with_the_same_bytes(suffix, tmp_path, caplog):
    def render(scene=SCENE, name="a", **flags):
        return particles.render_to_file(scene, tmp_path / f"{name}{suffix}", size=(32, 32), frames=6, **flags)

    files = render()
    whole, first = contents(files), files[0].stat().st_ino
    with pytest.raises(InputError, match="is there already"):
        render()  # nothing was interrupted
    for path in (files[2], *files[4:]):
        path.unlink()
    for changed in ({"scene": with_value(SCENE, "seed", 1)}, {"supersample": 2}, {"resume": False}):
        with pytest.raises(InputError, match="is there already"):
            render(**changed)
    assert contents(render(with_value(SCENE, "export.file", "b.mp4"))) == whole
    assert (files[0].stat().st_ino, "Resuming: 3 of 6" in caplog.text) == (first, True)


@pytest.mark.slow
def test_a_pattern_replaces_the_frames_of_another_scene(tmp_path):
    files = particles.render_to_file(SCENE, tmp_path / "a-##.png", size=(32, 32), frames=2)
    before = contents(files)
    particles.render_to_file(stage(ball()), tmp_path / "a-##.png", size=(32, 32), frames=3)
    assert not set(before) & set(contents(files))


@pytest.mark.slow
def test_an_error_in_the_progress_callback_cancels_and_leaves_nothing(tmp_path):
    def cancel(task, done, total):
        if (task, done, total) == ("Rendering", 9, 600):
            raise CancelledError

    with pytest.raises(CancelledError):
        particles.render_to_file(SCENE, tmp_path / "a.mov", size=(32, 32), seconds=10, on_progress=cancel)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(("name", "flags"), [("a.exr", {"passes": "all"}), ("a.mov", {"transparent": True})])
def test_memory_stays_flat_over_a_thousand_frames(name, flags, tmp_path):
    resident, scene = [], stage(ball(lifetime=100))
    flags |= {"on_progress": lambda *_: resident.append(psutil.Process().memory_info().rss)}
    particles.render_to_file(scene, tmp_path / name, size=(160, 160), frames=1000, **flags)
    growth = (max(resident[-500:]) - max(resident[:-500])) / 1e6
    print(f"{name}: {growth:.1f} MB")
    assert growth < 15  # keeping those frames would take 100


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        (None, {}, {"path": Path("here/fx/a.sheet.png"), "size": "32x32", "frames": 16, "seconds": 2}),
        ("b.sheet.png", {"frames": 4, "maps": "none"}, {"frames": 4, "seconds": 2, "maps": (), "transparent": True}),
        ("b.sheet.png", {"fps": "8", "transparent": False}, {"frames": 16, "seconds": None, "transparent": False}),
        ("b.sheet.png", {"fps": "8", "seconds": 1}, {"frames": None, "maps": ("motion",)}),
        ("b.sheet.png", {"background": True}, {"transparent": False}),
        ("b.mp4", {"seconds": None}, {"size": None, "frames": None, "maps": ()}),
    ],
)
def test_a_scene_remembers_its_settings_for_that_kind_of_file_and_flags_override_them(name, flags, expected):
    scene = scene_from_text(dump_scene(with_value(SCENE, "export", SHEET)))
    request = request_for(scene, Path("here/a.toml"), name and Path(name), flags)
    assert {key: getattr(request, key) for key in expected} == expected
    assert moves_alike(scene, SCENE)


@pytest.mark.parametrize("key", ["file", "write_camera"])
@pytest.mark.parametrize("name", ["../a.png", "/a.png", "fx\\..\\..\\a.png"])
def test_a_scene_writes_nothing_outside_its_folder_by_itself(key, name, tmp_path):
    with pytest.raises(InputError, match="outside its folder"):
        request_for(with_value(SCENE, "export", {"file": "a.png", key: name}), tmp_path / "a.toml", None, {})


@pytest.mark.parametrize(
    ("settings", "existing"),
    [
        ({"file": "Pictures/wedding.png"}, "Pictures/wedding.png"),
        ({"file": "IMG_####.png", "frames": 9}, "IMG_0007.png"),
        ({"file": "boom.mp4", "write_camera": "house.glb"}, "house.glb"),
        ({"file": "boomerang.mp4"}, "boomerang.mp4"),
    ],
)
def test_a_scene_replaces_none_of_the_users_other_files_by_itself(settings, existing, tmp_path):
    scene, source = with_value(SCENE, "export", settings), tmp_path / "boom.toml"
    assert request_for(scene, source, None, {}).path == tmp_path / settings["file"]
    (tmp_path / existing).parent.mkdir(exist_ok=True)
    Image.new("RGB", (1, 1)).save(tmp_path / existing, "PNG")
    with pytest.raises(InputError, match=f"would replace .*{Path(existing).name}"):
        request_for(scene, source, None, {})
    assert request_for(scene, source, tmp_path / settings["file"], {}).path == tmp_path / settings["file"]


@pytest.mark.parametrize(
    ("name", "existing", "texts"),
    [
        ("boom.mp4", "boom.mp4", {}),
        ("fire.sheet.png", "fire.sheet.png", {"flipbook": "{}"}),
        ("take-##.png", "take-07.png", {STAMP_KEY: "0123"}),
    ],
)
def test_a_scene_replaces_what_is_named_after_it_or_marked_as_rendered(name, existing, texts, tmp_path):
    (tmp_path / existing).write_bytes(encode_png(np.zeros((1, 1, 3), np.uint8), texts))
    scene = with_value(SCENE, "export", {"file": name})
    assert request_for(scene, tmp_path / "boom.toml", None, {}).path == tmp_path / name


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ({"background": True}, {"transparent": False}, {"background": True}),
        ({"transparent": True}, {"background": False}, {"transparent": True}),
        ({"premultiplied": True}, {"transparent": False}, {"premultiplied": False}),
        ({"loop": True, "fade": 0.5}, {"loop": True}, {"fade": 0.5}),
        ({"loop": True, "fade": 0.5}, {"loop": False}, {"fade": None}),
        ({"write_camera": "a.usda", "up": "z"}, {}, {"write_camera": None, "up": None}),
    ],
)
def test_a_flag_puts_aside_only_the_settings_that_clash_with_it(settings, flags, expected):
    scene = with_value(SCENE, "export", {"file": "a.sheet.png"} | settings)
    request = request_for(scene, Path("a.toml"), Path("b.sheet.png"), flags)
    assert {key: getattr(request, key) for key in expected} == expected


def test_flags_may_be_numpys_numbers():
    flags = {"size": np.array([32, 16]), "seconds": np.float64(0.5), "start": np.float32(1), "fps": np.int64(10)}
    shot = RenderRequest.of(Path("a.png"), supersample=2.0, part=range(11, 13), **flags).shot()
    assert (shot.drawn_size, shot.frames, shot.part) == ((64, 32), range(10, 15), range(11, 13))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"supersample": 1.5}, "supersample can't be 1.5"),
        ({"size": 32}, "32"),
        ({"count": 5}, "give it to load_scene"),
        ({"up": "z"}, "camera in USD"),
        ({"up": "z", "write_camera": "a.glb"}, "camera in USD"),
    ],
)
def test_a_flag_that_is_wrong_or_would_do_nothing_is_refused(flags, words, tmp_path):
    with pytest.raises(InputError, match=words):
        particles.render_to_file(SCENE, tmp_path / "a.png", **flags)


def test_a_gas_alone_is_refused_a_table_of_particles(tmp_path):
    request = ExportRequest(tmp_path / "a.npz", steps=1)
    with pytest.raises(InputError, match=r"only a gas\. Write a \.vdb"):
        request.schedule(particles.load_scene("ink"))
    assert request.schedule(particles.load_scene("explosion")).numbers


def test_an_export_refuses_flags_that_would_do_nothing(tmp_path):
    with pytest.raises(InputError, match="--up is for"):
        ExportRequest(tmp_path / "a.ply", up="z", write_camera=tmp_path / "a.glb")
    pytest.importorskip("pxr")
    with pytest.raises(InputError, match="no gas"):
        ExportRequest(tmp_path / "a.usdc", grids="density").schedule(SCENE)
    with pytest.raises(InputError, match="for a liquid"):
        ExportRequest(tmp_path / "a.usdc", detail=3).schedule(SCENE)


@pytest.mark.slow
def test_a_gas_that_has_not_begun_and_a_shutter_without_blur_are_told(tmp_path, caplog):
    gas = particles.load_scene("explosion", settings=["gas.resolution=16"])
    particles.export(gas, tmp_path / "a.fga", steps=2)
    assert "empty and still" not in caplog.text
    particles.export(gas, tmp_path / "a.fga")
    particles.render_to_file(SCENE, tmp_path / "a.png", size=(16, 16), shutter=1)
    assert ("empty and still" in caplog.text, "without --motion-blur" in caplog.text) == (True, True)


@pytest.mark.slow
def test_the_command_needs_no_flags_for_a_scene_that_remembers(cli, write, tmp_path):
    result = cli("render", write("a.toml", dump_scene(with_value(SCENE, "export", SHEET))), "--no-transparent")
    assert (result.returncode, "16 frames in 4 columns and 4 rows, at 8 a second" in result.stdout) == (0, True)
    assert '"alpha": "none"' in (tmp_path / "fx/a.sheet.json").read_text()
    assert "remembers none" in cli("render", "fountain").stderr


@pytest.mark.slow
def test_the_export_command_remembers_too(cli, write, tmp_path):
    scene = write("a.toml", dump_scene(with_value(SCENE, "export", {"file": "a.csv", "seconds": 0.5})))
    assert cli("export", scene).returncode == 0
    assert float((tmp_path / "a.csv").read_text().splitlines()[1].split(",")[0]) == pytest.approx(1)
    assert "one for `particles export`" in cli("render", scene).stderr


@pytest.mark.parametrize(
    ("remembered", "name", "given", "expected"),
    [
        ({"file": "a.fga", "emitter": "e"}, "b.fga", {"field": "forces"}, {"field": "forces", "emitter": "e"}),
        ({"file": "a.fga", "emitter": "e"}, "b.fga", {"field": "gas"}, {"field": "gas"}),
        ({"file": "a.fga", "field": "gas"}, "b.fga", {"emitter": "e"}, {"emitter": "e"}),
        ({"file": "a.usdc", "detail": 3}, "b.usda", {}, {"detail": 3}),
    ],
)
def test_flags_override_the_3d_settings_that_they_clash_with(remembered, name, given, expected):
    unset = dict.fromkeys(("health", "series", "write_camera", "field", "emitter", "detail"))
    assert export_flags(with_value(SCENE, "export", remembered), Path(), Path(name), unset | given)[1] == expected


def test_a_wrong_grid_is_met_with_the_right_ones():
    with pytest.raises(InputError, match=r'a list of "density", .* or "fuel", not "smoke"'):
        with_value(SCENE, "export", {"grids": ["smoke"]})


def test_python_exports_a_scene_as_it_remembers_and_a_simulation_as_it_is_told(tmp_path):
    remembered = {"file": "a.fga", "resolution": 4, "box": [0, 0, 0, 2, 1, 1], "up": "y"}
    scene = with_value(particles.load_scene("fountain", settings=["count=100"]), "export", remembered)

    def sides(source, **flags):
        (file,) = particles.export(source, tmp_path / "b.fga", **flags)
        return [float(side) for side in file.read_text().split(",")[:3]]

    assert sides(scene) == [4, 2, 2]
    assert sides(scene, resolution=8) == [8, 4, 4]
    with particles.Simulation(scene) as sim:
        assert max(sides(sim)) == 32


@pytest.mark.slow
def test_the_camera_that_is_written_beside_a_fitted_render_gives_the_same_picture(tmp_path):
    scene, flags = stage(ball((2, 1, 0), (1, 0, 0))), {"size": (48, 32), "frames": 2, "fps": 4, "transparent": True}
    *fitted, camera = particles.render_to_file(
        scene, tmp_path / "a.png", fit=True, write_camera=tmp_path / "a.glb", **flags
    )
    again = particles.render_to_file(with_value(scene, "camera.file", str(camera)), tmp_path / "b.png", **flags)
    first, second = (np.array([Image.open(path).getchannel("A") for path in files], int) for files in (fitted, again))
    assert first.mean() > 50
    assert np.abs(first - second).mean() < 1
