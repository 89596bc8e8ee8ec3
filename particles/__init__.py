"""A GPU particle studio: OpenCL simulates, OpenGL draws the same memory.

What `__all__` names is public, and so is `particles.interop.__all__`. Everything else is internal.
"""

import importlib
from typing import TYPE_CHECKING

from particles.errors import InputError, MachineError, ParticlesError, SceneError, SimulationWarning

if TYPE_CHECKING:
    from particles.app.launch import run
    from particles.capture.export_api import export
    from particles.capture.render_api import render_to_file
    from particles.formats.load import load_scene, make_scene
    from particles.runner.simulation import Simulation

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "MachineError",
    "ParticlesError",
    "SceneError",
    "Simulation",
    "SimulationWarning",
    "export",
    "load_scene",
    "make_scene",
    "render_to_file",
    "run",
]

# Imported on first use, so that `particles.interop` and `particles report` load no scene or window code.
_HOMES = {
    "Simulation": "runner.simulation",
    "export": "capture.export_api",
    "load_scene": "formats.load",
    "make_scene": "formats.load",
    "render_to_file": "capture.render_api",
    "run": "app.launch",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'particles' has no attribute '{name}'")
    return getattr(importlib.import_module(f"particles.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
