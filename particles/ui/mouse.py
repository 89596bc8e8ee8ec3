"""The mouse in the view: it moves the camera, and pulls or pushes the particles."""

from imgui_bundle import imgui

from particles.solvers.base import Pointer
from particles.ui.area import Area
from particles.ui.controls import Controls

GESTURES = {
    "Drag": "Orbit",
    "Shift+drag": "Pan (or drag with the middle button)",
    "Wheel": "Zoom",
    "Right button": "Attract the particles",
    "Shift+right button": "Repel them",
    "Drag a number": "Change it; finely with Shift",
    "Click a number": "Type it; Tab goes to the next",
    "Ctrl+drag a gizmo": "Snap",
}

_LEFT, _RIGHT, _MIDDLE = imgui.MouseButton_.left, imgui.MouseButton_.right, imgui.MouseButton_.middle


class MouseInput:
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._held: set[int] = set()  # buttons that went down over the scene: a drag is theirs wherever it goes

    def update(self, area: Area, *, taken: bool) -> None:
        """Handle this frame's mouse input. `taken` says that the pointer is over a panel or a gizmo."""
        io, navigation = imgui.get_io(), self._controls.navigation
        dx, dy = io.mouse_delta.x / area.height, io.mouse_delta.y / area.height
        if _MIDDLE in self._held or (_LEFT in self._held and io.key_shift):
            navigation.pan(dx, dy, self._controls.view)
        elif _LEFT in self._held:
            navigation.orbit(dx, dy)
        if io.mouse_wheel and not taken:
            navigation.zoom(io.mouse_wheel)
        self._held = {
            button
            for button in (_LEFT, _RIGHT, _MIDDLE)
            if imgui.is_mouse_down(button) and (button in self._held or (imgui.is_mouse_clicked(button) and not taken))
        }
        if _RIGHT in self._held and imgui.is_mouse_pos_valid():
            ray = self._controls.view.ray(
                (io.mouse_pos.x - area.left) / area.width, (io.mouse_pos.y - area.top) / area.height
            )
            self._controls.pointer = Pointer(*ray, -1.0 if io.key_shift else 1.0)
        else:
            self._controls.pointer = None
