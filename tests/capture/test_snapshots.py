import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import particles
from particles.editing.opening import open_source
from particles.errors import InputError, MachineError, ParticlesError, SceneError
from particles.formats.settings import apply_setting
from particles.formats.snapshot.container import read_tree, write_tree
from particles.formats.snapshot.file import read_snapshot, write_snapshot
from particles.solvers.engine import Engine
from tests.capture.helper import SOLVERS, bundled, disk_with_room_for, same_state

SAMPLE = Path(__file__).parent / "samples" / "format-1.snapshot"


def resume(runtime, path, *settings, trust=False):
    document, saved = open_source(path, settings=settings, trust=trust)
    return Engine(runtime, Engine.prepare(runtime, document.scene), saved)


def state_of(engine):
    return engine.read()


@pytest.mark.parametrize("solver", SOLVERS)
def test_carrying_on_gives_the_bits_of_never_having_stopped(solver, start, runtime, tmp_path):
    path, engine = tmp_path / "a.snapshot", start(bundled(solver))
    for steps in (0, 7):
        engine.step(steps)
        write_snapshot(path, engine.scene, engine.save())
        resumed = resume(runtime, path)
        engine.step(9)
        resumed.step(9)
        assert len(state_of(engine)) > 0
        assert resumed.time == engine.time
        assert same_state(state_of(resumed), state_of(engine))


def test_a_snapshot_taken_after_live_edits_carries_on_alike(start, runtime, tmp_path):
    engine = start(bundled("effects"))
    for setting in ("step=0.01", "count=4000", "emitter.1.muted=true"):
        engine.step(5)
        engine.adopt(Engine.prepare(runtime, apply_setting(engine.scene, setting)))
    write_snapshot(tmp_path / "a.snapshot", engine.scene, engine.save())
    resumed = resume(runtime, tmp_path / "a.snapshot")
    engine.step(20)
    resumed.step(20)
    assert resumed.time == engine.time
    assert same_state(state_of(resumed), state_of(engine))


def test_python_saves_and_loads_and_one_scene_starts_twice(sparks, tmp_path):
    with particles.Simulation(particles.load_scene(sparks)) as sim:
        sim.step(20)
        sim.save(tmp_path / "a.snapshot")
        with pytest.raises(InputError, match=r"End its name with \.snapshot"):
            sim.save(tmp_path / "a.npz")
        sim.step(5)
        expected = sim.read()
    scene = particles.load_scene(str(tmp_path / "a.snapshot"))
    for _ in range(2):
        with particles.Simulation(scene) as sim:
            assert sim.time == pytest.approx(20 / 60)
            sim.step(5)
            assert same_state(sim.read(), expected)


def test_settings_are_live_edits_unless_they_would_start_afresh(start, runtime, tmp_path):
    engine = start(bundled("flock"))
    engine.step(3)
    write_snapshot(tmp_path / "a.snapshot", engine.scene, engine.save())
    resumed = resume(runtime, tmp_path / "a.snapshot", "render.exposure=2")
    assert resumed.scene.render.exposure == 2
    assert same_state(state_of(resumed), state_of(engine))
    with pytest.raises(InputError, match="can't carry on with another solver, count, seed"):
        resume(runtime, tmp_path / "a.snapshot", "count=500")


def test_the_files_travel_inside(tmp_path):
    home = tmp_path / "höme"
    (home / "other").mkdir(parents=True)
    for name, content in trimesh.creation.box().export(file_type="gltf").items():
        (home / name).write_bytes(content)
    for name, color in (("a b.png", "red"), ("other/a b.png", "blue")):
        Image.new("RGB", (2, 2), color).save(home / name)
    (home / "s.toml").write_text(
        'format = 1\n[[emitter]]\nshape = "mesh"\nfile = "model.gltf"\nlook.texture = "a b.png"\n'
        '[[emitter]]\nlook.texture = "other/a b.png"\n'
    )
    write_snapshot(tmp_path / "a.snapshot", particles.load_scene(home / "s.toml"), {})
    shutil.rmtree(home)
    assert str(tmp_path) not in read_tree(tmp_path / "a.snapshot")["scene"]

    emitters = read_snapshot(tmp_path / "a.snapshot", thorough=True).scene.emitter
    assert [Image.open(each.look.texture).getpixel((0, 0)) for each in emitters] == [(255, 0, 0), (0, 0, 255)]
    assert len(trimesh.load_mesh(emitters[0].file).faces) == 12
    emitters[0].file.write_text("spoilt")
    assert json.loads(read_snapshot(tmp_path / "a.snapshot").scene.emitter[0].file.read_text())["buffers"]


def test_code_in_a_snapshot_needs_trust_again(runtime, tmp_path):
    scene = particles.load_scene("lorenz")
    assert scene.trusted
    write_snapshot(tmp_path / "a.snapshot", scene, {"trusted": True})
    assert particles.load_scene(tmp_path / "a.snapshot").needs_trust
    assert not particles.load_scene(tmp_path / "a.snapshot", trust=True).needs_trust
    with pytest.raises(ParticlesError, match="trust"):
        resume(runtime, tmp_path / "a.snapshot")


def test_the_format_1_sample_opens_and_carries_on(runtime):
    assert read_snapshot(SAMPLE).format == 1
    engine = resume(runtime, SAMPLE)
    before = state_of(engine)
    assert (engine.steps, len(before)) == (30, 20)
    assert engine.scene.emitter[0].look.texture.read_bytes().startswith(b"\x89PNG")
    engine.step(3)
    after = state_of(engine)
    np.testing.assert_allclose(after.position[:20], before.position + before.velocity * 3 / 60, atol=1e-5)
    assert len(after) == 22


def test_the_document_of_a_snapshot_has_no_file_to_overwrite():
    document, _ = open_source(SAMPLE)
    assert (document.title, document.path, document.dirty) == ("format-1", None, False)


def test_check_takes_snapshots(cli, tmp_path):
    tree = read_tree(SAMPLE)
    write_tree(tmp_path / "b.snapshot", tree | {"scene": tree["scene"] + "\nrat = 3\n", "files": {}})
    result = cli("check", SAMPLE, tmp_path / "b.snapshot", env={"XDG_CACHE_HOME": str(tmp_path)})
    assert (result.returncode, result.stdout) == (2, f"{SAMPLE}: ok\n")
    assert "b.snapshot, in its scene" in result.stderr


def test_a_full_disk_keeps_the_old_snapshot(tmp_path):
    path, scene = tmp_path / "a.snapshot", particles.load_scene("nebula")
    path.write_text("old")
    with disk_with_room_for(2**22), pytest.raises(MachineError, match="Nothing was replaced"):
        write_snapshot(path, scene, {"large": np.zeros(2**20)})
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_missing_snapshot_is_named():
    with pytest.raises(SceneError, match=r"nowhere\.snapshot: can't be read"):
        particles.load_scene("nowhere.snapshot")


@pytest.mark.parametrize("solver", SOLVERS)
def test_each_solvers_format_1_state_opens_whole(solver, runtime):
    """The release saved each sample after 12 steps, and noted its particles then and two steps later."""
    engine = resume(runtime, SAMPLE.with_name(f"format-1-{solver}.snapshot"))
    with np.load(SAMPLE.with_name("format-1-states.npz")) as noted:
        for name in ("position", "velocity", "id", "age"):
            np.testing.assert_allclose(getattr(engine.read(), name), noted[f"{solver}-{name}"], rtol=1e-6)
        engine.step(2)
        later = noted[f"{solver}-later"]
        np.testing.assert_allclose(engine.read().position[: len(later) // 2], later[: len(later) // 2], atol=5e-3)


def test_the_format_2_samples_open_whole(runtime):
    """The snapshot is of the scene after 12 steps. Beside it are its particles then, and their places a step later."""
    path = SAMPLE.with_name("format-2.snapshot")
    scene = particles.load_scene(Path(__file__).parents[1] / "scene/samples/format-2.toml")
    engine = resume(runtime, path)
    assert (read_snapshot(path).format, len(engine.solvers), vars(engine.scene)) == (2, 5, vars(scene))
    with np.load(SAMPLE.with_name("format-2-state.npz")) as noted:
        for name in ("position", "velocity", "id", "age", "mass"):
            np.testing.assert_array_equal(getattr(engine.read(), name), noted[name])
        engine.step(1)
        later = engine.read()
        np.testing.assert_allclose(later.position[np.isin(later.id, noted["id"])], noted["later"], atol=5e-3)
