"""Saying in a few words what an edit changed, for the frame log."""

from collections.abc import Iterator

from particles.scene.params import Model

_MOST_NAMED = 3


def describe_change(before: Model, after: Model) -> str:
    changes = list(_changes(before, after, ""))
    more = len(changes) - _MOST_NAMED
    return " & ".join(changes[:_MOST_NAMED]) + (f" & {more} more" if more > 0 else "")


def _changes(before: object, after: object, path: str) -> Iterator[str]:
    if before is after:
        return
    if isinstance(after, Model) and type(before) is type(after):
        for key in type(after).model_fields:
            yield from _changes(getattr(before, key), getattr(after, key), f"{path}{key}.")
    elif (
        isinstance(before, tuple)
        and isinstance(after, tuple)
        and any(isinstance(item, Model) for item in before + after)
    ):
        if len(before) != len(after):
            yield f"{path[:-1]} {'added' if len(after) > len(before) else 'removed'}"
            return
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from _changes(old, new, f"{path}{index}.")
    elif before != after:
        yield f"{path[:-1]} = {_brief(after)}"


def _brief(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{' '.join(map(_brief, value))}]"[:40]
    return f"{value:.6g}" if isinstance(value, float) else str(value)[:40]
