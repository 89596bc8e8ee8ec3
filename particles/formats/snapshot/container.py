"""A snapshot's container: an uncompressed ZIP of a JSON index and one .npy for each array, which numpy.load opens.

Arrays are streamed in and out in pieces, so neither direction needs a second copy of them in memory.
"""

import json
import math
import re
from pathlib import Path
from typing import Any
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.files import atomic_write, check_readable
from particles.formats.readers.common import MIB, ContentError
from particles.formats.snapshot.format_1 import MAGIC, read_format_1
from particles.formats.snapshot.tree import (
    ARRAY_KEY,
    FORMAT,
    Tree,
    check_array_type,
    check_format,
    check_index_size,
    damaged,
    parse_index,
    with_arrays,
)

SNAPSHOT_BYTES = 256 * 1024 * MIB
INDEX = "index.json"

_ZIP_MAGIC = b"PK\x03\x04"
_NOT_A_SNAPSHOT = "isn't a snapshot. Make one with: particles export SCENE -o FILE.snapshot"


def write_tree(path: Path, tree: Tree) -> None:
    """Write `tree` with a "format" entry added. Each array is named after its place, as in state/clock/times.npy."""
    arrays: dict[str, NDArray[Any]] = {}
    index = json.dumps(_with_references({"format": FORMAT, **tree}, (), arrays))
    with atomic_write(path) as part, ZipFile(part, "w") as archive:
        archive.writestr(ZipInfo(INDEX), index)  # a ZipInfo has a fixed date, so equal states give equal files
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)


def read_tree(path: Path) -> Tree:
    """Read a snapshot of any format, which the entry "format" gives. The arrays are read-only.

    Raises ContentError for what is wrong inside the file.
    """
    check_readable(path, SNAPSHOT_BYTES, SceneError)
    with path.open("rb") as file:
        start = file.read(len(MAGIC))
    if MAGIC.startswith(start):
        return read_format_1(path)
    if not start.startswith(_ZIP_MAGIC):
        raise ContentError(_NOT_A_SNAPSHOT)
    try:
        with ZipFile(path) as archive:
            return _read_archive(archive, path.stat().st_size)
    except (BadZipFile, EOFError) as cause:
        raise damaged("it is cut short, or a checksum doesn't match") from cause


def _with_references(node: Any, place: tuple[object, ...], arrays: dict[str, NDArray[Any]]) -> Any:
    """Return `node` as JSON values, with its arrays moved into `arrays`."""
    match node:
        case np.ndarray():
            name = "/".join(re.sub(r"[^\w.-]|^\.|^$", "_", str(step), flags=re.ASCII) for step in place)
            while f"{name}.npy" in arrays:
                name += "_"
            arrays[f"{name}.npy"] = node
            return {ARRAY_KEY: f"{name}.npy"}
        case np.generic():
            return node.item()
        case dict():
            return {key: _with_references(value, (*place, key), arrays) for key, value in node.items()}
        case list() | tuple():
            return [_with_references(value, (*place, number), arrays) for number, value in enumerate(node)]
    return node


def _read_archive(archive: ZipFile, size: int) -> Tree:
    """Nothing is compressed, shared or read twice, so what is read can't be larger than the file."""
    unread = {member.filename: member for member in archive.infolist()}
    if INDEX not in unread:
        raise ContentError(_NOT_A_SNAPSHOT)
    if any(member.compress_type != ZIP_STORED for member in unread.values()):
        raise ContentError("is compressed, which a snapshot never is. Pack it again without compression (zip -0).")
    if sum(max(member.file_size, member.compress_size) for member in unread.values()) > size:
        raise damaged("its parts are larger than the file")

    def load(name: object) -> NDArray[Any]:
        if not isinstance(name, str) or name not in unread:
            raise damaged("an array is missing")
        return _read_array(archive, unread.pop(name))

    check_index_size(unread[INDEX].file_size)
    index = parse_index(archive.read(unread.pop(INDEX)))
    check_format(index.get("format"))
    return dict(with_arrays(index, load))


def _read_array(archive: ZipFile, member: ZipInfo) -> NDArray[Any]:
    with archive.open(member) as file:
        npy.read_magic(file)
        shape, _, dtype = npy.read_array_header_1_0(file)
        check_array_type(dtype)
        if file.tell() + math.prod(shape) * dtype.itemsize != member.file_size:  # NumPy allocates before it reads
            raise damaged("an array isn't as long as it says")
    with archive.open(member) as file:
        array: NDArray[Any] = npy.read_array(file, allow_pickle=False)
    array.flags.writeable = False
    return array
