"""The settings of the `nbody` solver."""

from particles.scene.params import Model


class NBody(Model):
    """The settings of the `nbody` solver."""
