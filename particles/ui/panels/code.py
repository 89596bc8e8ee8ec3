"""Live code: the editor for a `code` force, with faults marked at their lines, and its parameters as sliders."""

import time

from imgui_bundle import imgui
from imgui_bundle.imgui_color_text_edit import TextEditor

from particles.errors import SceneError
from particles.formats.code import Source, source_of, values_of
from particles.scene.edit import with_value
from particles.scene.forces import Code
from particles.scene.model import Scene
from particles.scene.params import Spec
from particles.text import encodable
from particles.ui import theme
from particles.ui.editing.editor import Editor
from particles.ui.editing.faults import faults_in
from particles.ui.editing.forms import Field, title_of
from particles.ui.editing.numbers import Scale
from particles.ui.panels.inspector import Inspector
from particles.ui.theme import Icon, packed, px
from particles.ui.widgets import basic
from particles.ui.widgets.code_box import draw_code_box, new_code_box

QUIET_SECONDS = 0.6  # after the last keystroke, before the code is tried

_GUIDE = "Set acceleration and drag from position, velocity, age, time and random."
_HEIGHT = 250
_FOOTER = 29


class CodePanel:
    """The code editor, shown while a code force is selected."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._box: TextEditor | None = None
        self._force: Code | None = None
        self._path = ""
        self._source = Source("", "", ())  # the last whose declarations could be read
        self._unreadable = ""
        self._given = ""  # the text as the scene has it
        self._seen = ""  # the text as the box last had it
        self._typed_at: float | None = None
        self.faults: dict[int, str] = {}

    @property
    def shows(self) -> bool:
        return self._force is not None

    @property
    def pending(self) -> bool:
        return self._typed_at is not None

    def commit(self) -> None:
        """Puts what was typed into the scene."""
        if self.pending:
            self._typed_at, self._given = None, self._seen
            self._editor.change("Edit the code", lambda scene: with_value(scene, f"{self._path}.code", self._seen))

    def follow(self) -> None:
        """Call on each frame before anything else can edit, so that typing is never lost or put in the wrong force."""
        if self._typed_at is not None:
            io = imgui.get_io()
            if time.monotonic() - self._typed_at > QUIET_SECONDS or io.key_ctrl or imgui.is_any_mouse_down():
                self.commit()
        selection = self._editor.selection
        force = self._editor.scene.force[selection[1]] if selection and selection[0] == "force" else None
        if not selection or not isinstance(force, Code):
            self._force, self._typed_at, self.faults = None, None, {}
        elif force is not self._force:
            self._take(force, f"force.{selection[1]}")

    def draw_parameters(self, inspector: Inspector, scene: Scene) -> None:
        """Draw a slider for each `// param` line. `scene` has its keyframes applied."""
        selection = self._editor.selection
        if not self._force or not selection or self._path != f"{selection[0]}.{selection[1]}":
            return
        if isinstance(force := scene.force[selection[1]], Code):
            values = values_of(force, self._source)
            for entry in self._source.parameters:
                spec = Spec(entry.help, slider=entry.slider)
                field = Field("", title_of(entry.name), "number", spec, entry.default, Scale.of(spec))
                inspector.row(f"{self._path}.values.{entry.name}", field, values[entry.name], force)

    def draw(self, left: float, right: float, bottom: float) -> float:
        """Return its top edge. Its height is fixed, so that the picture keeps its size while faults come and go."""
        if not self._force or not self._box:
            return bottom
        top = bottom - round(min(px(_HEIGHT), bottom / 2.6))
        with basic.dock("code", left, top, right, bottom):
            self._mark_faults(self._force, self._box)
            self._status(self._force)
            faults = [f"Line {line}: {words}" for line, words in list(self.faults.items())[:3]]
            width, room = imgui.get_content_region_avail()
            footer = sum(basic.text_size(words, width).y + px(3) for words in faults) or px(_FOOTER)
            draw_code_box(self._box, "source", max(room - footer, px(theme.ROW)))
            if not self._force.file and (text := self._box.get_text()) != self._seen:
                self._seen, self._typed_at = text, time.monotonic()
            for words in faults:
                basic.text(words, theme.ERROR, wrap=0)
            if not self.faults:
                basic.small(_GUIDE + "\nA slider:  // param NAME = DEFAULT [LEAST, MOST] help", wrap=0)
        return top

    def _take(self, force: Code, path: str) -> None:
        other = self._force is None or path != self._path
        self._force, self._path, self._unreadable, text = force, path, "", force.code
        try:
            self._source = source_of(force)
            text = self._source.text
        except SceneError as error:
            self._unreadable, text = str(error), "" if force.file else text
            self._source = Source("", "", ()) if other else self._source
        self._box = self._box or new_code_box()
        self._box.set_read_only_enabled(force.file is not None)
        if other or text != self._given:
            self._box.set_text(encodable(text))
            self._given, self._seen, self._typed_at, self.faults = text, self._box.get_text(), None, {}
            self._box.clear_markers()

    def _mark_faults(self, force: Code, box: TextEditor) -> None:
        problem = self._unreadable or self._editor.controls.problem
        origin = (force.file.name if force.file else force.name or "code") if self._unreadable else self._source.origin
        faults = faults_in(problem, origin, self._given) if problem else {}
        if faults != self.faults:
            self.faults = faults
            box.clear_markers()
            for line in faults:  # the words are shown under the box
                box.add_marker(line - 1, packed("#ff7b7250"), packed("#ff7b7230"), "", "")

    def _status(self, force: Code) -> None:
        controls = self._editor.controls
        x, y = imgui.get_cursor_screen_pos()
        width = imgui.get_content_region_avail().x
        if force.muted:
            words, color = "Muted", theme.DIM
        elif self.pending or controls.compiling:
            words, color = "Compiling…", theme.LABEL
        elif self.faults or controls.problem:
            words, color = f"{Icon.WARNING}  The last good version runs on", theme.ERROR
        else:
            words, color = f"{Icon.DONE}  Running", theme.GOOD
        used = basic.shortened(words, width)[1]
        title = f"{force.file.name} (edit the file; it reloads)" if force.file else force.name or "code"
        basic.put_text(title, x, y, width - used - px(10))
        basic.put_text(words, x, y, width, color, 1.0)
        imgui.dummy((width, px(theme.ROW)))
