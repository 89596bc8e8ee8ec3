"""The Render dialog's picture: the frames as they are made, and then the result, played as a game engine would."""

import time
from pathlib import Path

import moderngl
from imgui_bundle import imgui

from particles.formats.flipbook import Flipbook
from particles.render.flipbook_player import Blending, FlipbookPlayer, Shown
from particles.ui import theme
from particles.ui.controls import RenderStatus
from particles.ui.editing.editor import Editor
from particles.ui.editing.numbers import Scale
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic, entry

_BLENDINGS: dict[str, Blending] = {"Motion vectors": "motion", "Cross-fade": "cross-fade", "No blending": "none"}
_SHOWN: dict[str, tuple[Shown, str]] = {  # and the texture that each needs
    "Colour": ("color", "color"),
    "Six-way, lit": ("six-way", "six-way-positive"),
    "Normal map": ("normal", "normal"),
    "Motion map": ("motion", "motion"),
}
_BACKDROPS = {"Dark checks": (0.012, 0.022), "Light checks": (0.35, 0.5), "Black": (0.0, 0.0)}  # linear greys
_SPEEDS = {"1×": 1.0, "½×": 0.5, "¼×": 0.25, "0.1×": 0.1}
_SLOWEST = 8.0  # frames a second at which the preview of a long video plays
_LAMP_SECONDS = 5.0  # for one turn


class RenderPreview:
    def __init__(self, editor: Editor, gl: moderngl.Context) -> None:
        self._editor, self._gl = editor, gl
        self._player: FlipbookPlayer | None = None
        self._picture: moderngl.Texture | None = None  # the player's
        self._thumbnail: tuple[object, moderngl.Texture] | None = None
        self._is_flipbook = self._paused = False
        self._frame, self._clock = 0.0, time.monotonic()
        self._blending, self._shown, self._backdrop, self._speed = "Motion vectors", "Colour", "Dark checks", "1×"

    @property
    def flipbook(self) -> Flipbook | None:
        return self._player.flipbook if self._player else None

    @property
    def moving(self) -> bool:
        book = self.flipbook
        return bool(book and ((book.frames > 1 and not self._paused) or _SHOWN[self._shown][0] == "six-way"))

    def play(self, description: Path, *, is_flipbook: bool) -> None:
        """A sheet that isn't a flipbook stands in for some other kind of output."""
        self.close()
        self._player = FlipbookPlayer(self._gl, description)
        self._is_flipbook, self._paused, self._frame, self._shown = is_flipbook, False, 0.0, "Colour"

    def close(self) -> None:
        for owned in (self._player, self._thumbnail and self._thumbnail[1]):
            if owned:
                owned.release()
        self._player = self._picture = self._thumbnail = None

    def draw(self, box: tuple[float, float], size: tuple[int, int], job: RenderStatus | None) -> None:
        """`size` gives the shape of an empty picture. While a `job` runs, its latest frame shows."""
        (x, y), draw, book = basic.cursor(), imgui.get_window_draw_list(), None if job else self.flipbook
        texture = self._latest_frame(job) if job else None
        size = texture.size if texture else book.cell.pixels if book and book.cell else size
        scale = min(box[0] / size[0], box[1] / size[1])
        width, height = (max(round(side * scale), 1) for side in size)
        if book and not self._editor.attempt(lambda: self._advance(book, (width, height))):
            self.close()
        low = round(x + (box[0] - width) / 2), round(y + (box[1] - height) / 2)
        high = low[0] + width, low[1] + height
        draw.add_rect_filled((x, y), (x + box[0], y + box[1]), theme.PLOT_BACKGROUND, px(4))
        if texture:
            draw.add_image(imgui.ImTextureRef(texture.glo), low, high)
        elif book and self._picture:
            draw.add_image(imgui.ImTextureRef(self._picture.glo), low, high, (0, 1), (1, 0))
        else:
            words = "Preparing…" if job else "Preview plays it here."
            basic.put_text(words, x, y + (box[1] - px(theme.ROW)) / 2, box[0], theme.DIM, 0.5)
        draw.add_rect(low, high, theme.LINE)
        imgui.dummy(box)
        if book and self._player and book.frames > 1:
            self._transport(book, box[0])
        if book and self._player and self._is_flipbook:
            self._choices(book, box[0])

    def _advance(self, book: Flipbook, size: tuple[int, int]) -> None:
        now, before = time.monotonic(), self._clock
        self._clock, rate = now, book.fps if self._is_flipbook else max(book.fps, _SLOWEST)
        if not self._paused:
            self._frame = (self._frame + min(now - before, 0.25) * rate * _SPEEDS[self._speed]) % book.frames
        if self._player and not self._editor.controls.compiling:  # the overlay may then be drawn in the midst of a pass
            across, down = imgui.get_io().display_framebuffer_scale
            bound = self._gl.fbo
            self._picture = self._player.draw(
                (round(size[0] * across), round(size[1] * down)),
                self._frame,
                _BLENDINGS[self._blending] if self._is_flipbook else "none",
                _SHOWN[self._shown][0],
                _BACKDROPS[self._backdrop],
                now / _LAMP_SECONDS % 1,
            )
            bound.use()

    def _transport(self, book: Flipbook, width: float) -> None:
        self._paused ^= basic.icon_button("preview play", Icon.PLAY if self._paused else Icon.PAUSE, "Play or pause")
        imgui.same_line()
        number, limits = self._frame + 1, (1, book.frames + 1)  # shown and typed, frames count from 1
        scale, words = Scale(*limits, limits), f"{int(number)} of {book.frames}"
        if (chosen := entry.number("preview frame", number, scale, width - px(96), words=words)) is not None:
            self._frame, self._paused = min(max(chosen - 1, 0), book.frames - 1e-3), True
        imgui.same_line()
        self._speed = basic.choice("preview speed", self._speed, list(_SPEEDS), px(62)) or self._speed

    def _choices(self, book: Flipbook, width: float) -> None:
        half = (width - px(4)) / 2
        blendings = list(_BLENDINGS)["motion" not in book.textures :]
        blending = self._blending if self._blending in blendings else blendings[0]
        self._blending = basic.choice("preview blending", blending, blendings, half) or self._blending
        imgui.same_line()
        self._backdrop = basic.choice("preview backdrop", self._backdrop, list(_BACKDROPS), half) or self._backdrop
        if len(shown := [title for title, (_, name) in _SHOWN.items() if name in book.textures]) > 1:
            self._shown = basic.choice("preview shown", self._shown, shown, width) or self._shown

    def _latest_frame(self, job: RenderStatus) -> moderngl.Texture | None:
        if not (thumbnail := job.thumbnail):
            return None
        if not self._thumbnail or self._thumbnail[0] is not thumbnail:
            if self._thumbnail:
                self._thumbnail[1].release()
            self._thumbnail = thumbnail, self._gl.texture(thumbnail[0], 3, thumbnail[1])
        return self._thumbnail[1]
