"""Handing frames to a writer on another thread, with a bounded number in between."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from particles.render.camera import View

Layers = dict[str, NDArray[np.float32]]  # what passes and maps are made from; layers.py lists them

_MOST_WORKERS = 8
_WAITING_BYTES = 64 * 2**20  # and always room for one frame
_MOST_WAITING = 8


@dataclass(frozen=True, slots=True)
class Picture:
    number: int
    pixels: NDArray[Any]  # RGBA, the top row first. Bytes of sRGB with straight alpha, unless the shot says otherwise
    layers: Layers = field(default_factory=dict)
    view: "View | None" = None

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes + sum(layer.nbytes for layer in self.layers.values())


Sink = Callable[[Iterator[Picture]], None]  # writes them all; if the iterator raises, it leaves no unfinished file


def in_parallel(work: Callable[[Picture], None], pictures: Iterator[Picture]) -> None:
    """Do `work` on each picture, on several threads. No more pictures are taken than those can hold."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(workers, "pictures") as pool:
        for picture in pictures:
            pending.append(pool.submit(work, picture))
            while pending and (len(pending) > workers or pending[0].done()):
                pending.popleft().result()
        for each in pending:
            each.result()


class _AbandonedError(Exception):
    pass


class EncoderQueue:
    """Runs a sink. `outcome` is done when the sink has ended, and has its error if it failed."""

    def __init__(self, sink: Sink) -> None:
        self.outcome: Future[None] = Future()
        self._waiting: deque[Picture] = deque()
        self._changed = threading.Condition()
        self._ended = self._abandoned = False
        self._thread = threading.Thread(target=self._run, args=(sink,), name="encoder")
        self._thread.start()

    @property
    def full(self) -> bool:
        waiting = list(self._waiting)
        return len(waiting) >= _MOST_WAITING or sum(picture.nbytes for picture in waiting) >= _WAITING_BYTES

    def put(self, picture: Picture) -> None:
        """Wait for room. Raises the sink's error, if it has failed."""
        with self._changed:
            self._changed.wait_for(lambda: not self.full or self.outcome.done())
            if self.outcome.done():
                self.outcome.result()
            self._waiting.append(picture)
            self._changed.notify_all()

    def end(self) -> None:
        """Tell the sink that there are no more pictures, without waiting for it."""
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def finish(self) -> None:
        """Wait until everything is written."""
        self.end()
        self.outcome.result()

    def close(self) -> None:
        """Stop the sink. A file that it hasn't finished is discarded."""
        self._abandoned = True
        self.end()
        self._thread.join()

    def _run(self, sink: Sink) -> None:
        try:
            sink(self._pictures())
        except BaseException as error:
            self.outcome.set_exception(error)
        else:
            self.outcome.set_result(None)
        with self._changed:
            self._waiting.clear()
            self._changed.notify_all()

    def _pictures(self) -> Iterator[Picture]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._ended)
                if self._abandoned:
                    raise _AbandonedError
                if not self._waiting:
                    return
                picture = self._waiting.popleft()
                self._changed.notify_all()
            yield picture
