"""Libraries that are too large for everyone to install. Each is named by the one feature that needs it."""

import sys
from importlib.util import find_spec

from particles.errors import MachineError

_USD = {"pxr": "usd-core", "pysplashsurf": "pysplashsurf"}  # pyproject.toml's extra `usd`, by module


def require_usd() -> None:
    """Say how to install the USD libraries if they are missing. This imports neither of them."""
    if missing := [package for module, package in _USD.items() if not find_spec(module)]:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise MachineError(
            f"USD files need {' and '.join(missing)}. To install: {python} -m pip install {' '.join(missing)}"
        )
