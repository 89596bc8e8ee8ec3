import sys

import numpy as np
import pytest

from particles.errors import SceneError
from particles.formats.curves import curve_lines
from particles.formats.readers.svg import draw_svg, trace_svg
from particles.formats.surface import svg_surface

TWO_SQUARES = (
    '<rect x="10" y="10" width="20" height="20" fill="red"/><rect x="50" y="30" width="20" height="20" fill="#00f"/>'
)


def svg(body, head='xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"'):
    return f"<svg {head}>{body}</svg>"


@pytest.mark.parametrize(
    "content",
    [
        svg(TWO_SQUARES),
        svg(TWO_SQUARES, 'viewBox="0 0 100 100"'),
        svg(TWO_SQUARES, 'xmlns="http://www.w3.org/2000/svg" width="210mm" height="297mm" viewBox="0 0 210 297"'),
        ('<?xml version="1.0" encoding="UTF-16"?>\r\n' + svg(TWO_SQUARES)).encode("utf-16"),
    ],
)
def test_a_drawing_and_its_paths_are_cropped_and_line_up(write, content):
    path = write("a.svg", content)
    surface = svg_surface(path)
    places, red = surface.corners[:, 0, :2], surface.colors[:, 0, 0] > 0.5
    assert len(places) > 100_000
    assert places[red].mean(axis=0) == pytest.approx((-1 / 3, 1 / 6), abs=0.003)
    assert places[~red].mean(axis=0) == pytest.approx((1 / 3, -1 / 6), abs=0.003)
    first, second = trace_svg(path).lines
    assert first.closed
    assert second.points[:-1].mean(axis=0) == pytest.approx((1 / 3, -1 / 6, 0))


def test_paths_follow_transforms_and_arcs(write):
    body = '<g transform="scale(2 1)"><circle cx="20" cy="50" r="10"/></g><defs><path d="M0 0L99 99"/></defs>'
    ((x, y, _),) = (line.points.T for line in trace_svg(write("a.svg", svg(body))).lines)
    assert np.hypot(2 * x, 4 * y) == pytest.approx(1, abs=1e-3)


def test_a_black_logo_is_white_and_one_on_paper_is_found_by_darkness(write):
    assert (svg_surface(write("a.svg", svg('<circle cx="50" cy="50" r="20"/>'))).colors == 1).all()
    on_paper = write("b.svg", svg('<rect width="100" height="100" fill="white"/><circle cx="50" cy="50" r="20"/>'))
    assert np.abs(svg_surface(on_paper, "darkness").corners).max() == pytest.approx(0.2, abs=0.003)


def test_text_in_a_missing_font_is_still_drawn(write):
    assert draw_svg(write("a.svg", svg('<text y="50" font-size="40" font-family="Nowhere">Hi</text>')))[..., 3].any()


LAUGHS = "".join(f'<g id="g{n}">' + f'<use href="#g{n + 1}"/>' * 9 + "</g>" for n in range(12))


@pytest.mark.parametrize("read", [draw_svg, trace_svg])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (svg(TWO_SQUARES)[:90], "is damaged"),
        ("<html/>", "not an SVG"),
        (svg(""), "paints nothing|no paths"),
        (svg("<g>" * 5000 + "</g>" * 5000), "nests"),
        (svg(LAUGHS), "elements"),
    ],
    ids=["cut", "html", "empty", "deep", "multiplying"],
)
def test_bad_drawings_are_refused(write, read, content, cause):
    with pytest.raises(SceneError, match=f"a.svg: .*({cause})"):
        read(write("a.svg", content))


def test_a_smooth_curve_passes_through_its_points():
    turns = np.arange(8) * np.pi / 4
    points = tuple((np.cos(turn), np.sin(turn), 0.0) for turn in turns)
    (line,) = curve_lines(None, (*points, points[-1]), True, True)
    assert line.closed
    assert line.points[:-1:32] == pytest.approx(np.array(points))
    assert np.linalg.norm(line.points, axis=1) == pytest.approx(1, abs=0.002)


def test_a_missing_library_is_not_blamed_on_the_file(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    with pytest.raises(SceneError, match=r"the library that reads an SVG drawing can't be loaded .*pip install"):
        draw_svg(write("a.svg", svg(TWO_SQUARES)))
