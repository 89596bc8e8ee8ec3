"""The solvers by name."""

import importlib
from functools import cache
from typing import Any

from particles.solvers.base import Solver

_CLASSES = {
    "effects": "EffectsSolver",
    "fluid": "FluidSolver",
    "nbody": "NBodySolver",
    "flock": "FlockSolver",
    "granular": "GranularSolver",
    "gas": "GasSolver",
}


@cache
def solver_class(name: str) -> type[Solver[Any]]:
    """The class in solvers/NAME/solver.py, imported only when a scene asks for it."""
    found: type[Solver[Any]] = getattr(importlib.import_module(f"particles.solvers.{name}.solver"), _CLASSES[name])
    return found
