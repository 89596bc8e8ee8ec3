"""NumPy's .npy and .npz files. The header is checked before any data is read, and nothing is ever unpickled."""

import math
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.files import check_readable
from particles.formats.readers.common import MIB, ContentError

ARRAY_BYTES = 1024 * MIB


def read_npy(path: Path) -> NDArray[Any]:
    check_readable(path, ARRAY_BYTES, SceneError)
    with path.open("rb") as stream:
        return _read_array(stream, path.stat().st_size)


def read_npz(path: Path, wanted: Collection[str]) -> dict[str, NDArray[Any]]:
    """Those of the `wanted` arrays that the archive has, in any letter case."""
    check_readable(path, ARRAY_BYTES, SceneError)
    with zipfile.ZipFile(path) as archive:
        members = {member.filename.lower().removesuffix(".npy"): member for member in archive.infolist()}
        members = {name: member for name, member in members.items() if name in wanted}
        unpacked = sum(member.file_size for member in members.values())
        if unpacked > ARRAY_BYTES:
            raise ContentError(f"unpacks to {unpacked / MIB:,.0f} MiB; the limit is {ARRAY_BYTES // MIB:,} MiB.")
        arrays = {}
        for name, member in members.items():
            with archive.open(member) as stream:
                arrays[name] = _read_array(stream, member.file_size)
        return arrays


def _read_array(stream: IO[bytes], size: int) -> NDArray[Any]:
    if stream.read(len(npy.MAGIC_PREFIX)) != npy.MAGIC_PREFIX:
        raise ContentError("isn't a NumPy array. Write it with numpy.save.")
    stream.seek(0)
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise ContentError("holds pickled Python objects, which are never loaded. Save an array of float32.")
    if math.prod(shape) * dtype.itemsize > size - stream.tell():
        raise ContentError(f"is cut short: its header promises an array of shape {shape}. Copy or save it again.")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
