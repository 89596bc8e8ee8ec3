"""The particles of time 0, from a scene's groups.

Without a `spacing`, each group has its `count` of particles at random places, and the scene's count scales those.
With one, solid shapes are filled on a lattice, and `spacing_for` finds the spacing that gives the scene's count.
A file or `data` always gives exactly its rows.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import Floats
from particles.scene.geometry import basis
from particles.scene.groups import Group
from particles.scene.systems import System
from particles.solvers.shapes import lattice, scatter, stars

_REFINEMENTS = 6
_ENOUGH = 0.9  # of the scene's count


@dataclass(frozen=True)
class Start:
    """A row for each particle, group after group. The row's number is its id."""

    position: Floats  # (n, 3)
    velocity: Floats  # (n, 3)
    mass: Floats
    value: Floats  # for the look: 0 unless the shape is a star system
    group: NDArray[np.uint8]  # its place in the scene's list
    notices: tuple[str, ...] = ()


def lay_out(system: System, spacing: float | None = None) -> Start:
    counts = _counts(system, spacing, _wanted(system, spacing))
    parts = [_lay_out_group(system, index, count, spacing) for index, count in counts.items()]
    vectors, numbers = np.empty((0, 3), np.float32), np.empty(0, np.float32)
    nothing = vectors, vectors, numbers, numbers, np.empty(0, np.uint8)
    position, velocity, mass, value, group = (np.concatenate(arrays) for arrays in zip(nothing, *parts, strict=True))
    return Start(position, velocity, mass, value, group, _shortfall(system, spacing, len(mass)))


def written_counts(system: System, spacing: float | None = None) -> dict[int, int]:
    """How many particles each group has if the scene's count is left aside. It lays nothing out.

    For a large lattice in any shape but a box it is an estimate, good to a few percent.
    """
    return _counts(system, spacing, None)


def planned_count(system: System, spacing: float | None = None) -> int:
    """How many particles `lay_out` will give, as exactly as `written_counts` knows. `spacing` is as written."""
    return sum(_counts(system, spacing and spacing_for(system, spacing), _wanted(system, spacing)).values())


def spacing_for(system: System, spacing: float) -> float:
    """The spacing at which the system has about its share of the scene's count; without one, `spacing` itself."""
    filled = [group for group in system.group.values() if lattice.fills(group)]
    if system.count and system.emitter:
        return float(spacing * system.multiplier ** (-1 / 3))
    if not system.count or not filled:
        return spacing
    others = sum(written_counts(system, spacing).values()) - sum(lattice.count(group, spacing) for group in filled)
    wanted = max(system.count - others, 1)
    tried: dict[float, int] = {}
    for _ in range(_REFINEMENTS):
        found = tried[spacing] = max(sum(lattice.count(group, spacing) for group in filled), 1)
        if abs(found - wanted) <= 0.005 * wanted:
            break
        spacing *= max((found / wanted) ** (1 / 3), 1e-2)
    return min(tried, key=lambda candidate: abs(tried[candidate] - wanted))


def _wanted(system: System, spacing: float | None) -> int | None:
    """The groups' part of the system's count."""
    if system.count and system.emitter:
        return round(sum(written_counts(system, spacing).values()) * system.multiplier)
    return system.count


def groups_key(system: System) -> object:
    """Equal for two scenes whose groups give the same particles at the same spacing."""
    groups = {
        index: group.__dict__ | {"name": "", "look": None, "solver": None} for index, group in system.group.items()
    }
    return groups, system.seed, system.scene_count


def _shortfall(system: System, spacing: float | None, found: int) -> tuple[str, ...]:
    """A finer spacing adds few particles to a wire, and none to a point."""
    if not spacing or not system.count or system.emitter or found >= _ENOUGH * system.count:
        return ()
    thin = [f"group.{index}" for index, group in system.group.items() if lattice.is_thin(group, spacing)]
    if not thin:
        return ()
    return (
        f"The groups give only {found:,} of the {system.count:,} particles asked for. "
        f"Give {' and '.join(thin)} more thickness or a solid shape, or lower the count.",
    )


def _counts(system: System, spacing: float | None, total: int | None) -> dict[int, int]:
    """By group. Those that go by their `count` share what the others leave of `total`."""
    groups = system.group
    decided: dict[int, int] = {}
    for index, group in groups.items():
        if has_rows(group):
            decided[index] = len(_read_rows(group)[0])
        elif spacing and lattice.fills(group):
            decided[index] = lattice.count(group, spacing)
    free = {index: group.count for index, group in groups.items() if index not in decided}
    written = sum(free.values())
    if total and written and not (spacing and decided):
        left = max(total - sum(decided.values()), 0)
        # A lone heavy body, such as a star, must not be rounded away.
        free = {index: max(round(count * left / written), min(count, 1)) for index, count in free.items()}
    return dict(sorted((decided | free).items()))


def _lay_out_group(
    system: System, index: int, count: int, spacing: float | None
) -> tuple[Floats, Floats, Floats, Floats, NDArray[np.uint8]]:
    group, rng = system.group[index], np.random.default_rng([system.seed, index])
    velocity = mass = value = None
    if has_rows(group):
        position, velocity, mass = _read_rows(group)
        position = position * np.float32(group.scale)
    elif group.shape in ("plummer", "galaxy") and count:
        position, velocity, mass, value = _model(system, group, count, rng)
    elif spacing and lattice.fills(group):
        position = lattice.fill(group, spacing)
    else:
        position = scatter.places(group, count, rng)

    count = len(position)
    velocity = np.zeros((count, 3), np.float32) if velocity is None else _turned(velocity, group)
    if group.scatter:
        velocity = velocity + scatter.in_ball(count, rng) * np.float32(group.scatter)
    return (
        _turned(position, group) + np.array(group.position, np.float32),
        velocity + np.array(group.velocity, np.float32),
        np.full(count, group.mass / max(count, 1), np.float32) if mass is None else mass,
        np.zeros(count, np.float32) if value is None else value,
        np.full(count, index, np.uint8),
    )


def _model(system: System, group: Group, count: int, rng: np.random.Generator) -> list[Floats]:
    made = (stars.plummer if group.shape == "plummer" else stars.galaxy)(group, count, system.star_gravity, rng)
    return [column.astype(np.float32) for column in (made.position, made.velocity, made.mass, made.value)]


def has_rows(group: Group) -> bool:
    return bool((group.shape == "points" and group.data) or (group.shape in ("file", "points") and group.file))


def _read_rows(group: Group) -> tuple[Floats, Floats, Floats]:
    from particles.formats.readers.bodies import read_bodies

    if group.shape == "points" and group.data:
        count = len(group.data["position"])
        defaults = {"position": None, "velocity": np.zeros((count, 3)), "mass": np.ones(count)}
        position, velocity, mass = (np.asarray(group.data.get(*entry), np.float32) for entry in defaults.items())
        return position, velocity, mass
    assert group.file
    bodies = read_bodies(group.file)
    return bodies.position.astype(np.float32), bodies.velocity.astype(np.float32), bodies.mass.astype(np.float32)


def _turned(vectors: Floats, group: Group) -> Floats:
    return vectors @ np.array(basis(group.rotation), np.float32) if any(group.rotation) else vectors
