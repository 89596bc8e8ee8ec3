"""GLX, EGL, WGL and CGL: which context is current, where its functions are, and how OpenCL is told of it."""

import sys
from ctypes import c_char_p, c_uint, c_void_p
from dataclasses import dataclass
from functools import cache, partial

from particles.interop.native import Functions, Signature, load_library, symbol

_CL_GL_CONTEXT = 0x2008
CGL_SHARE_GROUP = 0x10000000  # CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE


@dataclass(frozen=True)
class _Names:
    library: str
    context: str
    display: str = ""
    display_property: int = 0
    address: str = ""


_NAMES = {
    "GLX": _Names("libGL.so.1", "glXGetCurrentContext", "glXGetCurrentDisplay", 0x200A, "glXGetProcAddressARB"),
    "EGL": _Names("libEGL.so.1", "eglGetCurrentContext", "eglGetCurrentDisplay", 0x2009, "eglGetProcAddress"),
    "WGL": _Names("opengl32.dll", "wglGetCurrentContext", "wglGetCurrentDC", 0x200B, "wglGetProcAddress"),
    "CGL": _Names("/System/Library/Frameworks/OpenGL.framework/OpenGL", "CGLGetCurrentContext"),
}
_KINDS_HERE = {"win32": ("WGL",), "darwin": ("CGL",)}.get(sys.platform, ("EGL", "GLX"))
# Some Windows drivers answer wglGetProcAddress with one of these instead of NULL.
_NOT_ADDRESSES = (None, 1, 2, 3, c_void_p(-1).value)


class WindowSystem:
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._names = names = _NAMES[kind]
        # Mesa's and Intel's OpenCL drivers look OpenGL up among the process's global symbols.
        self.library = load_library(names.library, everywhere=True)
        signatures: dict[str, Signature] = {
            names.context: (c_void_p,),
            names.display: (c_void_p,),
            names.address: (c_void_p, c_char_p),
            "CGLGetShareGroup": (c_void_p, c_void_p),
            "eglMakeCurrent": (c_uint, c_void_p, c_void_p, c_void_p, c_void_p),
        }
        self._call = Functions(kind, signatures, partial(symbol, self.library))

    def context(self) -> int:
        """The handle of this thread's current context, or 0."""
        return getattr(self._call, self._names.context)() or 0

    def address_of(self, name: str) -> int:
        address = getattr(self._call, self._names.address)(name.encode()) if self._names.address else None
        return symbol(self.library, name) if address in _NOT_ADDRESSES else int(address or 0)

    def sharing_properties(self) -> list[int]:
        """The keys and values by which an OpenCL context names the current OpenGL context."""
        if self.kind == "CGL":
            return [CGL_SHARE_GROUP, self._call.CGLGetShareGroup(self.context())]
        return [_CL_GL_CONTEXT, self.context(), self._names.display_property, self._display()]

    def leave_egl_context(self) -> None:
        self._call.eglMakeCurrent(self._display(), None, None, None)

    def _display(self) -> int:
        return getattr(self._call, self._names.display)() or 0


@cache
def installed_systems() -> tuple[WindowSystem, ...]:
    return tuple(system for system in map(WindowSystem, _KINDS_HERE) if system.library)


def current_system() -> WindowSystem | None:
    """The one whose context is current on this thread."""
    return next((system for system in installed_systems() if system.context()), None)
