"""Which emitter is which, before and after an edit."""

from collections.abc import Callable, Mapping

from particles.scene.emitters import Emitter


def match_emitters(before: Mapping[int, Emitter], after: Mapping[int, Emitter]) -> dict[int, int]:
    """The old index of each emitter that keeps its particles: it is unchanged, or has its name, or else its place."""
    likenesses: list[Callable[[int, int], bool]] = [
        lambda old, new: before[old] == after[new],
        lambda old, new: before[old].name == after[new].name != "",
        lambda old, new: old == new,
    ]
    matched: dict[int, int] = {}
    for alike in likenesses:
        for new in sorted(after.keys() - matched.keys()):
            # Scheduled births and a child emitter's are counted differently.
            kin = [old for old in before if bool(before[old].parent) == bool(after[new].parent)]
            if (old := next((old for old in kin if old not in matched.values() and alike(old, new)), None)) is not None:
                matched[new] = old
    return matched
