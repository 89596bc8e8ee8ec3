import os
from pathlib import Path

import pytest

from particles.editing import consent
from particles.editing.consent import consent_folder, is_remembered, remember
from particles.formats.load import load_scene
from particles.scene.model import Scene

TEXT = 'format = 1\n[[force]]\nkind = "code"\ncode = "drag = 7;"\n'


def with_code(*texts, **keys):
    return Scene(force=[{"kind": "code", "code": text, **keys} for text in texts])


def test_consent_is_for_exactly_the_code_of_a_trusted_scene():
    remember(with_code("drag = 7;"))
    assert not is_remembered(with_code("drag = 7;"))
    for scene in (with_code("drag = 7;"), with_code("drag = 8;"), Scene()):
        remember(scene.with_trust())
    assert is_remembered(with_code("drag = 7;", name="other", muted=True))
    others = [with_code("drag = 7; "), with_code("drag = 7;", "drag = 8;"), with_code("drag", " = 7;"), Scene()]
    assert not any(map(is_remembered, others))


def test_muted_code_cannot_ride_along():
    remember(with_code("drag = 7;").with_trust())
    assert not is_remembered(Scene(force=[*with_code("drag = 7;").force, *with_code("drag = 8;", muted=True).force]))


@pytest.mark.parametrize(
    "keys",
    [
        {"file": "a.cl"},
        *({"code": f'{words} "a.h"'} for words in ("#include", "%: /**/ import", "#inc\\\nlude", "??=inc??/ \r\nlude")),
    ],
)
def test_code_that_reads_another_file_is_never_remembered(keys):
    scene = Scene(force=[{"kind": "code", **keys}]).with_trust()
    remember(scene)
    assert (is_remembered(scene), consent_folder().exists()) == (False, False)


def test_only_the_window_uses_it(write, cli):
    file = write("a.toml", TEXT)
    remember(load_scene(file, trust=True))
    assert is_remembered(load_scene(file))
    assert load_scene(file).needs_trust
    result = cli("export", file, "--steps", 1, "-o", file.with_suffix(".csv"))
    assert (result.returncode, "--trust" in result.stderr) == (2, True)


def test_the_oldest_make_room_and_other_files_stay(monkeypatch):
    monkeypatch.setattr(consent, "MOST_CONSENTS", 3)
    consent_folder().mkdir(parents=True)
    (consent_folder() / "later.consent-2").touch()
    scenes = [with_code(f"drag = {number};").with_trust() for number in range(5)]
    for scene in scenes:
        for file in consent_folder().iterdir():
            os.utime(file, (0, file.stat().st_mtime - 10))
        remember(scene)
    assert list(map(is_remembered, scenes)) == [False, False, True, True, True]
    assert (consent_folder() / "later.consent-2").exists()


def test_a_damaged_store_grants_nothing_and_is_left_alone(caplog):
    consent_folder().parent.mkdir(parents=True)
    consent_folder().write_text("precious")
    scene = with_code("drag = 7;").with_trust()
    remember(scene)
    assert (is_remembered(scene), consent_folder().read_text()) == (False, "precious")
    assert "asked about this code again" in caplog.text


def test_the_sample_of_format_1_counts_but_not_from_the_working_folder(monkeypatch):
    samples = Path(__file__).parent / "samples"
    monkeypatch.setattr(consent, "consent_folder", lambda: samples / "consent-1")
    assert is_remembered(with_code("drag = 7;"))
    monkeypatch.chdir(samples)
    monkeypatch.setattr(consent, "consent_folder", lambda: Path("consent-1"))
    assert not is_remembered(with_code("drag = 7;"))
