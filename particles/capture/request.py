"""Checking the flags of `particles render`, and turning them into a shot and a writer before any work starts."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from particles.capture.encoder_queue import Sink
from particles.capture.sequence import Sequence, is_pattern
from particles.capture.shot import LARGEST_SIDE, MOST_FRAMES, Shot, check_within, frames_in, parse_fps, parse_range
from particles.capture.stills import SpriteSheet, Stills
from particles.capture.video import LARGEST_CRF, Video
from particles.errors import InputError
from particles.files import check_writable
from particles.scene.quantities import parse_size
from particles.text import counted

SHEET = ".sheet.png"
LARGEST_VIDEO = 8192  # pixels a side
FASTEST_GIF = 50  # frames a second; browsers slow a faster one down to 10

# The default size, frames a second and seconds of each format.
_DEFAULTS = {
    SHEET: ("256x256", "32", 2.0),
    ".png": ("1920x1080", "60", 5.0),
    ".mp4": ("1920x1080", "60", 5.0),
    ".webm": ("1920x1080", "60", 5.0),
    ".gif": ("640x360", "25", 4.0),
}
_LONGEST_FADE = 2  # seconds, unless the user says otherwise

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RenderRequest:
    """The flags of `particles render`. None stands for the output format's default."""

    path: Path
    size: str | None = None
    fps: str | None = None
    seconds: float | None = None
    frames: int | None = None
    start: float = 0.0
    part: str | None = None
    supersample: int = 1
    motion_blur: int = 1
    shutter: float = 0.5
    transparent: bool = False
    loop: bool = False
    fade: float | None = None
    columns: int | None = None
    crf: int | None = None
    mute: bool = False

    @property
    def format(self) -> str:
        name = self.path.name.lower()
        for suffix in _DEFAULTS:
            if name.endswith(suffix) and name != suffix:
                return suffix
        raise InputError(f"{self.path}: its suffix says what to write. Use one of {', '.join(sorted(_DEFAULTS))}.")

    @property
    def numbered(self) -> bool:
        """Whether it is a sequence of PNGs."""
        lengths = self.seconds, self.frames, self.part
        return self.format == ".png" and (is_pattern(self.path) or self.loop or lengths != (None, None, None))

    def shot(self, end: float | None = None) -> Shot:
        """`end` is where the scene's timeline ends, in seconds of the film. Without a length, a video goes up to it."""
        size, rate, seconds = _DEFAULTS[self.format]
        if end and end > self.start and self.format != SHEET:
            seconds = end - self.start
        fps = parse_fps(rate if self.fps is None else self.fps)
        if self.seconds is not None and self.frames is not None:
            raise InputError("Give --frames or --seconds, not both.")
        if self.frames is not None:
            check_within("--frames", length := self.frames, 1, MOST_FRAMES)
        elif self.format == ".png" and not self.numbered:
            length = 1
        else:
            length = frames_in("--seconds", seconds if self.seconds is None else self.seconds, fps)
        first = frames_in("--start", self.start, fps, least=0)
        frames = range(first, first + length)

        fade = max(min(length // 2, int(_LONGEST_FADE * fps)), 1) if self.loop else 0
        if self.fade is not None:
            fade = frames_in("--fade", self.fade, fps)
            if not self.loop or fade > length:
                raise InputError("--fade is the length of a loop's cross-fade. It needs --loop, and must fit in it.")
        part = frames if self.part is None else parse_range(self.part)
        return Shot(
            parse_size(size if self.size is None else self.size),
            fps,
            frames,
            part,
            self.supersample,
            self.motion_blur,
            self.shutter,
            fade,
            self.transparent,
        )

    def sink(self, shot: Shot, inputs: Collection[Path] = ()) -> Sink:
        """Check the output, which mustn't be one of the `inputs`, and return its writer."""
        if self.columns is not None and self.format != SHEET:
            raise InputError(f"--columns is for a sprite sheet. End the file's name with {SHEET}.")
        if self.crf is not None and self.format not in LARGEST_CRF:
            raise InputError("--crf is for .mp4 and .webm.")
        if self.numbered:
            sequence = Sequence(self.path)
            sequence.check(shot.part, inputs)
            return Stills(sequence.__getitem__, self.transparent)
        check_writable(self.path, inputs)
        if self.format == ".png":
            return Stills(lambda _: self.path, self.transparent)
        return self._sheet(shot) if self.format == SHEET else self._video(shot)

    def describe(self, frames: range, sink: Sink) -> str:
        """Describe what was written, for the command's last line."""
        if self.numbered:
            return Sequence(self.path).describe(frames)
        layout = f" in {sink.columns} columns and {sink.rows} rows" if isinstance(sink, SpriteSheet) else ""
        return f"{self.path}: {counted(len(frames), 'frame')}{layout}"

    def _sheet(self, shot: Shot) -> SpriteSheet:
        frames = len(shot.part)
        columns = SpriteSheet.columns_for(frames) if self.columns is None else self.columns
        check_within("--columns", columns, 1, LARGEST_SIDE)
        sheet = SpriteSheet(self.path, frames, columns, shot.fps, self.transparent)
        width, height = shot.size[0] * columns, shot.size[1] * sheet.rows
        if max(width, height) > LARGEST_SIDE:
            raise InputError(
                f"A sheet of {frames:,} frames would be {width}x{height} pixels; the limit is {LARGEST_SIDE} a side. "
                "Lower --size, which is one frame's, or take fewer frames."
            )
        return sheet

    def _video(self, shot: Shot) -> Video:
        if max(shot.size) > LARGEST_VIDEO:
            raise InputError(f"A video can be at most {LARGEST_VIDEO} pixels a side. Lower --size, or write PNGs.")
        if self.crf is not None:
            check_within("--crf", self.crf, 1, LARGEST_CRF[self.format])
        if self.format == ".gif" and shot.fps > FASTEST_GIF:
            raise InputError(f"A GIF plays at most {FASTEST_GIF} frames a second. Lower --fps, or write .mp4 or .webm.")
        if self.format == ".mp4" and self.transparent:
            raise InputError("An MP4 has no transparency. Write .webm, .gif or .png, or leave out --transparent.")
        if self.format == ".mp4" and (shot.size[0] % 2 or shot.size[1] % 2):
            _log.warning(
                "With an odd side, H.264 has to be 4:4:4, which some players refuse. Even sizes play anywhere."
            )
        return Video(self.path, shot.fps, self.transparent, self.crf, muted=self.mute)
