"""Format 1 scenes could depart from TOML in two ways, which are put right on loading, with a warning.

They could have non-breaking and invisible spaces between words, and single backslashes in a path in "double quotes".
"""

import re

from particles.formats.toml.syntax import STRING

_SPACES = r"\u00a0\u202f\u200b\ufeff"
_IS_FORMAT_1 = re.compile(rf"^[ \t{_SPACES}]*+[\"']?format[\"']?[ \t{_SPACES}]*=[ \t{_SPACES}]*1\b", re.MULTILINE)
_PIECE = re.compile(rf"(?:\b(?P<key>\w++)[ \t]*+=[ \t]*+)?(?P<string>{STRING})|#.*|[{_SPACES}]")
_FILE_KEYS = ("file", "font", "texture")


def as_valid_toml(text: str) -> str:
    """Return a format 1 scene as TOML, line for line. Text of any other format is returned as it is."""
    if ("\\" in text or not text.isascii()) and _IS_FORMAT_1.search(text):
        return _PIECE.sub(_corrected, text)
    return text


def _corrected(piece: re.Match[str]) -> str:
    string = piece["string"]
    if not string:
        return piece[0] if piece[0].startswith("#") else " "
    if piece["key"] not in _FILE_KEYS or string.startswith(("'", '"""')):
        return piece[0]
    return re.sub(r'(\\[\\"]|\\u[0-9a-fA-F]{4})|\\', lambda escape: escape[1] or "/", piece[0])
