"""The neighbour search against brute force. Neighbours here fill a cube, the most that the grid promises."""

from pathlib import Path

import numpy as np
import pytest

from particles.compute.grid import GRID, Grid

REACH = np.float32(0.1)
UNIT_BOX = ((0.0, 0.0, 0.0), (1.0, 1.0, 1.0))
BOXES = {
    "bounded": UNIT_BOX,
    "unbounded": None,
    "too small a box": ((0.4, 0.4, 0.4), (0.41, 0.41, 0.41)),
    "too large a box": ((-1e6, -1e6, -1e6), (1e6, 1e6, 1e6)),
    "a long box": ((-55.0, 0.0, 0.0), (0.5, 0.1, 0.1)),
}


def sort(runtime, points, box, grid=None):
    count = len(points)
    grid = grid or Grid(runtime, count)
    position = np.c_[points, np.arange(count)].astype(np.float32)
    source = [runtime.upload(column) for column in (position, -position, np.arange(count, dtype=np.uint32))]
    target = [runtime.empty(count, column.dtype, column.width) for column in source]
    grid.sort(count, float(REACH), box, source, target)
    return grid, target


def search(runtime, points, box, grid=None):
    grid, (position, _, identity) = sort(runtime, points, box, grid)
    text = Path(__file__).with_name("neighbours.cl").read_text()
    kernel = runtime.program("neighbours.cl", structs=[GRID], headers={"neighbours.cl": text})["neighbours"]
    found = runtime.zeros(len(points), np.uint32, 4)
    kernel(len(points), *grid.arguments, len(points), float(REACH), position, identity, found)
    return runtime.download(found)


def assert_matches_brute_force(runtime, points, box, grid=None):
    points = points.astype(np.float32)
    with np.errstate(invalid="ignore"):
        near = (np.abs(points[:, None] - points[None]) < REACH).all(axis=2)
    np.fill_diagonal(near, False)
    found = search(runtime, points, box, grid)
    np.testing.assert_array_equal(found[:, 0], near.sum(axis=1))
    np.testing.assert_array_equal(found[:, 1], near @ np.arange(len(points)))


def scattered(count, seed=0):
    return np.random.default_rng(seed).random((count, 3))


@pytest.mark.parametrize("count", [0, 1, 255, 256, 257, 1999])
@pytest.mark.parametrize("box", BOXES)
def test_finds_what_brute_force_finds(runtime, count, box):
    assert_matches_brute_force(runtime, scattered(count), BOXES[box])


@pytest.mark.slow
@pytest.mark.parametrize("box", BOXES)
@pytest.mark.parametrize("axis", range(3))
def test_finds_neighbours_across_every_fold_and_wrap(runtime, axis, box):
    points = scattered(2000) * 0.15 - 0.07
    points[:, axis] = np.linspace(-80, 80, 2000)
    assert_matches_brute_force(runtime, points, BOXES[box])


@pytest.mark.parametrize("count", [100, 1500])
def test_finds_everything_in_one_cell(runtime, count):
    assert_matches_brute_force(runtime, scattered(count) * 0.01 + 0.05, UNIT_BOX)


def test_lost_particles_do_no_harm(runtime):
    points = scattered(500)
    points[:4] = [[np.nan, 0, 0], [np.inf, -np.inf, np.inf], [1e30, -1e30, 0], [np.nan] * 3]
    assert_matches_brute_force(runtime, points, UNIT_BOX)


def test_one_grid_serves_changing_counts_and_boxes(runtime):
    grid = Grid(runtime, 900)
    for seed, box in enumerate(BOXES.values()):
        assert_matches_brute_force(runtime, scattered(900 - 100 * seed, seed), box, grid)


@pytest.mark.parametrize("extent", [1.0, 0.15, 0.01], ids=["spread out", "a few crowded cells", "one cell"])
def test_the_sort_is_stable_and_moves_every_column(runtime, extent):
    """Quadratic work on a million particles in one cell would never finish."""
    count = 1_000_003 if extent < 1 else 100_003
    cells = np.floor(scattered(count) * extent * 10)
    points = (cells + 0.5) * 0.1
    grid, target = sort(runtime, points, UNIT_BOX)
    position, velocity, identity = map(runtime.download, target)
    np.testing.assert_array_equal(identity, np.lexsort(cells.T))
    np.testing.assert_array_equal(runtime.download(grid.order), identity)
    np.testing.assert_array_equal(position[:, 3], identity)
    np.testing.assert_array_equal(velocity, -position)


@pytest.mark.parametrize("shape", [(20, 20, 20), (90, 1, 90), (1, 90, 90), (400, 5, 4), (4, 5, 400)])
def test_an_unbounded_drawable_of_any_shape_has_few_false_candidates(runtime, shape):
    found = search(runtime, (scattered(30_000) - 0.5) * shape * REACH, None)
    assert found[:, 2].mean() < 1.5 * 27 * 30_000 / np.prod(shape)


@pytest.mark.parametrize("count", [0, 1000, 123_457])
def test_memory_is_as_announced_and_linear(runtime, count):
    before = runtime.allocated
    grid = Grid(runtime, count)
    assert grid.order.length == count
    assert runtime.allocated - before <= Grid.bytes_for(count)
    assert Grid.bytes_for(10 * count) <= 10 * Grid.bytes_for(count)
