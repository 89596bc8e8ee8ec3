"""Typed device memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyopencl as cl


@dataclass(eq=False)
class Array:
    """`length` rows of `width` numbers on the device; `Runtime.empty` makes one. Dropping it frees the memory."""

    buffer: cl.Buffer
    length: int
    width: int
    dtype: np.dtype[Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.length,) if self.width == 1 else (self.length, self.width)

    @property
    def row_bytes(self) -> int:
        return self.width * self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.length * self.row_bytes
