import pytest
from imgui_bundle import imgui

from particles.formats.readers.fonts import font_with
from particles.scene.edit import with_value
from particles.ui.letters import letters


def show(user, app, **emitter):
    app.document.edit(with_value(app.document.scene, "emitter", [emitter]), "Replace")
    user.settle()


def test_a_font_is_chosen_by_typing_part_of_its_name(user, app):
    show(user, app, shape="text")
    user.click("emitter.0.typeface")
    user.type("rob ital")
    user.click("emitter.0.typeface=Roboto Italic")
    assert app.document.scene.emitter[0].typeface == "Roboto Italic"


def test_a_curves_points_are_added_and_removed(user, app):
    show(user, app, shape="curve", points=[[0, 0, 0], [2, 4, 0]])
    user.click("emitter.0.points.0 add", "emitter.0.points.0 remove")
    assert app.document.scene.emitter[0].points == ((1, 2, 0), (2, 4, 0))


def test_the_overlay_borrows_a_letter_or_names_it(user, app):
    if not font_with("\u05d0"):
        pytest.skip("needs a font with Hebrew letters")
    show(user, app, shape="text", name="\u05d0\U0010fffd")
    user.wait(lambda: not letters.searching)
    user.frame(picture=True)
    assert letters.shown("\u05d0\U0010fffd") == "\u05d0[U+10FFFD]"
    assert imgui.get_io().fonts.fonts[0].is_glyph_in_font(0x05D0)


def test_dropped_logos_become_goals_that_follow_each_other(user, app, write):
    logo = write("logo.svg", '<svg viewBox="0 0 9 9"><path d="M0 0H9V3Z" fill="red"/></svg>')
    user.window.dropped.append(logo)
    user.settle()
    user.click("Gather on it")
    user.wait(lambda: app.document.scene.force)
    user.window.dropped.append(logo)  # the Forces page is open now, so nothing is asked
    user.wait(lambda: len(app.document.scene.force) == 4)
    scene = app.document.scene
    assert [(goal.file, goal.start) for goal in scene.force[2:]] == [(logo, 0.3), (logo, 4.3)]
    assert len(scene.emitter) == 1
