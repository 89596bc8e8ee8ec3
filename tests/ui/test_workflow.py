"""Files, drops and the questions about them, in a real window."""

import os
import time

import pytest
from imgui_bundle import imgui
from PIL import Image

from particles.editing.document import Document
from particles.editing.drafts import recoverable_drafts
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.ui.dialogs import files
from particles.ui.toolkit import glfw
from particles.ui.widgets import basic

CODE = 'format = 1\n[[force]]\nkind = "code"\ncode = "drag = 7;"\n'


def touch_up(document):
    document.edit(with_value(document.scene, "seed", 5), "Seed")


def drop(user, path):
    user.window.dropped.append(path)
    user.settle()


def close(user):
    glfw.set_window_should_close(user.window.handle, True)
    user.settle()


def test_a_new_scene_plays_though_the_last_was_paused(user, app):
    app.paused = True  # as a render leaves it
    user.press("ctrl+n")
    assert not app.paused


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

    user.fill("file name", "untitled.toml/x")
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
    user.click("collider tab", "add", "add mesh")
    user.fill("file name", "models")
    assert user.sees("is a folder")
    user.fill("file name", "models/leaf.obj")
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


def test_a_scene_whose_files_have_moved_opens_with_or_without_them(user, app, write):
    logo = write("art/logo.svg", '<svg viewBox="0 0 9 9"><path d="M0 0H9V3Z"/></svg>')
    mark = write("art/mark.svg", logo.read_text())
    emitters = "".join(f'[[emitter]]\nshape = "svg"\nfile = "{name}.svg"\n' for name in ("logo", "mark", "lost"))
    text = f'format = 2\n{emitters}[timeline]\nsound = "song.mp3"\n'
    drop(user, file := write("opener.toml", text))
    user.click("Find it")
    user.fill("file name", "art/logo.svg")
    user.click("Open without it", "Open without it")
    scene = app.document.scene
    assert [emitter.muted or emitter.file for emitter in scene.emitter] == [logo, mark, True]
    assert (scene.timeline.sound, app.document.dirty, file.read_text()) == (None, True, text)


def test_a_dropped_picture_becomes_an_emitter_and_a_snapshot_opens(user, app, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "logo.png")
    drop(user, tmp_path / "logo.png")
    user.click("Start from it")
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


@pytest.fixture
def zenity(write, monkeypatch):
    """A stand-in for the desktop's dialog. It waits for the answer that the returned function gives."""
    program = write(
        "bin/zenity", '#!/bin/sh\necho $$ "$@" >asked\nuntil [ -e answer ]; do sleep 0.02; done\ncat answer; rm answer'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_SESSION_DESKTOP", "gnome")
    monkeypatch.setattr(files, "has_native_dialogs", lambda: True)
    return lambda text: write("answer.new", f"{text}\n").rename(program.parent.parent / "answer")


def test_the_systems_dialog_saves_opens_and_cancels(zenity, user, app, write, tmp_path):
    precious = write("é b.toml", "format = 1\nseed = 9\n")
    user.press("ctrl+s")
    zenity(tmp_path / "é b")
    user.wait(lambda: user.sees("exists already"))  # the system's dialog didn't see the name with its suffix
    assert f"--filename={tmp_path}/untitled.toml" in (tmp_path / "asked").read_text()
    user.click("Cancel")

    user.press("ctrl+o")
    while user.overlay.busy:
        user.frame()
    zenity(precious)
    while not user.overlay.busy:  # an idle window wakes for the answer
        time.sleep(0.01)
    user.wait(lambda: app.document.scene.seed == 9)

    user.press("ctrl+shift+s")
    zenity(write("other.toml", "the system's dialog has asked"))
    user.wait(lambda: app.document.title == "other")

    user.press("ctrl+o")
    zenity("")
    user.wait(lambda: "Cancel" not in user.places)
    asked = write("asked", "")
    user.press("ctrl+o")
    user.wait(asked.read_text)
    user.click("Cancel")
    with pytest.raises(ProcessLookupError):
        os.kill(int(asked.read_text().split()[0]), 0)


@pytest.mark.parametrize(("mac", "name", "other"), [(False, "Ctrl", "Cmd"), (True, "Cmd", "Ctrl")])
def test_keys_are_named_as_on_the_keyboard(user, monkeypatch, mac, name, other):
    imgui.get_io().config_mac_osx_behaviors = mac
    drawn, put_text, menu_item = [], basic.put_text, imgui.menu_item_simple
    monkeypatch.setattr(basic, "put_text", lambda words, *rest: (drawn.append(words), put_text(words, *rest)))
    monkeypatch.setattr(imgui, "menu_item_simple", lambda title, keys: drawn.append(keys) or menu_item(title, keys))
    user.click("menu")
    user.press("Escape", "F1")
    assert {f"    {name}+O", f"{name}+Shift+S", f"{name}+drag a gizmo"} <= set(drawn)
    assert not [words for words in drawn if other in words]
