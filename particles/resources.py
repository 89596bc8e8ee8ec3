"""Where the package keeps what isn't Python."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

KERNELS = _PACKAGE / "kernels"
SHADERS = _PACKAGE / "shaders"
ASSETS = _PACKAGE / "assets"
SCENES = ASSETS / "scenes"
