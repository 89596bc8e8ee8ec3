"""The settings of the `flock` solver."""

from typing import Any

from particles.scene.params import FAR, ORIGIN, Color, Model, Vector, param

MOST_PREDATORS = 8


def _amount(default: float, help: str, unit: str, usual: float, section: str) -> Any:
    return param(default, help, unit=unit, limits=(0, FAR), slider=(0, usual), section=section)


class Flock(Model):
    """Boids: each bird keeps clear of its neighbours, flies their way and stays among them."""

    speed: float = param(2.0, "At which birds cruise.", unit="m/s", limits=(1e-3, 1e4), slider=(0.1, 30), log=True)
    pace: float = _amount(2.0, "How quickly a bird returns to that speed.", "/s", 10, "")
    wander: float = _amount(0.2, "Random change of velocity in one second.", "m/s", 5, "")

    radius: float = param(
        0.3,
        "Within which birds are neighbours. A scene's count scales it, so that they have as many.",
        unit="m",
        limits=(1e-4, FAR),
        slider=(0.02, 10),
        log=True,
        section="Neighbours",
    )
    view: float = param(
        300.0, "A bird's field of view; behind that it is blind.", unit="°", limits=(0, 360), section="Neighbours"
    )
    separation: float = _amount(6.0, "Push from each neighbour, at its closest.", "m/s²", 100, "Neighbours")
    alignment: float = _amount(4.0, "How quickly a bird takes on its neighbours' velocity.", "/s", 20, "Neighbours")
    cohesion: float = _amount(4.0, "Pull to the neighbours' centre, from a radius away.", "m/s²", 100, "Neighbours")

    accord: float = param(
        0.3, "Adds this share of the alignment, with the whole flock's heading.", limits=(0, 1), section="Whole flock"
    )
    gathering: float = _amount(0.2, "Pull to the whole flock's centre, for each metre away.", "/s²", 2, "Whole flock")
    roost: Vector = param(ORIGIN, "The middle of the birds' range.", unit="m", slider=(-50, 50), section="Whole flock")
    range: Vector = param(
        (6.0, 3.0, 6.0),
        "How far from the roost they roam, along each axis.",
        unit="m",
        limits=(1e-3, FAR),
        slider=(0.1, 100),
        section="Whole flock",
    )
    homing: float = _amount(1.2, "How hard a bird beyond that range turns back.", "m/s²", 30, "Whole flock")

    foresight: float = _amount(0.6, "How far ahead a bird sees colliders and bounds.", "s", 3, "Obstacles")
    avoidance: float = _amount(15.0, "How hard it swerves, at the last moment.", "m/s²", 100, "Obstacles")

    predators: int = param(0, "Falcons that dive through the flock.", limits=(0, MOST_PREDATORS), section="Predators")
    predator_speed: float = param(1.6, "As a multiple of the birds'.", limits=(0.1, 10), section="Predators")
    fear: float = _amount(20.0, "How hard a bird flees, at the closest.", "m/s²", 200, "Predators")
    fear_radius: float = param(
        0.8, "Within which it does.", unit="m", limits=(1e-4, FAR), slider=(0.1, 50), log=True, section="Predators"
    )
    predator_size: float = _amount(0.3, "Its wingspan in the picture.", "m", 10, "Predators")
    predator_color: Color = param("#ff6a3c", "Its colour.", widget="color", section="Predators")
