"""FILE.json beside a frame log: the set-up that was recorded."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from particles.errors import InputError
from particles.files import atomic_write, check_writable, read_text

FORMAT = 1
SIZE_LIMIT = 2**20
DEPTH_LIMIT = 16
_KIND = "particles frame log"


def sidecar_of(log: Path) -> Path:
    return log.with_suffix(".json")


def check_sidecar(log: Path) -> None:
    """Refuse a log whose set-up would replace anything but its own earlier set-up: the user named only the log."""
    path = sidecar_of(log)
    if log.suffix.lower() == ".json":
        raise InputError(f"{log}: a frame log is a CSV file, and its set-up goes into {path.name}. End it in .csv.")
    check_writable(path)
    if path.exists() and not is_sidecar(path):
        raise InputError(f"{log}: its set-up would replace {path}, which holds something else. Name another log.")
    if path.exists() and (owner := _other_owner(log, _read_document(path))):
        raise InputError(f"{log}: its set-up would replace {path}, which belongs to {owner.name}. Name another log.")


def write_setup(log: Path, setup: Mapping[str, Any]) -> None:
    """Call `check_sidecar` first."""
    path = sidecar_of(log)
    document = {"format": FORMAT, "kind": _KIND, "log_suffix": log.suffix, **setup}
    with atomic_write(path) as draft:
        draft.write_text(json.dumps(document, indent=2, default=str) + "\n", encoding="utf-8")


def is_sidecar(path: Path) -> bool:
    try:
        return _read_document(path).get("kind") == _KIND
    except InputError:
        return False


def read_setup(log: Path) -> dict[str, str]:
    """The set-up beside `log` with dotted keys, as in `devices.opencl`; empty if there is none."""
    path = sidecar_of(log)
    if path == log or not os.path.lexists(path):
        return {}
    document = _read_document(path)
    if document.pop("kind", None) != _KIND and "scene" not in document:
        raise InputError(f"{path}: isn't a frame log's set-up.")
    if document.pop("format", FORMAT) != FORMAT:
        raise InputError(f"{path}: isn't in format {FORMAT}, the newest that this version reads. Upgrade particles.")
    document.pop("log_suffix", None)
    return flatten(document)


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in table.items():
        if not isinstance(value, Mapping):
            flat[f"{prefix}{key}"] = value if isinstance(value, str) else json.dumps(value, default=str)
        elif prefix.count(".") < DEPTH_LIMIT:
            flat |= flatten(value, f"{prefix}{key}.")
    return flat


def _other_owner(log: Path, document: Mapping[str, Any]) -> Path | None:
    """Return the log that a set-up was written for, if that still exists and isn't `log`: a.csv, beside a.txt."""
    with suppress(OSError, ValueError):
        owner = log.with_suffix(str(document.get("log_suffix", ".csv")))
        if owner.is_file() and not (log.exists() and owner.samefile(log)):
            return owner
    return None


def _read_document(path: Path) -> dict[str, Any]:
    text = read_text(path, SIZE_LIMIT)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as cause:
        raise InputError(f"{path}: isn't valid JSON.") from cause
    if not isinstance(document, dict):
        raise InputError(f"{path}: isn't a frame log's set-up.")
    return document
