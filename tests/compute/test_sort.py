import numpy as np
import pytest

from particles.compute import sort as sort_module
from particles.compute.runtime import Runtime
from particles.compute.sort import Sort


@pytest.fixture(scope="module", params=["this device's kernels", "a GPU's kernels"])
def device(request, runtime):
    if request.param == "this device's kernels":
        return runtime
    posing = Runtime(runtime.queue)
    posing.is_cpu, posing.group_size = False, 64
    return posing


def check(runtime, keys, count, bits=32):
    on_device = runtime.upload(keys), runtime.upload(np.arange(len(keys), dtype=np.uint32))
    Sort(runtime, len(keys)).sort(*on_device, count, bits)
    order = np.argsort(keys[:count] & np.uint32(2**bits - 1), kind="stable")
    order = np.concatenate([order, np.arange(count, len(keys))])
    np.testing.assert_array_equal(runtime.download(on_device[1]), order)
    np.testing.assert_array_equal(runtime.download(on_device[0]), keys[order])


def random_keys(count):
    return np.random.default_rng(count).integers(0, 2**32, count, dtype=np.uint32)


@pytest.mark.parametrize("count", [0, 1, 2, 255, 256, 257, 2304, 2305, 100_003])
def test_agrees_with_numpy(device, count):
    check(device, random_keys(count), count)


@pytest.mark.parametrize("bits", [1, 8, 13, 24, 30])
def test_only_the_lowest_bits_and_the_first_keys_count(device, bits):
    check(device, random_keys(20_000), 17_001, bits)


@pytest.mark.parametrize("key", [0, 2**32 - 1])
def test_equal_keys_keep_their_order(device, key):
    check(device, np.full(5000, key, np.uint32), 5000)


def test_a_chunk_may_have_many_tiles(device, monkeypatch):
    monkeypatch.setattr(sort_module, "_MOST_CHUNKS", 3)
    check(device, random_keys(70_001), 70_001)


def test_refuses_more_than_its_capacity(runtime):
    keys = runtime.zeros(10, np.uint32)
    with pytest.raises(ValueError, match="capacity"):
        Sort(runtime, 5).sort(keys, keys, 10)
