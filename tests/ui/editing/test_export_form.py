from pathlib import Path

import pytest

from particles.app.renders import _request
from particles.capture.request import RenderRequest
from particles.scene.export import ExportSettings
from particles.scene.model import Scene
from particles.ui.editing.export_form import KINDS, ExportForm


def form_for(kind, one_shot=None):
    form = ExportForm()
    form.name, form.range, form.one_shot = "a.mp4", (1.0, 3.0), one_shot
    form.moment = 0.0 if kind.has_length else 1.0
    form.use(kind)
    return form


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.title)
def test_every_kind_gives_flags_that_its_command_takes_and_comes_back_from_the_scene(kind, tmp_path):
    if kind.title == "USD":
        pytest.importorskip("pxr")
    form = form_for(kind)
    form.camera_suffix, form.values["passes"], form.values["up"] = ".glb", ("depth",), "z"
    request = _request(tmp_path / form.name, form.flags(str(tmp_path / form.name)), [])
    if kind.is_picture:
        shot = request.shot()
        assert (shot.time_of(shot.frames[0]), request.write_camera) == (1, tmp_path / "a.camera.glb")
        assert len(shot.frames) == (2 * shot.fps if kind.has_length else 1)
    else:
        assert (request.start, request.seconds) == ((1, 2) if kind.has_length else (0, 1))
        assert request.up == (None if kind.title == "Particle table" else "z")
    preview = RenderRequest.of(Path("a.sheet.png"), **form.preview_flags()).shot()
    assert preview.time_of(preview.frames[0]) == 1

    again = ExportForm()
    again.take(ExportSettings(**form.settings(form.name)))
    assert (again.kind, again.settings(again.name)) == (kind, form.settings(form.name))


def test_settings_for_what_a_scene_has_lost_are_left_out():
    form = ExportForm()
    form.take(ExportSettings(file="a.usdc", seconds=1, liquid="both", grids=("fuel",)))
    assert {"liquid", "grids"} < form.flags("").keys()
    form.suit(Scene())
    assert not {"liquid", "grids"} & form.flags("").keys()


def test_a_flipbook_starts_ready_for_a_game_and_leaves_no_trace_in_a_video():
    sheet = next(kind for kind in KINDS if kind.is_sheet)
    flags = form_for(sheet, (0.0, 2.5)).flags("")
    assert [flags.get(key) for key in ("fit", "transparent", "loop", "frames", "seconds")] == [
        True,
        True,
        False,
        64,
        None,
    ]
    form = form_for(sheet)
    assert form.flags("")["loop"]
    form.use(KINDS[1])
    assert (form.name, form.flags("")) == ("a.webm", form_for(KINDS[1]).flags(""))
