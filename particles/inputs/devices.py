"""Opens the system's default speakers or microphone, through miniaudio."""

from collections.abc import Generator
from typing import Any, Literal

from particles.errors import MachineError
from particles.formats.readers.audio import RATE

PERIOD = 0.02  # seconds of sound that a device takes or gives at once

Callback = Generator[Any, Any, None]


def open_device(kind: Literal["speakers", "microphone"], callback: Callback) -> Any:
    """Start a device on float32 samples at RATE: in stereo for the speakers, in mono from the microphone.

    The device's own thread sends to `callback`: a number of samples to yield, or the samples that it has heard.
    """
    import miniaudio

    # Left to itself, miniaudio would fall back on a silent stand-in, and nobody would learn that there is no device.
    backends = [backend for backend in miniaudio.get_enabled_backends() if backend.name not in ("NULL", "CUSTOM")]
    make, channels = (miniaudio.PlaybackDevice, 2) if kind == "speakers" else (miniaudio.CaptureDevice, 1)
    next(callback)
    try:
        device = make(
            miniaudio.SampleFormat.FLOAT32,
            channels,
            RATE,
            round(PERIOD * 1000),
            backends=sorted(backends, key=lambda backend: backend.value),
            app_name="particles",
        )
        device.start(callback)
    except miniaudio.MiniaudioError as error:
        raise MachineError(f"The {kind} can't be opened: there is no such device, or its use isn't allowed.") from error
    return device
