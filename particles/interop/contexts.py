"""Making and closing moderngl contexts, on machines that have only OpenGL's run-time libraries."""

import gc
import os
import sys
from collections.abc import Callable
from typing import Any

import moderngl

from particles.caches import bypass_full_shader_cache
from particles.errors import MachineError
from particles.interop.window_system import current_system, installed_systems

_OLDEST_VERSION = 330
_MOST_EGL_DEVICES = 16
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "software", "gdi generic")
INSTALL_OPENGL = (
    "Install your GPU's OpenGL driver, or Mesa (Debian and Ubuntu: apt install libgl1 libegl1 libgl1-mesa-dri)."
    if sys.platform == "linux"
    else "Install or update your GPU's driver."
)
# moderngl's default names for these are links that only the development packages install.
_SETTINGS: dict[str, dict[str, Any]] = {
    "EGL": {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"},
    "GLX": {"libgl": "libGL.so.1", "libx11": "libX11.so.6"},
}


def headless_context() -> moderngl.Context:
    """A current OpenGL 3.3 context without a window, on a GPU if there is one. On Linux it needs no display."""
    return standalone_context("EGL" if sys.platform == "linux" else None)


def standalone_context(kind: str | None, renderer: str | None = None) -> moderngl.Context:
    """A current context of a window system (GLX, EGL, WGL, CGL) with nothing on screen, on `renderer` if possible."""
    bypass_full_shader_cache()
    installed_systems()
    try:
        return _best_egl_context(renderer) if kind == "EGL" else _create(_SETTINGS.get(kind or "", {}))
    except Exception as cause:  # glcontext raises nothing more specific
        raise MachineError(f"No OpenGL 3.3 context could be made: {cause}. {INSTALL_OPENGL}") from cause


def window_context(get_proc_address: Callable[[str], int | None]) -> moderngl.Context:
    """The context of the window that is current; pass `glfw.get_proc_address`."""
    installed_systems()
    moderngl.init_context(_WindowLoader(get_proc_address))
    gl = moderngl.get_context()
    if gl.version_code < _OLDEST_VERSION:
        raise MachineError(f"The window has OpenGL {gl.version_code / 100:.1f}, and 3.3 is needed. {INSTALL_OPENGL}")
    return gl


def close_context(gl: moderngl.Context) -> None:
    """Close a current context from this module, and first any link on it. Destroy its window afterwards."""
    system = current_system()
    standalone = gl.screen is None
    gc.collect()  # OpenCL objects that only a cycle holds should not outlive the context that they share with
    gl.release()
    # EGL destroys a context only once it isn't current, and until then GLX can't be used on this thread.
    if standalone and system and system.kind == "EGL":
        system.leave_egl_context()


def is_software(renderer: str) -> bool:
    return any(name in renderer.lower() for name in _SOFTWARE_RENDERERS)


def _create(settings: dict[str, Any]) -> moderngl.Context:
    return moderngl.create_context(_OLDEST_VERSION, standalone=True, **settings)


def _best_egl_context(renderer: str | None) -> moderngl.Context:
    """EGL lists its devices in no useful order, so each is tried until one suits. Otherwise the last that worked."""
    found: moderngl.Context | None = None
    failures = []
    for index in range(1 if os.environ.get("GLCONTEXT_DEVICE_INDEX") else _MOST_EGL_DEVICES):
        try:
            candidate = _create(_SETTINGS["EGL"] | {"device_index": index})
        except Exception as failure:
            failures.append(failure)
            continue
        if found:
            found.release()
        found = candidate
        name = found.info["GL_RENDERER"]
        if name == renderer or (renderer is None and not is_software(name)):
            break
    if found is None:
        raise failures[0]
    return found


class _WindowLoader:
    """What moderngl asks of a context that it didn't create. The window's owner makes it current and destroys it."""

    def __init__(self, get_proc_address: Callable[[str], int | None]) -> None:
        self._get_proc_address = get_proc_address

    def load_opengl_function(self, name: str) -> int:
        return self._get_proc_address(name) or 0

    def __enter__(self) -> None: ...

    def __exit__(self, *_: object) -> None: ...

    def release(self) -> None: ...
