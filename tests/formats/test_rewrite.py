from pathlib import Path

import pytest

from particles.editing.document import Document
from particles.editing.revision import Revision
from particles.formats.scene_file import bundled_scenes, read_scene_file, scene_from_text
from particles.scene.edit import with_value
from particles.scene.model import FORMAT

HEAD = f"format = {FORMAT}\n"


@pytest.mark.parametrize("name", bundled_scenes())
def test_an_unchanged_scene_keeps_its_text(name):
    file = read_scene_file(name)
    text = Revision.of_text(file.scene, file.text).text(file.path.parent)
    assert text == file.text.replace("format = 1\n", HEAD)


def test_what_a_migration_changed_is_written_out():
    old = "format = 0  # mine\nretired = 3\n\n[[emitter]]\nmuted = false  # on\n\n[[force]]\n\n[gone]\nkey = 1\n"
    scene = scene_from_text(HEAD + "[[emitter]]\nmuted = true\n[[force]]\nmuted = true")
    assert Revision.of_text(scene, old).text(Path()) == (
        f"format = {FORMAT}  # mine\n\n[[emitter]]\nmuted = true  # on\n\n[[force]]\nmuted = true\n"
    )


def test_dotted_keys_are_changed_where_they_stand():
    text = HEAD + "[[emitter]] # [not a header]\n  look.size = 1 # big\n  'rate' = 5\n  look . brightness = 2\n"
    scene = scene_from_text(text)
    edited = with_value(with_value(scene, "emitter.0.look.size", 3), "emitter.0.look.twinkle", 0.5)
    saved = Revision.of_text(scene, text).edited(edited, "").text(Path())
    assert saved == text.replace("size = 1", "size = 3") + "  look.twinkle = 0.5\n"


def test_format_1_is_corrected_aloud_and_saved_as_valid_toml(write, caplog):
    mesh = write("art/tree.obj", "v 0 0 0")
    document = Document.open(write("a.toml", 'format = 1\n[[emitter]]\nfile = "art\\tree.obj" # oak\nrate\u00a0= 3\n'))
    assert (document.scene.emitter[0].file, document.scene.emitter[0].rate) == (mesh, 3)
    assert "a.toml:3: has a backslash" in caplog.text
    document.save_as(document.path)
    document.close()
    assert document.path.read_text() == HEAD + '[[emitter]]\nfile = "art/tree.obj" # oak\nrate = 3\n'
    assert not list(mesh.parent.parent.glob("*conflict*"))
