"""GLFW, loaded in the one order that works. Import it from here.

imgui-bundle ships a GLFW of its own, and points the `glfw` package at it. In the other order, which import sorters
produce, a Wayland session loads a GLFW without the X11 functions that imgui-bundle links to.
"""

import sys
from typing import Any

from particles.errors import MachineError

_REMEDY = {
    "win32": "Install the Microsoft Visual C++ Redistributable: winget install Microsoft.VCRedist.2015+.x64",
    "linux": "Install OpenGL's and X11's libraries. On Debian and Ubuntu: apt install libgl1 libegl1 libx11-6",
}.get(sys.platform, "Install it again: pip install --force-reinstall --no-deps imgui-bundle")

try:
    # isort: split
    import glfw as _glfw
    import imgui_bundle  # noqa: F401
except ImportError as error:  # on Windows it needs MSVCP140.dll, which neither Python nor any wheel brings
    raise MachineError(f"The window's library, imgui-bundle, can't be loaded ({error}). {_REMEDY}") from error

glfw: Any = _glfw  # its annotations describe the C functions, not its wrappers of them
