import os
import subprocess
import sys
from pathlib import Path

import pytest

from particles import files
from particles.errors import InputError, MachineError
from particles.files import atomic_write, check_writable, read_text
from tests.systems import symlink


@pytest.mark.parametrize("name", ["loop", "x" * 300, "loop/file", "."])
def test_an_unwritable_path_is_bad_input(tmp_path, name):
    symlink(tmp_path / "loop", "loop")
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


def test_an_outputs_folder_is_made(tmp_path):
    check_writable(tmp_path / "a/b/log.csv")
    with atomic_write(tmp_path / "c/d/film.mp4") as part:
        part.write_text("film")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "b", "c", "d", "film.mp4"]


def test_an_input_is_refused_under_any_name(write, tmp_path):
    scene = write("scene.toml", "precious")
    os.link(scene, tmp_path / "linked.csv")
    for name in ("scene.toml", "linked.csv", "new/../scene.toml"):
        with pytest.raises(InputError, match="this command reads"):
            check_writable(tmp_path / name, [tmp_path / "gone", scene])


@pytest.mark.parametrize(
    ("refusals", "disposable", "left"),
    [(2, False, {"a.mp4": "new"}), (99, False, {"a.mp4": "old", "a-2.mp4": "new"}), (99, True, {"a.mp4": "old"})],
)
def test_a_file_that_windows_holds_open(write, monkeypatch, refusals, disposable, left):
    path, replace, tries = write("a.mp4", "old"), Path.replace, []

    def replace_when_free(part, target):
        tries.append(target)
        if len(tries) <= refusals:
            raise PermissionError(13, "Access is denied")
        return replace(part, target)

    monkeypatch.setattr(Path, "replace", replace_when_free)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    message = ""
    try:
        with atomic_write(path, disposable=disposable) as part:
            part.write_text("new")
    except MachineError as error:
        message = str(error)
    assert {file.name: file.read_text() for file in path.parent.iterdir()} == left
    assert ("has it open" in message, "a-2.mp4" in message) == (refusals == 99, "a-2.mp4" in left)


WRITER = """
import pathlib, sys
from particles.files import atomic_write
with atomic_write(pathlib.Path(sys.argv[1])) as part:
    part.write_text("new")
    print(flush=True)
    input()
"""


def test_a_killed_writers_part_file_is_deleted_and_a_running_ones_is_not(write, tmp_path):
    def start(path):
        child = subprocess.Popen([sys.executable, "-c", WRITER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        child.stdout.readline()
        return child

    with start(tmp_path / "running") as running:
        with start(write("killed", "old")) as killed:
            killed.kill()
        assert len(list(tmp_path.glob(".*"))) == 2
        check_writable(tmp_path / "next")
        running.communicate(b"\n")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"running": "new", "killed": "old"}


@pytest.mark.skipif(sys.platform != "win32", reason="other systems allow it")
def test_a_name_that_windows_forbids_is_refused_before_the_work(tmp_path):
    with pytest.raises(InputError, match="can't be written"):
        check_writable(tmp_path / "why?.mp4")
