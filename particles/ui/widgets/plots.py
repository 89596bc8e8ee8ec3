"""Small time plots without axes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from imgui_bundle import imgui, implot
from numpy.typing import NDArray

from particles.ui import theme
from particles.ui.theme import px
from particles.ui.widgets.basic import Point, put_text

Series = NDArray[np.float64]

_BARE = implot.Flags_.canvas_only | implot.Flags_.no_inputs | implot.Flags_.no_frame


def style_plots() -> None:
    style = implot.get_style()
    style.plot_padding, style.plot_border_size, style.plot_min_size = imgui.ImVec2(0, 0), 0.0, imgui.ImVec2(1, 1)


@contextmanager
def plot(name: str, height: float, across: Point, upward: Point, top: str, bottom: str = "") -> Iterator[bool]:
    """Yields whether it shows. `top` and `bottom` label the ends of the upward axis."""
    x, y = imgui.get_cursor_screen_pos()
    width = imgui.get_content_region_avail().x
    implot.push_style_color(implot.Col_.plot_bg, theme.PLOT_BACKGROUND)
    shows = implot.begin_plot(f"##{name}", (width, height), _BARE)
    if shows:
        implot.setup_axes("", "", implot.AxisFlags_.no_decorations, implot.AxisFlags_.no_decorations)
        implot.setup_axes_limits(*across, *upward, implot.Cond_.always)
    yield shows
    if shows:
        implot.end_plot()
    implot.pop_style_color()
    imgui.push_font(None, theme.SMALL_SIZE)
    for words, level in ((top, y), (bottom, y + height - px(14))):
        if words:  # on a plate, since the line may pass behind
            corner = x + imgui.calc_text_size(words).x + px(7), level + px(14)
            imgui.get_window_draw_list().add_rect_filled((x, level), corner, theme.PLOT_BACKGROUND)
            put_text(words, x + px(4), level - px(2), width, theme.DIM)
    imgui.pop_font()


def line(across: Series, values: Series, color: int) -> None:
    spec = implot.Spec()
    spec.line_color, spec.line_weight = imgui.color_convert_u32_to_float4(color), 1.25 * theme.current.scale
    implot.plot_line("##line", across, values, spec)


def stack(across: Series, layers: Sequence[tuple[Series, int]]) -> None:
    """Draw stacked areas. A value that wasn't measured counts as 0."""
    below, spec = np.zeros_like(across), implot.Spec()
    for values, color in layers:
        above = below + np.nan_to_num(values)
        spec.fill_color = imgui.color_convert_u32_to_float4(color)
        implot.plot_shaded(f"##{color}", across, below, above, spec)
        below = above
