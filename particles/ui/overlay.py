"""The overlay: it turns input into edits and requests, and lays the panels out around the scene."""

import time
from functools import partial

from imgui_bundle import imgui

from particles.text import encodable
from particles.ui import theme
from particles.ui.area import Area
from particles.ui.commands import Command, build_commands, pressed
from particles.ui.controls import Controls
from particles.ui.dialogs.help import Help
from particles.ui.dialogs.queue import Dialogs
from particles.ui.dialogs.render import RenderDialog
from particles.ui.editing.editor import Editor
from particles.ui.imgui_context import ImguiContext, OverlayWindow
from particles.ui.mouse import GESTURES, MouseInput
from particles.ui.panels import notices
from particles.ui.panels.bindings import live_states
from particles.ui.panels.cell_frame import draw_cell_frame
from particles.ui.panels.code import CodePanel
from particles.ui.panels.finder import Finder
from particles.ui.panels.gallery import Gallery
from particles.ui.panels.gizmo import Gizmo
from particles.ui.panels.monitor import Monitor
from particles.ui.panels.sidebar import Sidebar
from particles.ui.panels.toolbar import Toolbar
from particles.ui.theme import Icon, px
from particles.ui.timeline.panel import TimelinePanel
from particles.ui.toolkit import glfw
from particles.ui.workflow import Workflow

_SETTLING_FRAMES = 4  # panels find their size a frame or two after a change
_SETTLING_SECONDS = 0.6  # and a tooltip appears this long after the last input
_MOST_PASSES = 16  # Dear ImGui takes quick input a piece a pass, so typing would lag behind a slow scene
_ROOMY = 900  # a window's height, from which the code editor and the timeline's lanes both fit
_ZOOM_STEP = 1.15
_ANY_POPUP = imgui.PopupFlags_.any_popup


class Overlay:
    """Call `update` after the window's `poll`, and `draw` over the finished picture."""

    def __init__(self, window: OverlayWindow, controls: Controls, *, visible: bool = True) -> None:
        self.visible = visible
        self._window = window
        self._controls = controls
        self._imgui = ImguiContext(window)
        self._editor = editor = Editor(controls)
        self._dialogs = Dialogs(editor)
        self._workflow = Workflow(editor, self._dialogs)
        self._commands = build_commands(editor, self._workflow, self)
        self._toolbar = Toolbar(editor, self._workflow, self._commands)
        self._code = CodePanel(editor)
        self._sidebar = Sidebar(editor, self._dialogs, self._workflow, self._code)
        self._monitor = Monitor(editor)
        self._timeline = TimelinePanel(editor, self._commands)
        self._finder = Finder(editor, self._workflow)
        self._gallery = Gallery(editor, self._workflow, window.framebuffer.ctx)
        self._render = RenderDialog(editor, self._dialogs, window.framebuffer.ctx)
        self._gizmo = Gizmo(editor)
        self._mouse = MouseInput(controls)
        self._events = window.events
        self._frames_owed, self._settled_at = _SETTLING_FRAMES if visible else 0, 0.0
        self._quiet = not visible  # started hidden, it shows no notes until the user asks for something
        self._occupied = self._built = False
        self._held_over: list[Command] = []
        self._title = ""
        self._state: object = None
        editor.attempt(self._workflow.offer_recovery)

    @property
    def finished(self) -> bool:
        """Whether the user has asked to quit, and has saved or discarded any edits."""
        return self._workflow.finished

    @property
    def busy(self) -> bool:
        """Whether it would look different if it were drawn again, though nothing else has happened."""
        editor = self._editor
        has_work = (
            self._controls.messages or self._workflow.has_work or self._dialogs.has_answer or self._render.playing
        )
        if notices.expire_notes(editor) or has_work or self._timeline.waveform.has_news or self._has_news():
            self._frames_owed = _SETTLING_FRAMES
        return bool(
            self._frames_owed or self._code.pending or self._sidebar.busy or time.monotonic() < self._settled_at
        )

    def update(self) -> None:
        if self._window.events != self._events:
            self._events, self._frames_owed = self._window.events, _SETTLING_FRAMES
            self._settled_at = time.monotonic() + _SETTLING_SECONDS * self.visible
        showing = self.visible or self._dialogs or (self._editor.notes and not self._quiet)
        self._built = bool(self.busy or showing or self._controls.pointer)
        for _ in range(_MOST_PASSES if self._built else 0):
            self._imgui.begin()
            self._build()
            imgui.render()
            self._frames_owed = _SETTLING_FRAMES if self._imgui.has_input else max(self._frames_owed - 1, 0)
            if not self._imgui.has_input:
                break

    def draw(self) -> None:
        if self._built:
            self._imgui.draw()

    def close(self) -> None:
        """Close the overlay. Code that is being typed goes into the document first, and so into its recovery draft."""
        self._code.commit()
        self._dialogs.close()
        self._workflow.close()
        self._timeline.waveform.close()
        self._gallery.close()
        self._render.release()
        self._imgui.close()

    def toggle_visible(self) -> None:
        self.visible = not self.visible
        if not self.visible:
            self._editor.tell("Press H to show the overlay again.")

    def toggle_performance(self) -> None:
        self._monitor.detailed = not (self._monitor.detailed and self.visible)
        self.visible = True

    def toggle_fullscreen(self) -> None:
        self._window.toggle_fullscreen()

    def toggle_timeline(self) -> None:
        self._timeline.folded = not self._timeline.folded and self.visible
        self.visible = True

    def find(self, *, animating: bool = False) -> None:
        self.visible = True
        self._finder.open(animating=animating)

    def show_render(self) -> None:
        self._render.open()

    def show_help(self) -> None:
        keys = ((command.keys, command.title) for command in self._commands.values())
        self._dialogs.ask(Help([*GESTURES.items(), *keys]))

    def back_out(self) -> None:
        if self._controls.inputs.live.learning:
            self._controls.inputs.live.learning = None
        elif self._controls.playback.reached is not None:
            self._controls.playback.stop_seeking()
        elif self._editor.chosen_keys and self.visible:
            self._editor.choose_keys(())
        elif self._editor.tool and self.visible:
            self._editor.tool = None
        elif self._window.fullscreen:
            self._window.toggle_fullscreen()

    def zoom(self, steps: int) -> None:
        self._imgui.zoom = min(max(self._imgui.zoom * _ZOOM_STEP**steps, 0.6), 3.0)

    def _build(self) -> None:
        editor = self._editor
        editor.follow()
        self._code.follow()
        self._take_requests()
        if min(imgui.get_io().display_size) < 1:  # minimised
            return
        area = self._panels() if self.visible else Area.whole()
        self._controls.margins = area.margins
        if not (self.visible or self._quiet):
            notices.draw_notices(editor, [], area.left, area.right)
        asking = bool(self._dialogs)
        self._dialogs.draw()
        if not asking:
            self._keys()
        self._mouse.update(area, taken=imgui.get_io().want_capture_mouse or (self.visible and self._gizmo.has_mouse))
        if not imgui.is_any_mouse_down():
            editor.end_gesture()
        self._set_title()

    def _take_requests(self) -> None:
        """Handle the app's messages, dropped files and the window's close button."""
        editor, window = self._editor, self._window
        while self._controls.messages:
            message = self._controls.messages.pop(0)
            editor.tell(str(message), is_error=not isinstance(message, str))
        while window.dropped and not self._dialogs:
            self._quiet = False
            self._code.commit()
            editor.attempt(partial(self._workflow.drop, window.dropped.pop(0)))
        if glfw.window_should_close(window.handle):
            glfw.set_window_should_close(window.handle, False)
            self._code.commit()
            self._workflow.quit()
            if not self.finished and glfw.get_window_attrib(window.handle, glfw.ICONIFIED):
                glfw.restore_window(window.handle)
        self._workflow.advance()

    def _panels(self) -> Area:
        """Draw the panels, and return the area in which the scene is seen."""
        controls, (width, height) = self._controls, imgui.get_io().display_size
        self._toolbar.draw(self._monitor.detailed)
        left = self._sidebar.draw()
        bottom = self._timeline.draw(left, cramped=self._code.shows and height < px(_ROOMY))
        right = width - self._monitor.width * self._monitor.detailed
        if self._monitor.detailed or not self._workflow.offers_templates:
            self._monitor.draw(bottom, cramped=width - left < 3 * self._monitor.width)
        free = Area(left, px(theme.BAR), right, self._code.draw(left, right, bottom))
        area = Area.whole() if controls.video_path else free  # a video is of the whole window
        draw_cell_frame(self._editor, area, self._render.fitted_cell)
        self._gizmo.draw(area)
        self._gallery.draw(free)
        self._dialogs.draw_offer(free)
        self._finder.draw()
        lasting = notices.lasting_problems(self._editor, code_shows_it=bool(self._code.faults))
        if self._workflow.reading or (controls.compiling and not self._code.shows):
            lasting.append((Icon.TURN, "Reading…" if self._workflow.reading else "Preparing…", theme.DIM))
        lasting += notices.passing_states(self._editor) + live_states(controls.inputs.live)
        margin = px(theme.MARGIN)
        notices.draw_notices(
            self._editor, lasting, px(theme.SIDEBAR) + margin, width - self._monitor.width - 2 * margin
        )
        return area

    def _keys(self) -> None:
        """Run keyboard shortcuts. A key that ends typing or closes a menu mustn't also run one."""
        io, popup = imgui.get_io(), imgui.is_popup_open("", _ANY_POPUP)
        occupied = io.want_text_input or imgui.is_any_item_active() or imgui.is_mouse_down(0) or popup
        if popup and not io.want_text_input and imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.close_popups_except_modals()
        due, self._held_over = self._held_over, []
        commands = pressed(self._commands, occupied=occupied or self._occupied, visible=self.visible)
        if commands and io.want_text_input:  # leaving the box puts its text into the scene, on the next frame
            imgui.internal.clear_active_id()
            self._held_over, commands = commands, []
        for command in (*due, *commands):
            self._quiet = False
            self._code.commit()
            self._editor.attempt(command.run)
        self._occupied = io.want_text_input or popup

    def _has_news(self) -> bool:
        """Whether something that the panels show has changed without any input."""
        controls, before, job = self._controls, self._state, self._controls.renders.job
        self._state = (
            controls.document.scene,
            controls.document.problem,
            controls.problem,
            controls.compiling,
            job and (job.share, job.finished, job.thumbnail),
        )
        return self._state != before

    def _set_title(self) -> None:
        document = self._controls.document
        title = f"{document.title}{' •' if document.dirty else ''} – particles"
        if title != self._title:
            self._title = title
            glfw.set_window_title(self._window.handle, encodable(title))
