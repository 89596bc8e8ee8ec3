"""The Render dialog's rows for 3-D files."""

import pytest

from particles.app.renders import _request
from particles.formats.load import load_scene
from particles.ui.editing.export_form import KINDS


def choose(user, app, scene, title):
    app.document.edit(load_scene(scene), "Open")
    user.click("render", "render format", f"render format={[kind.title for kind in KINDS].index(title)}")


def exported(user, app):
    user.click("Export")
    ((path, flags),) = app.renders.started
    request = _request(path, flags, [])
    request.schedule(app.document.scene)
    return request


def test_a_liquids_form_and_detail_are_exported_and_remembered(user, app):
    pytest.importorskip("pxr")
    choose(user, app, "dam-break", "USD")
    assert "render grids fuel" not in user.places
    user.click("render liquid", "render liquid=3")
    user.fill("render detail", "3")
    request, remembered = exported(user, app), app.document.scene.export
    assert (request.liquid, request.detail) == (remembered.liquid, remembered.detail) == ("both", 3)


def test_grids_are_ticked_and_the_last_one_stays(user, app):
    choose(user, app, "explosion", "OpenVDB sequence")
    user.click(*(f"render grids {name}" for name in ("velocity", "color", "density", "temperature", "fuel")))
    assert exported(user, app).grid_names == app.document.scene.export.grids == ("temperature", "fuel")


def test_a_fields_box_starts_as_the_gass_own(user, app):
    choose(user, app, "bonfire", "Vector field")
    user.click("render own box")
    user.fill("render box to.1", "7")
    user.fill("render samples", "32")
    request, gas = exported(user, app), app.document.scene.gas
    assert (request.resolution, request.corners) == (32, (gas.min, (gas.max[0], 7, gas.max[2])))
    assert request.is_of_gas(app.document.scene)
