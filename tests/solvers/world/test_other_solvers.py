"""Birds and bodies meet moving colliders and stiff forces as an effect's particles do."""

import numpy as np
import pytest

BAT = {"kind": "box", "size": (0.001, 20, 20), "position": (-1, 0, 0), "bounce": 1}
URGES = "separation", "alignment", "cohesion", "pace", "wander", "homing", "avoidance", "gathering"
IDLE = dict.fromkeys(URGES, 0) | {"speed": 0.01}
SOLVERS = [{"solver": "flock", "flock": IDLE}, {"solver": "nbody"}]


def swing(speed):
    return [{"target": "collider.0.position.0", "times": (0, 1), "values": (-1, speed - 1)}]


@pytest.mark.parametrize("solver", SOLVERS, ids=lambda keys: keys["solver"])
def test_a_thin_bat_doubles_its_speed(start, solver):
    engine = start(**solver, group=[{"shape": "point", "count": 1}], collider=[BAT], keyframe=swing(6))
    engine.step(30)
    np.testing.assert_allclose(engine.read().velocity, [(12, 0, 0)], atol=0.02)


@pytest.mark.parametrize("solver", SOLVERS, ids=lambda keys: keys["solver"])
def test_an_attractor_is_no_slingshot_and_a_spring_does_nothing(start, solver):
    forces = [{"kind": "attractor", "radius": 0.01}, {"kind": "spring", "strength": 1e6, "damping": 0}]
    engine = start(**solver, group=[{"shape": "point", "count": 1, "position": (1, 0, 0)}], force=forces)
    places = []
    for _ in range(150):
        engine.step()
        places.append(engine.read().position[0, 0])
    assert (min(places), max(places[90:])) == pytest.approx((-1, 1), abs=0.01)


def test_a_thin_moving_drain_misses_nothing(start):
    drain = BAT | {"response": "kill"}
    engine = start(**SOLVERS[0], group=[{"count": 50, "radius": 0.5}], collider=[drain], keyframe=swing(30))
    engine.step(6)
    assert len(engine.read().id) == 0


def test_a_thin_bat_misses_no_newborn(start):
    emitter = {"rate": 6000, "duration": 0.05}
    engine = start(**SOLVERS[0], emitter=[emitter], collider=[BAT], keyframe=swing(24))
    engine.step(4)
    assert (engine.read().velocity[:, 0] > 40).sum() == pytest.approx(6000 / 24, abs=1)
