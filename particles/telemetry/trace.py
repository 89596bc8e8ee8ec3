"""Writes frames as trace events (the Trace Event Format's JSON), which Perfetto opens."""

import json
from pathlib import Path
from typing import Any

from particles.errors import InputError
from particles.telemetry.journal import Journal
from particles.telemetry.record import FrameRecord, Stage, Track, start_of
from particles.telemetry.sidecar import is_sidecar

# A viewer shows each process as a group of tracks.
_GROUPS: dict[Track, tuple[int, str]] = {"host": (1, "Host"), "opencl": (2, "OpenCL"), "opengl": (3, "OpenGL")}
_HOST = _GROUPS["host"][0]


class TraceWriter:
    """A track for the host, one for each kernel and one for each pass. Memory doesn't grow with the frames."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        if is_sidecar(self.path):
            raise InputError(f"{self.path}: holds a frame log's set-up. Give the trace another name.")
        groups = [{"ph": "M", "name": "process_name", "pid": pid, "args": {"name": n}} for pid, n in _GROUPS.values()]
        head = '{"displayTimeUnit":"ms","traceEvents":[\n' + ",\n".join(map(json.dumps, groups))
        self._journal = Journal(self.path, head, tail="\n]}\n")
        self._origin_ns: int | None = None
        self._tracks: dict[tuple[Track, str], int] = {}
        self._openings: dict[tuple[str, ...], str] = {}

    def write(self, record: FrameRecord) -> None:
        if not record.spans:
            return
        start_ns = min(map(start_of, record.spans))
        if self._origin_ns is None:
            self._origin_ns = start_ns - 1_000_000  # viewers drop negative times, and the clocks agree only nearly
        origin = self._origin_ns
        events = [
            f'{self._opening(group, stage, name)}"ts":{(start - origin) / 1000:.3f},'
            f'"dur":{max(end - start, 0) / 1000:.3f},"args":{{"frame":{record.frame}}}}}'
            for group, stage, name, start, end in record.spans
        ]
        self._journal.append("".join(events))
        began = (start_ns - origin) / 1000
        self._emit(ph="C", name="frame time", pid=_HOST, ts=began, args={"ms": round(record.frametime_ms, 4)})
        if record.event:
            self._emit(ph="i", s="g", name=record.event, pid=_HOST, tid=self._track("host", "frame loop"), ts=began)

    def close(self) -> None:
        self._journal.close()

    def _opening(self, group: Track, stage: Stage, name: str) -> str:
        """The part of a span's event that is the same on every frame."""
        key = group, stage, name
        if key not in self._openings:
            track = self._track(group, "frame loop" if group == "host" else name)
            event = {"ph": "X", "name": name, "cat": stage, "pid": _GROUPS[group][0], "tid": track}
            self._openings[key] = f",\n{json.dumps(event, separators=(',', ':'))[:-1]},"
        return self._openings[key]

    def _track(self, group: Track, name: str) -> int:
        if (group, name) not in self._tracks:
            # A thread with its process's number would count as that process's main thread.
            track = self._tracks[group, name] = 10 + len(self._tracks)
            self._emit(ph="M", name="thread_name", pid=_GROUPS[group][0], tid=track, args={"name": name})
        return self._tracks[group, name]

    def _emit(self, **event: Any) -> None:
        self._journal.append(f",\n{json.dumps(event)}")
