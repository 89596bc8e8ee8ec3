"""What a benchmark case is.

A case is a function in a module of `cases/`, listed in that module's `CASES` by name:

    def waves(bench: Bench) -> Iterator[Figure]:
        '''One line for the listing.'''
        timing = bench.frames(bench.scene("wave-tank", bench.count(1_000_000, cpu=4_000)))
        yield Figure(f"frame, {timing.alive:,} particles", timing.frame_ms, "ms", at_most=16.7)

    CASES = {"waves": waves}

Targets hold for an H100 or H200, unless `judged_on` says otherwise. Elsewhere they are shown, but not judged.
"""

from dataclasses import dataclass
from typing import Literal

FRAME_MS = 16.7  # 60 frames a second


@dataclass(frozen=True)
class Figure:
    name: str  # says what was measured, with the real count
    value: float | None  # None if it couldn't be measured here; `note` says why
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""
    judged_on: Literal["reference", "cpu", "any"] = "reference"

    @property
    def target(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        return ", ".join(f"{sign} {bound:,.10g}" for sign, bound in bounds if bound is not None)

    def verdict(self, machine: str) -> str | None:
        """`machine` is "reference", "cpu" or "other"."""
        if not self.target:
            return None
        if self.value is None:
            return "not measured"
        if self.judged_on not in (machine, "any"):
            return "not judged"
        too_low = self.at_least is not None and not self.value >= self.at_least
        too_high = self.at_most is not None and not self.value <= self.at_most
        return "missed" if too_low or too_high else "met"
