"""Cuts valid TOML at its table headers, and gives tomlkit the keys below each.

tomlkit can't be given the whole file. It gathers the tables of a list into one place, so a file that alternates
[[emitter]] and [[force]] comes back reordered, and it counts the comment above a header to the table before.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import tomlkit
from tomlkit.container import Container
from tomlkit.items import Item, Table

from particles.formats.toml.format_1 import as_valid_toml
from particles.formats.toml.syntax import punctuation
from particles.scene.paths import Step

Steps = tuple[Step, ...]


class Entry(NamedTuple):
    """One `key = value`, which is `container[steps[-1]]`."""

    steps: Steps  # from its section: several for a dotted key
    container: Container
    value: Item
    line: int


@dataclass
class Section:
    """A header and the keys below it. The first section, the top of the file, has no header."""

    steps: Steps
    above: str = ""  # the comments that touch the header, and the blank lines before those
    header: str = ""
    source: str = ""  # the keys, as they were read
    below: str = ""  # comments after the last key that don't touch the next header
    line: int = 0
    added: str = ""  # new keys, which go below the others

    @property
    def indent(self) -> str:
        return self.source[: len(self.source) - len(self.source.lstrip(" \t"))]

    @cached_property
    def body(self) -> tomlkit.TOMLDocument:
        return tomlkit.parse(self.source)

    def entries(self) -> Iterator[Entry]:
        line = self.line + 1
        for key, item in list(self.body.body):
            if key is None:
                line += item.as_string().count("\n")
                continue
            steps: Steps = (key.key,)
            container: Container = self.body
            while isinstance(item, Table):  # tomlkit holds a dotted key as nested tables
                container = item.value
                ((key, item),) = container.body
                steps += (key.key,) if key else ()
            yield Entry(steps, container, item, line)
            line += (item.as_string() + item.trivia.trail).count("\n")

    def __str__(self) -> str:
        return self.above + self.header + self.body.as_string() + self.added + self.below


def split_sections(text: str) -> list[Section]:
    text = as_valid_toml(text if text.endswith("\n") else f"{text}\n")
    sections: list[Section] = []
    counts: dict[Steps, int] = {}
    above, line = "", 0
    for start, end in pairwise([0, *_header_starts(text), len(text)]):
        header = text[start : text.index("\n", start) + 1] if sections else ""
        source, comments = _split_after_last_key(text[start + len(header) : end])
        below, next_above = _split_comments(comments) if end < len(text) else (comments, "")
        sections.append(Section(_header_steps(header, counts), above, header, source, below, line + bool(header)))
        above, line = next_above, line + text.count("\n", start, end)
    return sections


def _header_starts(text: str) -> Iterator[int]:
    """Yield where each header's line starts. A bracket opens a header unless it is in a value."""
    line_start, in_value = 0, False
    for mark, position, depth in punctuation(text):
        if mark == "\n" and depth == 0:
            line_start, in_value = position + 1, False
        elif mark == "=":
            in_value = True
        elif mark == "[" and depth == 1 and not in_value:
            yield line_start


def _split_after_last_key(text: str) -> tuple[str, str]:
    cut, in_value = 0, False
    for mark, position, depth in punctuation(text):
        in_value = in_value or mark == "="
        if mark == "\n" and depth == 0 and in_value:
            cut, in_value = position + 1, False
    return text[:cut], text[cut:]


def _split_comments(comments: str) -> tuple[str, str]:
    """Split the lines between two tables into those that end the first and those that introduce the second."""
    lines = re.findall(r".*\n", comments)
    cut = len(lines)
    while cut and lines[cut - 1].strip():
        cut -= 1
    while cut and not lines[cut - 1].strip():
        cut -= 1
    return "".join(lines[:cut]), "".join(lines[cut:])


def _header_steps(header: str, counts: dict[Steps, int]) -> Steps:
    """Return the path of the table that `header` opens. `counts` has the length of each list of tables so far."""
    steps: Steps = ()
    node: Any = tomllib.loads(header)
    while isinstance(node, dict) and node:
        ((key, node),) = node.items()
        steps += (key,)
        if isinstance(node, list):
            counts[steps] = counts.get(steps, 0) + 1
        if steps in counts:
            steps += (counts[steps] - 1,)
    return steps
