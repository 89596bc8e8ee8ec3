"""What to render: the frames, their size and their sampling. Times are exact fractions, so that they never drift."""

import math
from dataclasses import dataclass
from fractions import Fraction

from particles.errors import InputError

MOST_FRAMES = 10_000_000
MOST_SUPERSAMPLING = 8
MOST_BLUR_SAMPLES = 256
LARGEST_SIDE = 16384  # of what is drawn, and of a sprite sheet

_CLEAR_SHARE, _MARGIN_SHARE = 1 / 64, 1 / 20  # of a fitted picture's shorter side


@dataclass(frozen=True)
class Shot:
    """Frame n shows the moment n / fps + offset after the scene's start, or after its snapshot."""

    size: tuple[int, int]
    fps: Fraction
    frames: range  # of the whole render
    part: range  # those of them to make now
    supersample: int = 1
    blur_samples: int = 1
    shutter: float = 0.5  # the share of a frame's time that its blur covers
    fade: int = 0  # in a loop, the frames over which its end dissolves into its beginning
    transparent: bool = False
    offset: Fraction = Fraction(0)  # less than a frame
    dissolves: bool = False  # a loop is to cross-fade, even if it could do without
    bits: int = 8  # this and the next two are those of a `PixelFormat`
    premultiplied: bool = False
    linear: bool = False
    holdout: bool = False
    fit: bool = False
    passes: tuple[str, ...] = ()
    maps: tuple[str, ...] = ()
    kept: frozenset[int] = frozenset()  # frames of the part that an interrupted render has made already

    def __post_init__(self) -> None:
        check_within("--supersample", self.supersample, 1, MOST_SUPERSAMPLING)
        check_within("--motion-blur", self.blur_samples, 1, MOST_BLUR_SAMPLES)
        check_within("--shutter", self.shutter, 0.01, 1)
        if max(self.drawn_size) > LARGEST_SIDE:
            raise InputError(
                f"--supersample {self.supersample} would draw {'x'.join(map(str, self.drawn_size))} pixels; "
                f"the limit is {LARGEST_SIDE} a side. Lower it, or the size."
            )
        if not self.frames.start <= self.part.start < self.part.stop <= self.frames.stop:
            raise InputError(
                f"--range must lie within the render's frames, {self.frames.start}-{self.frames[-1]}. "
                "Give the whole render's --start and --seconds as well."
            )

    @property
    def drawn_size(self) -> tuple[int, int]:
        return self.size[0] * self.supersample, self.size[1] * self.supersample

    @property
    def border(self) -> tuple[float, float] | None:
        """If it is fitted: the pixels along each edge that are clear, and those that the effect keeps out of."""
        side = min(self.size)
        return (max(side * _CLEAR_SHARE, 1.5), max(side * _MARGIN_SHARE, 3.0)) if self.fit else None

    def time_of(self, frame: int) -> Fraction:
        return frame / self.fps + self.offset

    def moments(self, frame: int) -> list[Fraction]:
        """The times of the pictures that are averaged into a frame."""
        spacing = Fraction(self.shutter) / self.blur_samples
        return [self.time_of(frame) + sample * spacing / self.fps for sample in range(self.blur_samples)]

    def crossfade_share(self, frame: int) -> float:
        """The weight, in a loop's cross-fade, of the run that is one loop's length ahead."""
        place = min((frame - self.frames.start + 1) / (self.fade + 1), 1.0)
        return 1 - place * place * (3 - 2 * place)


def parse_fps(text: str) -> Fraction:
    """Parse 25, 12.5 or 30000/1001. The usual short forms of NTSC's rates, such as 29.97, mean the exact ones."""
    try:
        numerator, _, denominator = text.partition("/")
        fps = Fraction(float(numerator) / float(denominator or 1)).limit_denominator(1001)
    except (ValueError, ArithmeticError):
        fps = Fraction(0)
    if not Fraction(1, 10) <= fps <= 1000:
        raise InputError(f"--fps must be a number from 0.1 to 1000, as in 60, 29.97 or 30000/1001, not {text!r:.40}.")
    ntsc = (Fraction(1000 * whole, 1001) for whole in (24, 30, 60, 120))
    return next((rate for rate in ntsc if abs(rate - fps) < 0.005), fps)


def parse_range(text: str) -> range:
    first, dash, last = text.partition("-")
    try:
        return range(int(first), int(last if dash else first) + 1)
    except ValueError:
        raise InputError(f"--range must be FIRST-LAST, as in 0-99, or one frame's number, not {text!r:.40}.") from None


def frames_in(flag: str, seconds: float, fps: Fraction, least: int = 1) -> int:
    """The whole number of frames nearest to `seconds`. Errors name `flag`."""
    frames = math.floor(Fraction(repr(seconds)) * fps + Fraction(1, 2)) if 0 <= seconds < math.inf else -1
    if not least <= frames <= MOST_FRAMES:
        raise InputError(
            f"{flag} {seconds:g} must come to {least} to {MOST_FRAMES:,} frames at {float(fps):g} a second."
        )
    return frames


def check_within(flag: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"{flag} must be from {least:,} to {most:,}, not {value}.")
