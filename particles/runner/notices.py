"""Passing the solvers' notices on as warnings, once each."""

import inspect
import re
import warnings
from collections.abc import Iterable

from particles.errors import SimulationWarning

_NUMBER = re.compile(r"[-+−]?\d[\d,.]*(e[-+]?\d+)?")


class Announcer:
    """Issues a `SimulationWarning` for each new notice. The command line prints those on standard error."""

    def __init__(self) -> None:
        self._announced: set[str] = set()

    def announce(self, notices: Iterable[str]) -> None:
        """A notice that differs from an earlier one only in its figures, such as a growing drift, isn't new."""
        for notice in notices:
            if (wording := _NUMBER.sub("#", notice)) not in self._announced:
                self._announced.add(wording)
                warnings.warn(notice, SimulationWarning, stacklevel=_callers_level())


def _callers_level() -> int:
    """The `stacklevel` of the nearest line outside this package, so that a warning points at the user's own code."""
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("particles", "contextlib"):
        frame, level = frame.f_back, level + 1
    return level
