"""Checking the flags of `particles render`, and turning them into a shot and a writer before any work starts."""

import logging
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter, ValidationError

from particles.capture.encoder_queue import Sink
from particles.capture.exr import ExrWriter
from particles.capture.flipbook.sheet import SpriteSheet
from particles.capture.geometry.axes import Up
from particles.capture.png import PngWriter
from particles.capture.sequence import Sequence, is_pattern
from particles.capture.shot import LARGEST_SIDE, MOST_FRAMES, Shot, check_within, frames_in, parse_fps, parse_range
from particles.capture.stills import Stills
from particles.capture.video import LARGEST_CRF, PRORES_BITS, Video
from particles.errors import InputError, suggest
from particles.files import check_writable
from particles.formats.cameras.file import USD_SUFFIXES
from particles.formats.flipbook import Alpha
from particles.scene.export import MAPS, PASSES, PICTURE_FORMATS, SHEET, SHEET_FRAMES, picture_suffix, sheet_columns
from particles.scene.model import Scene
from particles.scene.quantities import parse_size
from particles.scene.spans import Span, one_shot_span
from particles.text import counted

LARGEST_VIDEO = 8192  # pixels a side
FASTEST_GIF = 50  # frames a second; browsers slow a faster one down to 10

_LONGEST_FADE = 2  # seconds, unless the user says otherwise
_PARTICULAR = ("premultiplied", "background", "bits", "passes", "maps", "columns", "crf")  # refused by other formats

_log = logging.getLogger(__name__)

_JOINTS = {"size": "x", "box": ",", "grids": ","}  # between the parts of a flag's value


@dataclass(frozen=True)
class RenderRequest:
    """The flags of `particles render`. None stands for the output format's default."""

    path: Path
    size: str | None = None
    fps: str | None = None
    seconds: float | None = None
    frames: int | None = None
    start: float | None = None
    part: str | None = None
    supersample: int = 1
    motion_blur: int = 1
    shutter: float = 0.5
    transparent: bool = False
    premultiplied: bool = False
    background: bool = False
    holdout: bool = False
    fit: bool = False
    loop: bool = False
    fade: float | None = None
    bits: int = 8
    passes: tuple[str, ...] = ()
    maps: tuple[str, ...] = ()
    columns: int | None = None
    crf: int | None = None
    mute: bool = False
    resume: bool = True
    write_camera: Path | None = None
    up: Up | None = None

    @classmethod
    def of(cls, path: Path, **flags: Any) -> Self:
        """Take flags as they are typed, or as Python and a scene spell them. One that is None is left out."""
        known = [field.name for field in fields(cls)][1:]
        for name in sorted(flags.keys() - known):
            raise InputError(f"A render has no setting '{name}'. {suggest(name, known)}")
        given = {name: as_flag(name, value) for name, value in flags.items() if value is not None}
        try:
            return TypeAdapter(cls).validate_python({"path": path} | given)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{first['loc'][0]} can't be {first['input']!r:.40}. {first['msg']}.") from None

    @property
    def format(self) -> str:
        if suffix := picture_suffix(self.path.name):
            return suffix
        raise InputError(f"{self.path}: its suffix says what to write. Use one of {', '.join(PICTURE_FORMATS)}.")

    @property
    def numbered(self) -> bool:
        """Whether it is a sequence of pictures."""
        lengths = self.seconds, self.frames, self.part
        return self._is_picture and (is_pattern(self.path) or self.loop or lengths != (None, None, None))

    def shot_of(self, scene: Scene, *, resumed: bool = False) -> Shot:
        """The shot, with the length that the scene suggests, unless that is `resumed` from a snapshot."""
        if resumed:
            return self.shot()
        return self.shot(scene.timeline.end and scene.timeline.end / scene.time_scale, one_shot_span(scene))

    def shot(self, end: float | None = None, one_shot: Span | None = None) -> Shot:
        """Without a length, a video goes up to `end`, and a sheet spans the `one_shot` effect."""
        self._check_options()
        is_sheet, is_exr = self.format == SHEET, self.format == ".exr"
        fps, frames, offset = self._sheet_timing(one_shot) if is_sheet else self._timing(end)
        fade = max(min(len(frames) // 2, int(_LONGEST_FADE * fps)), 1) if self.loop else 0
        if self.fade is not None:
            fade = frames_in("--fade", self.fade, fps)
            if not self.loop or fade > len(frames):
                raise InputError("--fade is the length of a loop's cross-fade. It needs --loop, and must fit in it.")
        # An opaque sheet is a premultiplied one without its alpha, and so is black behind.
        clear = (is_sheet or is_exr) and not self.background
        return Shot(
            PICTURE_FORMATS[self.format].size if self.size is None else parse_size(self.size),
            fps,
            frames,
            frames if self.part is None else parse_range(self.part),
            self.supersample,
            self.motion_blur,
            self.shutter,
            fade,
            self.transparent or clear,
            offset=offset,
            dissolves=self.fade is not None,
            bits=PRORES_BITS if self.format == ".mov" else self.bits,
            premultiplied=is_sheet and clear and (self.premultiplied or not self.transparent),
            linear=is_exr,
            holdout=self.holdout,
            fit=self.fit,
            passes=self.passes,
            maps=self.maps,
        )

    def sink(self, shot: Shot, inputs: Collection[Path] = (), stamp: str = "") -> Sink:
        """Check the output, which mustn't be one of the `inputs`, and return its writer.

        Each picture of a sequence is marked with the `stamp`, by which an interrupted render knows its own frames.
        """
        if self.format == SHEET:
            return self._sheet(shot, inputs)
        if not self._is_picture:
            check_writable(self.path, inputs)
            return self._video(shot)
        write = ExrWriter(shot.fps, self.passes, stamp) if shot.linear else PngWriter(self.transparent, stamp)
        if self.numbered:
            sequence = Sequence(self.path)
            sequence.check(shot.part, inputs, shot.kept)
            return Stills(sequence.__getitem__, write)
        check_writable(self.path, inputs)
        return Stills(lambda _: self.path, write)

    def files(self, frames: range, sink: Sink) -> list[Path]:
        """Those that hold these frames, once the sink has written them."""
        if self.numbered:
            return list(map(Sequence(self.path).__getitem__, frames))
        return [] if not frames else sink.files if isinstance(sink, SpriteSheet) else [self.path]

    def describe(self, frames: range, sink: Sink) -> str:
        """Describe what was written, for the command's last line."""
        if self.numbered:
            return Sequence(self.path).describe(frames)
        return f"{self.path}: {counted(len(frames), 'frame')}{sink.summary if isinstance(sink, SpriteSheet) else ''}"

    @property
    def _is_picture(self) -> bool:
        return self.format in (".png", ".exr")

    def _check_options(self) -> None:
        taken = *PICTURE_FORMATS[self.format].options, *["premultiplied"] * (self.format == ".exr")  # it is anyway
        for name in _PARTICULAR:
            if name not in taken and getattr(self, name) != getattr(RenderRequest, name):
                takers = sorted(suffix for suffix, kind in PICTURE_FORMATS.items() if name in kind.options)
                raise InputError(f"--{name} is for {' and '.join(takers)}, not for {self.format}.")
        if self.up and not (self.write_camera and self.write_camera.suffix.lower() in USD_SUFFIXES):
            raise InputError("--up is the up axis of a camera in USD. Add --write-camera FILE.usda, or leave it out.")
        if self.bits not in (8, 16):
            raise InputError(f"--bits must be 8 or 16, not {self.bits}.")
        if self.background and (self.transparent or self.premultiplied):
            raise InputError("--background makes the picture opaque. Leave out --transparent and --premultiplied.")

    def _timing(self, end: float | None) -> tuple[Fraction, range, Fraction]:
        usual, start = PICTURE_FORMATS[self.format], self.start or 0.0
        fps = Fraction(usual.fps) if self.fps is None else parse_fps(self.fps)
        if self.seconds is not None and self.frames is not None:
            raise InputError(
                "Give --frames or --seconds, not both."
                if self.format != SHEET
                else "Any two of --frames, --seconds and --fps give the third. Leave one out."
            )
        if self.frames is not None:
            check_within("--frames", length := self.frames, 1, MOST_FRAMES)
        elif self._is_picture and not self.numbered:
            length = 1
        else:
            seconds = end - start if end and end > start else usual.seconds
            length = frames_in("--seconds", seconds if self.seconds is None else self.seconds, fps)
        first = frames_in("--start", start, fps, least=0)
        return fps, range(first, first + length), Fraction(0)

    def _sheet_timing(self, one_shot: Span | None) -> tuple[Fraction, range, Fraction]:
        """A sheet has a set number of cells, so without --fps its rate follows from the time that they span."""
        start = (one_shot[0] if one_shot and self.seconds is None else 0.0) if self.start is None else self.start
        rest = one_shot[1] - start if one_shot and one_shot[1] > start else None
        seconds = rest if self.seconds is None else self.seconds
        if self.fps is not None or seconds is None or (self.seconds is not None and self.frames is None):
            timing = replace(self, start=start)._timing(one_shot and one_shot[1])
            if rest and self.frames and self.seconds is None and self.frames / timing[0] < rest - 1 / timing[0]:
                spanned = float(self.frames / timing[0])
                _log.warning("The sheet has %.3g s of the effect's %.3g s. Leave out --fps for all.", spanned, rest)
            return timing
        check_within("--frames", length := SHEET_FRAMES if self.frames is None else self.frames, 1, MOST_FRAMES)
        check_within("--seconds", seconds, 0.001, MOST_FRAMES)
        fps = length / Fraction(f"{seconds:.9g}")
        frames_in("--start", start, fps, least=0)
        first = math.floor(Fraction(repr(start)) * fps)
        return fps, range(first, first + length), Fraction(repr(start)) - first / fps

    def _sheet(self, shot: Shot, inputs: Collection[Path]) -> SpriteSheet:
        columns = sheet_columns(len(shot.part)) if self.columns is None else self.columns
        check_within("--columns", columns, 1, LARGEST_SIDE)
        alpha: Alpha = "premultiplied" if self.premultiplied else "straight" if self.transparent else "none"
        sheet = SpriteSheet(self.path, shot, columns, alpha)
        width, height = shot.size[0] * columns, shot.size[1] * sheet.rows
        if max(width, height) > LARGEST_SIDE:
            raise InputError(
                f"A sheet of {len(shot.part):,} frames would be {width}x{height} pixels; the limit is {LARGEST_SIDE} "
                "a side. Lower --size, which is one frame's, or take fewer frames."
            )
        sheet.check(inputs)
        return sheet

    def _video(self, shot: Shot) -> Video:
        if max(shot.size) > LARGEST_VIDEO:
            raise InputError(f"A video can be at most {LARGEST_VIDEO} pixels a side. Lower --size, or write PNGs.")
        if self.crf is not None:
            check_within("--crf", self.crf, 1, LARGEST_CRF[self.format])
        if self.format == ".gif" and shot.fps > FASTEST_GIF:
            raise InputError(f"A GIF plays at most {FASTEST_GIF} frames a second. Lower --fps, or write .mp4 or .webm.")
        if self.format == ".mp4" and self.transparent:
            raise InputError("An MP4 has no transparency. Write .mov, .webm, .gif or .png, or leave out --transparent.")
        if self.format == ".mp4" and (shot.size[0] % 2 or shot.size[1] % 2):
            _log.warning(
                "With an odd side, H.264 has to be 4:4:4, which some players refuse. Even sizes play anywhere."
            )
        return Video(self.path, shot.fps, self.transparent, self.crf, muted=self.mute)


def as_flag(name: str, value: Any) -> Any:
    """A flag's value as the command line gives it, from Python's or a scene's way to spell it."""
    if name in _JOINTS and not isinstance(value, str):
        return _JOINTS[name].join(map(str, np.ravel(list(value) if name == "grids" else value)))
    if name == "part" and isinstance(value, range) and value.step == 1:
        return f"{value.start}-{value.stop - 1}"
    if isinstance(value, np.generic):
        value = value.item()
    if name in ("passes", "maps"):
        return _chosen(f"--{name}", value, PASSES if name == "passes" else MAPS)
    return str(value) if name == "fps" else Path(value) if name in ("write_camera", "health") else value


def _chosen(flag: str, names: str | Iterable[str], known: tuple[str, ...]) -> tuple[str, ...]:
    """Those of `known` that a list, or text with commas, names. "all" and "none" are understood too."""
    chosen = {name.strip().lower() for name in (names.split(",") if isinstance(names, str) else names)} - {"", "none"}
    for name in sorted(chosen - {*known, "all"}):
        raise InputError(f"{flag} has no {name!r:.40}. {suggest(name, known)}")
    return tuple(name for name in known if chosen & {name, "all"})
