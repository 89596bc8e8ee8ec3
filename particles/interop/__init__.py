"""Share OpenGL buffers and textures with OpenCL.

with interop.connect(gl) as link:                 # gl: a moderngl context that is current
    points = link.share_buffer(vertex_buffer)
    with link.acquire(points):
        kernel(link.queue, (count,), None, points.cl)
    vertex_array.render()
"""

from particles.errors import MachineError
from particles.interop.link import Link
from particles.interop.resource import MisuseError
from particles.interop.selection import connect
from particles.interop.shared import Shared

__all__ = ["Link", "MachineError", "MisuseError", "Shared", "connect"]
