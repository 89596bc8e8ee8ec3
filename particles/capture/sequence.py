"""The names of numbered files."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from particles.errors import InputError
from particles.files import check_writable

_PLACE = re.compile(r"#{2,}|#$|%0?(\d?)d")
_DIGITS = 4


def is_pattern(path: Path) -> bool:
    return bool(_PLACE.search(path.stem))


@dataclass(frozen=True)
class Sequence:
    """`name-####.png` and `name-%04d.png` say where the number goes. A plain `name.png` gets it at its end."""

    path: Path

    def __getitem__(self, number: int) -> Path:
        before, digits, after = self._parts
        return self.path.with_name(f"{before}{number:0{digits}}{after}")

    def check(self, numbers: range, inputs: Collection[Path] = (), kept: Collection[int] = ()) -> None:
        """Fail now if a file couldn't be written, or would replace an input or a file that the user didn't name.

        The files whose numbers are `kept` won't be written.
        """
        check_writable(self[next(number for number in numbers if number not in kept)], inputs)
        for path in (self[number] for number in self.taken(numbers) if number not in kept):
            if not is_pattern(self.path):
                pattern = self.path.with_stem(f"{self.path.stem}-{'#' * _DIGITS}")
                raise InputError(
                    f"{path}: is there already. Choose another name, or name the files to replace: -o '{pattern}'"
                )
            check_writable(path, inputs)

    def has(self, path: Path, numbers: range) -> bool:
        """Whether `path` is one of these files."""
        before, _, after = self._parts
        digits = path.name.removeprefix(before).removesuffix(after)
        return digits.isdecimal() and int(digits) in numbers and self[int(digits)].resolve() == path.resolve()

    def describe(self, numbers: range) -> str:
        return str(self[numbers[0]]) + f" to {self[numbers[-1]].name}" * (len(numbers) > 1)

    @property
    def _parts(self) -> tuple[str, int, str]:
        stem, suffix = self.path.stem, self.path.suffix
        places = list(_PLACE.finditer(stem))
        if not places:
            return f"{stem}-", _DIGITS, suffix
        last = places[-1]
        digits = len(last[0]) if last[1] is None else int(last[1] or 1)
        return stem[: last.start()], digits, stem[last.end() :] + suffix

    def taken(self, numbers: range) -> list[int]:
        """Those of the numbers whose files exist. It lists the folder once, since there may be millions of numbers."""
        if not os.path.isdir(self.path.parent):  # noqa: PTH112 (Path's may raise)
            return []
        before, _, after = self._parts
        form = re.compile(rf"{re.escape(before)}(\d+){re.escape(after)}", re.IGNORECASE)
        found = (form.fullmatch(path.name) for path in self.path.parent.iterdir())
        taken = {int(match[1]) for match in found if match and int(match[1]) in numbers}
        return [number for number in sorted(taken) if self[number].exists() or self[number].is_symlink()]
