"""Each word has one meaning."""

import re
from collections import Counter
from pathlib import Path

import particles


def test_no_two_classes_share_a_name():
    sources = (path.read_text(encoding="utf-8") for path in Path(particles.__file__).parent.rglob("*.py"))
    names = Counter(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


def test_no_solver_defines_what_the_gas_force_brings_into_its_kernels():
    kernels = Path(particles.__file__).parents[1] / "kernels"

    def defined(path):
        found = re.findall(
            r"^(?:#define (\w+)|\w[\w *]*?(\w+)\(|(?:typedef .*|\}) (\w+);)", path.read_text("utf-8"), re.MULTILINE
        )
        return {"".join(groups) for groups in found}

    own = defined(kernels / "gas" / "cells.h")
    others = (path for path in kernels.rglob("*.*") if path.parent.name not in ("gas", "render"))
    assert {"Quad", "LERP", "sample_linear"} <= own
    assert {name for path in others for name in defined(path) & own} == set()
