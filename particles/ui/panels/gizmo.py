"""Handles in the view that move, turn and size the selected item, and outlines that show where items are."""

import math
from typing import Any

import numpy as np
from imgui_bundle import imgui, imguizmo

from particles.render.camera import View
from particles.scene.systems import feeds_volume
from particles.ui import theme
from particles.ui.area import Area
from particles.ui.editing import placement
from particles.ui.editing.editor import Editor
from particles.ui.theme import packed, px

_gizmo = imguizmo.im_guizmo
_OPERATIONS = {"move": _gizmo.OPERATION.translate, "turn": _gizmo.OPERATION.rotate, "size": _gizmo.OPERATION.scale}
_SNAPS = {"move": 0.25, "turn": 15.0, "size": 0.25}  # with Ctrl
_ARM = 90  # pixels
_OUTLINE = packed("#ffc15eb0")
_GAS_BOX = packed("#ffffff30")
_PICK = 12


class Gizmo:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._matrix = _gizmo.Matrix16()
        self._held: Any = None  # the item as it was when the drag began
        self._outlined: Any = None
        self._lines: list[placement.Points] = []
        self._area = Area(0, 0, 1, 1)
        self.has_mouse = False

    def draw(self, area: Area) -> None:
        editor, self._area, self.has_mouse = self._editor, area, False
        if _concerns_gas(editor):
            self._draw_lines(placement.gas_outline(editor.scene.gas), editor.controls.view, _GAS_BOX)
        if not editor.tool or not editor.selection:
            return
        table, index = editor.selection
        items, view = getattr(editor.scene_now, table), editor.controls.view
        if placement.is_placed(items[index]):
            self._outline(items[index], view)
            tool = editor.tool if placement.key_for(items[index], editor.tool) else "move"
            self._handles(f"{table}.{index}", items[index], tool, view)
        self._markers(table, items, index, view)

    def _handles(self, path: str, item: Any, tool: placement.Tool, view: View) -> None:
        io, area = imgui.get_io(), self._area
        _gizmo.begin_frame()
        _gizmo.set_orthographic(view.orthographic)
        _gizmo.set_rect(area.left, area.top, area.width, area.height)
        _gizmo.set_gizmo_size_clip_space(2 * px(_ARM) / max(area.width, area.height))
        style = _gizmo.get_style()
        style.translation_line_thickness = style.scale_line_thickness = style.rotation_line_thickness = px(3)
        style.translation_line_arrow_size = style.scale_line_circle_size = style.center_circle_size = px(6)
        if self._held is None or not _gizmo.is_using():
            self._matrix, self._held = _gizmo.Matrix16(placement.matrix_of(item)), item
        changed = _gizmo.manipulate(
            _gizmo.Matrix16(_nudged_view_matrix(view)),
            _gizmo.Matrix16(list(view.projection_matrix)),
            _OPERATIONS[tool],
            _gizmo.MODE.local if tool == "size" else _gizmo.MODE.world,
            self._matrix,
            snap=_gizmo.Matrix3([_SNAPS[tool]] * 3) if io.key_ctrl else None,
        )
        self.has_mouse = _gizmo.is_using() or _gizmo.is_over()
        matrix, key = [float(number) for number in self._matrix.values], placement.key_for(self._held, tool)
        if changed and key and all(map(math.isfinite, matrix)):
            self._editor.set(f"{path}.{key}", placement.value_from(self._held, key, matrix))

    def _outline(self, item: Any, view: View) -> None:
        if item is not self._outlined:
            self._outlined, self._lines = item, placement.outline(item)
        self._draw_lines(self._lines, view, _OUTLINE)

    def _draw_lines(self, lines: list[placement.Points], view: View, color: int) -> None:
        for line in lines:
            if points := _on_screen(line, view, self._area):
                imgui.get_background_draw_list().add_polyline(points, color, theme.current.scale, 0)

    def _markers(self, table: str, items: tuple[Any, ...], chosen: int, view: View) -> None:
        """Draw a marker for each other item on the page. A click on one selects it."""
        io = imgui.get_io()
        for index, item in enumerate(items):
            if (
                index != chosen
                and placement.is_placed(item)
                and (spot := _on_screen(np.array([item.position]), view, self._area))
            ):
                near = not (self.has_mouse or io.want_capture_mouse) and math.dist(spot[0], tuple(io.mouse_pos)) < px(
                    _PICK
                )
                imgui.get_background_draw_list().add_circle(spot[0], px(7 if near else 5), _OUTLINE, 0, px(2))
                if near and imgui.is_mouse_clicked(imgui.MouseButton_.left):
                    self._editor.select(table, index)


def _concerns_gas(editor: Editor) -> bool:
    """Whether the gas's box should show: while its settings are being changed, or one of its emitters is handled."""
    scene, selection = editor.scene, editor.selection
    if selection:
        return bool(editor.tool) and selection[0] == "emitter" and feeds_volume(scene, scene.emitter[selection[1]])
    return "gas" in editor.page.keys and imgui.get_io().want_capture_mouse


def _nudged_view_matrix(view: View) -> list[float]:
    """Moved by a third of a pixel. ImGuizmo can't pick a size handle whose axis is exactly square to the eye."""
    matrix, shift = list(view.view_matrix), view.distance / view.focal / 3
    matrix[12], matrix[13] = matrix[12] + shift, matrix[13] + shift
    return matrix


def _on_screen(points: placement.Points, view: View, area: Area) -> list[Any]:
    """Project points to the screen. Returns none if any of them is behind the camera."""
    rows = np.array(view.rows)
    seen = points @ rows[:, :3].T + rows[:, 3]
    if seen[:, 2].min() < view.near:
        return []
    focal = view.focal * area.height / view.size[1]
    slope, offset = view.foreshortening
    return list(map(tuple, (seen[:, :2] / (slope * seen[:, 2:] + offset) * (focal, -focal) + area.middle).tolist()))
