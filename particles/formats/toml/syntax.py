"""Parses TOML, and explains a syntax error by its line and its fix."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from particles.errors import SceneError
from particles.text import printable

DEEPEST = 16
BACKSLASH_HINT = 'In "double quotes" a backslash must be doubled. In a path, write / instead.'

STRING = (
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+(?:"{3,5})?'
    r"|'''(?:[^']|'(?!''))*+(?:'{3,5})?"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?"
)
_TOKEN = re.compile(rf"{STRING}|#.*|(?P<mark>[\[\]{{}}.,=\n])")
_HINTS = (
    (r"[“”„‘’«»]", 'It has curly quotes, as word processors type them. Use straight ones: "…".'),
    (
        r"[\u00a0\u202f\u200b\ufeff]",
        "It has an invisible or non-breaking space, as pasting leaves. Type the line again.",
    ),
    (r"[−–—]\s*\.?\d", "It has a dash where a minus sign should be. Type a plain -."),
    (r"=\s*[-+]?\d+,\d", "Write decimals with a point (0.5), thousands as 1_000, and lists in [brackets]."),
    (r"[=,\[]\s*[-+]?\.\d|\d\.(?!\d)", "A decimal point needs a digit on each side, as in 0.5 or 5.0."),
    (r"=\s*(True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (r"=\s*[\d.]+\s*[kKMG]\b", "Write the number out, as in 250_000."),
    (r"=\s*#[0-9a-fA-F]{6}", 'A colour needs quotes: "#rrggbb".'),
    (r"=\s*[A-Za-z][\w./-]*\s*(#|$)", "Text needs quotes around it."),
    (r"^\s*[\w.]+\s*:", "Write key = value."),
    (r"\\", BACKSLASH_HINT),
)


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    _check_nesting(text, origin)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SceneError(_explain(str(error), text, origin)) from error
    except ValueError as error:
        raise SceneError(f"{origin}: has a number with thousands of digits. Shorten it.") from error


def punctuation(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each bracket, dot, comma, = and line break outside strings and comments.

    With it come its position, and the number of brackets that are open after it.
    """
    depth = 0
    for token in _TOKEN.finditer(text):
        if mark := token["mark"]:
            depth = max(depth + (mark in "[{") - (mark in "]}"), 0)
            yield mark, token.start(), depth


def _check_nesting(text: str, origin: str) -> None:
    """Refuse deep nesting: tomllib recurses into brackets, and takes quadratic time over a key's dots."""
    dots = 0
    for mark, position, depth in punctuation(text):
        dots = 0 if mark in ",=\n" else dots + (mark == ".")
        if max(depth, dots) > DEEPEST:
            line = text.count("\n", 0, position) + 1
            raise SceneError(f"{origin}:{line}: brackets or dotted keys go deeper than the limit of {DEEPEST}.")


def _explain(error: str, text: str, origin: str) -> str:
    cause, _, place = error.rpartition(" (at ")
    found = re.match(r"line (\d+)", place)
    number = int(found[1]) if found else text.rstrip().count("\n") + 1
    line = text.split("\n")[number - 1].strip(" \t")[:500]
    if re.search("overwrite|twice|Cannot (declare|redefine|mutate)", cause):
        hint = "Each key and [table] can appear once; tables that repeat have double brackets, as in [[emitter]]."
    else:
        code = re.sub(r"\s#\s.*", "", line)
        hint = next((hint for pattern, hint in _HINTS if re.search(pattern, code)), "")
    hint = hint or ("" if found else "Is a quote or bracket left open, or the file cut short?")
    return (
        f"{origin}:{number}: isn't valid TOML: {printable(cause, 80)}. {hint}".rstrip()
        + f"\n    {printable(line, 100)}"
    )
