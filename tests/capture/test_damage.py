"""Damaged and tampered snapshots give the product's own error, or else run."""

import copy
import hashlib
import json
import random
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from particles.capture.points import read_points
from particles.errors import ParticlesError, SceneError
from particles.formats.snapshot.container import read_tree, write_tree
from particles.formats.snapshot.file import Snapshot, read_snapshot, write_snapshot
from particles.solvers.engine import Engine
from tests.capture.helper import SOLVERS, bundled

SAMPLE = Path(__file__).parent / "samples" / "format-1.snapshot"
ROUNDS = 24
ODDITIES = [
    None,
    True,
    "x",
    -1,
    0,
    1,
    63,
    2**31,
    2**64,
    10**400,
    -0.5,
    1e-40,
    1e30,
    1e300,
    np.nan,
    np.inf,
    [],
    {},
    [[]],
]


def sealed(index, version=1):
    """A file with a right checksum, laid out by the documented rules."""
    body = struct.pack("<12sIQQ", b"PARTICLESNAP", version, len(index), len(index) + 64) + index
    return body + hashlib.sha256(body).digest()


def places(node, path=()):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node[:2]) if type(node) is list else ():
        yield (*path, key)
        yield from places(child, (*path, key))


def changed(tree, place, change):
    """`change` makes the new value from the old one; Ellipsis deletes it."""
    tree = owner = copy.deepcopy(tree)
    for key in place[:-1]:
        owner = owner[key]
    owner[place[-1]] = change(owner[place[-1]])
    if owner[place[-1]] is ...:
        del owner[place[-1]]
    return tree


def mutated(value, chance):
    if not isinstance(value, np.ndarray) or not value.size or chance.random() < 0.1:
        return chance.choice([*ODDITIES, ..., np.zeros(2)])
    if chance.random() < 0.3:
        return chance.choice([value[:-1], value[:0], value.ravel(), value.astype(np.int16), np.tile(value.T, 2).T])
    if value.dtype.kind == "f" and chance.random() < 0.6:
        value.flat[chance.randrange(value.size)] = chance.choice([np.nan, np.inf, -np.inf, 3e38, -9e14, 9e14])
        return value
    raw = value.reshape(-1).view(np.uint8)
    for _ in range(chance.choice([1, 8, 200])):
        raw[chance.randrange(raw.size)] = chance.randrange(256)
    return value


def test_no_changed_byte_and_no_cut_goes_unnoticed(tmp_path):
    data, path, chance = SAMPLE.read_bytes(), tmp_path / "a.snapshot", random.Random(1)
    for place in [*range(40), *chance.sample(range(len(data)), 100), len(data) - 1]:
        flipped = data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + data[place + 1 :]
        for content in (flipped, data[:place], data + data[: place + 1]):
            path.write_bytes(content)
            with pytest.raises(
                SceneError, match=r"a\.snapshot: (is damaged|isn't a snapshot|has format|the file is e)"
            ):
                read_snapshot(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (sealed(b"{}", version=3), r"format 3, which is newer than this version reads \(2\)\. Upgrade"),
        (sealed(b"{}")[:-5], "cut short"),
        (b"format = 1\n", "isn't a snapshot"),
        (sealed(b"[]"), "isn't a table"),
        (sealed(b"{}"), "its scene or its state is missing"),
        (sealed(b'{"a":' + b"[" * 17 + b"]" * 17 + b"}"), "nests more than 16 deep"),
        (sealed(b"[" * 100_000), "is damaged"),
        (sealed(b'{"a": {"$array": ["|O", [1], 0]}}'), "plain numbers"),
        (sealed(b'{"a": {"$array": ["<f4", [-1], 0]}}'), "plain numbers"),
        (sealed(b'{"a": {"$array": ["<f4", [1000000000000, 4], 0]}}'), "outside the file"),
    ],
    ids=range(10),
)
def test_what_is_wrong_is_named(content, message, tmp_path):
    (tmp_path / "a.snapshot").write_bytes(content)
    with pytest.raises(SceneError, match=message):
        read_snapshot(tmp_path / "a.snapshot")


@pytest.mark.parametrize(
    ("limit", "message"), [("container.SNAPSHOT_BYTES", "the limit is"), ("tree.INDEX_BYTES", "longer than")]
)
def test_limits(limit, message, monkeypatch, tmp_path):
    write_tree(tmp_path / "a.snapshot", read_tree(SAMPLE))
    monkeypatch.setattr(f"particles.formats.snapshot.{limit}", 100)
    for path in (SAMPLE, tmp_path / "a.snapshot"):
        with pytest.raises(SceneError, match=message):
            read_snapshot(path)


@pytest.mark.parametrize("name", ["../0-a.png", "0-/../../a", "0-..", "0-a\\b", "0-a:b", "", "0-a\n"])
def test_a_carried_file_stays_in_its_folder(name, tmp_path):
    write_tree(tmp_path / "a.snapshot", read_tree(SAMPLE) | {"files": {name: np.ones(4, np.uint8)}})
    with pytest.raises(SceneError, match="no plain name"):
        read_snapshot(tmp_path / "a.snapshot")
    assert [path.name for path in tmp_path.iterdir()] == ["a.snapshot"]


def test_a_mutated_index_is_read_or_refused(tmp_path):
    data, chance, refused = SAMPLE.read_bytes(), random.Random(2), 0
    length = struct.unpack_from("<Q", data, 16)[0]
    index, arrays = json.loads(data[32 : 32 + length]), data[32 + length : -32]
    for place in places(index):
        text = json.dumps(changed(index, place, lambda _: chance.choice([*ODDITIES, ...]))).encode()
        body = struct.pack("<12sIQQ", b"PARTICLESNAP", 1, len(text), len(text) + len(arrays) + 64) + text + arrays
        (tmp_path / "a.snapshot").write_bytes(body + hashlib.sha256(body).digest())
        try:
            read_snapshot(tmp_path / "a.snapshot", thorough=True)
        except SceneError:
            refused += 1
    assert refused > 10


@pytest.fixture
def taken(start, tmp_path):
    def take(scene):
        engine = start(scene)
        engine.step(3)
        write_snapshot(tmp_path / "a.snapshot", engine.scene, engine.save())
        return engine, read_tree(tmp_path / "a.snapshot")["state"]

    return take


def resume(engine, state):
    return Engine(engine.runtime, engine.prepared, Snapshot(Path("a.snapshot"), engine.scene, state).saved)


@pytest.mark.slow
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_mutated_state_runs_or_is_refused(solver, taken):
    (engine, state), chance, ran = taken(bundled(solver)), random.Random(3), 0
    everywhere = list(places(state))
    for _ in range(ROUNDS):
        with suppress(ParticlesError):
            resumed = resume(engine, changed(state, chance.choice(everywhere), lambda old: mutated(old, chance)))
            resumed.step(2)
            resumed.health(wait=True)
            points = read_points(resumed)
            assert len(points.state) == len(points.size)
            ran += 1
    assert 0 < ran < ROUNDS


def with_item(index, value):
    def change(array):
        array[index] = value
        return array

    return change


@pytest.mark.parametrize(
    ("solver", "place", "change"),
    [
        ("effects", "emitters.0.spawner.number", lambda _: 64),
        ("effects", "emitters.0.spawner.number", lambda _: 1),
        ("effects", "emitters.0.particles.velocity", lambda old: old[:-1]),
        ("effects", "emitters.1.particles.position", lambda old: old.astype(np.float16)),
        ("effects", "emitters.0.spawner.pose", lambda _: np.zeros(2)),
        ("effects", "emitters.0.head", lambda _: 2**31),
        ("effects", "emitters.0.newest_sample", lambda _: 32),
        ("effects", "emitters.0.spawner.owed", lambda _: 1e9),
        ("effects", "time", lambda _: -1e6),
        ("fluid", "capacity", lambda old: old // 2),
        ("fluid", "capacity", lambda old: 2**31),
        ("granular", "particles.id", with_item(0, 10**6)),
        ("granular", "particles.contacts", lambda old: old[:-1]),
        ("flock", "particles.id", lambda old: old * 0),
        ("nbody", "particles.position", with_item((0, 0), np.nan)),
    ],
)
def test_what_a_kernel_would_believe_is_checked(solver, place, change, taken):
    engine, state = taken(bundled(solver))
    with pytest.raises(SceneError, match=rf"a\.snapshot: is damaged: its '{solver}.{place.split('.')[0]}"):
        resume(engine, changed(state, ("systems", solver, *place.split(".")), change))
