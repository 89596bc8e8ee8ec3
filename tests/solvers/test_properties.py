import numpy as np
from hypothesis import assume, given

from particles.errors import ParticlesError
from particles.solvers.engine import Engine
from particles.solvers.registry import solver_class
from tests.scene.strategies import scenes, seeded


@seeded(12)
@given(scenes(runnable=True))
def test_any_valid_scene_steps_without_nan(runtime, scene):
    assume(solver_class(scene.solver).footprint(scene).total < 20e6)
    try:
        engine = Engine(runtime, Engine.prepare(runtime, scene.with_trust()))
        engine.step(5)
    except ParticlesError:
        assume(False)
    state = engine.read()
    assert np.isfinite(state.position).all()
    assert np.isfinite(state.velocity).all()
