import pytest

from particles.editing.document import Document
from particles.scene.model import MOST_ITEMS, Scene
from particles.ui.editing import keys, templates


def test_references_follow_a_rename_and_a_deletion(editor):
    editor.add("emitter", "ring")
    editor.add("emitter", "point")
    editor.add_sub_emitter(1, "death")
    editor.add("force", "drag", emitters=("point",))
    editor.animate("emitter.1.rate")
    editor.select("emitter", 1)
    editor.rename(" rocket ")
    editor.select("emitter", 0)
    editor.delete()
    scene = editor.scene
    assert (scene.emitter[1].parent, scene.force[0].emitters) == ("rocket", ("rocket",))
    assert keys.item_title(scene, "keyframe", 0) == "rocket › Rate"
    assert not editor.notes


@pytest.mark.parametrize(("name", "reason"), [("burst", "already"), ("", "needs one")])
def test_a_name_that_would_break_the_scene_is_refused(editor, name, reason):
    editor.add("emitter", "point")
    editor.add_sub_emitter(0, "death")
    before = editor.scene
    editor.select("emitter", 0)
    editor.rename(name)
    assert editor.scene is before
    assert reason in editor.notes[-1].text


def test_one_item_too_many_is_a_note(editor):
    for _ in range(MOST_ITEMS + 2):
        editor.add("force", "drag")
    assert len(editor.scene.force) == MOST_ITEMS
    assert [f"at most {MOST_ITEMS}" in note.text for note in editor.notes] == [True]


def test_the_selection_survives_its_item(editor, app):
    editor.add("force", "drag")
    editor.add("force", "wind")
    app.document.undo()
    assert editor.selection == ("force", 0)
    editor.delete()
    editor.delete()
    editor.duplicate()
    editor.toggle_mute()
    assert (editor.selection, editor.scene.force) == (None, ())


def test_a_sub_emitter_under_a_dense_parent_starts_sparse():
    scene = Scene(emitter=[{"rate": 10_000}])
    for parent, trigger in enumerate(("death", "trail")):
        scene = templates.with_sub_emitter(scene, parent, trigger)
    assert (scene.emitter[1].parent, scene.emitter[1].burst, scene.emitter[2].rate) == ("emitter", 5, 0.714)


def test_an_interacting_solver_comes_with_particles(editor):
    editor.set("solver", "flock")
    assert (editor.page.title, len(editor.scene.group)) == ("Flock", 1)


def test_own_code_is_trusted_in_a_scene_that_brought_none(editor, app):
    app.document = Document(Scene())
    editor.follow()
    editor.add("force", "drag")
    assert not editor.scene.trusted
    editor.add("force", "code")
    assert editor.scene.trusted


def test_own_code_doesnt_let_in_code_that_undo_could_bring_back(editor, app):
    app.document = Document(Scene(force=[{"kind": "code", "code": "drag = 7;", "muted": True}]))
    editor.follow()
    editor.select("force", 0)
    editor.delete()
    editor.add("force", "code")
    assert editor.scene.needs_trust
    assert editor.foreign_code[0].code == "drag = 7;"


def test_one_error_does_not_hide_another_but_a_drag_has_only_its_latest(editor):
    editor.tell("a.obj: the file is empty.", is_error=True)
    editor.tell("b.obj: the file is empty.", is_error=True)
    for angle in (200, 300):
        editor.set("camera.fov", angle)
    assert [note.text[:5] for note in editor.notes] == ["a.obj", "b.obj", "camer"]
    assert "not 300" in editor.notes[-1].text
