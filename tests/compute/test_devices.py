from types import SimpleNamespace

import pyopencl as cl

from particles.compute.devices import choose_device, describe, list_devices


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
    best_first = [
        SimpleNamespace(
            name="Discrete", type=cl.device_type.GPU, platform=SimpleNamespace(name=""), host_unified_memory=False
        ),
        SimpleNamespace(
            name="Integrated", type=cl.device_type.GPU, platform=SimpleNamespace(name=""), host_unified_memory=True
        ),
        SimpleNamespace(
            name="Processor", type=cl.device_type.CPU, platform=SimpleNamespace(name=""), host_unified_memory=True
        ),
        SimpleNamespace(
            name="llvmpipe (LLVM 15.0.6, 256 bits)",
            type=cl.device_type.CPU,
            platform=SimpleNamespace(name=""),
            host_unified_memory=False,
        ),
    ]
    monkeypatch.setattr(cl, "get_platforms", lambda: [SimpleNamespace(get_devices=lambda: best_first[::-1])])
    assert list_devices() == best_first
