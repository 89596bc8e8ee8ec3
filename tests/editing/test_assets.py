"""A saved scene never depends on the cache."""

import os
import shutil

import numpy as np
import pytest

from particles import caches, load_scene, make_scene
from particles.editing.assets import delete_unused_draft_assets, draft_assets_folder
from particles.editing.document import Document
from particles.editing.drafts import recoverable_drafts
from particles.editing.opening import open_source
from particles.formats.snapshot.file import write_snapshot
from particles.scene.edit import with_value

MESHES = ["v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n"]


@pytest.fixture
def snapshot(write, tmp_path, monkeypatch):
    """It embeds two meshes of the same name, whose originals are gone."""
    monkeypatch.setattr(caches, "user_cache", lambda: tmp_path / "cache")
    emitters = [{"shape": "mesh", "file": write(f"art/{n}/leaf.obj", mesh)} for n, mesh in enumerate(MESHES)]
    write_snapshot(tmp_path / "a.snapshot", make_scene({"emitter": emitters}), {})
    shutil.rmtree(tmp_path / "art")
    return tmp_path / "a.snapshot"


def meshes(scene):
    return [emitter.file.read_text() for emitter in scene.emitter]


def test_a_scene_saved_from_a_snapshot_takes_its_files_along(snapshot, write, tmp_path):
    mine = write("work/tree-files/leaf.obj", "the user's own")
    document, _ = open_source(snapshot)
    document.edit(running := with_value(document.scene, "emitter.1.muted", True), "Mute")
    document.save_as(tmp_path / "work/tree.toml")
    shutil.rmtree(tmp_path / "cache")
    document.save_as(tmp_path / "work/tree.toml")
    document.close()
    assert (document.scene is running, document.dirty, mine.read_text()) == (True, False, "the user's own")
    moved = (tmp_path / "work").rename(tmp_path / "moved")
    assert meshes(load_scene(moved / "tree.toml")) == MESHES
    assert len(list((moved / "tree-files").iterdir())) == 3


def test_so_does_a_recovery_draft(snapshot, tmp_path):
    document, _ = open_source(snapshot)
    document.edit(with_value(document.scene, "seed", 5), "Seed")
    document.close()
    shutil.rmtree(tmp_path / "cache")
    for path in draft_assets_folder().iterdir():
        os.utime(path, (0, 0))
    delete_unused_draft_assets()
    recovered = Document.recover(*recoverable_drafts())
    recovered.save_as(tmp_path / "b.toml")
    recovered.close()
    assert not list(draft_assets_folder().iterdir())
    assert meshes(load_scene(tmp_path / "b.toml")) == MESHES


def test_a_damaged_cache_heals_and_an_unwritable_one_is_bypassed(snapshot, write, tmp_path):
    load_scene(snapshot).emitter[0].file.write_text("damaged")
    assert meshes(load_scene(snapshot)) == MESHES
    shutil.rmtree(tmp_path / "cache")
    write("cache", "a file where the folder should be")
    document, _ = open_source(snapshot)
    document.save_as(tmp_path / "b.toml")
    document.close()
    assert {emitter.file.parent for emitter in load_scene(tmp_path / "b.toml").emitter} == {tmp_path / "b-files"}


def test_large_arrays_are_saved_beside_the_scene(tmp_path):
    position = np.random.default_rng(1).random((50_000, 3))
    document = Document(make_scene({"solver": "nbody", "group": [{"shape": "points", "data": {"position": position}}]}))
    document.save_as(tmp_path / "a.toml")
    document.close()
    assert document.path.stat().st_size < 200
    with np.load(load_scene(document.path).group[0].file) as saved:
        assert np.array_equal(saved["position"], position)
