"""Recording what the window shows, without holding it up."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from fractions import Fraction
from pathlib import Path

import moderngl
import numpy as np

from particles.capture.downloads import Downloads
from particles.capture.encoder_queue import EncoderQueue, Picture
from particles.capture.video import Video
from particles.files import check_writable
from particles.inputs.follower import Playhead
from particles.render.graphics import Size

FPS = 60


class Recorder:
    """Records an MP4 in real time. If the encoder falls behind, a frame is dropped and the previous one is held."""

    def __init__(self, gl: moderngl.Context, path: Path, size: Size, *, with_sound: bool = False) -> None:
        check_writable(path)
        self.path = path
        self.frames = self.dropped = 0
        self._gl, self._with_sound = gl, with_sound
        self._size = max(size[0] // 2 * 2, 2), max(size[1] // 2 * 2, 2)  # few players take H.264 with an odd side
        self._downloads = Downloads(gl, size)
        self._began: float | None = None
        self._last = -1
        self._playheads: dict[int, Playhead | None] = {}  # by the picture's number, until it is encoded
        video = Video(path, Fraction(FPS), live=True, sound=self._take_playhead if with_sound else None)
        self._encoder = EncoderQueue(lambda pictures: video(self._fitted(self._held(pictures))))

    @property
    def outcome(self) -> Future[None]:
        """Done when the file is complete, or has failed."""
        return self._encoder.outcome

    def add(
        self, now: float, size: Size, draw: Callable[[moderngl.Framebuffer], None], playhead: Playhead | None = None
    ) -> None:
        """Record a frame by calling `draw`, unless one is recorded for `now` already. `now` is in seconds."""
        self._began = now if self._began is None else self._began
        number = round((now - self._began) * FPS)
        if number <= self._last:
            return
        if size != self._downloads.size:
            self._pass_on(wait=True)
            self._downloads.release()
            self._downloads = Downloads(self._gl, size)
        draw(self._downloads.framebuffer)
        self._downloads.request(number)
        self._last = number
        if self._with_sound:
            self._playheads[number] = playhead
        self._pass_on(wait=False)

    def stop(self, now: float | None = None) -> None:
        """Stop recording, and hold the last picture up to `now`. The encoder finishes the file on its own thread."""
        if now is not None and self._began is not None:
            self._last = max(self._last, round((now - self._began) * FPS) - 1)
        try:
            self._pass_on(wait=True)
        finally:
            self._downloads.release()
            self._encoder.end()

    def _pass_on(self, *, wait: bool) -> None:
        for picture in self._downloads.arrived(wait=wait):
            if self._encoder.full or self.outcome.done():
                self.dropped += 1
                self._playheads.pop(picture.number, None)
            else:
                self._encoder.put(picture)
                self.frames += 1

    def _take_playhead(self, number: int) -> Playhead | None:
        return self._playheads.pop(number, None)

    def _held(self, pictures: Iterator[Picture]) -> Iterator[Picture]:
        """Repeat the last picture at the very end, so that frames that were missed or dropped there count too."""
        picture = None
        for picture in pictures:
            yield picture
        if picture and picture.number < self._last:
            self.frames += 1
            yield Picture(self._last, picture.pixels)

    def _fitted(self, pictures: Iterator[Picture]) -> Iterator[Picture]:
        """Letterbox the pictures of a window that was resized, since a video keeps its first size."""
        from PIL import Image, ImageOps

        width, height = self._size
        for picture in pictures:
            pixels = picture.pixels
            if not (0 <= pixels.shape[1] - width <= 1 and 0 <= pixels.shape[0] - height <= 1):
                pixels = np.asarray(ImageOps.pad(Image.fromarray(pixels), self._size, Image.Resampling.BILINEAR))
            yield Picture(picture.number, pixels[:height, :width])
