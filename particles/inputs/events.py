"""What a live source reports."""

from dataclasses import dataclass
from typing import Any, Protocol

from particles.scene.bindings import Binding


@dataclass(frozen=True)
class Event:
    """A control's new position, or a press."""

    control: dict[str, Any]  # the keys by which a binding names it, as in {"address": "/fader1", "argument": 0}
    value: float  # from 0 to 1, but any number over OSC
    is_press: bool = False  # it counts as an onset

    def reaches(self, binding: Binding) -> bool:
        anything = {"channel": 0, "number": None}
        return all(getattr(binding, key) in (value, anything.get(key, value)) for key, value in self.control.items())


class Port(Protocol):
    """A source of events that is open."""

    def events(self) -> list[Event]:
        """Those since the last call. It never waits."""

    def close(self) -> None: ...
