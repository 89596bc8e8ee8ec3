import numpy as np
import pytest

from particles.compute.scan import Scan


@pytest.mark.parametrize("count", [0, 1, 255, 256, 257, 2047, 2048, 2049, 100_003, 4_200_013])
def test_scan_matches_numpy(runtime, count):
    values = np.random.default_rng(count).integers(0, 9, count, np.uint32)
    array, scan = runtime.upload(values), Scan(runtime, count)
    scan(array)
    assert np.array_equal(runtime.download(array), np.cumsum(values) - values)
    assert runtime.download(scan.total)[0] == values.sum()
