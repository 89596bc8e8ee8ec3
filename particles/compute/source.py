"""Assembling a program's text from kernel files.

Includes are resolved here, not by the driver: drivers cache builds by the main text alone, and several can't take an
include folder with a space in its name. `#line` keeps the compiler's messages pointing at the right file and line.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from particles.compute.structs import PRELUDE, Struct
from particles.resources import KERNELS, SHADERS

_INCLUDE = re.compile(r'#include "([^"]+)"')
_LINE = re.compile(r'#line (\d+) "([^"]*)"')


def assemble(
    files: Iterable[str], structs: Iterable[Struct], defines: Mapping[str, object], headers: Mapping[str, str]
) -> str:
    """The files' text after `defines` and `structs`. Each include comes once, from `headers`, kernels/ or shaders/."""
    lines = [f"#define {name} {int(value) if isinstance(value, bool) else value}" for name, value in defines.items()]
    declarations: dict[str, str] = {}
    for struct in structs:
        declarations |= struct.declarations()
    lines += [*PRELUDE.splitlines(), *declarations.values()]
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
    return ((SHADERS if name.endswith(".glsl") else KERNELS) / name).read_text(encoding="utf-8")


def place_messages(log: str, text: str) -> str:
    """NVIDIA and Oclgrind ignore `#line` in their messages, and count the assembled lines. Map those back."""
    places = [("<kernel>", 0)]
    file, line = "<kernel>", 1
    for content in text.split("\n"):
        places.append((file, line))
        found = _LINE.match(content)
        file, line = (found[2], int(found[1])) if found else (file, line + 1)

    def place(found: re.Match[str]) -> str:
        file, line = places[min(int(found[1]), len(places) - 1)]
        return f"{file}:{line}"

    return re.sub(r"(?:<kernel>|input\.cl):(\d+)", place, log)
