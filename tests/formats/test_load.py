import re
from pathlib import Path

import pytest

from particles.errors import SceneError
from particles.formats.load import load_scene
from particles.formats.reference import PAGE, reference_page
from particles.formats.scene_file import bundled_scenes, dump_scene, read_scene_file, scene_from_text
from tests.scene.makers import obj, refusal

SAMPLE = Path(__file__).parents[1] / "scene/samples/format-1.toml"


def test_format_1_keeps_its_meaning():
    scene = load_scene(SAMPLE)
    rocket, spark = scene.emitter
    assert (scene.seed, scene.camera.distance, scene.mouse.strength) == (3, 6, 5)
    assert (rocket.shape, rocket.rate, rocket.lifetime, rocket.velocity) == ("disc", 10, (1, 1.5), (0, 9, 0))
    assert (scene.parent_of(spark), spark.look.color) == (rocket, ((0, "#ffffff"), (1, "#ff800000")))
    assert [item.kind for item in (*scene.force, *scene.collider)] == ["gravity", "code", "plane"]


@pytest.mark.parametrize("name", bundled_scenes())
def test_bundled_scenes_are_trusted_and_survive_saving(name):
    scene = load_scene(name)
    assert scene.trusted
    assert scene_from_text(dump_scene(scene), trust=True) == scene


def test_a_file_is_trusted_only_if_the_caller_says_so(write):
    assert (load_scene(SAMPLE).trusted, load_scene(SAMPLE, trust=True).trusted) == (False, True)
    assert "no such key" in refusal(load_scene, write("a.toml", "format = 1\n_trusted = true"))


def test_a_dump_has_only_what_differs_from_the_defaults():
    text = 'format = 2\n\n[[emitter]]\nlifetime = 3\n\n[emitter.look]\ncolor = "#ff0000"\n\n[[force]]\nkind = "drag"\n'
    assert dump_scene(scene_from_text(text + "strength = 1.0")) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scene_as_windows_saves_it(write, encoding):
    text = SAMPLE.read_text().replace("Sparks", "Étincelles")
    saved = text.replace("\n", "\r\n").replace("seed = 3", "seed\u00a0= 3").encode(encoding)
    assert load_scene(write("a.toml", saved)) == scene_from_text(text)


@pytest.mark.parametrize("spelling", [r'"art\users\tree.obj"', r'"art\\users\\tree.obj"', r"'art\users\tree.obj'"])
def test_backslashes_in_paths_part_folders(write, spelling):
    mesh = write("art/users/tree.obj", obj())
    scene = load_scene(write("a.toml", f'format = 1\n[[emitter]]\nshape = "mesh"\nfile = {spelling}\ntext = "a\\tb"'))
    assert (scene.emitter[0].file, scene.emitter[0].text) == (mesh, "a\tb")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("solvr = 'fluid'", ":2: solvr: there is no such key. Did you mean 'solver'?"),
        ("[[emitter]]\n[[emitter]]\nspread = 200", ":4: emitter.1.spread: must be from 0 to 180"),
        ("[[emitter]]\nspread = 'wide'", ':3: emitter.0.spread: must be a number, from 0 to 180 °, not "wide".'),
        ("[[emitter]]\nshape = 'spere'", "Did you mean 'sphere'?"),
        ("[[emitter]]\nposition = [1, 2]", ":3: emitter.0.position: must be [x, y, z]"),
        ("[[emitter]]\n[[emitter]]\n[emitter.look]\nsize = nan", ":5: emitter.1.look.size: must be a number"),
        ("[[emitter]]\ncolor = '#ffffff'", "Did you mean 'look.color'?"),
        ("[[emitter]]\n\nparent = 'x'", ":4: emitter.0.parent: no emitter is called 'x'."),
        ("[emitter]\nrate = 1", ":2: emitter: must be a list of tables, each headed [[emitter]]"),
        ("[camera]\nseed = 1", "Move it to the top of the file"),
        ("\ncamera = { fov = true }", ":3: camera.fov: must be a number, from 1 to 150 °, not true."),
        ("[[force]]\nkind = 'vortx'", ":3: force.0.kind: there is no force 'vortx'. Did you mean 'vortex'?"),
        ("[[force]]\noctaves = 2", 'kind "gravity" has no such key; it goes with kind = "curl"'),
        ("[[force]]\nkind = 'code'\ncode = '''\n[[force]]\n'''\nreach = 0", ":7: force.0.reach: must be from"),
        ("[[force]]\nkind = 'field'\nfile = 'none.npy'", ":4: force.0.file: "),
        ("solver = “fluid”", "curly quotes"),
        (
            "[[emitter]]\n# a\n\nvelocity = [\n1,2,3]\nlook.size = 1\nlook.size_curve = true",
            ":8: emitter.0.look.size_c",
        ),
        ("step = 0,01", "Write decimals with a point"),
        ("step = .5", "a digit on each side"),
        ("solver = fluid", "needs quotes"),
        ("seed = 1\nseed = 2\n", ":3: isn't valid TOML"),
        ("[camera]\ntarget = [1, 2,", "left open"),
        ("a = " + "[" * 5000, ":2: brackets or dotted keys go deeper than the limit of 16"),
        ("a." * 50_000 + "a = 1", "limit of 16"),
        ("seed = " + "9" * 5000, "thousands of digits"),
        ("[[force]]\n" * 1000, ":66: force.64: a scene can have at most 64"),
        ("#" * 2**22, "the limit is 4 MiB"),
    ],
    ids=lambda text: text[:25],
)
def test_a_mistake_is_named_by_line_key_and_remedy(write, body, expected):
    assert expected in refusal(load_scene, write("a.toml", f"format = 1\n{body}"))


def test_all_mistakes_are_listed_at_once_in_order_up_to_a_cap(write):
    lines = refusal(load_scene, write("a.toml", "format = 1\n" + "[[emitter]]\nrate = -1\n" * 30)).split("\n")
    assert [int(re.search(r":(\d+):", line)[1]) for line in lines[:-1]] == list(range(3, 43, 2))
    assert lines[-1] == "… and more."


def test_the_format_must_be_given_and_not_newer(write):
    assert refusal(load_scene, write("a.toml", "seed = 1")) == ":1: format: is missing. Begin with: format = 2"
    newer = refusal(load_scene, write("b.toml", "format = 3\nnew_key = 1"))
    assert "Upgrade" in newer
    assert "new_key" not in newer


def test_an_unknown_name_offers_the_file_that_was_meant(write, monkeypatch):
    monkeypatch.chdir(write("mine.toml", "format = 1").parent)
    with pytest.raises(SceneError, match=r"neither a bundled scene nor a file. Did you mean 'mine.toml'"):
        load_scene("mine")


def test_only_files_in_use_must_exist(write):
    text = "format = 1\n[[emitter]]\nfile = 'none.obj'\n[[collider]]\nkind = 'mesh'\nfile = 'none.obj'\nmuted = true"
    assert read_scene_file(write("a.toml", text), thorough=True).scene.emitter[0].shape == "point"


def test_the_reference_page_has_the_tables_of_each_kind_and_only_real_choices_and_limits():
    page = reference_page()
    assert all(f"## `[{table}]`" in page for table in ("force.mask", "force.animation", "collider.animation"))
    assert '"galaxy"' not in page.partition("## `[[group]]`")[0]
    assert "number, 0 to 1e36 |" in page


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / PAGE
    assert page.read_text(encoding="utf-8") == reference_page(), "run: python -m particles.formats.reference"
