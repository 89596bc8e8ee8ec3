"""MP4, WebM and ProRes with their sound, and GIF, through the FFmpeg libraries that PyAV brings."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from particles.capture.audio import AUDIO_CODECS, AudioStream, PlayheadAt
from particles.capture.encoder_queue import Picture
from particles.errors import MachineError
from particles.extras import import_writer
from particles.files import atomic_write

if TYPE_CHECKING:
    import av

DEFAULT_CRF = {".mp4": 16, ".webm": 22}
LARGEST_CRF = {".mp4": 51, ".webm": 63}
PRORES_BITS = 10  # that FFmpeg's encoder takes, in alpha too

# Code points of ITU-T H.273. The pixels are sRGB, as in the window: BT.709's primaries, with a curve of their own.
_BT709, _SRGB_CURVE, _LIMITED_RANGE = 1, 13, 1
_FEWEST_TICKS = 10_000  # a second
_LARGE = 3840 * 2160  # pixels from which H.264's usual look-ahead would hold gigabytes

_OPAQUE = np.array([0, 0, 0, 255], np.uint8)
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) * 16 + 8


@dataclass(frozen=True)
class Video:
    """Encodes pictures into a video. The first one sets the size, and is shown at time 0."""

    path: Path
    fps: Fraction
    transparent: bool = False
    crf: int | None = None
    live: bool = False  # use the fastest settings, since a window is running
    sound: PlayheadAt | None = None
    muted: bool = False  # it is to have no sound, even if its scene has one

    def __call__(self, pictures: Iterator[Picture]) -> None:
        av = import_writer("av")
        first = next(pictures, None)
        if first is None:
            return
        with atomic_write(self.path) as draft:
            try:
                container = av.open(str(draft), "w", self._suffix[1:], container_options=self._container_options())
                try:
                    self._encode(container, first, pictures)
                except BaseException:
                    with suppress(av.FFmpegError):
                        container.close()
                    raise
                container.close()
            except av.FFmpegError as error:
                raise MachineError(f"{self.path}: can't be written: {error.strerror}. Nothing was replaced.") from error

    @property
    def _suffix(self) -> str:
        return self.path.suffix.lower()

    def _container_options(self) -> dict[str, str]:
        options = {"fflags": "+bitexact"}
        if self._suffix in (".mp4", ".mov"):
            # Their length is otherwise stated in milliseconds, which an editor may round to one frame more or less.
            ticks = str(self.fps.numerator * math.ceil(_FEWEST_TICKS / self.fps.numerator))
            flags = "+write_colr" if self._suffix == ".mov" else "+faststart"
            options |= {"movie_timescale": ticks, "video_track_timescale": ticks, "movflags": flags}
        return options

    def _encode(self, container: "av.container.OutputContainer", first: Picture, rest: Iterator[Picture]) -> None:
        height, width = first.pixels.shape[:2]
        stream = self._add_stream(container, width, height)
        convert = _Palettes(width, height, self.transparent) if self._suffix == ".gif" else _Bt709(stream.pix_fmt)
        audio = None
        if self.sound and self._suffix in AUDIO_CODECS:
            audio = AudioStream(container, self._suffix, self.sound, self.fps, first.number)
        for picture in itertools.chain([first], rest):
            frame = convert(picture.pixels)
            frame.pts, frame.time_base = picture.number - first.number, 1 / self.fps
            self._mux(container, stream.encode(frame))
            if audio:
                audio.accompany(picture.number)
        self._mux(container, stream.encode())
        if audio:
            audio.finish()

    def _mux(self, container: "av.container.OutputContainer", packets: "list[av.Packet[Any]]") -> None:
        for packet in packets:
            packet.duration = 1  # without it, some players drop the last frame
            container.mux(packet)

    def _add_stream(self, container: "av.container.OutputContainer", width: int, height: int) -> "av.VideoStream":
        codec, pixel_format, options = self._codec(width, height)
        stream: Any = container.add_stream(codec, self.fps, options)
        stream.width, stream.height, stream.pix_fmt = width, height, pixel_format
        context = stream.codec_context
        context.time_base = 1 / self.fps
        if codec != "gif":
            context.thread_type, context.thread_count = "AUTO", 0
            context.colorspace = context.color_primaries = _BT709
            context.color_trc, context.color_range = _SRGB_CURVE, _LIMITED_RANGE
        return stream  # type: ignore[no-any-return]

    def _codec(self, width: int, height: int) -> tuple[str, str, dict[str, str]]:
        if self._suffix == ".gif":
            # FFmpeg finds what changed by comparing palette indices, which spoils frames whose palettes differ.
            return "gif", "pal8", {"global_palette": "0", "gifflags": "0"}
        if self._suffix == ".mov":
            options = {"profile": "4444", "vendor": "apl0", "alpha_bits": "16" if self.transparent else "0"}
            return "prores_ks", "yuva444p10le" if self.transparent else "yuv444p10le", options
        options = {"crf": str(DEFAULT_CRF[self._suffix] if self.crf is None else self.crf)}
        if self._suffix == ".webm":
            options |= {"b": "0", "cpu-used": "4", "row-mt": "1"}
            return "libvpx-vp9", "yuva420p" if self.transparent else "yuv420p", options
        options |= {"preset": "superfast" if self.live else "medium", "aq-mode": "3"}  # which spares dark gradients
        if self.live:
            options["bf"] = "0"  # with frames out of order, a stall at the end is missing from the stated length
        if width * height >= _LARGE:
            options["rc-lookahead"] = "8"
        return "libx264", "yuv444p" if width % 2 or height % 2 else "yuv420p", options


class _Bt709:
    """FFmpeg's own choice would be BT.601, which players of large videos show with the wrong hues."""

    def __init__(self, pixel_format: str | None) -> None:
        from av.video.reformatter import VideoReformatter

        self._reformatter, self._format = VideoReformatter(), pixel_format

    def __call__(self, pixels: NDArray[Any]) -> "av.VideoFrame":
        from av.video.reformatter import ColorRange, Colorspace, Interpolation

        exactly = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP
        frame = self._reformatter.reformat(
            _frame_of(pixels),
            format=self._format,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=exactly,
        )
        frame.color_primaries, frame.color_trc = _BT709, _SRGB_CURVE  # ProRes states them in every frame
        return frame


class _Palettes:
    """A palette for each frame, so that no frame has to be kept, and an ordered dither, which doesn't crawl."""

    def __init__(self, width: int, height: int, transparent: bool) -> None:
        from av.filter import Graph

        self._thresholds = np.tile(_BAYER, (height // 4 + 1, width // 4 + 1))[:height, :width] if transparent else None
        self._count = 0
        self._graph = graph = Graph()
        source = graph.add_buffer(width=width, height=height, format="rgba", time_base=Fraction(1))
        fork, choose = graph.add("split"), graph.add("palettegen", "stats_mode=single")
        apply = graph.add("paletteuse", "new=1:dither=bayer:bayer_scale=4")
        source.link_to(fork)
        fork.link_to(apply, 0, 0)
        fork.link_to(choose, 1, 0)
        choose.link_to(apply, 0, 1)
        apply.link_to(graph.add("buffersink"))
        graph.configure()

    def __call__(self, pixels: NDArray[np.uint8]) -> "av.VideoFrame":
        if self._thresholds is not None:  # a GIF has one bit of alpha, so partial alpha is dithered
            pixels = np.where((pixels[..., 3] > self._thresholds)[..., None], pixels | _OPAQUE, 0)
            if pixels[..., 3].all():
                pixels[0, 0] = 0  # FFmpeg disposes of a frame only if it has a transparent pixel
        frame = _frame_of(pixels)
        frame.pts, self._count = self._count, self._count + 1
        self._graph.vpush(frame)
        return self._graph.vpull()


def _frame_of(pixels: NDArray[Any]) -> "av.VideoFrame":
    import av

    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgba" if pixels.itemsize == 1 else "rgba64le")
