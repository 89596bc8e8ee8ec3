"""Files, drops and the questions about them, in a real window."""

import pytest
from PIL import Image

from particles.editing.document import Document
from particles.editing.drafts import recoverable_drafts
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.ui.toolkit import glfw

CODE = 'format = 1\n[[force]]\nkind = "code"\ncode = "drag = 7;"\n'


def touch_up(document):
    document.edit(with_value(document.scene, "seed", 5), "Seed")


def drop(user, path):
    user.window.dropped.append(path)
    user.settle()


def close(user):
    glfw.set_window_should_close(user.window.handle, True)
    user.settle()


def test_closing_asks_only_about_unsaved_edits(user, app):
    touch_up(app.document)
    close(user)
    close(user)
    user.click("Cancel")
    assert not user.overlay.finished
    assert "Cancel" not in user.places

    user.press("ctrl+z", "ctrl+q")
    assert user.overlay.finished


def test_edits_that_are_given_up_leave_no_draft(user, app):
    touch_up(app.document)
    app.document.poll()
    close(user)
    user.click("Don't save")
    assert user.overlay.finished
    app.document.close()
    assert recoverable_drafts() == []


def test_saving_on_the_way_out_asks_for_a_name_and_before_replacing(user, app, tmp_path):
    (tmp_path / "untitled.toml").write_text("precious")
    touch_up(app.document)
    close(user)
    user.press("Return", "Return")
    assert user.sees("exists already")
    assert (tmp_path / "untitled.toml").read_text() == "precious"

    user.fill("file name", "missing/x")
    assert user.sees("can't be written")
    assert not user.overlay.finished

    user.fill("file name", "untitled.toml")
    user.click("Replace")
    assert "seed = 5" in (tmp_path / "untitled.toml").read_text()
    assert user.overlay.finished


def test_switching_scenes_asks_first_and_a_bundled_one_is_saved_elsewhere(user, app, tmp_path):
    touch_up(app.document)
    user.click("scenes", "scene galaxies")
    assert app.document.title == "untitled"
    user.click("Don't save")
    assert app.document.title == "galaxies"

    user.press("ctrl+s", "Return")
    assert app.document.path == tmp_path / "galaxies.toml"


def test_saving_takes_in_what_is_being_typed(user, app, tmp_path):
    app.document.save_as(tmp_path / "a.toml")
    user.click("add", "add point", "emitter.0.rate")
    user.type("77")
    user.press("ctrl+s")
    assert "rate = 77" in (tmp_path / "a.toml").read_text()

    user.click("emitter.0.name")
    user.type("er")
    user.press("ctrl+s")
    assert '"pointer"' in (tmp_path / "a.toml").read_text()


def test_adding_a_mesh_asks_for_its_file_in_any_folder(user, app, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "leaf.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    user.click("collider tab", "add", "add mesh", "entry 0", "Open", "entry 0", "Open")
    user.wait(lambda: app.document.scene.collider)
    assert app.document.scene.collider[0].file == tmp_path / "models" / "leaf.obj"


def test_a_broken_file_keeps_the_scene_and_its_edits(user, app, tmp_path):
    touch_up(app.document)
    (tmp_path / "broken.toml").write_text("format = 1\nsed = 3\n")
    drop(user, tmp_path / "broken.toml")
    user.click("Don't save")
    assert user.sees("broken.toml:2")

    (tmp_path / "cut\udcff%s.ply").write_bytes(b"ply\nformat")
    drop(user, tmp_path / "cut\udcff%s.ply")
    user.wait(lambda: user.sees("cut?%s.ply"))
    assert (app.document.scene.seed, app.document.scene.emitter, app.document.dirty) == (5, (), True)


def test_a_dropped_picture_becomes_an_emitter_and_a_snapshot_opens(user, app, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "logo.png")
    drop(user, tmp_path / "logo.png")
    user.wait(lambda: app.document.scene.emitter)
    assert app.document.scene.emitter[0].file == tmp_path / "logo.png"

    drop(user, tmp_path / "moment.snapshot")
    user.click("Don't save")
    assert app.document.title == "moment"


@pytest.mark.parametrize(("answer", "trusted"), [("Run the code", True), ("Go on without it", False)])
def test_code_in_a_scene_waits_for_consent(sit_down, app, tmp_path, answer, trusted):
    user = sit_down(visible=False)
    (tmp_path / "gift.toml").write_text(CODE)
    drop(user, tmp_path / "gift.toml")
    user.press("Return", "space")
    assert app.document.scene.needs_trust
    assert "drag = 7;" in user.overlay._dialogs._open[0]._box.get_text()

    user.click(answer)
    assert (app.document.scene.trusted, app.document.scene.force[0].muted) == (trusted, not trusted)

    user.overlay._workflow._replace(Document.open(tmp_path / "gift.toml"))
    user.settle()
    assert (app.document.scene.trusted, "Run the code" in user.places) == (trusted, not trusted)


def test_code_that_the_user_wrote_and_saved_opens_without_the_question(user, app, tmp_path):
    user.click("force tab", "add", "add code")
    user.press("ctrl+s", "Return", "ctrl+n")
    file = tmp_path / "untitled.toml"
    drop(user, file)
    assert (app.document.path, app.document.scene.trusted, app.document.dirty) == (file, True, False)

    file.write_text(CODE)
    user.wait(lambda: (app.document.poll(), "Run the code" in user.places)[1])
    assert "drag = 7;" in user.overlay._dialogs._open[0]._box.get_text()


@pytest.mark.parametrize(("answer", "seed", "left"), [("Recover", 5, 0), ("Discard", 0, 0), ("Later", 0, 1)])
def test_edits_that_outlived_a_run_are_offered(sit_down, app, answer, seed, left):
    lost = Document(Scene().with_trust())
    touch_up(lost)
    lost.close()
    user = sit_down()
    user.press("Return", "Escape", "space")
    assert app.paused, "the offer holds nothing up"
    user.click(answer)
    assert (app.document.scene.seed, len(recoverable_drafts())) == (seed, left)
