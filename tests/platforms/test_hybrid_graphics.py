"""Laptops with an integrated and a discrete GPU."""

import sys
from types import SimpleNamespace

import pyopencl as cl
import pytest

from particles.interop import hybrid_graphics, selection
from particles.interop.modes import COPY, MODES, Verdict


def gpu(name, vendor, integrated):
    facts = {"type": cl.device_type.GPU, "version": "OpenCL 3.0", "platform": SimpleNamespace(name=vendor)}
    return SimpleNamespace(name=name, vendor=vendor, host_unified_memory=integrated, **facts)


GEFORCE = gpu("NVIDIA GeForce RTX 4060 Laptop GPU", "NVIDIA Corporation", False)
RADEON = gpu("gfx1102", "Advanced Micro Devices, Inc.", False)
ARC = gpu("Intel(R) Arc(TM) A370M Graphics", "Intel(R) Corporation", False)
IRIS = gpu("Intel(R) Iris(R) Xe Graphics", "Intel(R) Corporation", True)


@pytest.mark.parametrize(
    ("devices", "drawing", "chosen"),
    [([GEFORCE, IRIS], IRIS, GEFORCE), ([GEFORCE, RADEON], RADEON, RADEON), ([GEFORCE, IRIS], GEFORCE, GEFORCE)],
)
def test_sharing_decides_only_between_gpus_of_one_kind(monkeypatch, devices, drawing, chosen):
    def probe(raw, device, retry):
        return {mode: Verdict(None if mode == COPY or device is drawing else "another device") for mode in MODES}

    monkeypatch.delenv("PARTICLES_DEVICE", raising=False)
    monkeypatch.setattr(selection, "probe", probe)
    monkeypatch.setattr(selection, "list_devices", lambda: devices)
    monkeypatch.setattr(selection, "choose_device", lambda wanted: devices[0])
    assert selection.choose(None, None, None)[0] is chosen


@pytest.mark.parametrize(
    ("renderer", "device", "slower"),
    [
        (IRIS.name, GEFORCE, True),
        (IRIS.name, ARC, True),
        ("Mesa Intel(R) UHD Graphics 620 (KBL GT2)", RADEON, True),
        ("AMD Radeon(TM) 780M", GEFORCE, True),
        (f"{GEFORCE.name}/PCIe/SSE2", GEFORCE, False),
        ("AMD Radeon RX 7600S", RADEON, False),
        (ARC.name, ARC, False),
        (IRIS.name, IRIS, False),
        ("llvmpipe (LLVM 15.0.6, 256 bits)", GEFORCE, False),
    ],
)
def test_drawing_on_the_integrated_gpu_is_noticed(monkeypatch, renderer, device, slower):
    monkeypatch.setattr(hybrid_graphics, "list_devices", lambda: [device, IRIS])
    assert hybrid_graphics.draws_on_slower_gpu(renderer, device) == slower


@pytest.mark.parametrize(
    ("system", "device", "words"),
    [
        ("win32", GEFORCE, r"add C:\Python\python.exe under Settings"),
        ("darwin", RADEON, "graphics switching"),
        ("linux", GEFORCE, "__NV_PRIME_RENDER_OFFLOAD=1"),
        ("linux", RADEON, "DRI_PRIME=1"),
    ],
)
def test_the_remedy_is_the_systems_own(monkeypatch, system, device, words):
    facts = SimpleNamespace(platform=system, executable=sys.executable, _base_executable=r"C:\Python\python.exe")
    monkeypatch.setattr(hybrid_graphics, "sys", facts)
    assert words in hybrid_graphics.how_to_draw_on(device.name)
