import pytest

from particles.errors import InputError, MachineError
from particles.files import atomic_write, check_writable, read_text


@pytest.mark.parametrize("name", ["loop", "x" * 300, "missing/file", "."])
def test_an_unwritable_path_is_bad_input(tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="Name a"):
        check_writable(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["loop"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fill_the_disk(path):
        with atomic_write(path) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    (tmp_path / "kept").write_text("old")
    with pytest.raises(MachineError, match="No space left"):
        fill_the_disk(tmp_path / "kept")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_alike_in_every_usual_encoding(tmp_path, encoding):
    (tmp_path / "text").write_bytes("café\r\n°\r".encode(encoding))
    assert read_text(tmp_path / "text", 100) == "café\n°\n"
