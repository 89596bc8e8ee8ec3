"""Both methods against sums in double precision."""

import numpy as np
import pyopencl
import pytest

from particles.bench.validation.nbody import force_errors, tree_forces
from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.solvers.engine import Engine
from particles.solvers.nbody import exact

METHODS = ["exact", "tree"]


def sphere(count, **keys):
    return {"shape": "plummer", "count": count, **keys}


def fields_by_id(engine):
    bodies = engine.solver.particles
    return bodies.download("field")[bodies.living()[1]]


@pytest.mark.parametrize("count", [2, 9, 31, 32, 33, 255, 256, 257, 4099])
@pytest.mark.parametrize(("method", "limit"), [("exact", 1e-5), ("tree", 0.01)])
def test_accelerations(start, method, limit, count):
    errors = force_errors(start(solver="nbody", nbody={"method": method, "softening": 0}, group=[sphere(count)]))
    assert np.median(errors) < limit
    assert errors.max() < 20 * limit


class WithExactNatives(Runtime):
    """A GPU's native functions are right to a bit or two. On Intel's driver for CPUs they have 12 bits."""

    def program(self, file, *, defines=None, **options):
        natives = {"native_rsqrt": "rsqrt", "native_recip(x)": "(1.0f / (x))"}
        return super().program(file, defines=natives | (defines or {}), **options)


@pytest.fixture(scope="module")
def posing(runtime):
    """Runs a GPU's kernels on any device."""
    posing = (WithExactNatives if runtime.is_cpu and not runtime.is_pocl else Runtime)(runtime.queue)
    posing.is_cpu, posing.group_size = False, 64
    return posing


def test_the_potential_is_worked_out_on_demand_and_changes_no_bit(posing, monkeypatch):
    monkeypatch.setattr(exact, "_MANY_FOR_A_UNIT", 0)
    if posing.device.type & pyopencl.device_type.CPU:
        monkeypatch.setattr(exact, "_UNROLL", 2)  # which compiles sooner
    scene = Scene(solver="nbody", group=[sphere(1201)])
    watched, alone = (Engine(posing, Engine.prepare(posing, scene)) for _ in range(2))
    alone.step(2)
    watched.step()
    assert not watched.solver.has_depth
    watched.health()
    watched.step()
    posing.finish()
    assert force_errors(alone).max() < 1e-4
    np.testing.assert_array_equal(fields_by_id(watched)[:, :3], fields_by_id(alone)[:, :3])
    assert watched.health() == alone.health(wait=True)
    assert abs(alone.health(wait=True)["energy drift"]) < 0.05


@pytest.mark.parametrize(("method", "limit"), [("exact", 1e-5), ("tree", 0.01)])
def test_a_gpus_kernels(posing, method, limit):
    scene = Scene(solver="nbody", nbody={"method": method}, group=[sphere(1201)])
    assert np.median(force_errors(Engine(posing, Engine.prepare(posing, scene)))) < limit


@pytest.mark.gpu
def test_all_pairs_with_several_bodies_for_each_work_item(start):
    assert force_errors(start(solver="nbody", nbody={"method": "exact"}, group=[sphere(400_009)]), 30).max() < 1e-4


@pytest.mark.parametrize("method", METHODS)
def test_splitting_launches_loses_nothing(runtime, start, monkeypatch, method):
    keys = {"solver": "nbody", "nbody": {"method": method}, "group": [sphere(1001)]}
    whole = fields_by_id(start(**keys))
    monkeypatch.setattr(runtime, "launch_budget", 2_000_000)
    np.testing.assert_allclose(fields_by_id(start(**keys)), whole, atol=2e-5)


def test_galaxies_forces_are_within_a_percent(runtime):
    check = tree_forces(runtime, 50_000)
    assert check.passed, check.measured


def test_a_smaller_opening_is_more_exact(start):
    narrow, wide = (
        np.median(force_errors(start(solver="nbody", nbody={"method": "tree", "opening": value}, group=[sphere(5000)])))
        for value in (0.2, 0.9)
    )
    assert narrow < wide / 10


def test_a_far_body_does_not_blur_the_tree(start):
    groups = [sphere(5000, radius=0.1), {"shape": "point", "count": 1, "position": (1e6, -1e6, 1e6)}]
    engine = start(solver="nbody", nbody={"method": "tree", "softening": 0}, group=groups)
    assert np.median(force_errors(engine)) < 0.01


@pytest.mark.parametrize("method", METHODS)
def test_massless_bodies_feel_gravity(start, method):
    groups = [{"shape": "point", "count": 1, "mass": 3}, {"shape": "sphere", "count": 500, "mass": 0, "hollow": True}]
    fields = fields_by_id(start(solver="nbody", nbody={"method": method, "softening": 0}, group=groups))
    np.testing.assert_allclose(np.linalg.norm(fields[1:, :3], axis=1), 3 / 0.5**2, rtol=1e-4)
    assert not fields[0].any()


@pytest.mark.parametrize("count", [300, 5000])
@pytest.mark.parametrize("method", METHODS)
def test_bodies_in_one_place_pull_as_one(start, method, count):
    groups = [{"shape": "point", "count": count, "mass": 2}, {"shape": "point", "count": 1, "position": (2, 0, 0)}]
    fields = fields_by_id(start(solver="nbody", nbody={"method": method, "softening": 0}, group=groups))
    np.testing.assert_allclose(fields[:, :3], [(0.25, 0, 0)] * count + [(-0.5, 0, 0)], atol=1e-4)
