"""Checking a state that came from a file. A checksum shows accidents only, and kernels believe every index."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.errors import SceneError
from particles.formats.readers.common import LARGEST_NUMBER
from particles.scene.model import MOST_ITEMS, Scene
from particles.solvers.base import Saved, Solver, Tick
from particles.solvers.bodies import BodySolver
from particles.solvers.cloud import HISTORY_SAMPLES
from particles.solvers.effects.plan import TALLIES
from particles.solvers.effects.population import active_emitters
from particles.solvers.effects.schedule import Ledger, Schedule
from particles.solvers.effects.source import Progress
from particles.solvers.effects.store import COLUMNS
from particles.solvers.world.movement import is_history
from particles.solvers.world.tables import LATTICE
from particles.text import printable

_LATEST = 1e12  # seconds
_LARGEST_FLOAT = 3e38


class _MisfitError(Exception):
    """Names the part of a state that is wrong."""


@contextmanager
def blaming_state(path: Path) -> Iterator[None]:
    try:
        yield
    except _MisfitError as misfit:
        raise SceneError(
            f"{path}: is damaged: its '{printable(str(misfit), 80)}' doesn't fit its scene. "
            "Copy it again, or start from its scene."
        ) from None


def check_clock(saved: Saved, scene: Scene) -> None:
    clock: Any = saved.get("clock")
    _check_table(clock, {"steps": 0, "epoch": 0.0, "epoch_steps": 0}, "clock")
    passed = (clock["steps"] - clock["epoch_steps"]) * scene.step
    _require(passed >= 0 and 0 <= clock["epoch"] <= _LATEST - passed, "clock")


def check_state(state: Any, solver: Solver[Any], scene: Scene, time: float) -> None:
    """Compare `state` with a solver that has just been made for `scene`, and is about to take it up at `time`."""
    _require(isinstance(state, dict), "solver")
    phases = state.get("phases")
    _require(isinstance(phases, dict) and all(type(at) is float and 0 <= at <= 1 for at in phases.values()), "phases")
    _require("colliders" not in state or is_history(state["colliders"]), "colliders")
    if isinstance(solver, BodySolver):
        _check_bodies(state, solver, scene)
    else:
        _check_effect(state, scene, time)


def _check_bodies(state: Saved, solver: BodySolver[Any], scene: Scene) -> None:
    for name in solver.KEPT:
        _check_like(state.get(name), getattr(solver, name), name)
    count = state["count"] if "count" in solver.KEPT else solver.count
    _require(count <= solver.count, "count")
    identity = state["identity"][:count]
    _require(identity.max(initial=0) < max(count, 1) and np.bincount(identity).max(initial=1) == 1, "identity")
    for name in ("position", "velocity"):
        _require(_is_tame(state[name][:count, :3]), name)
    if "pose" in solver.KEPT and state["posed"]:
        _check_pose(state["pose"], solver, scene)


def _check_pose(pose: NDArray[np.uint8], solver: BodySolver[Any], scene: Scene) -> None:
    """The liquid keeps a copy of the world's numbers, among which are the places and sizes of the meshes' tables."""
    world, layout = solver.world, solver.world.layout
    world.advance(Tick(scene, 0.0, 0.0))
    expected = solver.runtime.download(world.block)
    for member in layout.tables:
        lattice = layout.struct.offsets[member] + layout.blocks[member].offsets["lattice"]
        for key, size in (("start", 4), ("last", 12)):
            start = lattice + LATTICE.offsets[key]
            _require(np.array_equal(pose[start : start + size], expected[start : start + size]), "pose")


def _check_effect(state: Saved, scene: Scene, time: float) -> None:
    _check_like(state.get("time"), 0.0, "time")
    _require(math.isclose(state["time"], time, rel_tol=1e-12, abs_tol=1e-5), "time")
    _check_like(state.get("tallies"), np.empty((MOST_ITEMS, TALLIES), np.int32), "tallies")
    sources: Any = state.get("sources")
    _require(isinstance(sources, dict) and sources.keys() == set(map(str, active_emitters(scene))), "sources")
    for index, source in sources.items():
        _check_source(source, f"sources.{index}")
    _require(len({source["number"] for source in sources.values()}) == len(sources), "sources")


def _check_source(source: Any, where: str) -> None:
    _check_table(source, {"number": 0, "store": {}, "schedule": {}, "ledger": {}, "progress": {}}, where)
    _require(source["number"] < MOST_ITEMS, f"{where}.number")
    slots = _check_store(source["store"], f"{where}.store")

    schedule, progress = source["schedule"], source["progress"]
    _check_table(schedule, asdict(Schedule()), f"{where}.schedule")
    _require(0 <= schedule["owed"] <= 1 and 0 <= schedule["owed_burst"] <= 1, f"{where}.schedule")
    _require(0 <= schedule["lead"] <= _LATEST, f"{where}.schedule")
    posed = isinstance(progress.get("pose"), list) and progress["pose"]
    pose = [[0.0] * 3] * 2 if posed else []
    _check_table(progress, asdict(Progress()) | {"pose": pose}, f"{where}.progress")
    _require(progress["head"] < slots and progress["newest_sample"] < HISTORY_SAMPLES, f"{where}.progress")
    _require(_is_tame(np.array(progress["pose"])), f"{where}.progress")
    _check_ledger(source["ledger"], f"{where}.ledger")


def _check_store(store: Saved, where: str) -> int:
    """Returns the number of slots."""
    position = store.get("position")
    slots = len(position) if isinstance(position, np.ndarray) else 0
    _require(slots > 0, f"{where}.position")
    examples = {
        name: np.broadcast_to(np.zeros((), kind), (slots, width) if width > 1 else (slots,))
        for name, (kind, width) in COLUMNS.items()
        if name in store or name == "velocity"
    }
    _check_table(store, examples | {"ring": np.empty((2, 2), np.uint64)}, where)
    for born, rest in store["ring"].tolist():
        _require(born < 2**56 and rest % 2**32 < slots and rest >> 32 <= slots, f"{where}.ring")
    living = store["position"][:, 3] != np.inf
    for name in ("position", "velocity"):
        _require(_is_tame(store[name], living[:, None]), f"{where}.{name}")
    return slots


def _check_ledger(ledger: Saved, where: str) -> None:
    """Its totals decide how much is allocated, and how large the particles are drawn."""
    columns = [ledger.get(name) for name in asdict(Ledger())]
    _require(len(ledger) == len(columns) and all(isinstance(column, list) for column in columns), where)
    times, actual, nominal = ledger["times"], ledger["actual"], ledger["nominal"]
    _require(len(times) == len(actual) == len(nominal) > 0, where)
    for column, least, most in ((times, -1e300, _LATEST), (actual, 0, 2**56), (nominal, 0, 1e30)):
        _require(all(type(value) in (int, float) and least <= value <= most for value in column), where)
        _require(all(earlier <= later for earlier, later in pairwise(column)), where)
    for first in range(len(times)):
        births, written = actual[-1] - actual[first], nominal[-1] - nominal[first]
        _require(not (births and written) or 1e-30 < births / written < 1e30, where)


def _check_table(table: object, example: Saved, where: str) -> None:
    _require(isinstance(table, dict) and table.keys() == example.keys(), where)
    _check_like(table, example, where)


def _check_like(value: Any, example: object, where: str) -> None:
    """Arrays have the example's shape and type, integers aren't negative, and tables agree in the keys they share."""
    match example:
        case Array() | np.ndarray():
            _require(
                isinstance(value, np.ndarray) and (value.shape, value.dtype) == (example.shape, example.dtype), where
            )
        case dict():
            _require(isinstance(value, dict), where)
            for key in sorted(example.keys() & value.keys()):
                _check_like(value[key], example[key], f"{where}.{key}")
        case list() | tuple():
            _require(isinstance(value, list) and len(value) == len(example), where)
            for part, like in zip(value, example, strict=True):
                _check_like(part, like, where)
        case float():
            _require(type(value) in (int, float) and abs(value) <= _LARGEST_FLOAT, where)
        case _:
            _require(type(value) is type(example) and (not isinstance(value, int) or 0 <= value < 2**56), where)


def _is_tame(values: NDArray[Any], among: NDArray[np.bool_] | bool = True) -> bool:
    return bool(np.all(np.abs(values) <= LARGEST_NUMBER, where=among))


def _require(holds: object, where: str) -> None:
    if not holds:
        raise _MisfitError(where)
