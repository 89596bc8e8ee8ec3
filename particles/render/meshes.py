"""Particles as tumbling meshes."""

from particles.render.spheres import Spheres


class Meshes(Spheres):
    pass
