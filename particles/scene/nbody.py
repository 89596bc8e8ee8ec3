"""The settings of the `nbody` solver."""

from typing import Literal

from particles.scene.params import FAR, VAST, Model, param


class NBody(Model):
    """Every body pulls on every other with g m r / (r² + softening²)^(3/2)."""

    g: float = param(
        1.0,
        "The gravitational constant: 6.6743e-11 for real masses.",
        unit="m³/(kg s²)",
        limits=(0, FAR),
        slider=(0, 5),
    )
    softening: float = param(
        0.02,
        "Distance within which gravity fades, so that close passes stay gentle. At 0 the bodies are points.",
        unit="m",
        limits=(0, VAST),
        slider=(0, 0.3),
    )
    method: Literal["auto", "exact", "tree"] = param(
        "auto", "Sum every pair, or take far bodies in bunches. Auto is exact while that is about as quick."
    )
    opening: float = param(
        0.55,
        "The tree takes a bunch as one body if its radius is less than this share of its distance.",
        limits=(0.1, 1),
        when=("method", ("auto", "tree")),
    )
