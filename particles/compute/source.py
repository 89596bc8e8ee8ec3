"""Assembling a program's text from kernel files.

Includes are resolved here, not by the driver: drivers cache builds by the main text alone, and several can't take an
include folder with a space in its name. `#line` keeps the compiler's messages pointing at the right file and line.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from particles.compute.structs import Struct
from particles.resources import KERNELS

_INCLUDE = re.compile(r'#include "([^"]+)"')


def assemble(
    files: Iterable[str], structs: Iterable[Struct], defines: Mapping[str, object], headers: Mapping[str, str]
) -> str:
    """The files' text after the `defines` and `structs`. Each include comes once, from `headers` or from kernels/."""
    lines = [f"#define {name} {int(value) if isinstance(value, bool) else value}" for name, value in defines.items()]
    declarations: dict[str, str] = {}
    for struct in structs:
        declarations |= struct.declarations()
    lines += declarations.values()
    included: set[str] = set()

    def expand(name: str) -> None:
        lines.append(f'#line 1 "{name}"')
        for number, line in enumerate((headers[name] if name in headers else _read(name)).split("\n"), 1):
            found = _INCLUDE.match(line)
            if found and found[1] not in included:
                included.add(found[1])
                expand(found[1])
                lines.append(f'#line {number + 1} "{name}"')
            else:
                lines.append("" if found else line)

    for file in files:
        expand(file)
    return "\n".join(lines)


@cache
def _read(name: str) -> str:
    return (KERNELS / name).read_text(encoding="utf-8")
