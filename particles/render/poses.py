"""Where a collider's model stands in the world."""

from particles.render.camera import View, dot
from particles.scene.colliders import Box, Collider, Plane, Sphere
from particles.scene.geometry import Basis, basis, unit
from particles.scene.params import ORIGIN, Vector

_LIT_DISTANCES = 3.0  # a plane has faded out at this many camera distances from the target


def pose_of(collider: Collider, view: View) -> tuple[Vector, Basis, Vector]:
    """Its centre, axes and extent in the world."""
    match collider:
        case Plane():
            return _lit_part(collider, view)
        case Sphere(radius=radius):
            return collider.position, basis(ORIGIN), (radius, radius, radius)
        case Box(size=(x, y, z)):
            return collider.position, basis(collider.rotation), (x / 2, y / 2, z / 2)
    return collider.position, basis(collider.rotation), (collider.scale,) * 3


def _lit_part(plane: Plane, view: View) -> tuple[Vector, Basis, Vector]:
    """The centre, axes and extent of the part of a plane that is lit: the part around the camera's target."""
    x, y, z = normal = unit(plane.normal)
    tx, ty, tz = (eye + view.distance * forward for eye, forward in zip(view.eye, view.forward, strict=True))
    height = dot(normal, (tx, ty, tz)) - dot(normal, plane.position)
    a, b, c = across = unit((y, -x, 0.0) if abs(z) < 0.9 else (0.0, z, -y))
    radius = _LIT_DISTANCES * (view.distance + abs(height))
    axes = across, normal, (b * z - c * y, c * x - a * z, a * y - b * x)
    return (tx - height * x, ty - height * y, tz - height * z), axes, (radius, radius, radius)
