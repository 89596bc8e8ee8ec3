"""Writes the frame log, in MangoHud's CSV layout."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from particles.files import check_writable
from particles.telemetry.host import describe_host
from particles.telemetry.journal import Journal
from particles.telemetry.record import FrameRecord
from particles.telemetry.sidecar import check_sidecar, write_setup

SYSTEM_COLUMNS = ("os", "cpu", "gpu", "ram", "kernel", "driver", "cpuscheduler")
_COLUMNS = (
    "fps,frametime,elapsed,frame,steps,particles,cpu_ms,sim_ms,sync_ms,draw_ms,"
    "interop,sync,renderer,wait_ms,scene,event,scale"
)
_LONGEST_NAME = 200
# Viewers split rows at every comma and know no quoting; spreadsheets may split at semicolons and tabs too.
_BREAKS_A_ROW = re.compile(r"""[,;"'\s\x00-\x1f\x7f-\x9f]+""")


class FrameLog:
    """One row a frame, on the disk within a second. `setup` goes into FILE.json beside it."""

    def __init__(self, path: Path | str, gpu: str, driver: str, setup: Mapping[str, Any]) -> None:
        self.path = Path(path)
        self.frames = 0
        self._origin_ns = 0
        system = describe_host() | {"gpu": gpu, "driver": driver}
        heading = [",".join(SYSTEM_COLUMNS), ",".join(_cell(system[name]) for name in SYSTEM_COLUMNS), _COLUMNS, ""]
        check_writable(self.path)
        check_sidecar(self.path)
        self._journal = Journal(self.path, "\n".join(heading))  # its lock guards the set-up too
        try:
            write_setup(self.path, setup)
        except BaseException:
            self._journal.close()
            raise

    def write(self, record: FrameRecord) -> None:
        """Raises MachineError once the disk has refused earlier rows."""
        frametime = record.frametime_ms
        if not self.frames:
            self._origin_ns = record.elapsed_ns - round(frametime * 1e6)
        self._journal.append(
            f"{_number(1000 / frametime if frametime else None)},{_number(frametime)},"
            f"{record.elapsed_ns - self._origin_ns},{record.frame},{record.steps},"
            f"{'' if record.particles is None else record.particles},"
            f"{_number(record.cpu_ms)},{_number(record.sim_ms)},{_number(record.sync_ms)},{_number(record.draw_ms)},"
            f"{_cell(record.interop)},{_cell(record.sync)},{_cell(record.renderer)},"
            f"{_number(record.wait_ms)},{_cell(record.scene)},{_cell(record.event)},{_number(record.scale)}\n"
        )
        self.frames += 1

    def close(self) -> None:
        self._journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.6g}"


@lru_cache(maxsize=64)
def _cell(name: str) -> str:
    """`name` as one cell that no spreadsheet takes for a formula."""
    text = _BREAKS_A_ROW.sub(" ", name).strip()[:_LONGEST_NAME]
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
