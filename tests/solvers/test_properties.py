import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from particles.scene.edit import with_values
from particles.scene.solvers import SOLVERS
from particles.solvers.counts import footprint
from particles.solvers.engine import Engine
from tests.scene.strategies import scenes, seeded


@pytest.mark.slow
@pytest.mark.parametrize("solver", SOLVERS)
@seeded(3)
@given(data=st.data())
def test_any_valid_scene_runs_and_stays_finite(runtime, solver, data):
    """No error is excused. Scenes are only kept small, and their groups within their bounds."""
    scene = data.draw(scenes(runnable=True, solver=solver))
    assume(scene.emitter or scene.group)
    scene = with_values(scene, count=min(scene.count or 2000, 2000), bounds=None if scene.group else scene.bounds)
    assume(footprint(scene).total < 20e6)
    engine = Engine(runtime, Engine.prepare(runtime, scene.with_trust()))
    engine.step(5)
    state = engine.read()
    assert len(state) == engine.alive(wait=True) == len(set(state.id.tolist()))
    assert np.isfinite([state.position, state.velocity]).all()
