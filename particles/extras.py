"""Heavy libraries, which are extras or imported late. A missing one names its install command."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from particles.errors import MachineError

_USD = {"pxr": "usd-core", "pysplashsurf": "pysplashsurf"}  # pyproject.toml's extra `usd`, by module


def require_usd() -> None:
    """Say how to install the USD libraries if they are missing. This imports neither of them."""
    if missing := [package for module, package in _USD.items() if not find_spec(module)]:
        raise MachineError(f"USD files need {' and '.join(missing)}. {_to_install(*missing)}")


def import_writer(module: str) -> Any:
    """`module` is "av" or "OpenEXR"."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MachineError(f"The writer {module} can't be loaded ({error}). {_to_install(module.lower())}") from error


def _to_install(*packages: str) -> str:
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"To install: {python} -m pip install {' '.join(packages)}"
