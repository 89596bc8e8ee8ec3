import numpy as np
import pytest

from particles import load_scene
from particles.bench.validation.flock import validate

RULES = ("pace", "wander", "separation", "alignment", "cohesion", "accord", "gathering", "homing")
UNRULY = dict.fromkeys(RULES, 0)
EASTWARD = {"count": 200, "radius": 0.3, "velocity": (2, 0, 0)}


def read(engine):
    return engine.read()


def reference_step(position, velocity, flock, dt):
    """Every pair, in float64: the new velocities, and the numbers of neighbours."""
    offset = position[None].astype(float) - position[:, None]
    distance = np.linalg.norm(offset, axis=2) + np.diag(np.full(len(position), 1e9))
    direction, heading = offset / distance[..., None], velocity / np.linalg.norm(velocity, axis=1, keepdims=True)
    in_view = np.einsum("ijk,ik->ij", direction, heading) >= np.cos(np.radians(flock.view / 2))
    seen = (distance < flock.radius) & in_view
    weights = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    push = flock.cohesion / flock.radius * np.einsum("ij,ijk->ik", weights, offset)
    push -= flock.separation * np.einsum("ij,ijk->ik", seen * (1 - distance / flock.radius) ** 2, direction)
    aligning = (weights @ velocity - velocity) * seen.any(axis=1, keepdims=True) * -np.expm1(-flock.alignment * dt)
    return velocity + push * dt + aligning, seen.sum(axis=1)


@pytest.mark.parametrize(("count", "radius"), [(1, 1), (255, 1), (256, 0.6), (257, 0.05), (1009, 1)])
def test_a_step_matches_all_pairs(start, count, radius):
    rules = UNRULY | {"separation": 0.2, "alignment": 4, "cohesion": 5}
    engine = start(solver="flock", flock=rules, group=[EASTWARD | {"count": count, "radius": radius, "scatter": 0.6}])
    before = read(engine)
    engine.step()
    velocity, neighbours = reference_step(before.position, before.velocity, engine.scene.flock, 1 / 60)
    assert read(engine).velocity == pytest.approx(velocity, abs=1e-4)
    assert read(engine).position == pytest.approx(before.position + velocity / 60, abs=1e-5)
    health = engine.health(wait=True)
    assert health["neighbours"] == pytest.approx(neighbours.mean())
    headings = velocity / np.linalg.norm(velocity, axis=1, keepdims=True)
    assert health["order"] == pytest.approx(np.linalg.norm(headings.mean(axis=0)), abs=1e-5)
    assert engine.notices() == []


def test_order_comes_from_alignment(runtime):
    (check,) = validate(runtime)
    assert check.passed, check.measured
    assert max(check.curves[1].y) < 0.2


@pytest.mark.parametrize(("alignment", "least", "most"), [(4, 0.9, 1), (0, 0, 0.3)])
def test_the_default_rules_order_a_flock_too(start, alignment, least, most):
    engine = start(solver="flock", flock={"alignment": alignment}, group=[{"count": 500, "radius": 1, "scatter": 2}])
    engine.step(600)
    orders = []
    for _ in range(10):
        engine.step(60)
        orders.append(engine.health(wait=True)["order"])
    assert least < np.median(orders) <= most


@pytest.mark.parametrize(("avoidance", "least", "most"), [(15, 0.55, 2), (0, 0.4999, 0.52)])
def test_birds_steer_round_an_obstacle_and_never_enter_it(start, avoidance, least, most):
    ball = {"kind": "sphere", "position": (3, 0, 0), "radius": 0.5}
    engine = start(solver="flock", flock=UNRULY | {"avoidance": avoidance}, group=[EASTWARD], collider=[ball])
    closest = np.inf
    for _ in range(120):
        engine.step()
        closest = min(closest, np.linalg.norm(read(engine).position - (3, 0, 0), axis=1).min())
    assert least < closest < most


def test_birds_stay_near_their_roost(start):
    engine = start(solver="flock", flock={"roost": (20, 0, 0)}, group=[EASTWARD | {"velocity": (-2, 0, 0)}])
    engine.step(1500)
    assert np.linalg.norm(read(engine).position - (20, 0, 0), axis=1).max() < 9


def test_a_predator_is_drawn_reaches_the_flock_and_is_fled(start):
    def closest_approach(fear):
        flock = {"predators": 1, "fear": fear, "fear_radius": 1.5, "range": (2, 1, 2), "homing": 4}
        engine = start(solver="flock", flock=flock, group=[EASTWARD | {"radius": 0.8}])
        distances = []
        for _ in range(100):
            engine.step(5)
            falcon = engine.drawables()[1]
            middle = engine.runtime.download(falcon.position, falcon.slots)[:, :3].mean(axis=0)
            distances.append(np.sort(np.linalg.norm(read(engine).position - middle, axis=1))[5])
        return np.percentile(distances, 10)

    fearless = closest_approach(0)
    assert fearless < 0.6
    assert closest_approach(40) > 1.5 * fearless


def test_a_count_keeps_the_number_of_neighbours(start):
    def neighbours(count):
        engine = start(load_scene("murmuration").model_copy(update={"count": count}))
        engine.step()
        return engine.health(wait=True)["neighbours"]

    assert neighbours(40_000) == pytest.approx(neighbours(10_000), rel=0.15)


def test_a_crush_is_sampled_and_reported(start):
    engine = start(solver="flock", group=[{"shape": "point", "count": 12_000}], flock={"view": 360})
    engine.step()
    assert engine.health(wait=True)["neighbours"] == pytest.approx(12_000, rel=0.01)
    assert engine.solver.sampled_share() == 1
    assert "even sample" in engine.notices()[0]
    assert np.isfinite(read(engine).position).all()
