"""Users' text made safe to show, and figures in words."""


def without_controls(text: str, mark: str = "\ufffd") -> str:
    """One line with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " if letter.isspace() else mark for letter in text)


def encodable(text: str) -> str:
    """A file's name may hold bytes that aren't text."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_of(choices: list[str]) -> str:
    """Such as "a, b or c"."""
    return " or ".join(filter(None, (", ".join(choices[:-1]), choices[-1])))


def figure(value: float | None) -> str:
    """At least three digits that matter, and a dash for what wasn't measured."""
    if value is None:
        return "–"
    decimals = 0 if value >= 1000 else 1 if value >= 100 else 2 if value >= 1 else 3
    return f"{value:,.{decimals}f}"


def printable(text: str | bytes, length: int = 40) -> str:
    """A piece of a user's file, made short and harmless for a terminal."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    return without_controls(text[:length], "?") + "…" * (len(text) > length)
