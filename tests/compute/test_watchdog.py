from types import SimpleNamespace

import numpy as np
import pyopencl as cl
import pytest

from particles.compute.runtime import Runtime
from particles.compute.watchdog import launch_budget
from tests.capture.helper import SOLVERS, bundled, same_state
from tests.render.test_bulk import all_in_bulk, drawable_of

COUNT_VISITS = "kernel void visit(global uint *visits) { visits[get_global_id(0)] += 1; }"


@pytest.mark.parametrize(
    ("groups", "budget_in_groups", "launches"), [(10, 10, 1), (10, 4, 3), (11, 1, 11), (3, 0.1, 3)]
)
def test_a_split_launch_runs_each_work_item_once(runtime, groups, budget_in_groups, launches):
    own = Runtime(runtime.queue)
    visit = own.program("visit.cl", headers={"visit.cl": COUNT_VISITS})["visit"].splittable(1000)
    items, own.launch_budget = groups * visit.group_size, int(budget_in_groups * visit.group_size * 1000)
    visits, own.events = own.zeros(items + 1, np.uint32), []
    visit(items - 5, visits)
    assert own.download(visits).tolist() == [1] * items + [0]
    assert len(own.events) == launches
    own.close()


@pytest.mark.parametrize("kind", [*SOLVERS, "bulk"])
@pytest.mark.slow
def test_each_solver_splits_its_heavy_launches_and_gives_the_same_bits(runtime, start, monkeypatch, kind):
    is_effect = kind in ("effects", "bulk")
    settings = ["nbody.method=tree"] * (kind == "nbody")

    def run(budget):
        monkeypatch.setattr(runtime, "launch_budget", budget)
        engine = start(**drawable_of()) if is_effect else start(bundled(kind, "count=1500", *settings))
        monkeypatch.setattr(runtime, "events", [])
        engine.step(3 if is_effect else 1)
        return len(runtime.events), engine.read()

    if kind == "bulk":
        all_in_bulk(monkeypatch)
    (few, whole), (many, split) = run(2**62), run(10**6)
    assert many > few
    assert same_state(whole, split)


@pytest.mark.parametrize(
    ("vendor", "units", "megahertz", "peak_gflops"),
    [
        ("Intel(R) Corporation", 12, 650, 125),  # UHD Graphics 600
        ("Advanced Micro Devices, Inc.", 2, 2200, 563),  # the graphics in a Ryzen 7000
        ("NVIDIA Corporation", 3, 1468, 1127),  # GeForce GT 1030
        ("Apple", 8, 1000, 2600),  # M1
    ],
)
def test_a_launch_takes_under_a_second_at_a_tenth_of_the_peak(vendor, units, megahertz, peak_gflops):
    device = SimpleNamespace(
        type=cl.device_type.GPU, vendor=vendor, max_compute_units=units, max_clock_frequency=megahertz
    )
    assert 0.1 < launch_budget(device) / (peak_gflops * 1e8) < 1
