"""The errors that the product raises on purpose. Each message names the cause and the remedy."""

import difflib
from collections.abc import Iterable


class ParticlesError(Exception):
    """Base of them all. The command line prints the message and exits with `exit_status`."""

    exit_status = 1


class MachineError(ParticlesError):
    """This machine can't do what was asked: no driver, no display, no memory, a full disk."""


class InputError(ParticlesError, ValueError):
    """A flag, argument or file is wrong."""

    exit_status = 2


class SceneError(InputError):
    """A scene, or a file that it names, is wrong."""


class ComparisonError(ParticlesError):
    """A comparison that was asked for failed."""

    exit_status = 3


class SimulationWarning(UserWarning):
    """A solver had to clamp, drop or approximate something, or its results can't be trusted."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest valid spelling of `word`, or else every choice."""
    choices = list(known)
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"The choices are: {', '.join(choices)}."
