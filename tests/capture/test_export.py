import base64
import csv
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from trimesh.exchange.ply import load_ply

from particles.capture.export import run_export
from particles.capture.export_request import ExportRequest
from particles.capture.points import read_points
from particles.capture.progress import JobProgress
from particles.capture.tables import WRITERS, write_points
from particles.errors import InputError, MachineError
from particles.formats.load import load_scene
from particles.formats.readers.bodies import read_bodies
from particles.runner.runner import Runner
from particles.scene.edit import with_values
from particles.scene.model import Scene
from tests.capture.helper import SOLVERS, bundled, disk_with_room_for

RED = {
    "rate": 600,
    "lifetime": 0.3,
    "scatter": 2,
    "look": {"color": "#ff0000", "size": 0.5, "size_curve": [[0, 0], [1, 1]]},
}
GREY = {"rate": 300, "lifetime": 0.2, "scatter": 1, "look": {"color": "#80808040", "size": 0.1, "brightness": 9}}


def read_npz(path):
    with np.load(path) as arrays:
        return dict(arrays)


def from_columns(column):
    vectors = {"position": "x y z", "velocity": "vx vy vz", "color": "red green blue alpha"}
    arrays = {name: np.stack([column(key) for key in keys.split()], axis=1) for name, keys in vectors.items()}
    return arrays | {name: column(name) for name in ("id", "age", "size", "mass")}


def read_csv(path):
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return from_columns(lambda key: np.array([row[key] for row in rows], np.uint64 if key == "id" else np.float32))


def read_ply(path):
    with path.open("rb") as file:
        vertices = load_ply(file)["metadata"]["_ply_raw"]["vertex"]["data"]
    return from_columns(vertices.__getitem__) | {"id": vertices["id"] | vertices["emitter"].astype(np.uint64) << 56}


def read_vtp(path):
    root, arrays = ElementTree.parse(path).getroot(), {}
    assert (root.get("type"), root.get("header_type"), root.get("byte_order")) == ("PolyData", "UInt64", "LittleEndian")
    for node in root.iter("DataArray"):
        data, width = base64.b64decode(node.text, validate=True), int(node.get("NumberOfComponents"))
        assert int.from_bytes(data[:8], "little") == len(data) - 8
        values = np.frombuffer(data[8:], node.get("type").lower())
        arrays[node.get("Name")] = values.reshape(-1, width) if width > 1 else values
    piece = root.find("PolyData/Piece")
    assert arrays["connectivity"].tolist() == list(range(int(piece.get("NumberOfPoints"))))
    assert arrays["offsets"].tolist() == [len(arrays["position"])] * int(piece.get("NumberOfVerts"))
    return arrays


READERS = {".npz": read_npz, ".csv": read_csv, ".ply": read_ply, ".vtp": read_vtp}


@pytest.fixture
def engine(start):
    engine = start(emitter=[RED, GREY])
    engine.step(25)  # both rings have wrapped
    return engine


@pytest.mark.parametrize("suffix", WRITERS)
def test_an_independent_reader_gets_every_bit_back(suffix, engine, tmp_path, monkeypatch):
    monkeypatch.setattr("particles.capture.tables._ROWS", 48)
    points = read_points(engine)
    write_points(tmp_path / f"a{suffix}", points)
    arrays = READERS[suffix](tmp_path / f"a{suffix}")
    columns = {name: values for name, values in vars(points.state).items() if name != "attributes"}
    for name, expected in (columns | {"size": points.size}).items():
        np.testing.assert_array_equal(arrays[name], expected, strict=True)
    if suffix in (".ply", ".vtp"):
        assert arrays["color"][[0, -1]].tolist() == [[255, 0, 0, 255], [128, 128, 128, 64]]
    else:
        np.testing.assert_array_equal(arrays["color"], points.color)
    if suffix != ".vtp":
        np.testing.assert_array_equal(
            read_bodies(tmp_path / f"a{suffix}").velocity.astype(np.float32), points.state.velocity
        )


@pytest.mark.parametrize("suffix", WRITERS)
def test_no_particles_make_a_valid_file(suffix, start, tmp_path):
    write_points(tmp_path / f"a{suffix}", read_points(start()))
    assert READERS[suffix](tmp_path / f"a{suffix}")["position"].shape == (0, 3)


def test_each_particle_has_its_own_colour_and_size_after_emitters_change_places(engine):
    engine.adopt(engine.prepare(engine.runtime, with_values(engine.scene, emitter=engine.scene.emitter[::-1])))
    points = read_points(engine)
    red = points.state.id < 2**56
    assert 0 < red.sum() < len(red)
    np.testing.assert_allclose(points.size, np.where(red, 0.5 * points.state.age / 0.3, 0.1), atol=1e-3)
    np.testing.assert_allclose(points.color[:, 0], np.where(red, 1, 0.2159), atol=1e-3)


@pytest.mark.parametrize("solver", [name for name in SOLVERS if name != "effects"])
def test_colours_follow_particles_that_the_solver_reorders(solver, start):
    engine = start(bundled(solver, "look.color_by=speed", "look.color=#000000,#ffffff", "look.speed_range=0,30"))
    engine.step(8)
    points = read_points(engine)
    by_speed = points.color[np.argsort(np.linalg.norm(points.state.velocity, axis=1)), 0]
    assert by_speed[-1] > by_speed[0]
    assert np.all(np.diff(by_speed) >= 0)


def test_a_sequence_counts_its_files_and_goes_on_after_a_snapshot(cli, sparks, start, tmp_path):
    assert cli("export", sparks, "--steps", 8, "-o", tmp_path / "a.snapshot").returncode == 0
    result = cli("export", tmp_path / "a.snapshot", "--steps", 10, "--every", 4, "-o", tmp_path / "p.npz")
    assert (result.returncode, result.stdout) == (0, f"{tmp_path / 'p-0003.npz'} to p-0005.npz\n")
    files = [read_npz(path) for path in sorted(tmp_path.glob("p*.npz"))]
    assert [round(60 * file["time"]) for file in files] == [12, 16, 18]
    engine = start(load_scene(sparks))
    engine.step(18)
    np.testing.assert_array_equal(files[-1]["position"], read_points(engine).state.position)


def test_a_sequence_replaces_only_what_its_pattern_names(runtime, tmp_path):
    (tmp_path / "p-0002.csv").write_text("mine")
    with pytest.raises(InputError, match=r"p-0002\.csv: is there already.*p-####\.csv"):
        run_export(ExportRequest(tmp_path / "p.csv", 2, 1), Runner(runtime, Scene()), JobProgress())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert (
        len(run_export(ExportRequest(tmp_path / "p-####.csv", 2, 1), Runner(runtime, Scene()), JobProgress()).files)
        == 2
    )
    assert (tmp_path / "p-0002.csv").read_text().startswith("x,y,z")


@pytest.mark.parametrize(
    ("name", "steps", "every", "message"),
    [
        ("a.obj", 1, None, r"Use one of \.npz"),
        ("long" * 70 + "/a.npz", 1, None, "can't be written"),
        ("long" * 70 + "/a.npz", 2, 1, "can't be written"),
        ("a.npz", -1, None, "--steps must be from 0"),
        ("a.npz", 5, 0, "--every must be from 1 to 5"),
        ("a.npz", 0, 1, "needs --steps"),
        ("a-##.npz", 5, None, "Add --every"),
    ],
)
def test_mistakes_show_before_any_work(name, steps, every, message, tmp_path):
    with pytest.raises(InputError, match=message):
        ExportRequest(tmp_path / name, steps, every)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_full_disk_keeps_the_old_file(suffix, engine, tmp_path):
    path, points = tmp_path / f"a{suffix}", read_points(engine)
    path.write_text("old")
    with pytest.raises(MachineError, match="Nothing was replaced"), disk_with_room_for(4096):
        write_points(path, points)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_steps_go_on_while_a_file_is_written_but_only_two_files_ahead(runtime, tmp_path, monkeypatch):
    runner, ahead, seen = Runner(runtime, Scene()), threading.Event(), []

    def slow_write(path, points):
        assert ahead.wait(60)
        seen.append(runner.engine.steps - round(60 * points.time))

    monkeypatch.setattr("particles.capture.export.write_points", slow_write)
    request = ExportRequest(tmp_path / "p.npz", 9, 1)
    run_export(request, runner, JobProgress(), lambda: runner.engine.steps == 2 and ahead.set())
    assert (len(seen), seen[0] >= 1, max(seen) <= 2) == (9, True, True)
