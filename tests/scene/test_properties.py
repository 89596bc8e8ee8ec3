"""Any valid scene saves and loads unchanged; any damage to a file gives a result or the product's own error."""

import random
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from particles.editing import items
from particles.editing.revision import Revision
from particles.errors import SceneError
from particles.formats.load import load_scene
from particles.formats.readers.bodies import read_bodies
from particles.formats.readers.field import read_field
from particles.formats.scene_file import dump_scene, scene_from_text
from particles.formats.settings import apply_setting
from particles.formats.surface import mesh_surface, picture_surface
from particles.scene.edit import with_value, with_values
from particles.scene.schema import is_list_of_tables
from tests.scene.makers import CSV, CUBES, FGA, npy, npz, picture
from tests.scene.strategies import FOLDER, scenes, seeded, values

SAMPLE = (Path(__file__).parent / "samples/format-1.toml").read_text()
SAMPLES = {
    "a.toml": (load_scene, SAMPLE.encode()),
    "a.fga": (read_field, FGA.encode()),
    "field.npy": (read_field, npy(np.ones((2, 2, 2), np.float32))),
    "a.csv": (read_bodies, CSV.encode()),
    "a.npz": (read_bodies, npz(position=np.ones((2, 3)), mass=np.ones(2))),
    "bodies.ply": (read_bodies, CUBES["text.ply"]),
    "a.png": (picture_surface, picture(np.arange(64).reshape(4, 4, 4))),
    "a.jpg": (picture_surface, picture(np.arange(48).reshape(4, 4, 3), "JPEG")),
} | {name: (mesh_surface, content) for name, content in CUBES.items()}
WORDS = [
    *(b"nan", b"inf", b"-1", b"0", b"1e999", b"1e-320", b"9" * 20, b"9" * 400, b"true", b"null", b"1979-05-27"),
    *(b"[]", b"[[]]", b"{}", b"[{}]", b'""', b'"a"', b"[1, [2]]", b'"\\u0000"', b"\n", b"\xff", b"\x1b", b"", b"/"),
]


def mutated(content, rng):
    for _ in range(rng.choice((1, 1, 2, 4))):
        words = list(re.finditer(rb'(?<== ).+|"\w*"|[\w.-]+|.', content, re.DOTALL if rng.random() < 0.05 else 0))
        start, end = rng.choice(words).span() if words else (0, 0)
        other = rng.choice(words)[0] if words else b""
        patch = rng.choice([rng.choice(WORDS), rng.choice(WORDS), other, rng.randbytes(end - start)])
        content = content[:start] + patch + content[end:]
    return content


def check_damaged(read, path):
    try:
        result = read(path)
    except SceneError as error:
        message = str(error)
    else:
        assert all(np.isfinite(part).all() for part in vars(result).values() if isinstance(part, np.ndarray))
        return
    assert message.startswith(str(path))
    assert message.replace("\n", "").isprintable()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_result_or_our_own_error(write, name):
    read, content = SAMPLES[name]
    rng = random.Random(name)
    for number in range(400 if name == "a.toml" else 100):
        check_damaged(read, write(f"{number}-{name}", mutated(content, rng)))


@seeded(100)
@given(scenes(), st.sampled_from([None, FOLDER]))
def test_any_valid_scene_saves_and_loads_unchanged(scene, folder):
    assert scene_from_text(dump_scene(scene, folder), folder or Path()) == scene


@seeded(30)
@given(scenes())
def test_any_scene_can_be_written_over_any_layout(scene):
    revision = Revision.of_text(scene_from_text(SAMPLE), SAMPLE).edited(scene, "")
    assert scene_from_text(revision.text(FOLDER), FOLDER) == scene


def some_edit(draw, scene):
    table = draw(
        st.sampled_from([table for table in ("emitter", "force", "collider") if getattr(scene, table)] or [""])
    )
    index = draw(st.integers(0, len(getattr(scene, table, "?")) - 1))
    match draw(st.integers(0, 7)) if table else None:
        case 0:
            return items.remove_item(scene, table, index)
        case 1:
            return items.duplicate_item(scene, table, index)
        case 2:
            return items.rename_item(scene, table, index, draw(st.sampled_from(["", "a", "b.c", "0"])))
        case 3:
            return with_values(scene, **{table: getattr(scene, table)[::-1]})
        case 4 | 5:
            prefix, model = f"{table}.{index}.", getattr(scene, table)[index]
        case 6 if table == "emitter":
            prefix, model = f"emitter.{index}.look.", scene.emitter[index].look
        case _:
            prefix, model = draw(st.sampled_from([("", scene), ("camera.", scene.camera), ("mouse.", scene.mouse)]))
    key = draw(st.sampled_from([key for key in type(model).model_fields if not is_list_of_tables(type(model), key)]))
    return with_value(scene, prefix + key, draw(values(type(model), key)))


@seeded(80)
@given(st.data())
def test_any_edits_save_exactly_and_keep_the_comments_around_them(data):
    revision = Revision.of_text(scene_from_text(SAMPLE), SAMPLE)
    for _ in range(data.draw(st.integers(1, 6))):
        with suppress(SceneError):
            revision = revision.edited(some_edit(data.draw, revision.scene), "")
    text = revision.text(FOLDER)
    assert scene_from_text(text, FOLDER) == revision.scene
    assert all(comment in text for comment in ("# A scene in format 1", "# a dotted key", "# The end."))


def test_any_setting_gives_a_valid_scene_or_our_own_error():
    scene = scene_from_text(SAMPLE)
    paths = "format count force force.0 force.0.kind force.1.values force.1.values.a bounds.min.0 emitter.0.file"
    paths += " emitter.spark.look emitter.1.look.color.0.1 emitter.0.lifetime.1 keyframe.0.values keyframe.0.target"
    for path in paths.split():
        for word in WORDS:
            try:
                edited = apply_setting(scene, f"{path}={word.decode(errors='surrogateescape')}")
            except SceneError:
                continue
            assert scene_from_text(dump_scene(edited)) == edited
