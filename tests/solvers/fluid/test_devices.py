"""The kernels' GPU and CPU forms, on whatever device there is, and under Oclgrind."""

import numpy as np
import pytest

from particles.compute.runtime import Runtime
from particles.solvers.engine import Engine
from particles.solvers.fluid import pbf
from tests.oclgrind import run_under_oclgrind
from tests.solvers.fluid.tanks import after, paddled

BOTH_FORMS = """
import os
os.environ["OCLGRIND_BUILD_OPTIONS"] = "-cl-opt-disable"  # the optimiser emits intrinsics that Oclgrind lacks
from particles.scene.edit import with_values
from particles.compute.runtime import Runtime
from particles.solvers.engine import Engine
from tests.solvers.fluid.tanks import block, paddled
from particles.solvers.fluid import pbf

pbf._FEWEST_IN_BULK = 1
for is_cpu in (True, False):
    runtime = Runtime.create()
    runtime.is_cpu, runtime.group_size = is_cpu, 32
    water = block((0, 0, 0), (0.06, 0.06, 0.06))
    scene = with_values(paddled(), group=[water] * 4, step=0.002)
    engine = Engine(runtime, Engine.prepare(runtime, scene))
    engine.step()
    assert engine.health(wait=True)["density error"] > 0
"""


@pytest.mark.slow
def test_the_forms_for_gpus_and_cpus_agree(runtime, start, monkeypatch):
    monkeypatch.setattr(pbf, "_FEWEST_IN_BULK", 1)
    other = Runtime(runtime.queue)
    other.is_cpu = not runtime.is_cpu
    ours, theirs = (after(engine, 8) for engine in (start(paddled()), Engine(other, Engine.prepare(other, paddled()))))
    np.testing.assert_allclose(ours.position, theirs.position, atol=2e-4)
    other.close()


@pytest.mark.slow
def test_oclgrind_finds_no_fault_with_full_lists_and_a_moving_collider():
    assert run_under_oclgrind(BOTH_FORMS) == ""
