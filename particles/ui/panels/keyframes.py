"""One value's keyframes: a graph to drag them in, and a row for each."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
from imgui_bundle import imgui

from particles.scene.animation import Track
from particles.scene.keyframes import Keyframes
from particles.scene.model import Scene
from particles.ui import theme
from particles.ui.editing import keys
from particles.ui.editing.editor import Editor
from particles.ui.editing.numbers import Scale, brief
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic, entry
from particles.ui.widgets.graph import Graph, GraphAction

_TIME = Scale(0.0, 10.0, (0.0, 1e9), unit="s")
_SAMPLES = 64
_MOST_DOTS = 100  # with more keys than this the graph only shows them, and the rows edit them


def draw_keyframes(editor: Editor, index: int) -> None:
    track = Track.bind(editor.scene, editor.scene.keyframe[index])
    scale, now = keys.scale_of(editor.scene, track), keys.local_time(track.keys, editor.controls.time)
    _graph(editor, index, track.keys, scale, now)
    for place in basic.visible_rows(len(track.keys.times)):
        _row(editor, index, track.keys, place, scale)
    if basic.button(f"{Icon.KEY}  Key at {now:.2f} s###key now"):
        editor.change("Add a key", partial(keys.with_key, index=index, time=now, value=_clamped_value(track.keys, now)))
    imgui.same_line()
    if basic.button("One more at the end"):
        end = track.keys.times[-1] + 1
        editor.change("Add a key", partial(keys.with_key, index=index, time=end, value=track.keys.values[-1]))


def _row(editor: Editor, index: int, track: Keyframes, place: int, scale: Scale) -> None:
    name, time = f"keyframe.{index}.{place}", track.times[place]
    value: Any = track.values[place]
    if (moved := entry.number(f"{name} time", time, _TIME, px(70), theme.KEYED)) is not None:
        editor.change("Move a key", partial(keys.with_time, index=index, place=place, time=moved), name)
    imgui.same_line()
    width = imgui.get_content_region_avail().x - px(22)
    changed = (
        entry.numbers(name, value, scale, width)
        if isinstance(value, tuple)
        else entry.number(name, value, scale, width)
    )
    if changed is not None:
        editor.change("Change a key", partial(keys.with_key, index=index, time=time, value=changed), name)
    imgui.same_line(0, px(2))
    if basic.icon_button(f"{name} delete", Icon.CLOSE, "Delete this key", theme.DIM, width=20):
        editor.change("Delete a key", partial(keys.without_key, index=index, place=place))


def _graph(editor: Editor, index: int, track: Keyframes, scale: Scale, now: float) -> None:
    times, curves = _samples(track)
    low, high = float(curves.min()), float(curves.max())
    room = (high - low) * 0.1 or max(abs(high), 1.0)
    size = imgui.get_content_region_avail().x, px(120)
    graph = Graph(f"keyframe.{index} graph", size, (0.0, float(times[-1])), (low - room, high + room))
    colors = theme.AXES if curves.shape[1] > 1 else (theme.KEYED,)
    graph.line([(now, graph.upward[0]), (now, graph.upward[1])], theme.DIM, 1.0)
    for part in range(curves.shape[1]):
        graph.line(zip(times.tolist(), curves[:, part].tolist(), strict=True), colors[part % len(colors)])
    imgui.push_font(None, theme.SMALL_SIZE)
    basic.put_text(brief(round(graph.upward[1], 3)), graph.left + px(10), graph.top, size[0], theme.DIM)
    basic.put_text(f"{graph.across[1]:.3g} s", graph.left, graph.bottom - px(19), size[0] - px(4), theme.DIM, 1.0)
    imgui.pop_font()
    if len(track.times) > _MOST_DOTS:
        return
    dots = [
        (time, part) for time, value in zip(track.times, track.values, strict=True) for part in np.ravel(value).tolist()
    ]
    for number, dot in enumerate(dots):
        graph.dot(dot, colors[number % curves.shape[1] % len(colors)])
    if (act := graph.act(dots)) and act.verb != "hold":
        editor.change("Change the keys", partial(_acted, index=index, act=act, scale=scale), f"keyframe.{index}")


def _acted(scene: Scene, index: int, act: GraphAction, scale: Scale) -> Scene:
    track = scene.keyframe[index]
    if act.verb == "add":
        time = max(round(act.x, 2), 0.0)
        return keys.with_key(scene, index, time, _clamped_value(track, time))
    place, part = divmod(act.index, int(np.size(track.values[0])))
    if act.verb == "delete":
        return keys.without_key(scene, index, place)
    scene = keys.with_time(scene, index, place, round(act.x, 2))
    old, height = track.values[place], min(max(float(f"{act.y:.3g}"), scale.limits[0]), scale.limits[1])
    value = (*old[:part], height, *old[part + 1 :]) if isinstance(old, tuple) else height
    return keys.with_key(scene, index, scene.keyframe[index].times[place], value)


def _clamped_value(track: Keyframes, time: float) -> Any:
    """Return the value at a time, clamped to the keys' range, since a spline may overshoot the limits."""
    value = np.clip(track.value_at(time).round(4), np.min(track.values), np.max(track.values)).tolist()
    return tuple(value) if isinstance(value, list) else value


@lru_cache(maxsize=1)
def _samples(track: Keyframes) -> tuple[Any, Any]:
    """Return sample times for the graph, and the value's components at each."""
    even = np.linspace(0, max(track.times[-1] * 1.1, 1.0), _SAMPLES)
    times = np.union1d(even, track.times[:_MOST_DOTS])
    return times, np.array([np.ravel(track.value_at(time)) for time in times.tolist()])
