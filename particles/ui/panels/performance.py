"""The performance panel: current frame times, beside any that the user pinned."""

from pathlib import Path

from imgui_bundle import imgui

from particles.telemetry.history import Figures
from particles.text import figure
from particles.ui import theme
from particles.ui.controls import Controls
from particles.ui.theme import Icon, packed, px
from particles.ui.widgets import basic

STAGES = {"sim": ("simulate", theme.ACCENT), "sync": ("sync", theme.KEYED), "draw": ("draw", packed("#c792ea"))}

_TRACKS = {"opencl": "OpenCL kernels, ms", "opengl": "OpenGL passes, ms", "host": "Host, ms"}
_MOST_SPANS = 12  # of a track, the longest first
_COLUMN = 50
_SAME = 0.02  # a smaller change isn't coloured
_MORE_IS_BETTER = ("Average fps", "1% low fps")

Rows = dict[str, dict[str, float]]  # figures by name, under each section's title


class Performance:
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._pinned: Rows | None = None
        self._rows: Rows = {}
        self._frames = 0
        self._setup: object = None
        self._last: Path | None = None

    def refresh(self, *, showing: bool) -> None:
        """Update the figures. Call it while the panel is closed too, so that it notices finished recordings."""
        controls = self._controls
        self._last = controls.log_path or controls.video_path or self._last
        before, self._setup = (
            self._setup,
            (controls.document.scene, controls.mode, controls.compiling, controls.view.size),
        )
        if self._pinned and self._setup != before:  # frames from before a change would blur the comparison
            controls.history.clear()
        elif showing:
            figures = controls.history.figures()
            self._rows, self._frames = rows_of(figures, controls.device_memory), figures.frames

    def draw(self) -> None:
        imgui.dummy((1, px(4)))
        self._buttons()
        self._scale()
        for title, rows in self._rows.items():
            before = self._pinned.get(title, {}) if self._pinned else None
            if (rows or before) and basic.section(title, title, opened=title != _TRACKS["host"]):
                imgui.push_font(None, theme.SMALL_SIZE + 1)
                for name in {**rows, **(before or {})}:
                    _row(name, rows.get(name), before)
                imgui.pop_font()
        self._recordings()

    def _buttons(self) -> None:
        x, y = imgui.get_cursor_screen_pos()
        width = imgui.get_content_region_avail().x
        if basic.button(f"{Icon.PIN}  {'Unpin' if self._pinned else 'Pin'}###pin", primary=bool(self._pinned)):
            self._pinned = None if self._pinned else self._rows
        basic.hint("Keep these figures, change something, and compare. Each change starts the new figures afresh.")
        imgui.same_line()
        if basic.button("Clear"):
            self._controls.history.clear()
        basic.hint("Forget the frames so far, so that the figures describe only what follows.")
        if self._pinned:
            for column, title in enumerate(("change", "now", "before")):
                basic.put_text(title, x, y, width - px(_COLUMN) * column, theme.DIM, 1.0)
        else:
            basic.put_text(f"last {self._frames} frames", x, y, width, theme.DIM, 1.0)

    def _scale(self) -> None:
        if self._controls.render_scale < 1:
            width, height = self._controls.view.size
            basic.small(f"Drawn at {width}×{height} and enlarged.", theme.KEYED, wrap=0)
            basic.hint("Fewer pixels keep software OpenGL responsive. --render-scale 1 draws them all.")

    def _recordings(self) -> None:
        imgui.separator()
        for title, path in (("frame times", self._controls.log_path), ("video", self._controls.video_path)):
            if path:
                basic.small(f"Recording {title} to {path}", theme.ERROR, wrap=0)
        if not (self._controls.log_path or self._controls.video_path):
            basic.small(f"Not recording. The last went to {self._last}" if self._last else "Not recording.", wrap=0)


def rows_of(figures: Figures, memory: int) -> Rows:
    times = {
        "Average fps": figures.fps,
        "1% low fps": figures.low_1_fps,
        "Median, ms": figures.median_ms,
        "99th percentile, ms": figures.p99_ms,
    }
    rows: Rows = {
        "Frames": {
            **(times if figures.frames else {}),
            **({"Host's own work, ms": figures.stage_ms["cpu"]} if "cpu" in figures.stage_ms else {}),
            "Device memory, MiB": memory / 2**20,
        }
    }
    for track, title in _TRACKS.items():
        rows[title] = dict([(name, ms) for (on, name), ms in figures.span_ms.items() if on == track][:_MOST_SPANS])
    return rows


def _row(name: str, now: float | None, pinned: dict[str, float] | None) -> None:
    x, y = imgui.get_cursor_screen_pos()
    width, y = imgui.get_content_region_avail().x, y - px(3)
    imgui.dummy((width, px(13)))
    if not imgui.is_item_visible():
        return
    cells = [(figure(now), theme.TEXT)]
    if pinned is not None:
        before = pinned.get(name)
        cells = [_change(before, now, name in _MORE_IS_BETTER), *cells, (figure(before), theme.LABEL)]
    basic.put_text(name, x, y, width - px(_COLUMN) * len(cells), theme.LABEL)
    for column, (words, color) in enumerate(cells):
        basic.put_text(words, x, y, width - px(_COLUMN) * column, color, 1.0)


def _change(before: float | None, now: float | None, more_is_better: bool) -> tuple[str, int]:
    if not before or not now:
        return "", theme.DIM
    share = now / before - 1
    color = theme.DIM if abs(share) < _SAME else theme.GOOD if (share > 0) == more_is_better else theme.ERROR
    return f"{share:+.0%}" if share < 9 else f"{share + 1:,.0f}×", color
