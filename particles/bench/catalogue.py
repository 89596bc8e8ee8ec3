"""Every case by name, and running them."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pyopencl as cl

from particles.bench import cases
from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.errors import InputError, ParticlesError, suggest

Case = Callable[[Bench], Iterator[Figure]]

DEFAULT = ("baselines", "confetti", "hundred-million", "update", "transports", "host")


@dataclass(frozen=True)
class Outcome:
    name: str
    about: str
    figures: list[Figure]
    error: str = ""  # why the case stopped short

    def as_json(self, machine: str) -> dict[str, Any]:
        figures = [asdict(figure) | {"verdict": figure.verdict(machine)} for figure in self.figures]
        return {"name": self.name, "about": self.about, "figures": figures, "error": self.error or None}


def all_cases() -> dict[str, Case]:
    modules = [
        importlib.import_module(f"{cases.__name__}.{found.name}") for found in pkgutil.iter_modules(cases.__path__)
    ]
    return {name: case for module in modules for name, case in module.CASES.items()}


def choose(names: list[str]) -> dict[str, Case]:
    """With no names, the headline cases. "all" is every case but the soak, which takes minutes."""
    known = all_cases()
    if names == ["all"]:
        names = [name for name in known if name != "soak"]
    for name in names:
        if name not in known:
            raise InputError(f"There is no benchmark case '{name}'. {suggest(name, known)} --list shows them all.")
    return {name: known[name] for name in names or DEFAULT}


def about(case: Case) -> str:
    return (case.__doc__ or "").strip().split("\n")[0]


def run_case(bench: Bench, name: str, case: Case) -> Outcome:
    """A case that this machine can't finish keeps the figures that it got, and doesn't stop the others."""
    figures: list[Figure] = []
    bench.link.switch()
    try:
        for figure in case(bench):
            figures.append(figure)
    except (ParticlesError, cl.Error) as error:
        return Outcome(name, about(case), figures, str(error))
    return Outcome(name, about(case), figures)
