"""Recognises the logs of programs that reports don't read, so that the refusal can name them."""

import re
from pathlib import Path

from particles.errors import InputError
from particles.files import open_text

# What each format begins with.
_FORMATS = {
    "a log of MSI Afterburner or RivaTuner": r"\A.{0,60}Hardware monitoring log",
    "a capture of CapFrameX": r'(?s)\A\s*\{.*"(Runs|CaptureData|GameName)"',
    "a log of Fraps": r"\A\W*(Frame\W+Time \(ms\)|Frames\W+Time \(ms\)\W+Min\W+Max\W+Avg)\W*\n",
    "a sensor log of GPU-Z": r"\A\W*Date\W+GPU (Core )?Clock \[MHz\]",
    "a sensor log of HWiNFO": r"\A\W*Date\W+Time\W.*\[(MB|MHz|°C|%)\]",
    "a MangoHud summary": r"\A\W*0\.1% Min FPS",
    "a timeline for Perfetto": r'\A\s*\{.{0,80}"traceEvents"',
    "the set-up that lies beside a frame log": r'(?s)\A\s*\{.{0,80}"kind": "particles frame log"',
}


def refuse_foreign_log(path: Path, size_limit: int) -> None:
    with open_text(path, size_limit) as stream:
        start = stream.read(4096)
    for name, pattern in _FORMATS.items():
        if re.search(pattern, start):
            raise InputError(
                f"{path}: is {name}, which isn't supported. Name a CSV frame log of particles, MangoHud or PresentMon."
            )
