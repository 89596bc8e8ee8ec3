"""Numbers that arrive as Open Sound Control messages, over UDP. Nothing is ever sent back.

The parsing isn't left to python-osc, whose version 1.10 never returns from a bundle with a negative size in it.
"""

import math
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

from particles.errors import MachineError
from particles.inputs.events import Event

_MOST_PACKETS = 256  # that are read in a frame; the system drops what piles up beyond its buffer
_MOST_EVENTS = 2048  # in a frame
_MOST_ARGUMENTS = 64
_LONGEST_ADDRESS = 256
_DEEPEST = 8  # bundles within bundles
_NUMBERS = {"i": ">i", "f": ">f", "h": ">q", "d": ">d"}
_CONSTANTS = {"T": 1.0, "F": 0.0, "I": 1.0}  # true, false and an impulse
_OTHER_SIZES = {"c": 4, "r": 4, "m": 4, "t": 8, "N": 0, "[": 0, "]": 0}


class Osc:
    def __init__(self, host: str, port: int) -> None:
        self._socket = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind((host, port))
        except OSError as error:
            self._socket.close()
            raise MachineError(f"OSC can't listen on {host}:{port}: {error.strerror}. Try another port.") from error
        self._socket.setblocking(False)
        self.address: tuple[str, int] = self._socket.getsockname()[:2]

    def events(self) -> list[Event]:
        events: list[Event] = []
        for _ in range(_MOST_PACKETS):
            try:
                packet = self._socket.recv(2**16)
            except OSError:  # there are no more
                break
            with suppress(ValueError, KeyError, struct.error):  # the rest of a damaged packet is dropped
                for event in _events_in(packet, _DEEPEST):
                    events.append(event)
                    if len(events) == _MOST_EVENTS:
                        return events
        return events

    def close(self) -> None:
        self._socket.close()


def _events_in(packet: bytes, depth: int) -> Iterator[Event]:
    """A bundle's time tag is ignored: its messages count at once."""
    if packet.startswith(b"#bundle\0"):
        at = 16
        while depth and at < len(packet):
            (size,) = struct.unpack_from(">I", packet, at)
            yield from _events_in(packet[at + 4 : at + 4 + size], depth - 1)
            at += 4 + size
        return
    address, at = _string(packet, 0)
    tags, at = _string(packet, at) if at < len(packet) else (",", at)
    if address.startswith("/") and tags.startswith(",") and len(address) <= _LONGEST_ADDRESS:
        numbers = list(_numbers(packet, at, tags[1 : _MOST_ARGUMENTS + 1])) if tags[1:] else [1.0]  # a bare trigger
        for argument, number in enumerate(numbers):
            if math.isfinite(number):
                yield Event({"address": address, "argument": argument}, number, number > 0)


def _numbers(packet: bytes, at: int, tags: str) -> Iterator[float]:
    for tag in tags:
        if tag in _NUMBERS:
            yield float(struct.unpack_from(_NUMBERS[tag], packet, at)[0])
            at += struct.calcsize(_NUMBERS[tag])
        elif tag in _CONSTANTS:
            yield _CONSTANTS[tag]
        elif tag in "sS":
            at = _string(packet, at)[1]
        elif tag == "b":
            at += 4 + (struct.unpack_from(">I", packet, at)[0] + 3) // 4 * 4
        else:
            at += _OTHER_SIZES[tag]


def _string(packet: bytes, at: int) -> tuple[str, int]:
    """Return the text that starts there, and where the next item does."""
    end = packet.index(0, at)
    return packet[at:end].decode(), end // 4 * 4 + 4
