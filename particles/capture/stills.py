"""The sink for a still or a numbered sequence."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from particles.capture.encoder_queue import Picture, in_parallel
from particles.files import atomic_write

STAMP_KEY = "particles render"  # of the text in a picture that says which render it is a frame of


@dataclass(frozen=True)
class Stills:
    """Each picture goes to a file of its own. Several are compressed at once."""

    path_of: Callable[[int], Path]
    encode: Callable[[Picture], bytes]

    def __call__(self, pictures: Iterator[Picture]) -> None:
        in_parallel(self._write, pictures)

    def _write(self, picture: Picture) -> None:
        data = self.encode(picture)
        with atomic_write(self.path_of(picture.number)) as part:
            part.write_bytes(data)
