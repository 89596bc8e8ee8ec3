"""The settings of the `fluid` solver."""

from particles.scene.params import Model, param


class Fluid(Model):
    """A liquid. Apart from the spacing, the defaults behave like water."""

    spacing: float = param(
        0.04,
        "Distance between particles at rest. A count overrides it.",
        unit="m",
        limits=(1e-5, 1000),
        slider=(0.005, 0.2),
        log=True,
    )
    density: float = param(
        1000.0,
        "At rest. It sets the particles' mass, and what floats.",
        unit="kg/m³",
        limits=(1, 1e5),
        slider=(500, 2000),
    )
    viscosity: float = param(
        1e-6,
        "Kinematic viscosity: water has 0.000001, and honey about 0.005.",
        unit="m²/s",
        limits=(0, 1000),
        slider=(1e-6, 0.1),
        log=True,
    )
    surface_tension: float = param(
        0.0,
        "Rounds drops. Water has 0.072, which shows only at a spacing of a few millimetres or less.",
        unit="N/m",
        limits=(0, 1e6),
        slider=(0, 2),
    )
    vorticity: float = param(0.0, "Puts back the small eddies that smoothing wears down.", limits=(0, 1))
    cohesion: float = param(
        0.0,
        "Pull on a particle at the surface. It gathers spray into drops, and rounds them where it outweighs gravity.",
        unit="m/s²",
        limits=(0, 1000),
        slider=(0, 20),
    )
    compression: float = param(
        0.01,
        "Share of its volume that the liquid may lose under load. A quarter of it takes twice the sub-steps.",
        limits=(1e-4, 0.05),
        slider=(0.001, 0.05),
        log=True,
        section="Accuracy",
    )
    smoothing: float = param(
        0.03,
        "Share of a particle's motion against its neighbours that a sub-step takes away.",
        limits=(0, 0.25),
        section="Accuracy",
    )
    most_substeps: int = param(
        1000, "The most sub-steps in one step.", limits=(1, 100_000), slider=(1, 1000), log=True, section="Accuracy"
    )
