"""Where caches go: in the user's cache folder or, if that can't be written, in one that lasts for this process."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

_SHADER_ROOM = 16 * 2**20


def user_cache() -> Path:
    return platformdirs.user_cache_path("particles", appauthor=False)


@cache
def temporary_cache() -> Path:
    """Return a private folder that is deleted when the process ends."""
    folder = Path(tempfile.mkdtemp(prefix="particles-cache-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def is_cached(path: Path) -> bool:
    """Whether a file lies in a cache, and so may be gone tomorrow. `path` has its links resolved."""
    folders = [user_cache(), temporary_cache()] if temporary_cache.cache_info().currsize else [user_cache()]
    return any(path.is_relative_to(os.path.realpath(folder)) for folder in folders)


def has_room(folder: Path, size: int) -> bool:
    """Whether `size` bytes could be written into `folder`, which needn't exist yet."""
    try:
        nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
        return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK) and shutil.disk_usage(nearest).free >= size
    except (OSError, StopIteration):
        return False


def bypass_full_shader_cache() -> None:
    """Call before an OpenGL context is made. Mesa maps its cache's index, and dies of SIGBUS if the disk is full."""
    folder = os.environ.get("MESA_SHADER_CACHE_DIR") or user_cache().parent
    if not has_room(Path(folder), _SHADER_ROOM):
        os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
