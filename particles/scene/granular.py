"""The settings of the `granular` solver."""

from particles.scene.params import Model


class Granular(Model):
    """The settings of the `granular` solver."""
