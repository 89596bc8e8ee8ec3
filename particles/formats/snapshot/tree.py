"""What a snapshot holds in every format: a tree of JSON values and arrays, and the limits on it."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import MIB, ContentError

FORMAT = 2
INDEX_BYTES = 32 * MIB
DEEPEST = 16
ARRAY_KEY = "$array"  # in the JSON index, a table with this key stands for an array

Tree = dict[str, Any]


def damaged(detail: str) -> ContentError:
    return ContentError(f"is damaged: {detail}. Copy it again, or start from its scene.")


def check_format(version: object) -> None:
    if type(version) is not int or version < 1:
        raise damaged("it has no format number")
    if version > FORMAT:
        raise ContentError(
            f"has format {version}, which is newer than this version reads ({FORMAT}). "
            "Upgrade: pip install -U particles-cl"
        )


def check_index_size(size: int) -> None:
    if size > INDEX_BYTES:
        raise damaged(f"its index is longer than the limit of {INDEX_BYTES // MIB} MiB")


def check_array_type(dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf" or dtype.itemsize > 8 or not dtype.isnative:
        raise damaged("an array isn't a table of plain numbers")


def parse_index(index: bytes) -> Tree:
    table = json.loads(index)
    if not isinstance(table, dict):
        raise damaged("its index isn't a table")
    return table


def with_arrays(node: Any, load: Callable[[Any], NDArray[Any]], depth: int = DEEPEST) -> Any:
    """Return a part of the index with each reference to an array replaced by what `load` makes of it."""
    if depth < 0:
        raise damaged(f"its index nests more than {DEEPEST} deep")
    if isinstance(node, list):
        return [with_arrays(value, load, depth - 1) for value in node]
    if not isinstance(node, dict):
        return node
    if ARRAY_KEY in node:
        return load(node[ARRAY_KEY])
    return {key: with_arrays(value, load, depth - 1) for key, value in node.items()}
