"""Cuts valid TOML into tables and entries, every character kept. TOML libraries give values, but not their places."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from particles.scene.paths import Step

Steps = tuple[Step, ...]

STRING = (
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+(?:"{3,5})?'
    r"|'''(?:[^']|'(?!''))*+(?:'{3,5})?"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?"
)
_TOKEN = re.compile(rf"{STRING}|#.*|[\[\]{{}}=\n]")


@dataclass
class Entry:
    """`key = value`. Its four pieces, joined, are its text."""

    steps: Steps
    above: str  # the comments and blank lines before it
    key: str  # up to the value
    value: str
    rest: str  # the comment after it, and the line break
    line: int = 0


@dataclass
class Section:
    """A header and the entries below it. The first section, the top of the file, has no header."""

    steps: Steps
    above: str = ""  # the comments that touch the header, and the blank lines before those
    header: str = ""
    entries: list[Entry] = field(default_factory=list)
    below: str = ""  # comments after the last entry that don't touch the next header
    line: int = 0

    def __str__(self) -> str:
        entries = "".join(entry.above + entry.key + entry.value + entry.rest for entry in self.entries)
        return self.above + self.header + entries + self.below


def outline(text: str) -> list[Section]:
    sections, loose, line = [Section(())], "", 1
    counts: dict[Steps, int] = {}
    for statement, equals, comment in _statements(text if text.endswith("\n") else f"{text}\n"):
        code = statement[:comment].rstrip()
        if not code:
            loose += statement
        elif equals is None:
            sections[-1].below, above = _split_comments(loose)
            sections.append(Section(_header_steps(code.strip(), counts), above, statement, line=line))
        else:
            start = len(code) - len(code[equals + 1 :].lstrip())
            steps = sections[-1].steps + _key_steps(code[:equals])
            sections[-1].entries.append(Entry(steps, loose, code[:start], code[start:], statement[len(code) :], line))
        loose = "" if code else loose
        line += statement.count("\n")
    sections[-1].below = loose
    return sections


def lines_of(text: str) -> dict[Steps, int]:
    """The line on which each table and key is first named."""
    lines: dict[Steps, int] = {}
    for section in outline(text):
        parts: list[Section | Entry] = [section, *section.entries]
        for part in parts:
            for length in range(1, len(part.steps) + 1):
                lines.setdefault(part.steps[:length], part.line)
    return lines


def _statements(text: str) -> Iterator[tuple[str, int | None, int | None]]:
    """Each line, or each run of lines that one value spans, with the places of its = and its closing comment."""
    start = depth = 0
    equals = comment = None
    for token in _TOKEN.finditer(text):
        mark = token[0][0]
        depth += (mark in "[{") - (mark in "]}")
        if depth == 0 and mark == "=":
            equals = token.start() - start
        elif depth == 0 and mark == "#":
            comment = token.start() - start
        elif depth == 0 and mark == "\n":
            yield text[start : token.end()], equals, comment
            start, equals, comment = token.end(), None, None


def _split_comments(loose: str) -> tuple[str, str]:
    """The lines between two tables, as those that end the first and those that introduce the second."""
    lines = [f"{line}\n" for line in loose.split("\n")[:-1]]
    cut = len(lines)
    while cut and lines[cut - 1].strip():
        cut -= 1
    while cut and not lines[cut - 1].strip():
        cut -= 1
    return "".join(lines[:cut]), "".join(lines[cut:])


def _header_steps(header: str, counts: dict[Steps, int]) -> Steps:
    keys = _key_steps(header.strip("[]"))
    steps: Steps = ()
    for place, key in enumerate(keys, 1):
        steps += (key,)
        if place == len(keys) and header.startswith("[["):
            counts[steps] = counts.get(steps, 0) + 1
        if steps in counts:
            steps += (counts[steps] - 1,)
    return steps


def _key_steps(key: str) -> Steps:
    if "'" not in key and '"' not in key:
        return tuple(word.strip() for word in key.split("."))
    steps: Steps = ()
    node: Any = tomllib.loads(f"{key} = 0")
    while isinstance(node, dict):
        ((word, node),) = node.items()
        steps += (word,)
    return steps
