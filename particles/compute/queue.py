"""A command queue, and what programs and launches need to know about its device."""

import pyopencl as cl

from particles.compute.devices import is_cpu, largest_group


class DeviceQueue:
    """Everything goes through one in-order queue, so commands need no wait lists."""

    def __init__(self, queue: cl.CommandQueue) -> None:
        self.queue = queue
        self.context: cl.Context = queue.context
        self.device: cl.Device = queue.device
        self.is_cpu = is_cpu(self.device)
        self.is_pocl = self.is_cpu and "PoCL" in self.device.platform.version
        self.group_size = largest_group(self.device)
        self.events: list[tuple[str, cl.Event]] | None = None  # a list here collects every command, for timing

    def record(self, name: str, event: cl.Event) -> None:
        if self.events is not None:
            self.events.append((name, event))
