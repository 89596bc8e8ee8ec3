"""The settings of the `flock` solver."""

from particles.scene.params import Model


class Flock(Model):
    """The settings of the `flock` solver."""
