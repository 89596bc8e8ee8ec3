"""Keeps a damaged, full or read-only kernel cache from stopping the program.

PoCL offers no device if it can't write its cache, and aborts the process on a damaged file in it.
"""

import os
import struct
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

import pyopencl as cl

from particles.caches import has_room, temporary_cache

_ROOM = 64 * 2**20  # the largest gallery scene's kernels take a few MiB
_BITCODE_MAGIC = b"BC\xc0\xde"
_BITCODE_BLOCK = struct.Struct("<II")  # a word whose low two bits are 1, and the block's length in words
_ELF_HEADER = struct.Struct("<5s35xQ10xHH")  # the magic, and the section table's offset, entry size and length


@cache
def bypass_unusable_caches() -> None:
    """Call before the first OpenCL call, when PoCL reads its environment."""
    # pyopencl keeps a few lines of Python for each kernel in SQLite, and raises if that file is damaged or read-only.
    # Making them anew takes under a millisecond. PYOPENCL_NO_CACHE would have to be set before pyopencl is imported.
    cl._PYOPENCL_NO_CACHE = True
    if sys.platform != "win32" and not _is_writable(_pocl_folder()):
        with suppress(OSError):
            os.environ["POCL_CACHE_DIR"] = str(temporary_cache() / "pocl")


@cache
def heal_pocl_cache() -> None:
    """Delete the cached programs that are cut short or overwritten. PoCL compiles them again."""
    if sys.platform == "linux":
        delete_damaged(_pocl_folder())


def delete_damaged(folder: Path) -> None:
    for parent, _, names in os.walk(folder):
        for name in names:
            is_whole = _is_whole_bitcode if name == "program.bc" else _is_whole_library
            if name == "program.bc" or name == f"{Path(parent).parent.name}.so":  # KERNEL/GROUP-SIZE/KERNEL.so
                path = Path(parent, name)
                with suppress(OSError), path.open("rb") as file:
                    if not is_whole(file, os.fstat(file.fileno()).st_size):
                        path.unlink()


def _pocl_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path(os.environ.get("HOME", "/tmp"), ".cache")
    return Path(os.environ.get("POCL_CACHE_DIR") or Path(home, "pocl", "kcache"))


def _is_writable(folder: Path) -> bool:
    """A run under sudo may have left subfolders that the user can't write."""
    return has_room(folder, _ROOM) and all(os.access(inner, os.W_OK) for inner in folder.glob("[A-P][A-P]"))


def _is_whole_bitcode(file: BinaryIO, size: int) -> bool:
    """LLVM bitcode is a chain of blocks that ends where the file does."""
    if file.read(4) != _BITCODE_MAGIC:
        return False
    while len(header := file.read(_BITCODE_BLOCK.size)) == _BITCODE_BLOCK.size:
        word, words = _BITCODE_BLOCK.unpack(header)
        if word & 3 != 1:
            return False
        if file.seek(4 * words, os.SEEK_CUR) == size:
            return True
    return False


def _is_whole_library(file: BinaryIO, size: int) -> bool:
    """A linker puts the section table last, so a file that ends with it was written to the end."""
    magic, offset, entry_size, entries = _ELF_HEADER.unpack(file.read(_ELF_HEADER.size).ljust(_ELF_HEADER.size))
    if magic != b"\x7fELF\x02" or offset + entry_size * entries != size:
        return False
    file.seek(-entry_size, os.SEEK_END)
    return any(file.read())
