"""A row for each key of a table: its label, its control, and buttons to animate and reset it."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from particles.scene.forces import Goal
from particles.scene.params import FAR, Model
from particles.ui import theme
from particles.ui.dialogs.files import FileDialog
from particles.ui.dialogs.queue import Dialogs
from particles.ui.editing import keys, relevance
from particles.ui.editing.bindings import binding_of
from particles.ui.editing.drops import suffixes_for
from particles.ui.editing.editor import Editor
from particles.ui.editing.forms import Field, fields_of, sections_of
from particles.ui.editing.numbers import brief
from particles.ui.panels import bound_rows
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic, entry, ramps, shapes

_POINTING_SECONDS = 1.5
_SCROLLING_FRAMES = 3
_LABEL = 104
_BUTTON = 16
_HEIGHTS = {"curve": ramps.CURVE_HEIGHT, "gradient": ramps.GRADIENT_HEIGHT}
_KEYABLE = ("number", "numbers", "color", "gradient")
_PROSE = ("text", "description")  # these get several lines
_PROSE_LINES = 3
_NEW_TABLES = {"hold": {"by": "noise", "range": -0.3, "sweep": 0.3}}  # where the defaults would show nothing
_FOLDED = ("Sprite", "Sub-emitter", "Range", "Drivers")  # sections that start shut, while all in them is at its default


class Inspector:
    def __init__(self, editor: Editor, dialogs: Dialogs) -> None:
        self._editor = editor
        self._dialogs = dialogs
        self._menu = bound_rows.RowMenu(editor)
        self._wanted, self._wanted_for = "", 0  # the path of a row to scroll to, and for how many more frames
        self._pointed_out = "", 0.0  # such a row, and until when it is lit

    def begin(self) -> None:
        """Call before a page's rows. A row is scrolled to over a few frames, while the page finds its size."""
        self._wanted_for = max(self._wanted_for - 1, 0)
        if self._editor.revealed:
            self._wanted, self._wanted_for, self._editor.revealed = self._editor.revealed, _SCROLLING_FRAMES, ""
            self._pointed_out = self._wanted, time.monotonic() + _POINTING_SECONDS

    @property
    def busy(self) -> bool:
        return time.monotonic() < self._pointed_out[1] + 0.1

    def table(self, path: str, model: Model) -> None:
        """Draw each key that currently applies, grouped by section."""
        for title, fields in sections_of(type(model)).items():
            fields = [field for field in fields if relevance.matters(field, model, self._editor.scene)]
            opened = title not in _FOLDED or any(getattr(model, field.key) != field.default for field in fields)
            unfold = any(self._is_wanted(f"{path}.{field.key}") for field in fields)
            if fields and (not title or basic.section(f"{path} {title}", title, opened=opened, unfold=unfold)):
                for field in fields:
                    if field.control == "table":
                        self._inner_table(f"{path}.{field.key}", field, getattr(model, field.key))
                    else:
                        self.row(f"{path}.{field.key}", field, getattr(model, field.key), model)
                        if remark := relevance.remark_on(f"{path}.{field.key}", self._editor.scene):
                            basic.small(remark, wrap=0)

    def page(self, scene: Model, names: tuple[str, ...]) -> None:
        """Draw some of the scene's top-level keys. Each table among them becomes a section."""
        for field in (fields_of(type(scene))[name] for name in names):
            value = getattr(scene, field.key)
            if not relevance.matters(field, scene, self._editor.scene):
                continue
            if field.control != "table":
                self.row(field.key, field, value, scene)
            elif basic.section(f"{field.key} section", field.label, unfold=self._is_wanted(field.key)):
                self._inner_table(field.key, field, value)

    def row(self, path: str, field: Field, value: Any, owner: Model) -> None:
        x, y = imgui.get_cursor_screen_pos()
        width = imgui.get_content_region_avail().x
        height = px(
            theme.FONT_SIZE * _PROSE_LINES + 7 if field.key in _PROSE else _HEIGHTS.get(field.control, theme.ROW)
        )
        wanted = self._point_out(path, field, height)
        needed = wanted or field.control == "points" or imgui.is_any_item_active()
        if not needed and not imgui.is_rect_visible((width, height)):
            imgui.dummy((width, height))
            return
        self._label(path, field, x, y)
        imgui.same_line(0, 0)
        room, bound = width - px(_LABEL) - 2 * px(_BUTTON), binding_of(self._editor.scene, path)
        if bound is None or not bound_rows.draw_meter(self._editor, path, bound, room):
            changed = self._control(path, field, value, owner, room)
            if changed is not None:
                self._editor.set(path, changed)
        pointed = imgui.is_mouse_hovering_rect((x, y), (x + width, y + height))
        pointed &= imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)
        if bound is None:
            self._buttons(path, field, value, pointed)
        else:
            bound_rows.draw_button(self._editor, path, bound, _BUTTON)
        share = max(imgui.get_mouse_pos().x - x - px(_LABEL), 0) / room  # a graph has its own use for a right click
        self._menu.draw(path, share if pointed and (not share or field.control not in _HEIGHTS) else None)

    def _is_wanted(self, path: str) -> bool:
        """Whether the row to scroll to is this one, or one in this table."""
        return bool(self._wanted_for) and f"{self._wanted}.".startswith(f"{path}.")

    def _point_out(self, path: str, field: Field, height: float) -> bool:
        """Light a revealed row, and return whether it is being scrolled to."""
        if path == self._pointed_out[0] and (left := self._pointed_out[1] - time.monotonic()) > 0:
            (x, y), glow = imgui.get_cursor_screen_pos(), theme.faded(theme.ACCENT, 0.3 * min(left, 1.0))
            corner = x + imgui.get_content_region_avail().x, y + height + 1
            imgui.get_window_draw_list().add_rect_filled((x, y - 1), corner, glow, px(4))
        if not (self._wanted_for and path == self._wanted):
            return False
        imgui.set_scroll_from_pos_y(imgui.get_cursor_screen_pos().y - imgui.get_window_pos().y + height / 2)
        if self._wanted_for == 1 and self._editor.types_in_revealed and field.control in ("number", "numbers"):
            entry.type_in_next()
        return True

    def _inner_table(self, path: str, field: Field, value: Model | None) -> None:
        """An optional one begins with a row that adds or removes it."""
        if field.optional:
            label = "Enabled" if path == field.key else "Own look" if field.key == "look" else field.label
            self._point_out(path, field, px(theme.ROW))
            self._label(path, replace(field, label=label), *imgui.get_cursor_screen_pos())
            imgui.same_line(0, 0)
            if basic.switch(path, value is not None):
                self._editor.set(path, _NEW_TABLES.get(field.key, {}) if value is None else None)
        if value is not None:
            self.table(path, value)

    def _label(self, path: str, field: Field, x: float, y: float) -> None:
        imgui.invisible_button(f"{path} label", (px(_LABEL), px(theme.ROW)))
        if basic.is_hinting():
            basic.hint(field.spec.help or field.label, _footnote(path, field))
        basic.put_text(field.label, x, y, px(_LABEL - 2), theme.LABEL)
        if field.control == "numbers" and field.spec.unit:
            used = imgui.calc_text_size(field.label).x + px(4)
            basic.put_text(field.spec.unit, x + used, y, max(px(_LABEL) - used, px(26)), theme.DIM)

    def _buttons(self, path: str, field: Field, value: Any, pointed: bool) -> None:
        editor = self._editor
        animated, altered = path in editor.animated, value != field.default
        if not (animated or altered or pointed):
            return
        imgui.push_font(None, theme.SMALL_SIZE)
        imgui.same_line(0, 0)
        if altered and not animated:
            if basic.icon_button(f"{path} reset", Icon.UNDO, "Reset", theme.DIM, width=_BUTTON):
                editor.set(path, field.default)
        else:
            imgui.dummy((px(_BUTTON), 1))
        if animated or (pointed and field.control in _KEYABLE and keys.can_animate(editor.scene, path)):
            imgui.same_line(0, 0)
            self._key_button(path, animated)
        imgui.pop_font()

    def _key_button(self, path: str, animated: bool) -> None:
        """The diamond is filled while the playhead is on one of the value's keys."""
        editor, (x, y) = self._editor, imgui.get_cursor_screen_pos()
        here = editor.key_here(path)
        tip = "Delete this key" if here else "Add a key here" if animated else "Animate it: add its first key here"
        pressed = basic.icon_button(f"{path} animate", "", tip, width=_BUTTON)
        color = theme.KEYED if animated else theme.LABEL
        basic.diamond(x + px(_BUTTON) / 2, y + px(theme.ROW) / 2, px(5), color, filled=bool(here))
        if pressed and here:
            editor.delete_keys([here])
        elif pressed:
            editor.animate(path)

    def _control(self, path: str, field: Field, value: Any, owner: Model, width: float) -> Any:
        match field.control:
            case "number" | "numbers":
                return self._numeric(path, field, value, width)
            case "switch":
                changed = basic.switch(path, value)
                imgui.same_line(0, 0)
                imgui.dummy((width - px(theme.ROW), 1))
                return not value if changed else None
            case "choice":  # one that isn't made is the scene's own
                return basic.choice(path, value or getattr(self._editor.scene, field.key, value), field.choices, width)
            case "text":
                return entry.text_box(path, value, width, lines=_PROSE_LINES if field.key in _PROSE else 1)
            case "color":
                return ramps.color(path, value, width) if value else _first_color(path, width, owner)
            case "curve":
                return ramps.curve(path, value, field.scale, width)
            case "gradient":
                return ramps.gradient(path, value, width)
            case "file":
                return self._file(path, field, value, owner, width)
        return self._listed(path, field, value, owner, width)

    def _listed(self, path: str, field: Field, value: Any, owner: Model, width: float) -> Any:
        if field.control == "typeface":
            return shapes.typeface(path, value, width)
        if field.control == "points":
            return shapes.points(path, value, field.scale, width)
        names = [other.name for other in self._editor.scene.emitter if other.name]
        names += [group.name for group in self._editor.scene.group if group.name and group.name not in names]
        if field.control == "names":
            return _names(path, value, names, width)
        return basic.choice(path, value, ["", *(name for name in names if name != dict(owner).get("name"))], width)

    def _numeric(self, path: str, field: Field, value: Any, width: float) -> Any:
        color, words = theme.KEYED if path in self._editor.animated else theme.TEXT, ""
        if value is None:
            value, words = self._placeholder(field)
            color = theme.DIM
        if field.control == "number":
            return entry.number(path, value, field.scale, width, color, words)
        changed = entry.numbers(path, value, field.scale, width, color, words)
        if changed and field.spec.widget == "interval" and changed[0] > changed[1]:  # one end pushes the other along
            return (changed[0],) * 2 if changed[0] != value[0] else (changed[1],) * 2
        return changed

    def _placeholder(self, field: Field) -> tuple[Any, str]:
        """For a key that isn't set, return the value that a drag starts from, and the text to show meanwhile."""
        if field.key == "count":
            return self._editor.controls.count, f"auto: {brief(self._editor.controls.count)}"
        if field.control == "numbers":
            return (-1.0 if field.key == "min" else 1.0,) * 3, "auto"
        return field.scale.value(0.5), "auto"

    def _file(self, path: str, field: Field, value: Path | None, owner: Model, width: float) -> None:
        x, y = imgui.get_cursor_screen_pos()
        if imgui.button(f"##{path}", (width, 0)):
            kind = field.key if field.key != "file" else getattr(owner, "shape", None) or getattr(owner, "kind", path)
            start = value or self._dialogs.folder
            self._dialogs.ask(FileDialog("Choose a file", start, suffixes_for(kind), partial(self._editor.set, path)))
        basic.hint(str(value or ""))
        words = f"{Icon.FOLDER}  {value.name if value else 'Choose…'}"
        basic.put_text(words, x + px(7), y, width - px(12), theme.TEXT if value else theme.DIM)


def _first_color(path: str, width: float, owner: Model) -> str | None:
    color = "#ffb050" if isinstance(owner, Goal) else "#10182c"  # a tint, or a background
    return color if imgui.button(f"Add a colour###{path}", (width, 0)) else None


def _names(path: str, value: tuple[str, ...], names: list[str], width: float) -> tuple[str, ...] | None:
    changed: tuple[str, ...] | None = None
    with basic.dropdown(path, ", ".join(value) or "all", width) as opened:
        if opened and basic.list_row(f"{path}=all", "all", not value):
            changed = ()
        for index, name in enumerate(names if opened else ()):
            if basic.list_row(f"{path}={index}", name, name in value):
                changed = tuple(other for other in names if (other in value) != (other == name))
    return changed


def _footnote(path: str, field: Field) -> str:
    low, high = field.spec.limits
    if field.control not in ("number", "numbers") or (low, high) == (-FAR, FAR):
        return f"{path}   {field.spec.unit}"
    return f"{path}   {brief(low)} to {brief(high)} {field.spec.unit}"
