"""Which forces are too stiff for a scene's step. Only those compile sub-steps in: see kernels/world/stiff.h."""

import math
from collections.abc import Sequence

import numpy as np

from particles.scene.animation import Track
from particles.scene.forces import Attractor, Follow, Force, Goal, Spring, Vortex
from particles.scene.model import Scene

# The most radians of a swing that one plain step may cover. A linear spring's energy stays bounded however long it
# swings; an attractor's core is passed in a few steps, and the error there scales with the whole depth of its well.
_LARGEST_PHASE = {Attractor: 0.1, Vortex: 0.25, Spring: 0.35, Goal: 0.5, Follow: 0.35}
_MOST_SPRING_PHASE = 16 * 0.25  # that sub-steps follow in one step, as in kernels/world/advance.h


def stiff_forces(scene: Scene, tracks: Sequence[Track], *, springs: bool = True) -> tuple[int, ...]:
    """Return the indices of the forces that need sub-steps at some time. Those of a kind are stiff together.

    Leave `springs` out for particles that keep no birth place to be pulled back to.
    """
    stiff: list[int] = []
    for kind, phase in _LARGEST_PHASE.items():
        forces = {index: force for index, force in enumerate(scene.force) if type(force) is kind and not force.muted}
        stiffness = sum(_stiffness(tracks, index, force) for index, force in forces.items())
        if math.sqrt(stiffness) * scene.step > phase and (springs or kind is not Spring):
            stiff += forces
    return tuple(sorted(stiff))


def stiffness_notices(scene: Scene, tracks: Sequence[Track]) -> list[str]:
    """A sentence for each spring or goal that even sub-steps can't follow."""
    return [
        f"force.{index} swings too quickly for the step, so it is slowed. Shorten step, or lower its strength."
        for index, force in enumerate(scene.force)
        if isinstance(force, Spring | Goal) and not force.muted
        if math.sqrt(_stiffness(tracks, index, force)) * scene.step > _MOST_SPRING_PHASE
    ]


def _stiffness(tracks: Sequence[Track], index: int, force: Force) -> float:
    """Return the square of the highest angular frequency that the force can have, whatever its tracks do."""

    def sizes(key: str) -> list[float]:
        keyed = [track.keys.values for track in tracks if track.steps == ("force", index, key)]
        return list(map(float, np.abs(keyed[-1] if keyed else [getattr(force, key)])))

    if isinstance(force, Attractor):
        return max(sizes("strength")) / min(sizes("radius")) ** 3
    if isinstance(force, Vortex):
        return 2 * max(sizes("pull")) / min(sizes("radius"))
    return max(sizes("pull" if isinstance(force, Follow) else "strength"))
