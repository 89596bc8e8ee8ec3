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
