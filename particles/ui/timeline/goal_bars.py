"""A goal's bar: it rises while particles gather, and falls when the goal lets go or the next takes over."""

import math

from imgui_bundle import imgui

from particles.scene.forces import Goal
from particles.scene.model import Scene
from particles.ui import theme
from particles.ui.editing import keys
from particles.ui.editing.editor import Editor
from particles.ui.theme import faded, px
from particles.ui.timeline.axis import Axis
from particles.ui.widgets import basic

_MOST_REPEATS = 100  # that are drawn


def draw_goal(scene: Scene, index: int, axis: Axis, top: float, bottom: float, strength: float) -> None:
    draw, top, bottom = imgui.get_window_draw_list(), top + px(4), bottom - px(4)
    for times in turns_of(scene, index, axis.start, axis.end):
        start, held, end, over = map(axis.x_of, times)
        corners = (start, bottom), (held, top), (end, top), (over, bottom)
        draw.add_quad_filled(*corners, faded(theme.ACCENT, 0.5 * strength))
        draw.add_quad(*corners, faded(theme.ACCENT, strength))


def turns_of(scene: Scene, index: int, first: float, last: float) -> list[tuple[float, float, float, float]]:
    """For each of a goal's turns near a stretch of time: when it starts, holds all, begins to let go, and is over."""
    goal = scene.force[index]
    assert isinstance(goal, Goal)
    rivals = [
        force
        for force in scene.force
        if isinstance(force, Goal) and force is not goal and not force.muted and force.emitters == goal.emitters
    ]
    laps = range(1)
    if goal.repeat:
        laps = range(max(int((first - goal.start) / goal.repeat) - 1, 0), int((last - goal.start) / goal.repeat) + 1)
    turns = []
    for lap in laps[:_MOST_REPEATS]:
        start = goal.start + lap * goal.repeat
        ends = [(_next_start(rival, start), _fade(rival)) for rival in rivals]
        end, fade = min((start + (goal.duration or goal.repeat or math.inf), _fade(goal)), *ends, (math.inf, 0.0))
        turns.append((start, min(start + _fade(goal) * bool(start or goal.stagger), end), end, end + fade))
    return turns


class GoalDrag:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._lead = 0.0  # seconds from the goal's start to the pointer, when the drag began

    def update(self, index: int, axis: Axis) -> None:
        """Handle the mouse on the last item, which is the goal's lane."""
        editor, time = self._editor, axis.time_at(imgui.get_mouse_pos().x)
        if imgui.is_item_activated():
            self._lead = time - getattr(editor.scene_now.force[index], "start", 0.0)
            editor.select("force", index)
        if imgui.is_item_hovered():
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        basic.hint("Drag to change when particles gather on it.")
        if basic.is_dragged():
            start = axis.snapped(time - self._lead, editor.controls.time)
            editor.set(f"force.{index}.start", keys.key_time(editor.scene, start))


def _fade(goal: Goal) -> float:
    return goal.transition + goal.stagger


def _next_start(goal: Goal, after: float) -> float:
    if goal.start > after:
        return goal.start
    return goal.start + ((after - goal.start + 1e-9) // goal.repeat + 1) * goal.repeat if goal.repeat else math.inf
