"""From text to TOML's tables, forgiving what editors do to it and explaining what can't be forgiven."""

import re
import tomllib
from functools import cache
from typing import Any

from particles.errors import SceneError
from particles.formats.toml.outline import STRING
from particles.scene.params import specs
from particles.scene.schema import all_models
from particles.text import printable

DEEPEST = 16

_PIECE = re.compile(rf"(?:\b(?P<key>\w++)[ \t]*+=[ \t]*+)?(?P<string>{STRING})|#.*|[\u00a0\u202f\u200b\ufeff]")
_STRUCTURE = re.compile(rf"{STRING}|#.*|[\[\]{{}}.,=\n]")
_HINTS = (
    (r"[“”„‘’«»]", 'It has curly quotes, as word processors type them. Use straight ones: "…".'),
    (r"[−–—]\s*\.?\d", "It has a dash where a minus sign should be. Type a plain -."),
    (r"=\s*[-+]?\d+,\d", "Write decimals with a point (0.5), thousands as 1_000, and lists in [brackets]."),
    (r"[=,\[]\s*[-+]?\.\d|\d\.(?!\d)", "A decimal point needs a digit on each side, as in 0.5 or 5.0."),
    (r"=\s*(True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (r"=\s*[\d.]+\s*[kKMG]\b", "Write the number out, as in 250_000."),
    (r"=\s*#[0-9a-fA-F]{6}", 'A colour needs quotes: "#rrggbb".'),
    (r"=\s*[A-Za-z][\w./-]*\s*(#|$)", "Text needs quotes around it."),
    (r"^\s*[\w.]+\s*:", "Write key = value."),
    (r"\\", "In \"double quotes\" a backslash must be doubled. Or use 'single quotes'."),
)


def repaired(text: str) -> str:
    """`text` without the invisible spaces that pasting leaves, and with Windows paths as their authors meant them."""
    text = text.replace("\r\n", "\n")
    return _PIECE.sub(_repair, text) if "\\" in text or not text.isascii() else text


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    _check_nesting(text, origin)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SceneError(_explain(str(error), text, origin)) from error
    except ValueError as error:
        raise SceneError(f"{origin}: has a number with thousands of digits. Shorten it.") from error


def _repair(piece: re.Match[str]) -> str:
    string = piece["string"]
    if not string:
        return piece[0] if piece[0].startswith("#") else " "
    if piece["key"] not in _file_keys() or string.startswith(("'", '"""')):
        return piece[0]
    # TOML would take "meshes\tree.ply" for a name with a tab in it, and refuse "C:\Users".
    return re.sub(r'(\\[\\"]|\\u[0-9a-fA-F]{4})|\\', lambda escape: escape[1] or "/", piece[0])


@cache
def _file_keys() -> set[str]:
    return {key for model in all_models() for key, spec in specs(model).items() if spec.widget == "file"}


def _check_nesting(text: str, origin: str) -> None:
    """tomllib recurses into brackets, and takes quadratic time over a key's dots."""
    brackets = dots = 0
    for token in _STRUCTURE.finditer(text):
        mark = token[0][0]
        brackets = max(brackets + (mark in "[{") - (mark in "]}"), 0)
        dots = 0 if mark in ",=\n" else dots + (mark == ".")
        if max(brackets, dots) > DEEPEST:
            line = text.count("\n", 0, token.start()) + 1
            raise SceneError(f"{origin}:{line}: brackets or dotted keys go deeper than the limit of {DEEPEST}.")


def _explain(error: str, text: str, origin: str) -> str:
    cause, _, place = error.rpartition(" (at ")
    found = re.match(r"line (\d+)", place)
    number = int(found[1]) if found else text.rstrip().count("\n") + 1
    line = text.split("\n")[number - 1].strip()[:500]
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
