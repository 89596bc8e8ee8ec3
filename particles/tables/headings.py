"""Finds the line that names a table's columns, and the separator between its cells."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple, TextIO

from particles.tables.numbers import TO_ASCII

LINE_LENGTH_LIMIT = 2**17
HEADING_LIMIT = 10_000  # lines above the headings
_SEARCHED_CHARACTERS = 2**21
_SEPARATORS = ",;\t|"
_LETTER = re.compile(r"[^\W\d_eE]")
_NUMBER = re.compile(r"[-+−']?[\d.,]*\d[\d.,]*([eEdD][-+]?\d+)?")

HeadingTest = Callable[[list[str]], bool]


class Headings(NamedTuple):
    line: int  # counted from 1
    separator: str  # a space stands for any run of spaces and tabs
    cells: list[str]
    above: list[list[str]]  # the cells of each line above them


def find_headings(stream: TextIO, are_headings: HeadingTest) -> Headings | None:
    """Return the last line before the numbers whose cells pass the test, and leave `stream` just after it.

    It is the last such line because a title can pass too, as "x and y of the stars" does.
    """
    lines: list[str] = []
    found, position, searched = None, 0, 0
    while len(lines) <= HEADING_LIMIT and searched < _SEARCHED_CHARACTERS:
        if not (line := stream.readline(LINE_LENGTH_LIMIT - 1)):
            break
        lines.append(line)
        searched += len(line)
        if found and _has_numbers(line, found):
            break
        if (separator := _separator_of(line, are_headings)) and not (found and line == lines[found.line - 1]):
            found, position = Headings(len(lines), separator, split_line(line, separator), []), stream.tell()
    if found is None:
        return None
    stream.seek(position)
    return found._replace(above=[split_line(line, found.separator) for line in lines[: found.line - 1]])


def split_line(line: str, separator: str) -> list[str]:
    """Return the cells of a line of headings or units, which may be written as a comment."""
    line = line.translate(TO_ASCII).lstrip("# ").rstrip("\n")
    if separator == " ":  # a unit in brackets belongs to the word before it
        return [
            cell.strip('"') for cell in re.findall(r'"[^"]*"|[(\[][^)\]]*[)\]]|[^\s(\[]+(?: *[(\[][^)\]]*[)\]])?', line)
        ]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _separator_of(line: str, are_headings: HeadingTest) -> str | None:
    if not _LETTER.search(line):
        return None
    # A line without separators is split at semicolons, since the commas of a lone column are decimal marks.
    present = sorted((mark for mark in _SEPARATORS if mark in line), key=line.count, reverse=True) or [";"]
    return next((mark for mark in (*present, " ") if are_headings(split_line(line, mark))), None)


def _has_numbers(line: str, headings: Headings) -> bool:
    cells, width = split_line(line, headings.separator), len(headings.cells)
    if headings.separator == " " and len(cells) != width:  # prose with figures in it
        return False
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= min(width, 2)
