"""The part of the window in which the scene is seen."""

import math
from dataclasses import dataclass

from imgui_bundle import imgui


@dataclass(frozen=True)
class Area:
    """In Dear ImGui's coordinates, from the window's top left."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def whole(cls) -> "Area":
        return cls(0.0, 0.0, *imgui.get_io().display_size)

    @property
    def width(self) -> float:
        return max(self.right - self.left, 1.0)

    @property
    def height(self) -> float:
        return max(self.bottom - self.top, 1.0)

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def margins(self) -> tuple[int, int, int, int]:
        """The framebuffer's pixels outside it: at the left, top, right and bottom."""
        io = imgui.get_io()
        (width, height), (across, down) = io.display_size, io.display_framebuffer_scale
        sides = self.left * across, self.top * down, (width - self.right) * across, (height - self.bottom) * down
        left, top, right, bottom = (max(math.floor(side), 0) for side in sides)
        return left, top, right, bottom
