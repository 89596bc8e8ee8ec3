"""The corner card: frame times, the solver's health, and what it all runs on. It opens into the performance panel."""

import math
import time
from collections import deque

import numpy as np
from imgui_bundle import imgui

from particles.telemetry.history import History
from particles.ui import theme
from particles.ui.editing.editor import Editor
from particles.ui.editing.forms import title_of
from particles.ui.editing.numbers import brief
from particles.ui.panels.performance import STAGES, Performance
from particles.ui.theme import px
from particles.ui.widgets import basic, plots

_FRAMES = 240
_REFRESH_SECONDS = 0.25  # figures that changed on every frame couldn't be read
_HEALTH_POINTS = 240
_WIDE = 316


class Monitor:
    def __init__(self, editor: Editor) -> None:
        self.detailed = False
        self._editor = editor
        self._controls = editor.controls
        self._performance = Performance(editor.controls)
        self._recent_means: dict[str, float] = {}
        self._next_refresh = 0.0
        self._health: dict[tuple[str, str], deque[tuple[float, float]]] = {}

    @property
    def width(self) -> float:
        return px(_WIDE if self.detailed else theme.MONITOR)

    def draw(self, bottom: float, *, cramped: bool = False) -> None:
        """The small card floats over the picture. The performance panel fills the window's side, down to `bottom`.

        Over a `cramped` picture the card has only its first line.
        """
        if (now := time.monotonic()) >= self._next_refresh:
            self._next_refresh, self._recent_means = now + _REFRESH_SECONDS, _recent_means(self._controls.history)
            self._sample_health()
            self._performance.refresh(showing=self.detailed)
        right, top, margin = imgui.get_io().display_size.x, px(theme.BAR), px(theme.MARGIN)
        with (
            basic.dock("performance panel", right - self.width, top, right, bottom)
            if self.detailed
            else basic.panel("monitor", (right - margin, top + margin), (self.width, 0), (1.0, 0.0)),
            basic.scrolling("figures", bottom - top - (2.5 if self.detailed else 4) * margin),
        ):
            self._headline()
            if cramped and not self.detailed:
                return
            self._frame_times()
            self._machine()
            if self._health and basic.section("health", "Health"):
                self._health_plots()
            if self.detailed:
                self._performance.draw()

    def _sample_health(self) -> None:
        """Record the solver's health. The plots start over after a restart or a change of solver."""
        moment, health = self._controls.time, self._controls.health
        self._health = {
            (name, unit): self._health.get((name, unit), deque(maxlen=_HEALTH_POINTS))
            for name, (_, unit) in health.items()
        }
        for (name, _), points in self._health.items():
            if points and moment < points[-1][0]:
                points.clear()
            if math.isfinite(health[name][0]) and (not points or moment > points[-1][0]):
                points.append((moment, health[name][0]))

    def _health_plots(self) -> None:
        """Plot the health figures. The small panel shows only the first, which is the most important."""
        for (name, unit), points in list(self._health.items())[: None if self.detailed else 1]:
            if not points:
                continue
            _pair(title_of(name), f"{brief(points[-1][1])} {unit}".rstrip())
            times, values = np.array(points).T.copy()
            low, high = float(values.min()), float(values.max())
            room = (high - low) * 0.1 or abs(high) * 0.01 or 1.0
            across = times[0], max(times[-1], times[0] + 1e-6)
            with plots.plot(
                f"health {name}", px(40), across, (low - room, high + room), brief(high), brief(low)
            ) as shows:
                if shows:
                    plots.line(times, values, theme.GOOD)

    def _headline(self) -> None:
        lately, particles, grid = self._recent_means, self._controls.particles, self._controls.gas_grid
        rate = f"{1000 / lately['frametime']:,.0f} fps" if lately.get("frametime") else "– fps"
        count = "" if particles is None or (grid and not particles) else f"{brief(particles)} particles"
        _pair("Paused" if self._controls.paused else rate, count, bold=True)
        if grid:
            _pair("Gas", grid.description)

    def _frame_times(self) -> None:
        lately, history = self._recent_means, self._controls.history
        frames = history.series("frametime")[-_FRAMES:]
        top = lately.get("top", 20.0)
        with plots.plot("frame times", px(46), (-_FRAMES + 1, 0), (0, top), f"{top:g} ms") as shows:
            if shows and len(frames) > 1:
                across = np.arange(1.0 - len(frames), 1.0)
                plots.stack(across, [(history.series(stage)[-_FRAMES:], color) for stage, (_, color) in STAGES.items()])
                plots.line(across, frames, theme.TEXT)
        basic.hint("Each frame's time, as the white line, over the time that its stages took.")
        imgui.push_font(None, theme.SMALL_SIZE)
        for stage, (title, color) in STAGES.items():
            mean = lately.get(stage)
            basic.text(f"{title} –" if mean is None else f"{title} {mean:.{2 if mean < 10 else 1}f}", color)
            imgui.same_line(0, px(10))
        basic.text("ms", theme.DIM)
        imgui.pop_font()

    def _machine(self) -> None:
        controls, width = self._controls, imgui.get_content_region_avail().x
        imgui.push_font(None, theme.SMALL_SIZE)
        basic.text(basic.shortened(controls.device, width)[0], theme.DIM)
        basic.hint(f"OpenCL: {controls.device}\nOpenGL: {controls.gl_renderer}")
        imgui.pop_font()
        drawing = controls.renderer + (f" at {controls.render_scale:.0%}" if controls.render_scale < 1 else "")
        with basic.dropdown("transport", " · ".join((*controls.mode, drawing)), width, theme.LABEL) as opened:
            for mode in controls.modes if opened else ():
                if basic.list_row(f"transport {' '.join(mode)}", " · ".join(mode), mode == controls.mode):
                    self._switch(*mode)
        basic.hint("The transport from OpenCL to OpenGL, its sync mode, and the renderer. Those listed work here.")

    def _switch(self, interop: str, sync: str) -> None:
        self._editor.attempt(lambda: self._controls.switch(interop, sync))


def _recent_means(history: History) -> dict[str, float]:
    """Return the mean times over the last second, in ms. The entry "top" is the plot's height."""
    frames = history.series("frametime")[-_FRAMES:]
    if not frames.any():
        return {}
    count = max(int(np.searchsorted(np.cumsum(frames[::-1]), 1000.0)), 1)
    recent = {name: history.series(name)[-count:] for name in ("frametime", *STAGES)}
    means = {name: float(np.nanmean(times)) for name, times in recent.items() if not np.isnan(times).all()}
    return means | {"top": _round_up(max(float(np.percentile(frames, 90)) * 1.3, 0.1))}


def _pair(left: str, right: str, *, bold: bool = False) -> None:
    x, y = imgui.get_cursor_screen_pos()
    width = imgui.get_content_region_avail().x
    basic.put_text(right, x, y - px(3), width, theme.LABEL, 1.0)
    (basic.heading if bold else basic.text)(left)


def _round_up(value: float) -> float:
    """Round up to a round number, so that the plot's scale doesn't jitter."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next(step * decade for step in (1, 2, 3, 5, 10) if step * decade >= value * 0.999)
