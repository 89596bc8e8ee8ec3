"""The Render dialog: what to write, a preview of it, and then the progress."""

import os
from pathlib import Path
from typing import Any

import moderngl
from imgui_bundle import imgui

from particles.editing.document import Document
from particles.errors import ParticlesError
from particles.formats.flipbook import Cell
from particles.scene.edit import with_value
from particles.scene.export import ExportSettings
from particles.scene.spans import one_shot_span
from particles.text import encodable
from particles.ui import theme
from particles.ui.controls import RenderStatus
from particles.ui.dialogs.files import FileDialog, typed_path
from particles.ui.dialogs.geometry_rows import draw_geometry_rows
from particles.ui.dialogs.question import answer_buttons, pressed_enter
from particles.ui.dialogs.queue import Answer, Dialog, Dialogs, nothing
from particles.ui.dialogs.render_preview import RenderPreview
from particles.ui.dialogs.render_rows import draw_rows, label
from particles.ui.editing.editor import Editor
from particles.ui.editing.export_form import KINDS, ExportForm, OutputKind
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic

_USUAL_SECONDS, _USUAL_SHEET_SECONDS = 5.0, 2.0
_PREVIEW = 320  # its width, and its greatest height
_GAP = 16


class RenderDialog(Dialog):
    """The scene remembers its settings, once they are changed or used. Its times are seconds of the film."""

    title = "Render"
    width = 820.0

    def __init__(self, editor: Editor, dialogs: Dialogs, gl: moderngl.Context) -> None:
        self._editor, self._controls, self._dialogs = editor, editor.controls, dialogs
        self._form, self._preview = ExportForm(), RenderPreview(editor, gl)
        self._document: Document | None = None
        self._known: ExportSettings | None = None  # the scene's settings, as the form last saw or left them
        self._opened_with: object = None
        self._previewed: object = None  # the scene and the flags that the preview shows
        self._awaited: RenderStatus | None = None  # a job whose sheet is to be played
        self._coming: tuple[object, dict[str, Any]] = None, {}  # what it will show, and the form's flags for it
        self._fitted: Cell | None = None
        self._title = self._problem = self._outcome = ""
        self._offered = 0.0, 0.0
        self._replacing = self._watching = self._showing = False

    @property
    def playing(self) -> bool:
        return self._showing and self._preview.moving

    @property
    def fitted_cell(self) -> Cell | None:
        """What the last fitted sheet of this scene showed."""
        return self._fitted if self._controls.document is self._document else None

    def open(self) -> None:
        """The range follows the timeline's loop, whenever that has changed. A single moment starts as the present."""
        controls, scene = self._controls, self._editor.scene
        title = encodable(controls.document.title)
        if controls.document is not self._document:
            self._document, self._form, self._offered = controls.document, ExportForm(), (0.0, 0.0)
            self._known = self._fitted = self._awaited = None
            self._preview.close()
        form, offered = self._form, self._offered_range()
        form.one_shot = None if controls.playback.first_time else one_shot_span(scene)
        form.range, self._offered = form.range if offered == self._offered else offered, offered
        if form.kind.has_length:
            form.moment = round(max(controls.time - controls.playback.first_time, 0) / scene.time_scale, 2)
        if scene.export and scene.export != self._known:
            form.take(scene.export)
        elif form.name in ("", self._title + form.kind.suffixes[0]):  # an unchosen name follows Save as
            form.name = title + form.kind.suffixes[0]
        form.suit(scene)
        self._title, self._known, self._opened_with = title, scene.export, form.settings(form.name)
        self._problem, self._outcome, self._replacing = "", "", False
        self._watching = bool(self._running and not self._running.is_preview)
        self._dialogs.withdraw(self)
        self._dialogs.ask(self)
        self._showing = True

    def close(self) -> None:
        self._showing = False

    def release(self) -> None:
        self._preview.close()

    def draw(self) -> Answer | None:
        self._editor.attempt(self._take_result)
        job = self._controls.renders.job
        return self._progress(job) if job and self._watching else self._settings()

    @property
    def _running(self) -> RenderStatus | None:
        job = self._controls.renders.job
        return job if job and not job.finished else None

    @property
    def _path(self) -> Path:
        name = self._form.name.strip() or self._controls.document.title
        return typed_path(
            self._dialogs.folder, name if self._form.kind_for(name) else name + self._form.kind.suffixes[0]
        )

    @property
    def _wanted_preview(self) -> object:
        return vars(self._editor.scene) | {"export": None}, self._form.preview_flags()

    def _offered_range(self) -> tuple[float, float]:
        controls, scene = self._controls, self._editor.scene
        loop, first = controls.playback.loop.of(scene), controls.playback.first_time
        if not loop and (sound := controls.inputs.sound):
            loop = 0.0, (scene.timeline.sound_start + sound.duration) * scene.time_scale
        start, end = (round(max(time - first, 0) / scene.time_scale, 3) for time in loop or (0, 0))
        return (start, end) if end > start else (0.0, _USUAL_SECONDS)

    def _settings(self) -> Answer | None:
        form, tallest = self._form, imgui.get_io().display_size.y - px(150)
        typing = imgui.get_io().want_text_input or imgui.is_popup_open("", imgui.PopupFlags_.any_popup_id)
        before, side = form.settings(form.name), min(px(_PREVIEW), imgui.get_content_region_avail().x * 0.42)
        with basic.scrolling("form", tallest, width=imgui.get_content_region_avail().x - side - px(_GAP)):
            self._file_rows()
            draw_rows(form, self._editor.scene)
            draw_geometry_rows(form, self._editor.scene)
            self._remarks()
        imgui.same_line(0, px(_GAP))
        with basic.scrolling("preview", tallest):
            imgui.spacing()
            self._preview_pane(imgui.get_content_region_avail().x, min(side, tallest - px(84)))
        if form.settings(form.name) != before:
            self._problem, self._outcome, self._replacing = "", "", False
        if self._problem or self._outcome:
            color = theme.KEYED if self._replacing else theme.ERROR if self._problem else theme.GOOD
            basic.text(self._problem or self._outcome, color, wrap=0)
        previewing = bool(self._running and self._running.is_preview)
        action = "Replace" if self._replacing else "Render" if form.kind.is_picture else "Export"
        labels = action, "Stop preview" if previewing else "Preview", "Close"
        chosen = answer_buttons(labels, enter=pressed_enter() and not typing, escape=not typing)
        if chosen in ("Stop preview", "Close") and self._running and previewing:
            self._running.stop(keep=False)
        if chosen == "Close":
            return self._remember if form.settings(form.name) != self._opened_with else nothing
        if chosen in (labels[0], "Preview"):
            try:
                (self._start_preview if chosen == "Preview" else self._start)()
            except ParticlesError as error:
                self._problem, self._replacing = str(error), False
        return None

    def _file_rows(self) -> None:
        form = self._form
        if title := basic.choice("render format", form.kind.title, [kind.title for kind in KINDS], label("Format")):
            self._use(next(kind for kind in KINDS if kind.title == title))
        basic.hint(form.kind.about)
        imgui.set_next_item_width(label("File") - px(30))
        changed, form.name = imgui.input_text("##render file", form.name)
        basic.hint(str(self._path))
        if changed and (kind := form.kind_for(form.name)):
            self._use(kind, rename=False)
        imgui.same_line()
        if basic.icon_button("render browse", Icon.FOLDER, "Choose the file"):
            self._dialogs.ask(FileDialog("Render to", self._path, form.kind.suffixes, self._chosen, saving=True))

    def _use(self, kind: OutputKind, *, rename: bool = True) -> None:
        usual = {False: (0.0, _USUAL_SECONDS), True: (0.0, _USUAL_SHEET_SECONDS)}
        if self._form.range == usual[self._form.kind.is_sheet]:
            self._form.range = usual[kind.is_sheet]
        self._form.use(kind, rename=rename)

    def _remarks(self) -> None:
        if self._controls.navigation.moved:
            label("View")
            if basic.button("Use the view in the window"):
                self._editor.keep_view()
            imgui.same_line(0, px(8))
            basic.text("It differs from the scene's.", theme.KEYED)
        if self._controls.solo:
            basic.small("Every emitter is rendered, soloed or not.", theme.KEYED)
        imgui.dummy((1, px(4)))
        basic.small(self._form.kind.about, wrap=0)

    def _preview_pane(self, width: float, tallest: float) -> None:
        job, size = self._running, self._form.values["size"]
        self._preview.draw((width, min(tallest, max(width * size[1] / size[0], width / 2))), size, job)
        if job:
            _bar(job.share, width)
            basic.small(job.status, theme.LABEL, wrap=0)
        elif self._preview.flipbook and self._previewed != self._wanted_preview:
            basic.small("The scene or the settings have changed since.", theme.KEYED)

    def _chosen(self, path: Path) -> None:
        """The file dialog has asked about replacing it."""
        self._form.name, self._problem = encodable(str(path)), ""
        self._replacing = os.path.exists(path)  # noqa: PTH110

    def _remember(self) -> None:
        """Files are remembered from the scene's folder on, if they lie within it."""
        path, folder = self._path, self._dialogs.folder
        name = encodable((path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix())
        settings = self._form.settings(name)
        self._editor.change("Change the render settings", lambda scene: with_value(scene, "export", settings))
        self._known, self._opened_with = self._editor.scene.export, self._form.settings(self._form.name)

    def _start(self) -> None:
        renders, path, flags = self._controls.renders, self._path, self._form.flags(str(self._path))
        if not self._replacing and (existing := renders.replaced_by(path, **flags)):
            resumes = " If this same render was interrupted, it resumes." * self._form.kind.resumes
            self._problem, self._replacing = f"{existing.name} exists already. Replace it?{resumes}", True
            return
        renders.start(self._controls.document, path, **flags)
        self._remember()
        self._watching = True
        self._await_job()

    def _start_preview(self) -> None:
        self._controls.renders.preview(self._controls.document, **self._form.preview_flags())
        self._await_job()

    def _await_job(self) -> None:
        self._problem, self._outcome, self._replacing = "", "", False
        self._awaited, self._coming = self._controls.renders.job, (self._wanted_preview, self._form.flags(""))
        self._controls.paused = True  # so that the render has the device to itself

    def _take_result(self) -> None:
        if not ((job := self._awaited) and job.finished):
            return
        self._awaited, self._problem = None, job.status * job.failed
        if job.sheet:
            self._previewed, flags = self._coming
            self._preview.play(job.sheet, is_flipbook="frames" in flags)
            book = self._preview.flipbook
            self._fitted = book.cell if book and "frames" in flags and flags["fit"] else self._fitted
            self._outcome = job.status * (not job.is_preview)
            self._problem = job.warnings

    def _progress(self, job: RenderStatus) -> Answer | None:
        if job.finished:
            self._watching = False
            return None if job.failed or job.sheet else nothing  # a note says where it went
        width, size = imgui.get_content_region_avail().x, self._form.values["size"]
        if self._form.kind.is_picture:
            self._preview.draw((width, min(px(_PREVIEW), imgui.get_io().display_size.y - px(220))), size, job)
            imgui.spacing()
        basic.put_text(self._path.name, *basic.cursor(), width - px(50))
        basic.put_text(f"{job.share:.0%}", *basic.cursor(), width, theme.ACCENT, 1.0)
        imgui.dummy((width, px(theme.ROW)))
        _bar(job.share, width)
        basic.text(job.status, theme.LABEL, wrap=0)
        labels = "Keep working", *["Stop and keep"] * (not self._form.kind.is_sheet), "Cancel"
        chosen = answer_buttons(labels, enter=pressed_enter(), escape=False)
        if chosen in ("Stop and keep", "Cancel"):
            job.stop(keep=chosen != "Cancel")
        return nothing if chosen == "Keep working" or imgui.is_key_pressed(imgui.Key.escape, False) else None


def _bar(share: float, width: float) -> None:
    (x, y), draw = basic.cursor(), imgui.get_window_draw_list()
    draw.add_rect_filled((x, y + px(2)), (x + width, y + px(10)), theme.FIELD_HOVERED, px(4))
    draw.add_rect_filled((x, y + px(2)), (x + max(width * share, px(8)), y + px(10)), theme.ACCENT, px(4))
    imgui.dummy((width, px(14)))
