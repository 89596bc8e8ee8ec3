from types import SimpleNamespace

import numpy as np
import pyopencl as cl
import pytest

from particles.compute import devices
from particles.compute.devices import largest_group
from particles.compute.kernel import KernelError
from particles.compute.program import BuildError
from particles.compute.readback import Readback
from particles.compute.source import assemble, place_messages
from particles.compute.structs import Struct
from particles.errors import MachineError
from tests.compute.kernels import build

PAIR = Struct("Pair", first="float", second="float3")
OTHER = Struct("Other", first="float")
SOURCE = """
kernel void mark(global uint *marks, uint count) { if (get_global_id(0) < count) marks[get_global_id(0)] += 1; }
kernel void add(global float *out, float number, float3 vector, Pair pair, ulong large)
{
    if (get_global_id(0) == 0) vstore4((float4)(vector + pair.second + number, pair.first + (large >> 40)), 0, out);
}
"""


@pytest.fixture
def program(runtime):
    return build(runtime, SOURCE, structs=[PAIR])


def test_a_build_error_names_file_line_and_the_compilers_words(runtime):
    headers = {"part.h": "// one\n// two\nint twice(int x) { return 2 * missing; }\n"}
    with pytest.raises(BuildError) as error:
        build(runtime, '// one\n#include "part.h"\nkernel void k() { also_missing = 1; }', headers=headers)
    assert "part.h:3" in str(error.value)
    assert "test.cl:3" in str(error.value)
    assert "also_missing" in str(error.value)


def test_an_unknown_kernel_lists_the_known_ones(program):
    with pytest.raises(KernelError, match=r"no kernel 'marc'.*'mark'.*add, mark"):
        program["marc"]


@pytest.mark.parametrize("count", [0, 1, 255, 256, 257, 10007])
def test_any_count_runs_each_item_once(runtime, program, count):
    marks = runtime.zeros(count + 300, np.uint32)
    program["mark"](count, marks, count)
    assert runtime.download(marks).tolist() == [1] * count + [0] * 300


def test_numbers_vectors_and_structs_arrive(runtime, program):
    out = runtime.zeros(4, np.float32)
    program["add"](1, out, 1, (1, 2, 3), PAIR.pack(first=0.5, second=(10, 20, 30)), 3 << 40)
    assert runtime.download(out).tolist() == [12, 23, 34, 3.5]


@pytest.mark.parametrize(
    ("index", "wrong", "message"),
    [
        (0, "float64", r"'out' is float\*, but it was given an array of float64"),
        (0, 3, r"'out' is float\*, but it was given int 3"),
        (1, "1.5", "'number' is float"),
        (2, (1, 2), "'vector' is float3"),
        (3, OTHER.pack(first=1), "'pair' is Pair, but it was given a Other"),
        (4, 1.5, "'large' is ulong"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(runtime, index, wrong, message):
    kernel = build(runtime, SOURCE + "// never called rightly", structs=[PAIR])["add"]
    arguments = [runtime.zeros(4, np.float32), 1.0, (1, 2, 3), PAIR.blank(), 0]
    arguments[index] = runtime.zeros(4, np.float64) if wrong == "float64" else wrong
    with pytest.raises(KernelError, match=message):
        kernel(1, *arguments)


def test_the_number_of_arguments_is_checked(program):
    with pytest.raises(KernelError, match=r"mark\(uint\* marks, uint count\) takes 2 arguments, not 1"):
        program["mark"](1, None)


def test_types_are_checked_once(runtime, program, monkeypatch):
    marks = runtime.zeros(1, np.uint32)
    program["mark"](1, marks, 1)
    monkeypatch.setattr("particles.compute.kernel.signature_of", None)
    program["mark"](1, marks, 1)
    assert runtime.download(marks)[0] == 2


@pytest.mark.parametrize(("limit", "size"), [(1, 1), (100, 64), (256, 256), (4096, 256)])
def test_work_groups_fit_the_device(limit, size):
    assert largest_group(SimpleNamespace(max_work_group_size=limit, max_work_item_sizes=[1024])) == size


def test_a_device_older_than_1_2_gets_a_clear_message(monkeypatch):
    old = SimpleNamespace(
        name="Old", version="OpenCL 1.1 Mesa", type=cl.device_type.GPU, platform=SimpleNamespace(name="Clover")
    )
    monkeypatch.setattr(devices, "list_devices", lambda: [old])
    with pytest.raises(MachineError, match=r"Old .* has OpenCL 1\.1 Mesa, and OpenCL 1\.2 or newer is needed"):
        devices.choose_device("Old")


def test_an_unknown_device_lists_the_known_ones(runtime):
    with pytest.raises(MachineError) as error:
        devices.choose_device("no such card")
    assert devices.describe(runtime.device) in str(error.value)


def test_memory_is_accounted_for_and_too_much_is_refused(runtime):
    before = runtime.allocated
    array = runtime.empty(1000, np.float32, 3)
    assert runtime.allocated <= before + 12000
    held = runtime.allocated
    del array
    assert runtime.allocated == held - 12000
    with pytest.raises(MachineError, match="no room"):
        runtime.empty(2**50, np.uint8)


def test_a_readback_gives_the_newest_that_arrived(runtime):
    array = runtime.zeros(2, np.int32)
    readback = Readback(runtime, array)
    assert readback.latest() is None
    for value in range(20):
        runtime.fill(array, value)
        readback.request()
        runtime.finish()
    assert readback.latest().tolist() == [19, 19]


def test_a_large_fill_goes_through_a_kernel(runtime, monkeypatch):
    monkeypatch.setattr("particles.compute.runtime._LARGEST_FILL", 0)
    array = runtime.empty(1_100_003, np.float32)
    runtime.fill(array, 2.5)
    assert set(runtime.download(array)) == {2.5}


def test_messages_that_count_the_assembled_lines_are_put_right():
    text = assemble(["a.cl"], [PAIR], {"N": 1}, {"a.cl": 'one\n#include "b.h"\nthree', "b.h": "first\nsecond"})
    log = " ".join(f"<kernel>:{text.splitlines().index(word) + 1}:7" for word in ("one", "second", "three"))
    assert place_messages(log, text) == "a.cl:1:7 b.h:2:7 a.cl:3:7"
