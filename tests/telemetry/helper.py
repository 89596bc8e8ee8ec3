"""Made-up frames, runs and logs."""

from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from particles.telemetry.log import FrameLog
from particles.telemetry.record import FrameRecord
from particles.telemetry.run import Run

SAMPLE = Path(__file__).parent / "samples" / "format-1.csv"
SAMPLE_TIMES = [12.5, 6.25, 31.25, 12.5]


def records(times, **fields):
    """Frames that spend 10% of their time on the host, 60% simulating, 5% in sync and 20% drawing."""
    ends = np.cumsum(times) * 1e6 + 5e9
    fields = {"interop": "copy", "sync": "finish", "renderer": "splat", "scene": "nebula"} | fields
    return [
        FrameRecord(frame, ms, round(end), 1, 1000, 0.1 * ms, 0.6 * ms, 0.05 * ms, 0.2 * ms, **fields)
        for frame, (ms, end) in enumerate(zip(map(float, times), ends, strict=True))
    ]


def run_of(times, name="run", **setup):
    return Run.from_records(name, records(times), setup)


def write_log(path, frames, gpu="GPU", **setup):
    with FrameLog(path, gpu, "1.0", {"scene": "nebula"} | setup) as log:
        for record in frames:
            log.write(record)
    return path


def correlated_times(random, count, correlation, mean=10.0):
    """Log-normal frame times with a 10% spread, each correlated with the one before."""
    noise = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], random.normal(size=count + 1000))
    return mean * np.exp(0.1 * noise[1000:])
