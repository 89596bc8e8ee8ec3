"""my-campfire.toml is the last release's `campfire`, saved by that release from a clone that has since moved."""

from pathlib import Path

from particles.editing.document import Document
from particles.formats.inputs import named_files, unreadable_files
from particles.formats.load import load_scene

SAVED = Path(__file__).parent / "my-campfire.toml"


def test_a_scene_saved_from_a_bundled_one_finds_its_files():
    scene = load_scene(SAVED)
    assert len(set(named_files(scene).values())) == 4
    assert unreadable_files(scene) == []


def test_it_can_be_saved_again(tmp_path):
    document = Document.open(SAVED)
    document.save_as(tmp_path / "again.toml")
    document.close()
    assert named_files(load_scene(tmp_path / "again.toml")) == named_files(load_scene(SAVED))
