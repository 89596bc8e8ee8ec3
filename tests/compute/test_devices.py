from types import SimpleNamespace

import pyopencl as cl
import pytest

from particles.compute.devices import choose_device, describe, list_devices
from particles.errors import MachineError


def test_the_environment_names_the_default_device(monkeypatch):
    for device in list_devices():
        monkeypatch.setenv("PARTICLES_DEVICE", f" {describe(device).upper()} ")
        assert describe(choose_device()) == describe(device)


def test_a_named_device_wins_over_the_environment(monkeypatch, runtime):
    monkeypatch.setenv("PARTICLES_DEVICE", "abacus")
    assert describe(choose_device(describe(runtime.device))) == describe(runtime.device)


def test_an_empty_variable_asks_for_nothing(monkeypatch):
    monkeypatch.delenv("PARTICLES_DEVICE", raising=False)
    best = choose_device()
    monkeypatch.setenv("PARTICLES_DEVICE", "")
    assert choose_device() == best


def test_a_missing_device_is_blamed_on_the_variable(cli, tmp_path):
    result = cli("export", "fountain", "--steps", 1, "-o", tmp_path / "points.csv", env={"PARTICLES_DEVICE": "abacus"})
    assert result.returncode == 1
    assert "No OpenCL device matches 'abacus', which PARTICLES_DEVICE asks for" in result.stderr


def test_the_best_device_comes_first(monkeypatch):
    def device(name, kind, unified, platform="Native"):
        return SimpleNamespace(
            name=name,
            type=getattr(cl.device_type, kind),
            host_unified_memory=unified,
            platform=SimpleNamespace(name=platform),
        )

    best_first = [
        device("Discrete", "GPU", False),
        device("Integrated", "GPU", True),
        device("Discrete", "GPU", False, "OpenCLOn12"),
        device("Processor", "CPU", True),
        device("Intel(R) FPGA Emulation Device", "ACCELERATOR", False),
        device("Microsoft Basic Render Driver", "GPU", True, "OpenCLOn12"),
        device("llvmpipe (LLVM 15.0.6, 256 bits)", "CPU", False),
    ]
    monkeypatch.setattr(cl, "get_platforms", lambda: [SimpleNamespace(get_devices=lambda: best_first[::-1])])
    assert list_devices() == best_first
    assert describe(best_first[4]) == "Intel(R) FPGA Emulation Device (accelerator, Native)"


def test_without_a_device_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(cl, "get_platforms", list)
    with pytest.raises(MachineError, match=r"No OpenCL device was found\. (Install|OpenCL is part of macOS)"):
        choose_device()
