from pathlib import Path

import pytest

from particles.editing.items import duplicate_item, remove_item, rename_item
from particles.errors import InputError, SceneError
from particles.formats.load import load_scene
from particles.formats.settings import apply_setting
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.scene.paths import resolve, value_at
from particles.scene.quantities import parse_count, parse_size


@pytest.fixture(scope="module")
def scene():
    return load_scene(Path(__file__).parent / "samples/format-1.toml", trust=True)


def test_an_edit_shares_what_it_left_alone_and_keeps_trust(scene):
    edited = with_value(scene, "emitter.spark.look.size", 1)
    assert (edited.emitter[1].look.size, edited.trusted) == (1, True)
    assert edited.emitter[0] is scene.emitter[0]
    assert edited.camera is scene.camera


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("emitter.0.rate=2.5", 2.5),
        ("emitter.rocket.rate = 16M", 16e6),
        ("count=250k", 250_000),
        ("count=none", None),
        ("emitter.0.shape=ring", "ring"),
        ("emitter.0.hollow=true", True),
        ("emitter.0.position=1,2,3", (1, 2, 3)),
        ("emitter.0.position=[1, 2, 3]", (1, 2, 3)),
        ("emitter.0.position.1=-.5", -0.5),
        ("emitter.0.text=2026", "2026"),
        ("emitter.0.text=a=b # c", "a=b # c"),
        ('emitter.0.text="a\\nb"', "a\nb"),
        ("emitter.0.file=art\\tree.obj", Path("art/tree.obj").resolve()),
        ("emitter.0.palette=#FF0000,#00ff00", ((0, "#ff0000"), (1, "#00ff00"))),
        ("force.0.emitters=rocket,spark", ("rocket", "spark")),
        ("force.1.values.push=3", 3),
        ("bounds.min=-3,0,-3", (-3, 0, -3)),
    ],
)
def test_a_setting_takes_values_as_people_type_them(scene, setting, expected):
    edited = apply_setting(scene, setting)
    assert value_at(edited, resolve(edited, setting.partition("=")[0].strip())) == expected


def test_changing_a_kind_keeps_the_shared_keys(scene):
    force = apply_setting(scene, "force.0.kind=vortex").force[0]
    assert (type(force).__name__, force.name) == ("Vortex", "down")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("seed", "write PATH=VALUE"),
        ("camera.fvo=1", "Did you mean 'fov'"),
        ("force.7.strength=1", "no item '7'"),
        ("emitter.0.spread=181", "emitter.0.spread: must be from 0 to 180"),
        ("emitter.1.look.size=big", "emitter.1.look.size: must be a number"),
        ("force.0.kind=vortx", "Did you mean 'vortex'"),
    ],
)
def test_a_bad_setting_names_itself_and_the_remedy(scene, setting, message):
    with pytest.raises(SceneError, match=f"^--set .*{message}"):
        apply_setting(scene, setting)


def test_counts_and_sizes():
    spellings = ["250000", "250,000", "250_000", "250k", "250 K", "0.25M", "2.5e5", ".00025G"]
    assert {parse_count(text) for text in spellings} == {250_000}
    assert {parse_size(text) for text in ("1920x1080", "1920 X 1080", "1920×1080")} == {(1920, 1080)}


@pytest.mark.parametrize(
    "text", ["", "0", "-5", "1.5", "1,5M", "5G", "1e99", "nan", "1x", "0x0", "99999x20", "9" * 5000]
)
@pytest.mark.parametrize("parse", [parse_count, parse_size])
def test_bad_counts_and_sizes_show_an_example(parse, text):
    with pytest.raises(InputError, match="as in"):
        parse(text)


def test_references_follow_a_rename(scene):
    edited = with_value(scene, "keyframe.0.target", "emitter.spark.scatter")
    edited = rename_item(rename_item(edited, "emitter", 0, "shell"), "emitter", 1, "star")
    assert (edited.emitter[1].parent, edited.force[1].emitters) == ("shell", ("star",))
    assert edited.keyframe[0].target == "emitter.star.scatter"


def test_a_duplicate_gets_its_own_name_and_keyframes_stay_on_target(scene):
    edited = duplicate_item(scene, "emitter", 0)
    assert [emitter.name for emitter in edited.emitter] == ["rocket", "rocket 2", "spark"]
    assert edited.keyframe[0].target == "emitter.2.scatter"


def test_what_depended_on_a_deleted_emitter_is_muted_or_goes(scene):
    orphan = remove_item(scene, "emitter", 0).emitter[0]
    assert (orphan.parent, orphan.muted) == ("", True)
    edited = remove_item(with_value(scene, "force.0.emitters", ["spark"]), "emitter", 1)
    assert (edited.force[0].muted, edited.keyframe) == (True, ())


def test_naming_an_emitter_adopts_nobody():
    scene = rename_item(Scene(emitter=[{}, {}]), "emitter", 0, "first")
    assert [(emitter.name, emitter.parent) for emitter in scene.emitter] == [("first", ""), ("", "")]


def test_keyframes_cannot_move_the_size_of_grains():
    with pytest.raises(SceneError, match="keyframes can't move this"):
        with_value(Scene(solver="granular"), "keyframe", [{"target": "granular.radius", "values": [0.01]}])
