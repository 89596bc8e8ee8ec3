import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import particles
from particles.errors import SceneError, SimulationWarning
from particles.formats.readers import fonts
from particles.formats.readers.lettering import TextStyle, draw_text, text_notices

HAN = "\u4e2d"


def bar_font(path, family, letters):
    """A font in which each letter is a bar, four times as wide as high."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 250), (1000, 250), (1000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "bar"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, letters), "bar"))
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "bar": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "bar": (1000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


@pytest.fixture(autouse=True)
def _own_fonts(tmp_path, monkeypatch):
    bar_font(tmp_path / "bars.TTF", "Bars", f"x{HAN}")
    (tmp_path / "damaged.ttf").write_text("not a font")
    monkeypatch.setattr(fonts, "font_folders", lambda: [tmp_path, tmp_path / "absent"])
    for remembering in (fonts.installed_fonts, fonts.font_with):
        remembering.cache_clear()
    yield
    for remembering in (fonts.installed_fonts, fonts.font_with):
        remembering.cache_clear()


def ink(text, font=None, **style):
    return draw_text(text, font, TextStyle(**style))[..., 3]


def test_installed_fonts_are_listed_and_found_by_name():
    assert {"Bars", "Roboto Bold"} <= fonts.installed_fonts().keys()
    assert ink("x", typeface="bars regular").shape == (64, 256)


def test_a_letter_that_the_font_lacks_comes_from_another():
    assert ink(HAN).shape == (64, 256)
    assert ink(f"H{HAN}").sum() == pytest.approx(ink("H").sum() + 64 * 256, rel=0.01)
    assert np.array_equal(ink("H", typeface="Bars"), ink("H"))
    assert not text_notices(f"H {HAN}\u200d\ufe0f", None, "")


def test_a_letter_that_no_font_has_is_left_out_and_named():
    assert np.array_equal(ink("H\u2603"), ink("H"))
    assert "U+2603 SNOWMAN" in text_notices("H\u2603", None, "")[0]
    with pytest.raises(SceneError, match="U\\+2603"):
        ink("\u2603")


@pytest.mark.parametrize(("align", "middle"), [("left", 128), ("center", 384), ("right", 640)])
def test_lines_are_aligned(align, middle):
    top = ink("x\nxxx", typeface="Bars", align=align)[0]
    assert np.flatnonzero(top).mean() + 0.5 == middle


def test_spacing_moves_letters_and_lines_apart():
    assert ink("AVA", letter_spacing=0.5).shape[1] == pytest.approx(ink("AVA").shape[1] + 256, abs=1)
    one, two, wide = (len(ink(text, line_spacing=by)) for text, by in (("H", 1), ("H\nH", 1), ("H\nH", 2)))
    assert wide - one == pytest.approx(2 * (two - one), abs=1)


def test_a_misspelt_typeface_gets_a_suggestion():
    assert np.array_equal(ink("H", typeface="Barz"), ink("H"))
    assert (
        "'Barz' isn't installed, so Roboto Bold stands in. Did you mean 'Bars'?" in text_notices("H", None, "Barz")[0]
    )


def test_a_scene_whose_font_is_missing_runs_saves_and_says_so(write, tmp_path):
    scene = particles.load_scene(write("a.toml", 'format = 2\n[[emitter]]\nshape = "text"\nfont = "gone.ttf"\n'))
    with pytest.warns(SimulationWarning, match="gone.ttf is missing"), particles.Simulation(scene) as sim:  # noqa: PT031
        sim.step(3)
        assert len(sim.read().id) == 50
        sim.save(tmp_path / "a.snapshot")
    assert particles.load_scene(tmp_path / "a.snapshot").emitter[0].font == scene.emitter[0].font
