"""Does order emerge in a flock, and only through alignment?"""

from typing import Any

from particles.bench.validation.check import Check, Curve
from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.solvers.engine import Engine

DISORDERED, ORDERED = 0.1, 0.9


def order_over_time(runtime: Runtime, seconds: int = 12, seed: int = 0, **rules: Any) -> Curve:
    """The length of the mean heading of 1,000 birds that set off every which way, and heed only their neighbours."""
    local_only = {"accord": 0, "gathering": 0, "homing": 0, "radius": 1, "view": 360, "separation": 0.3, "pace": 1}
    scene = Scene.model_validate(
        {
            "solver": "flock",
            "seed": seed,
            "group": [{"count": 1000, "radius": 2, "scatter": 2}],
            "flock": local_only | rules,
        }
    )
    engine = Engine(runtime, Engine.prepare(runtime, scene))
    times, orders = [], []
    for _ in range(4 * seconds + 1):
        times.append(engine.time)
        orders.append(engine.health(wait=True)["order"])
        engine.step(15)
    return Curve("with alignment" if scene.flock.alignment else "without", times, orders)


def validate(runtime: Runtime) -> list[Check]:
    aligned, unaligned = order_over_time(runtime), order_over_time(runtime, alignment=0)
    return [
        Check(
            name="flock-order",
            title="Order in a flock of 1,000 birds that heed only their neighbours",
            target=f"from below {DISORDERED} to above {ORDERED} with alignment, and not without",
            measured=f"from {aligned.y[0]:.2f} to {aligned.y[-1]:.3f}; without, {max(unaligned.y):.2f} at most",
            passed=aligned.y[0] < DISORDERED and aligned.y[-1] > ORDERED > max(unaligned.y),
            x_label="time (s)",
            y_label="order",
            curves=[aligned, unaligned],
        )
    ]
