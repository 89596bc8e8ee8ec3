import io
import json
import random
import tracemalloc
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import pytest

from particles.errors import SceneError
from particles.formats.readers.common import blaming
from particles.formats.snapshot.container import read_tree, write_tree
from particles.formats.snapshot.file import read_snapshot

TREE = {
    "state": {
        "position": np.arange(24, dtype=np.float32).reshape(6, 4)[:, :3],
        "systems": [{"id": np.array([2**63], np.uint64), "none": np.empty((0, 3), np.float16)}],
        "a/b": np.array([True]),
        "a:b": np.array(7),
        "steps": 3,
    }
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.snapshot"


def test_a_tree_comes_back_and_numpy_opens_it(path):
    write_tree(path, TREE)
    np.testing.assert_equal(read_tree(path), {"format": 2, **TREE})
    with np.load(path) as archive:
        assert json.loads(archive["index.json"])["state"]["steps"] == 3
        assert archive["state/systems/0/id"].tolist() == [2**63]


def test_memory_is_not_doubled(path):
    large = np.ones(2**24, np.float32)
    tracemalloc.start()
    write_tree(path, {"large": large})
    writing = tracemalloc.get_traced_memory()[1]
    read_tree(path)
    reading = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert writing < 0.6 * large.nbytes
    assert reading < 1.1 * large.nbytes


def test_damage_never_changes_what_is_read(path):
    write_tree(path, TREE)
    data, chance, refused = path.read_bytes(), random.Random(1), 0
    for place in range(0, len(data), 13):
        for content in (
            data[:place],
            data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + data[place + 1 :],
        ):
            path.write_bytes(content)
            try:
                with blaming(path, "a snapshot"):
                    tree = read_tree(path)
            except SceneError:
                refused += 1
            else:  # ZIP's dates and attributes have no checksum
                np.testing.assert_equal(tree, {"format": 2, **TREE})
    assert refused > len(data) / 9


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("index", "member", "compression", "message"),
    [
        ({"format": 3}, b"", ZIP_STORED, "format 3, which is newer"),
        ({"format": None}, b"", ZIP_STORED, "no format number"),
        ({}, npy(np.zeros(9)), ZIP_DEFLATED, "is compressed"),
        ({}, npy(np.array([None])), ZIP_STORED, "plain numbers"),
        ({}, npy(np.zeros(9)).replace(b"(9,), }" + b" " * 12, b"(9000000000000,), }"), ZIP_STORED, "as long as it"),
        ({"again": {"$array": "a.npy"}}, npy(np.zeros(9)), ZIP_STORED, "an array is missing"),
    ],
    ids=range(6),
)
def test_what_is_wrong_is_named(index, member, compression, message, path):
    with ZipFile(path, "w", compression) as archive:
        archive.writestr("index.json", json.dumps({"format": 2, "a": {"$array": "a.npy"}} | index))
        archive.writestr("a.npy", member)
    with pytest.raises(SceneError, match=message):
        read_snapshot(path)


def test_another_zip_is_not_a_snapshot(path):
    with path.open("wb") as file:
        np.savez(file, position=np.zeros(3))
    with pytest.raises(SceneError, match="isn't a snapshot"):
        read_snapshot(path)
