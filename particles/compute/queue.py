"""A command queue, and what programs and launches need to know about its device."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter_ns

import pyopencl as cl

from particles.compute.devices import is_cpu, largest_group
from particles.compute.watchdog import launch_budget


class Waits(threading.local):
    """How long each thread has been blocked on the device, which a frame's timer doesn't count as the host's work."""

    nanoseconds = 0

    @contextmanager
    def counting(self) -> Iterator[None]:
        began = perf_counter_ns()
        try:
            yield
        finally:
            self.nanoseconds += perf_counter_ns() - began

    def take(self) -> int:
        """The nanoseconds since it was last asked."""
        taken, self.nanoseconds = self.nanoseconds, 0
        return taken


class DeviceQueue:
    """Everything goes through one in-order queue, so commands need no wait lists."""

    def __init__(self, queue: cl.CommandQueue) -> None:
        self.queue = queue
        self.context: cl.Context = queue.context
        self.device: cl.Device = queue.device
        self.is_cpu = is_cpu(self.device)
        self.is_pocl = self.is_cpu and "PoCL" in self.device.platform.version
        self.group_size = largest_group(self.device)
        self.launch_budget = launch_budget(self.device)  # arithmetic operations; see `Kernel.splittable`
        self.events: list[tuple[str, cl.Event]] | None = None  # a list here collects every command, for timing
        self.waits = Waits()

    @property
    def uses_images(self) -> bool:
        """Whether kernels see textures as images, not buffers. Some GPUs have no images, and a CPU's are slow."""
        return not self.is_cpu and bool(self.device.image_support)

    def record(self, name: str, event: cl.Event) -> None:
        if self.events is not None:
            self.events.append((name, event))


def profiling_queue(context: cl.Context, device: cl.Device) -> cl.CommandQueue:
    """An in-order queue whose events have times."""
    return cl.CommandQueue(context, device, properties=cl.command_queue_properties.PROFILING_ENABLE)
