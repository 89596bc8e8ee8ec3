"""Reading and writing the particles of several solvers as one table, in order of id."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from particles.errors import InputError
from particles.scene.solvers import SolverName
from particles.solvers.base import Solver
from particles.solvers.particle_set import ParticleSet
from particles.solvers.state import State, checked_for_writing

Solvers = Mapping[SolverName, Solver[Any]]


def particle_sets(solvers: Solvers, wanted: str | None = None) -> list[tuple[SolverName, ParticleSet]]:
    """Those of one solver or of all, in the order of their ids."""
    if wanted is not None and wanted not in solvers:
        raise InputError(f"This scene has no particles of the solver {wanted!r}. It has: {', '.join(solvers)}.")
    found = {
        particles.number: (name, particles)
        for name, solver in solvers.items()
        if wanted in (None, name)
        for particles in solver.particle_sets().values()
    }
    return [found[number] for number in sorted(found)]


def read(solvers: Solvers, wanted: str | None) -> State:
    return State.joined([solvers[name].read(particles) for name, particles in particle_sets(solvers, wanted)])


def write(solvers: Solvers, wanted: str | None, arrays: Mapping[str, ArrayLike]) -> None:
    """Nothing is written unless all of it is right."""
    sets = particle_sets(solvers, wanted)
    slots = [particles.living()[1] for _, particles in sets]
    stored = [{item.name: item.shape for item in particles.stored() if item.public} for _, particles in sets]
    stored = stored or [{"position": (3,), "velocity": (3,)}]
    shapes = {name: shape for name, shape in stored[0].items() if all(name in other for other in stored)}
    readable = {"id", "age", "mass"}.union(*stored, *(solvers[name].DERIVED for name, _ in sets))
    checked = checked_for_writing(arrays, shapes, sum(map(len, slots)), readable)
    first = 0
    for (name, particles), own in zip(sets, slots, strict=True):
        for attribute, values in checked.items():
            particles.upload(attribute, values[first : first + len(own)], own)
        solvers[name].written(checked.keys())
        first += len(own)
