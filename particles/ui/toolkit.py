"""GLFW, loaded in the one order that works. Import it from here.

imgui-bundle ships a GLFW of its own, and points the `glfw` package at it. In the other order, which import sorters
produce, a Wayland session loads a GLFW without the X11 functions that imgui-bundle links to.
"""

from typing import Any

import imgui_bundle  # noqa: F401

# isort: split
import glfw as _glfw

glfw: Any = _glfw  # its annotations describe the C functions, not its wrappers of them
