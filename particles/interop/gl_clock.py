"""Converting the results of OpenGL's timer queries to the host's clock."""

from collections.abc import Sequence
from itertools import accumulate
from time import perf_counter_ns

from particles.interop.gl import RawGL


class OpenGLClock:
    """Relates the queries of `RawGL.stamp` to `time.perf_counter_ns`. Call `calibrate` every few seconds."""

    def __init__(self, raw: RawGL) -> None:
        self._raw = raw
        self._period = 1 << raw.timestamp_bits  # Intel's counter under older Mesa has 36 bits, and wraps every 68.7 s
        self.calibrate()

    @property
    def is_absolute(self) -> bool:
        """Whether the driver says when work ran. Apple's says only how long it took."""
        return self._raw.timestamp_bits > 0

    def calibrate(self) -> None:
        self._device = self._raw.now_ns() if self.is_absolute else 0
        self._host = perf_counter_ns()

    def times(self, queries: Sequence[int], earliest: int) -> list[int]:
        """When each of a series of stamps was reached, in the host's nanoseconds.

        If the clock isn't absolute, the first is taken to have been reached at `earliest`.
        """
        read = self._raw.stamp_ns
        if not self.is_absolute:
            return list(accumulate(map(read, queries[:-1]), initial=earliest)) if queries else []
        period, half = self._period, self._period // 2
        return [self._host + (read(query) - self._device + half) % period - half for query in queries]
