"""Each of these scenes has kernels of its own to compile."""

import numpy as np
import pytest

from particles.solvers.base import Pointer
from tests.solvers.gas.boxes import PUFF, STILL, after, middle, places

pytestmark = pytest.mark.slow


def test_a_wind_blows_smoke_along_and_plain_gravity_leaves_it(start):
    forces = [{"kind": "wind", "velocity": (2, 0, 0), "strength": 5}, {"kind": "gravity"}]
    x, y, z = middle(after(start(gas=STILL, emitter=[PUFF], force=forces), 30))
    assert x > 0.1
    assert (y, z) == pytest.approx((0, 0), abs=0.01)


def test_the_mouse_pulls_it(start):
    engine = start(gas=STILL, emitter=[PUFF])
    engine.pointer = Pointer((0.6, 0, 5), (0, 0, -1), 1.0)
    assert middle(after(engine, 30))[0] > 0.1


def test_a_thin_tilted_plate_lets_nothing_through(start):
    plate = {"kind": "box", "size": (9, 0.001, 9), "position": (0, 0.2, 0), "rotation": (0, 0, 20)}
    stove = PUFF | {"heat": 400, "position": (0, -0.5, 0)}
    gas = after(start(gas=STILL | {"walls": "closed"}, emitter=[stove], collider=[plate]), 120)
    above = (places(gas) - plate["position"]) @ (-np.sin(np.radians(20)), np.cos(np.radians(20)), 0)
    assert gas.density[above > 0].sum() < 1e-3 * gas.density[above > -0.2].sum()


def test_a_moving_ball_stirs_it_as_potential_flow_says(start):
    dash = {"target": "collider.0.position.0", "times": (0, 1), "values": (-0.1, 0.9)}
    ball = {"kind": "sphere", "radius": 0.3}
    gas = after(start(gas=STILL | {"resolution": 48}, solver="gas", collider=[ball], keyframe=[dash]), 6)
    ahead, beside = gas.velocity[24, 24, 34, 0], gas.velocity[24, 34, 24, 0]  # 0.44 m from its centre
    assert (ahead, beside) == pytest.approx(((0.3 / 0.44) ** 3, -((0.3 / 0.44) ** 3) / 2), abs=0.1)


@pytest.mark.parametrize("solver", ["effects", "fluid", "granular", "flock", "nbody"])
def test_the_gas_force_carries_the_particles_of_any_solver(start, solver):
    speck = {"solver": solver, "shape": "points", "data": {"position": [(0, 0, 0)]}}
    own = {"group": [speck]} if solver != "effects" else {}
    specks = [] if own else [{"rate": 0, "burst": 1, "velocity": (0, 0, 0)}]
    jet = PUFF | {"radius": 0.6, "velocity": (0, 0, 1.5)}
    engine = start(gas=STILL, emitter=[jet, *specks], force=[{"kind": "gas", "strength": 200}], **own)
    engine.step(12)
    assert engine.read(solver).velocity[0] == pytest.approx((0, 0, 1.5), abs=0.25)
