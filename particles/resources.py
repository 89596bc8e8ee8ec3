"""Where the kernels, shaders and assets are: inside the package in a wheel, and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "kernels" / "maths.h").is_file() else _PACKAGE.parent

KERNELS = _ROOT / "kernels"
SHADERS = _ROOT / "shaders"
ASSETS = _ROOT / "assets"
SCENES = ASSETS / "scenes"
