"""Colliders between two steps. One that jumped a whole step's way at once would crush the grains before it."""

from particles.scene.paths import replaced
from particles.scene.systems import Surroundings

# The vectors that place the solids, by their paths in the scene.
Poses = dict[str, list[float]]


def poses_of(scene: Surroundings) -> Poses:
    return {
        f"collider.{index}.{key}": list(getattr(collider, key))
        for index, collider in enumerate(scene.collider)
        for key in ("position", "rotation", "size")
        if hasattr(collider, key)
    }


def moves(before: Poses, after: Poses) -> Poses:
    """By how much each vector that changed did so. Angles go the short way round."""
    changes = {}
    for path, end in after.items():
        if before.get(path, end) != end:
            change = [new - old for old, new in zip(before[path], end, strict=True)]
            changes[path] = [(turn + 180) % 360 - 180 for turn in change] if path.endswith("rotation") else change
    return changes


def wound_back(scene: Surroundings, poses: Poses, changes: Poses, share: float) -> Surroundings:
    """`scene`, whose poses are `poses`, with `share` of the changes still to come."""
    for path, change in changes.items():
        steps = tuple(int(part) if part.isdigit() else part for part in path.split("."))
        scene = replaced(scene, steps, tuple(end - share * by for end, by in zip(poses[path], change, strict=True)))
    return scene
