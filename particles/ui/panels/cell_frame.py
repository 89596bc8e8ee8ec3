"""The outline, over the scene, of what a flipbook's cell shows."""

import numpy as np
from imgui_bundle import imgui

from particles.formats.flipbook import Cell
from particles.render.camera import View
from particles.render.framing import cell_of
from particles.scene.export import PICTURE_FORMATS, SHEET, picture_suffix
from particles.ui import theme
from particles.ui.area import Area
from particles.ui.editing.editor import Editor
from particles.ui.theme import packed, px

_OUTLINE, _OUTSIDE = packed("#62b4ffa0"), packed("#00000078")


def draw_cell_frame(editor: Editor, area: Area, fitted: Cell | None) -> None:
    """Only for a scene that is written out as a sheet. `fitted` is the cell that --fit last found, if it has run."""
    settings, controls = editor.scene.export, editor.controls
    if not settings or picture_suffix(settings.file) != SHEET:
        return
    size, scene = settings.size or PICTURE_FORMATS[SHEET].size, editor.scene_now
    is_fitted = bool(settings.fit and fitted and fitted.pixels == size)
    cell = fitted if fitted and is_fitted else cell_of(View.of(scene.camera, controls.time / scene.time_scale, size))
    corners = _corners_on_screen(cell, controls.view, area)
    if not corners or (scene.camera.file and not is_fitted):
        return
    draw = imgui.get_background_draw_list()
    draw.push_clip_rect((area.left, area.top), (area.right, area.bottom))
    (left, _), (right, bottom) = np.min(corners, axis=0), np.max(corners, axis=0)
    if not (settings.fit or controls.navigation.moved):
        draw.add_rect_filled((area.left, area.top), (left, area.bottom), _OUTSIDE)
        draw.add_rect_filled((right, area.top), (area.right, area.bottom), _OUTSIDE)
    draw.add_quad(corners[0], corners[1], corners[2], corners[3], _OUTLINE, px(1))
    remark = ", as last fitted" if is_fitted else ", before fitting" if settings.fit else ""
    place = max(left, area.left) + px(7), min(bottom, area.bottom) - px(22)
    draw.add_text(place, theme.ACCENT, f"Cell {size[0]} × {size[1]}{remark}")
    draw.pop_clip_rect()


def _corners_on_screen(cell: Cell, view: View, area: Area) -> list[tuple[float, float]]:
    """None of them, if one lies behind the camera."""
    sides = np.array([cell.right, cell.up]) * np.array(cell.metres)[:, None] / 2
    corners = cell.centre + np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)]) @ sides
    seen = np.column_stack([corners, np.ones(4)]) @ np.array(view.rows).T
    if seen[:, 2].min() < view.near:
        return []
    slope, base = view.foreshortening
    scales = view.focal / (slope * seen[:, 2:] + base) * area.height / view.size[1]
    return [(x, y) for x, y in (area.middle + seen[:, :2] * scales * (1, -1)).tolist()]
