"""The settings of the `fluid` solver."""

from particles.scene.params import Model


class Fluid(Model):
    """The settings of the `fluid` solver."""
