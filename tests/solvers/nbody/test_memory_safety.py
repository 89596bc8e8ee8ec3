import pytest

from tests.oclgrind import run_under_oclgrind

PROGRAM = """
import os

os.environ["OCLGRIND_BUILD_OPTIONS"] = "-cl-opt-disable"  # the optimiser emits intrinsics that Oclgrind lacks

from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.solvers.engine import Engine

runtime = Runtime.create()
runtime.is_cpu, runtime.group_size = {on_cpu}, 4
for method, count in ("exact", 37), ("tree", 139):
    scene = Scene(solver="nbody", nbody={{"method": method}}, group=[{{"shape": "plummer", "count": count}}])
    engine = Engine(runtime, Engine.prepare(runtime, scene))
    engine.step()
    assert abs(engine.health(wait=True)["energy drift"]) < 1
"""


@pytest.mark.parametrize("on_cpu", [False, True])
@pytest.mark.slow
def test_no_invalid_access_and_no_race(on_cpu):
    assert run_under_oclgrind(PROGRAM.format(on_cpu=on_cpu)) == ""
