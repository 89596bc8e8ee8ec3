"""The Render dialog: what to write, and then the render's progress."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from particles.editing.document import Document
from particles.errors import ParticlesError
from particles.text import counted, encodable
from particles.ui import theme
from particles.ui.controls import RenderStatus
from particles.ui.dialogs.files import FileDialog, typed_path
from particles.ui.dialogs.question import answer_buttons, pressed_enter
from particles.ui.dialogs.queue import Answer, Dialog, Dialogs, nothing
from particles.ui.editing.editor import Editor
from particles.ui.editing.numbers import Scale
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic, entry


@dataclass(frozen=True)
class _Format:
    title: str
    suffix: str
    size: tuple[int, int] = (1920, 1080)  # what it starts with
    rate: str = "60"
    has_alpha: bool = True
    has_length: bool = True
    has_sound: bool = False


_FORMATS = (
    _Format("MP4 video", ".mp4", has_alpha=False, has_sound=True),
    _Format("WebM video", ".webm", has_sound=True),
    _Format("GIF", ".gif", (640, 360), "25"),
    _Format("PNG sequence", ".png"),
    _Format("PNG still", ".png", has_length=False),
    _Format("Sprite sheet", ".sheet.png", (256, 256), "32"),
)
_SIZES = {
    "HD": (1280, 720),
    "Full HD": (1920, 1080),
    "4K": (3840, 2160),
    "Square": (1080, 1080),
    "Upright": (1080, 1920),
}
_RATES = ("23.976", "24", "25", "29.97", "30", "32", "50", "59.94", "60", "120")
_QUALITIES = {"Standard": (1, 1), "Smooth edges": (2, 1), "Motion blur": (1, 8), "Smooth edges and motion blur": (2, 8)}
_PIXELS = Scale(16, 3840, (1, 16384), whole=True, unit="px")
_SECONDS = Scale(0, 30, (0, 1e6), unit="s")
_USUAL_SECONDS = 5.0
_LABEL = 92
_BOX = 96


class RenderDialog(Dialog):
    """It keeps its settings from one render to the next. Its times are seconds of the film."""

    title = "Render"
    width = 500.0

    def __init__(self, editor: Editor, dialogs: Dialogs) -> None:
        self._editor, self._controls, self._dialogs = editor, editor.controls, dialogs
        self._document: Document | None = None
        self._format = _FORMATS[0]
        self._size, self._rate, self._quality = self._format.size, self._format.rate, "Standard"
        self._name = self._title = self._problem = ""
        self._range = self._offered = 0.0, 0.0
        self._transparent = self._mute = False
        self._replacing = self._watching = False

    def open(self) -> None:
        """The range follows the timeline's loop, whenever that has changed."""
        controls, scene = self._controls, self._editor.scene
        title = encodable(controls.document.title)
        if controls.document is not self._document:
            self._document, self._offered, self._mute, self._name = controls.document, (0.0, 0.0), False, ""
        if self._name in ("", self._title + self._format.suffix):  # a name that the user hasn't chosen follows Save as
            self._name = title + self._format.suffix
        self._title = title
        loop, first = controls.playback.loop.of(scene), controls.playback.first_time
        if not loop and (sound := controls.inputs.sound):
            loop = 0.0, (scene.timeline.sound_start + sound.duration) * scene.time_scale
        start, end = (round(max(time - first, 0) / scene.time_scale, 3) for time in loop or (0, 0))
        offered = (start, end) if end > start else (0.0, _USUAL_SECONDS)
        self._range, self._offered = self._range if offered == self._offered else offered, offered
        self._problem, self._replacing = "", False
        self._watching = bool(controls.renders.job and not controls.renders.job.finished)
        self._dialogs.withdraw(self)
        self._dialogs.ask(self)

    def draw(self) -> Answer | None:
        job = self._controls.renders.job
        return self._progress(job) if job and self._watching else self._form()

    def _form(self) -> Answer | None:
        typing, before = (
            imgui.get_io().want_text_input or imgui.is_popup_open("", imgui.PopupFlags_.any_popup_id),
            self._name,
        )
        with basic.scrolling("form", imgui.get_io().display_size.y - px(150)):
            self._file_rows()
            self._picture_rows()
            self._time_rows()
            self._sound_row()
            self._remarks()
        if self._name != before:
            self._problem, self._replacing = "", False
        if self._problem:
            basic.text(self._problem, theme.KEYED if self._replacing else theme.ERROR, wrap=0)
        labels = "Replace" if self._replacing else "Render", "Close"
        label = answer_buttons(labels, enter=pressed_enter() and not typing, escape=not typing)
        if label == labels[0]:
            self._start()
        return nothing if label == "Close" else None

    def _file_rows(self) -> None:
        width = _label("Format")
        if title := basic.choice("render format", self._format.title, [kind.title for kind in _FORMATS], width):
            self._use(next(kind for kind in _FORMATS if kind.title == title))
        imgui.set_next_item_width(_label("File") - px(30))
        changed, self._name = imgui.input_text("##render file", self._name)
        basic.hint(str(self._path))
        if changed and (kind := self._format_of(self._name)):
            self._use(kind, rename=False)
        imgui.same_line()
        if basic.icon_button("render browse", Icon.FOLDER, "Choose the file"):
            self._dialogs.ask(FileDialog("Render to", self._path, (self._format.suffix,), self._chosen, saving=True))

    def _picture_rows(self) -> None:
        rest = _label("Frame size" if self._format.suffix == ".sheet.png" else "Size") - 2 * px(_BOX + 4)
        for index, side in enumerate(("width", "height")):
            if (pixels := entry.number(f"render {side}", self._size[index], _PIXELS, px(_BOX), bar=False)) is not None:
                self._size = (int(pixels), self._size[1]) if index == 0 else (self._size[0], int(pixels))
            imgui.same_line()
        preset = next((name for name, size in _SIZES.items() if size == self._size), "Custom")
        if chosen := basic.choice("render size", preset, list(_SIZES), rest):
            self._size = _SIZES[chosen]
        self._quality = (
            basic.choice("render quality", self._quality, list(_QUALITIES), _label("Quality")) or self._quality
        )
        if self._format.has_alpha:
            _label("Transparent")
            self._transparent ^= basic.switch("render transparent", self._transparent)

    def _time_rows(self) -> None:
        (start, end), has_length = self._range, self._format.has_length
        _label("Range" if has_length else "Moment")
        if (time := entry.number("render from", start, _SECONDS, px(_BOX), bar=False)) is not None:
            self._range = time, end if end > time else time + end - start
        if not has_length:
            return
        imgui.same_line()
        if (time := entry.number("render to", end, _SECONDS, px(_BOX), bar=False)) is not None:
            self._range = start, time
        imgui.same_line(0, px(11))
        imgui.align_text_to_frame_padding()
        basic.text(counted(max(round((end - start) * float(self._rate)), 0), "frame"), theme.DIM)
        _label("Frame rate")
        self._rate = basic.choice("render rate", self._rate, _RATES, px(_BOX)) or self._rate

    def _sound_row(self) -> None:
        if not ((sound := self._editor.scene.timeline.sound) and self._format.has_length):
            return
        width = _label("Sound")
        if self._format.has_sound:
            self._mute ^= basic.switch("render sound", not self._mute)
            imgui.same_line(0, px(8))
        words = encodable(sound.name) if self._format.has_sound else "Only MP4 and WebM carry it."
        basic.put_text(words, *basic.cursor(), width - px(40), theme.DIM)
        imgui.dummy((1, px(theme.ROW)))

    def _remarks(self) -> None:
        if self._controls.navigation.moved:
            _label("Camera")
            if basic.button("Use the view in the window"):
                self._editor.keep_view()
            imgui.same_line(0, px(8))
            basic.text("It differs from the scene's.", theme.KEYED)
        if self._controls.solo:
            basic.small("Every emitter is rendered, soloed or not.", theme.KEYED)

    @property
    def _path(self) -> Path:
        name = self._name.strip() or self._controls.document.title
        return typed_path(self._dialogs.folder, name if self._format_of(name) else name + self._format.suffix)

    def _format_of(self, name: str) -> _Format | None:
        fitting = (kind for kind in (self._format, *_FORMATS) if name.lower().endswith(kind.suffix))
        return max(fitting, key=lambda kind: len(kind.suffix), default=None)

    def _use(self, kind: _Format, *, rename: bool = True) -> None:
        """A size or rate that the user has changed stays."""
        old, self._format = self._format, kind
        self._size = kind.size if self._size == old.size else self._size
        self._rate = kind.rate if self._rate == old.rate else self._rate
        if rename:
            self._name = self._name.removesuffix(old.suffix) + kind.suffix

    def _chosen(self, path: Path) -> None:
        """The file dialog has asked about replacing it."""
        self._name, self._problem, self._replacing = encodable(str(path)), "", os.path.exists(path)  # noqa: PTH110

    def _start(self) -> None:
        (start, end), (supersample, blur) = self._range, _QUALITIES[self._quality]
        flags: dict[str, Any] = {
            "size": "x".join(map(str, self._size)),
            "fps": self._rate,
            "start": start,
            "seconds": round(end - start, 6) if self._format.has_length else None,
            "supersample": supersample,
            "motion_blur": blur,
            "transparent": self._transparent and self._format.has_alpha,
            "mute": self._mute and self._format.has_sound,
        }
        try:
            if not self._replacing and (existing := self._controls.renders.replaced_by(self._path, **flags)):
                self._problem, self._replacing = f"{existing.name} exists already. Replace it?", True
                return
            self._controls.renders.start(self._controls.document, self._path, **flags)
        except ParticlesError as error:
            self._problem, self._replacing = str(error), False
        else:
            self._problem, self._replacing, self._watching = "", False, True
            self._controls.paused = True  # so that the render has the device to itself

    def _progress(self, job: RenderStatus) -> Answer | None:
        if job.finished:
            self._problem, self._watching = job.status * job.failed, False
            return None if job.failed else nothing  # a note says where it went
        (x, y), width, draw = (
            imgui.get_cursor_screen_pos(),
            imgui.get_content_region_avail().x,
            imgui.get_window_draw_list(),
        )
        basic.put_text(self._path.name, x, y, width - px(50))
        basic.put_text(f"{job.share:.0%}", x, y, width, theme.ACCENT, 1.0)
        draw.add_rect_filled((x, y + px(26)), (x + width, y + px(34)), theme.FIELD_HOVERED, px(4))
        draw.add_rect_filled((x, y + px(26)), (x + max(width * job.share, px(8)), y + px(34)), theme.ACCENT, px(4))
        imgui.dummy((width, px(39)))
        basic.text(job.status, theme.LABEL, wrap=0)
        label = answer_buttons(("Keep working", "Stop and keep", "Cancel"), enter=pressed_enter(), escape=False)
        if label in ("Stop and keep", "Cancel"):
            job.stop(keep=label != "Cancel")
        return nothing if label == "Keep working" or imgui.is_key_pressed(imgui.Key.escape, False) else None


def _label(words: str) -> float:
    """Begin a row, and return the width that is left for its controls."""
    imgui.spacing()
    basic.put_text(words, *basic.cursor(), px(_LABEL), theme.LABEL)
    imgui.dummy((px(_LABEL), px(theme.ROW)))
    imgui.same_line(0, 0)
    return imgui.get_content_region_avail().x
