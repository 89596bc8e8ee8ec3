"""The ways of sharing, and what is known of each on a machine."""

from collections.abc import Mapping
from dataclasses import dataclass

from particles.errors import MachineError, suggest
from particles.interop.resource import MisuseError

Mode = tuple[str, str]
"""A transport and a way to synchronise."""

COPY: Mode = ("copy", "finish")
MODES: tuple[Mode, ...] = (
    ("gl-sharing", "fence"),
    ("gl-sharing", "finish"),
    ("external-memory", "fence"),
    ("external-memory", "finish"),
    COPY,
)
"""The best first."""
INTEROP_CHOICES = ("auto", "gl-sharing", "external-memory", "copy")
SYNC_CHOICES = ("auto", "fence", "finish")


@dataclass(frozen=True)
class Verdict:
    failure: str | None = None
    """Why the mode doesn't work, or None if it does."""
    transient: bool = False
    """Whether the failure may be gone at the next attempt, as after a time-out or a lack of memory."""


Verdicts = Mapping[Mode, Verdict]


def matching(interop: str, sync: str) -> list[Mode]:
    """The modes that a request allows, the best first."""
    for name, value, choices in (("interop", interop, INTEROP_CHOICES), ("sync", sync, SYNC_CHOICES)):
        if value not in choices:
            raise MisuseError(f"'{value}' isn't a choice for {name}. {suggest(str(value), choices)}")
    modes = [mode for mode in MODES if interop in ("auto", mode[0]) and sync in ("auto", mode[1])]
    if not modes:
        raise MachineError("The copy transport has no fence: the host waits for the data. Use sync finish or auto.")
    return modes


def working(verdicts: Verdicts) -> list[Mode]:
    return [mode for mode in MODES if verdicts[mode].failure is None]


def best(interop: str, sync: str, verdicts: Verdicts) -> Mode:
    """The best working mode that a request allows."""
    allowed = matching(interop, sync)
    for mode in allowed:
        if verdicts[mode].failure is None:
            return mode
    asked = " with ".join(
        f"{name} {value}" for name, value in (("interop", interop), ("sync", sync)) if value != "auto"
    )
    reasons = "".join(f"\n  {reason}" for reason in failures(allowed, verdicts))
    raise MachineError(
        f"This machine can't do {asked or 'any sharing'}:{reasons}\n"
        "Leave interop and sync at auto, or run `particles doctor` to see what would help."
    )


def failures(modes: list[Mode], verdicts: Verdicts) -> list[str]:
    """Why each of these modes fails, once for a transport whose modes all fail alike."""
    reasons = []
    for interop, sync in modes:
        failure = verdicts[interop, sync].failure
        alike = all(verdicts[mode].failure == failure for mode in MODES if mode[0] == interop)
        reasons.append(f"{interop}: {failure}" if alike else f"{interop} with {sync}: {failure}")
    return list(dict.fromkeys(reasons))
