"""The commands and their keyboard shortcuts. The toolbar, the menu and the help all read this one table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

from imgui_bundle import imgui

from particles.ui.editing.editor import Editor
from particles.ui.editing.placement import Tool
from particles.ui.transport import PlayButtons
from particles.ui.workflow import Workflow

_KEY_NAMES = {
    "Ctrl": "mod_ctrl",
    "Shift": "mod_shift",
    ".": "period",
    "=": "equal",
    "-": "minus",
    "Esc": "escape",
    ",": "comma",
    "[": "left_bracket",
    "]": "right_bracket",
}


@dataclass(frozen=True)
class Command:
    title: str
    keys: str
    run: Callable[[], object]
    also: str = ""  # another key, which isn't listed
    repeats: bool = False  # while held
    anywhere: bool = False  # even while the user types
    edits_selection: bool = False  # so it needs the overlay to show what is selected

    @cached_property
    def chords(self) -> list[int]:
        return [
            sum(imgui.Key[_KEY_NAMES.get(word, word.lower())].value for word in keys.split("+"))
            for keys in (self.keys, self.also)
            if keys
        ]


class Views(Protocol):
    """The commands that the overlay carries out itself."""

    def toggle_visible(self) -> None: ...

    def toggle_performance(self) -> None: ...

    def toggle_fullscreen(self) -> None: ...

    def show_help(self) -> None: ...

    def toggle_timeline(self) -> None: ...

    def find(self, *, animating: bool = False) -> None: ...

    def show_render(self) -> None: ...

    def back_out(self) -> None: ...

    def zoom(self, steps: int) -> None: ...


def build_commands(editor: Editor, workflow: Workflow, views: Views) -> dict[str, Command]:
    controls, transport = editor.controls, PlayButtons(editor)

    def use(tool: Tool) -> None:
        editor.tool = None if editor.tool == tool else tool

    on_selection = partial(Command, edits_selection=True)
    return {
        "pause": Command("Pause or play", "Space", transport.toggle_pause),
        "step": Command("One step", ".", transport.step, repeats=True),
        "step_back": Command("One step back", ",", transport.step_back, repeats=True),
        "restart": Command("Restart", "R", controls.restart),
        "last_key": Command("Go to the key before", "[", partial(transport.go_to_key, -1), repeats=True),
        "next_key": Command("Go to the next key", "]", partial(transport.go_to_key, 1), repeats=True),
        "loop": Command("Loop, or play on", "L", transport.toggle_loop),
        "loop_in": Command("Start the loop here", "I", transport.loop_from_here),
        "loop_out": Command("End the loop here", "O", transport.loop_to_here),
        "key_camera": on_selection("Key the camera at this view", "K", editor.key_camera),
        "track": Command("Animate a value…", "Shift+K", partial(views.find, animating=True)),
        "timeline": Command("Fold or open the timeline", "T", views.toggle_timeline),
        "find": Command("Find a parameter", "Ctrl+F", views.find, anywhere=True),
        "home": Command("Back to the scene's camera", "Home", lambda: controls.navigation.reset()),
        "hide": Command("Hide or show the overlay", "H", views.toggle_visible, also="Tab"),
        "performance": Command("Performance panel", "P", views.toggle_performance),
        "fullscreen": Command("Fullscreen", "F11", views.toggle_fullscreen, also="F"),
        "back": Command("Stop a seek; deselect; leave fullscreen", "Esc", views.back_out),
        "larger": Command("Larger overlay", "Ctrl+=", partial(views.zoom, 1)),
        "smaller": Command("Smaller overlay", "Ctrl+-", partial(views.zoom, -1)),
        "help": Command("Mouse and keys", "F1", views.show_help),
        "screenshot": Command("Save a screenshot", "F12", controls.save_screenshot, anywhere=True),
        "video": Command("Record video, or stop", "F10", controls.toggle_video, anywhere=True),
        "log": Command("Record frame times, or stop", "F9", controls.toggle_log, anywhere=True),
        "snapshot": Command("Save a snapshot", "F8", controls.save_snapshot, anywhere=True),
        "new": Command("New scene or template", "Ctrl+N", workflow.new, anywhere=True),
        "open": Command("Open…", "Ctrl+O", workflow.browse, anywhere=True),
        "save": Command("Save", "Ctrl+S", workflow.save, anywhere=True),
        "save_as": Command("Save as…", "Ctrl+Shift+S", workflow.save_as, anywhere=True),
        "render": Command("Render…", "Ctrl+R", views.show_render, anywhere=True),
        "undo": Command("Undo", "Ctrl+Z", lambda: controls.document.undo(), repeats=True),
        "redo": Command("Redo", "Ctrl+Shift+Z", lambda: controls.document.redo(), also="Ctrl+Y", repeats=True),
        "duplicate": on_selection("Duplicate the selection", "Ctrl+D", editor.duplicate),
        "delete": on_selection("Delete the selection", "Delete", editor.delete),
        "mute": on_selection("Mute the selection", "M", editor.toggle_mute),
        "solo": on_selection("Solo the selected emitter", "Shift+S", editor.toggle_solo),
        "move": on_selection("Move gizmo", "W", partial(use, "move")),
        "turn": on_selection("Turn gizmo", "E", partial(use, "turn")),
        "size": on_selection("Size gizmo", "S", partial(use, "size")),
        "quit": Command("Quit", "Ctrl+Q", workflow.quit, anywhere=True),
    }


def pressed(commands: dict[str, Command], *, occupied: bool, visible: bool) -> list[Command]:
    """Return the commands whose key went down this frame. `occupied`: the user is typing, dragging or in a menu."""
    return [
        command
        for command in commands.values()
        if (command.anywhere or not occupied) and (visible or not command.edits_selection)
        if any(_is_pressed(chord, command.repeats) for chord in command.chords)
    ]


def _is_pressed(chord: int, repeats: bool) -> bool:
    return imgui.internal.is_key_chord_pressed(chord, imgui.InputFlags_.repeat if repeats else 0)
