import difflib
import itertools
import subprocess
import sys
import time
from pathlib import Path

import pytest

from particles.editing import consent, drafts
from particles.editing.document import Document
from particles.editing.drafts import recoverable_drafts
from particles.editing.items import add_item, remove_item, rename_item
from particles.errors import ParticlesError
from particles.formats import scene_file
from particles.formats.load import load_scene
from particles.scene.edit import with_value
from particles.scene.model import FORMAT, Scene
from tests.scene.makers import CORNERS, obj

SAMPLES = Path(__file__).parent / "samples"
HEAD = f"format = {FORMAT}\n"
SAMPLE = (Path(__file__).parents[1] / "scene/samples/format-1.toml").read_text().replace("format = 1\n", HEAD)
WITH_MESH = HEAD + '[[emitter]]\nshape = "mesh"\nfile = "./a.obj"  # mine\n[[emitter]]\n'
clock = itertools.count(1)


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "drafts_folder", lambda: tmp_path / "state")
    return tmp_path / "state"


@pytest.fixture
def document(write):
    opened = Document.open(write("a.toml", SAMPLE))
    yield opened
    opened.close(discard=True)


def change(document, path, value, merge_key=None):
    document.edit(with_value(document.scene, path, value), path, merge_key)


def poll_until(document, condition):
    for _ in range(10_000):
        document.poll(next(clock))
        if condition():
            return
        time.sleep(0.002)
    pytest.fail("it never happened")


def saved_difference(document):
    document.save_as(document.path)
    assert load_scene(document.path) == document.scene
    lines = difflib.ndiff(SAMPLE.splitlines(), document.path.read_text().splitlines())
    return [line for line in lines if line[0] in "+-" and line[1:].strip()]


def test_one_drag_is_one_step(document):
    for values in ((7, 8, 9), (10, 11), (12, 11)):
        for value in values:
            change(document, "camera.distance", value, "drag")
        document.end_gesture()
    document.undo()
    assert (document.scene.camera.distance, document.dirty, document.redo_label) == (9, True, "camera.distance")
    document.undo()
    assert (document.scene.camera.distance, document.dirty, document.can_undo) == (6, False, False)
    document.redo()
    change(document, "seed", 9)
    assert (document.scene.camera.distance, document.can_redo) == (9, False)


def test_trust_is_not_an_edit_and_outlasts_undo(document):
    change(document, "seed", 9)
    document.edit(document.scene.with_trust(), "Trust")
    document.undo()
    assert (document.scene.trusted, document.dirty) == (True, False)


def test_saving_without_edits_changes_no_byte(write):
    content = SAMPLE.replace("\n", "\r\n").encode()
    document = Document.open(write("a.toml", content))
    document.save_as(document.path)
    assert document.path.read_bytes() == content


def test_saving_touches_only_what_was_edited(document):
    change(document, "emitter.0.rate", 5)
    change(document, "emitter.1.look.size", 0.5)
    change(document, "camera.yaw", 10)
    change(document, "mouse.radius", 2)
    change(document, "render.bloom", 0)
    assert set(saved_difference(document)) == {
        "- rate = 1_0.0              # spelled oddly",
        "+ rate = 5                  # spelled oddly",
        "+   size = 0.5",
        "+ camera.yaw = 10",
        "- mouse = { strength = 5 }  # an inline table",
        "+ mouse = { strength = 5, radius = 2 }  # an inline table",
        "+ [render]",
        "+ bloom = 0",
    }
    assert not document.dirty


def test_comments_stay_with_their_items_and_come_back_with_undo(document):
    document.edit(rename_item(document.scene, "emitter", 1, "star"), "Rename")
    document.edit(remove_item(document.scene, "emitter", 0), "Delete")
    document.edit(add_item(document.scene, "emitter", {"shape": "disc"}), "Add")
    difference = saved_difference(document)
    assert "- # The rockets." in difference
    assert '# What they burst into.\n[[emitter]]\nname = "star"' in document.path.read_text()
    assert "# fades out" in document.path.read_text()
    while document.can_undo:
        document.undo()
    assert document.dirty
    assert saved_difference(document) == []


def test_saving_elsewhere_keeps_paths_pointing_at_the_same_files(write, tmp_path):
    write("a.obj", obj())
    document = Document.open(write("a.toml", WITH_MESH))
    document.save_as(tmp_path / "copy")
    assert (document.title, document.path.read_text()) == ("copy", WITH_MESH)
    document.save_as(write("deeper/b.toml", "old"))
    assert document.path.read_text() == WITH_MESH.replace("./a", "../a")


def test_bundled_scenes_are_never_overwritten(write, monkeypatch, tmp_path):
    monkeypatch.setattr(scene_file, "SCENES", write("bundled/demo.toml", SAMPLE).parent)
    document = Document.open("demo")
    change(document, "seed", 9)
    assert not document.can_save_in_place
    with pytest.raises(ParticlesError, match="never overwritten"):
        document.save_as(document.path)
    document.save_as(tmp_path / "mine.toml")
    assert (document.can_save_in_place, load_scene("demo").seed) == (True, 3)


def test_a_failed_save_loses_nothing(document, tmp_path):
    change(document, "seed", 9)
    with pytest.raises(ParticlesError, match="can't be written"):
        document.save_as(tmp_path / "a.toml/b.toml")
    assert (document.dirty, document.title) == (True, "a")


def test_a_reload_is_a_step_that_keeps_unsaved_edits_and_settings(write):
    document = Document.open(write("a.toml", SAMPLE), trust=True, settings=["camera.fov=20"])
    assert not document.dirty
    change(document, "step", 0.5)
    write("a.toml", SAMPLE.replace("seed = 3", "seed = 44"))
    poll_until(document, lambda: document.scene.seed == 44)
    assert (document.scene.camera.fov, document.scene.trusted, document.dirty) == (20, True, False)
    document.undo()
    assert (document.scene.step, document.dirty) == (0.5, True)


def test_a_broken_file_leaves_the_last_good_scene_running(document, write):
    scene = document.scene
    write("a.toml", SAMPLE.replace("seed = 3", "sead = 44"))
    poll_until(document, lambda: document.problem)
    assert "a.toml:4: sead" in document.problem
    write("a.toml", SAMPLE + "# Only a comment is new.\n")
    poll_until(document, lambda: not document.problem)
    assert document.scene is scene
    assert saved_difference(document) == ["+ # Only a comment is new."]


def test_saving_over_changes_that_were_never_loaded_keeps_them(document, write, tmp_path):
    write("a.toml", "half-typed")
    document.save_as(document.path)
    assert (document.path.read_text(), (tmp_path / "a-conflict.toml").read_text()) == (SAMPLE, "half-typed")


def test_a_changed_mesh_renews_only_its_emitter(write):
    write("a.obj", obj())
    document = Document.open(write("a.toml", WITH_MESH))
    before = document.scene
    write("a.obj", "v 0 nan 0")
    poll_until(document, lambda: document.problem)
    assert "holds NaN" in document.problem
    assert document.scene is before
    write("a.obj", obj(CORNERS * 2))
    poll_until(document, lambda: document.scene is not before)
    assert [new is old for new, old in zip(document.scene.emitter, before.emitter, strict=True)] == [False, True]
    assert (document.problem, document.dirty, document.can_undo) == (None, False, False)


def test_supplying_a_missing_file_completes_the_reload(document, write):
    write("a.toml", WITH_MESH)
    poll_until(document, lambda: document.problem)
    write("a.obj", obj())
    poll_until(document, lambda: document.scene.emitter[0].shape == "mesh")
    assert document.problem is None


def test_a_draft_is_private_while_its_window_lives_and_goes_with_saving(document, state):
    change(document, "seed", 9)
    poll_until(document, lambda: list(state.glob("[!.]*.json")))
    assert recoverable_drafts() == []
    document.save_as(document.path)
    document.close()
    assert list(state.iterdir()) == []


@pytest.mark.parametrize("discard", [False, True])
def test_closing_keeps_unsaved_edits_unless_they_are_discarded(discard):
    document = Document(Scene().with_trust())
    change(document, "seed", 9)
    document.close(discard=discard)
    assert [draft.text for draft in recoverable_drafts()] == ([] if discard else [f"{HEAD}seed = 9\n"])


CRASH = """
import os, pathlib, sys, time
from particles.editing import document, drafts
from particles.scene import edit
drafts.drafts_folder = lambda: pathlib.Path(sys.argv[2])
opened = document.Document.open(sys.argv[1])
opened.edit(edit.with_value(opened.scene, "seed", 9), "Seed")
while not list(drafts.drafts_folder().glob("[!.]*.json")):
    opened.poll()
    time.sleep(0.01)
os._exit(1)
"""


def test_edits_survive_a_crash(write, state):
    path = write("a.toml", SAMPLE)
    subprocess.run([sys.executable, "-c", CRASH, path, state], timeout=120)
    write("state/damaged.json", "{")
    (draft,) = recoverable_drafts()
    document = Document.recover(draft)
    assert (document.path, document.dirty, recoverable_drafts()) == (path, True, [])
    assert saved_difference(document) == ["- seed = 3", "+ seed = 9"]
    document.close()


def test_a_draft_of_format_1_is_recovered(write):
    write("state/old.json", (SAMPLES / "draft-1.json").read_bytes())
    document = Document.recover(recoverable_drafts()[0])
    assert (document.title, document.scene.seed) == ("untitled", 9)
    document.close()


def test_a_remembered_consent_outlasts_a_reload_only_of_the_same_code(write):
    text = 'format = 1\nseed = {}\n[[force]]\nkind = "code"\ncode = "drag = {};"\n'
    consent.remember(load_scene(write("a.toml", text.format(0, 7)), trust=True))
    document = Document.open(write("b.toml", text.format(1, 7)))
    assert document.scene.needs_trust
    document.recall_consent()
    assert (document.scene.trusted, document.dirty, document.can_undo) == (True, False, False)

    for seed, drag, trusted in [(22, 7, True), (333, 8, False), (4444, 7, False)]:
        write("b.toml", text.format(seed, drag))
        poll_until(document, lambda seed=seed: document.scene.seed == seed)
        assert document.scene.trusted == trusted
    document.undo()
    assert (document.scene.force[0].code, document.scene.needs_trust) == ("drag = 8;", True)
    document.close(discard=True)
