import pytest

from particles import files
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["Größe", "µm", "m/s² × 2 – 5 €", "é", "\u00a04"])
def test_text_reads_the_same_in_every_documented_encoding(tmp_path, encoding, word):
    (path := tmp_path / "a.txt").write_bytes(f"x,y\r\n1,{word}".encode(encoding))
    with files.open_text(path, 100) as stream:
        assert stream.read() == files.read_text(path, 100) == f"x,y\n1,{word}"


@pytest.mark.parametrize("start", ["a" * (2**20 - 1), "1,2\n" * 2**19], ids=["across the sample's end", "after it"])
def test_utf_8_far_into_a_file(tmp_path, start):
    (path := tmp_path / "a.txt").write_bytes(f"{start}é".encode())
    with files.open_text(path, 2**22) as stream:
        assert stream.read()[-2:] == f"{start[-1]}é"
