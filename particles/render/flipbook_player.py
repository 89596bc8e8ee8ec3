"""Playing a sprite sheet's files as a game engine would."""

import math
from pathlib import Path
from typing import Literal

import moderngl

from particles.errors import InputError
from particles.formats.flipbook import Flipbook, read_flipbook
from particles.render.graphics import Graphics, Owner, RenderTarget, Size

Blending = Literal["none", "cross-fade", "motion"]
Shown = Literal["color", "six-way", "normal", "motion"]

_SRGB8_ALPHA8 = 0x8C43  # so that the colour is filtered and blended in linear light
_LARGEST = 4096  # pixels a side; a larger sheet is reduced


class FlipbookPlayer(Owner):
    """`description` is the sheet's JSON file. Each texture is read when it is first shown."""

    def __init__(self, gl: moderngl.Context, description: Path) -> None:
        super().__init__()
        self.flipbook: Flipbook = read_flipbook(description)
        self._graphics, self._folder = self.own(Graphics(gl)), description.parent
        self._textures: dict[str, moderngl.Texture] = {}
        self._target: RenderTarget | None = None

    def draw(
        self,
        size: Size,
        frame: float,
        blending: Blending = "motion",
        shown: Shown = "color",
        backdrop: tuple[float, float] = (0.0, 0.0),
        lamp_turns: float = 0.0,
    ) -> moderngl.Texture:
        """Draw a moment from 0 up to the number of frames, in sRGB. The lamp of the six-way maps circles the effect."""
        book, gl = self.flipbook, self._graphics.gl
        if not self._target or self._target.size != size:
            self.drop(self._target)
            self._target = self.own(RenderTarget(gl, size, "f1"))
        cell = min(int(frame), book.frames - 1)
        following = (cell + 1) % book.frames if book.loop else min(cell + 1, book.frames - 1)
        moves = blending == "motion" and "motion" in book.textures
        names = ["six-way-positive", "six-way-negative"] if shown == "six-way" else [shown, shown]
        for unit, texture in enumerate([self._texture(name) for name in [*names, *["motion"] * moves]]):
            texture.use(unit)
        shader = self._graphics.shader(
            "capture/flipbook.frag", MOTION=moves, SIX_WAY=shown == "six-way", DATA=shown in ("normal", "motion")
        )
        angle = 2 * math.pi * lamp_turns
        shader.set(
            second=1,
            motion=2,
            grid=(book.columns, book.rows),
            cells=(cell, following),
            blend=0.0 if blending == "none" or following == cell else frame - cell,
            motion_scale=book.motion_scale,
            premultiplied=book.alpha != "straight",
            to_lamp=(0.8 * math.cos(angle), 0.6, 0.8 * math.sin(angle)),
            backdrop=backdrop,
        )
        gl.enable_only(moderngl.NOTHING)
        self._target.framebuffer.use()
        shader.cover()
        return self._target.texture

    def _texture(self, name: str) -> moderngl.Texture:
        from PIL import Image, PngImagePlugin

        if name not in self._textures:
            path = self._folder / self.flipbook.textures[name]
            try:
                with PngImagePlugin.PngImageFile(path) as file:
                    picture = file.convert("RGBA")
            except (OSError, SyntaxError) as error:
                raise InputError(f"{path}: can't be read as a PNG: {error}.") from error
            if (excess := math.ceil(max(picture.size) / _LARGEST)) > 1:
                picture = Image.merge("RGBA", [band.reduce(excess) for band in picture.split()])
            form = _SRGB8_ALPHA8 if name == "color" else None
            texture = self.own(self._graphics.gl.texture(picture.size, 4, picture.tobytes(), internal_format=form))
            texture.repeat_x = texture.repeat_y = False
            self._textures[name] = texture
        return self._textures[name]
