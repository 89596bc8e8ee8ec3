"""What the two ways of working out gravity have in common.

Each fills the attribute `field`, may reorder the bodies, and returns whether it worked out the potential's depth too.
"""

from dataclasses import dataclass

from particles.scene.nbody import NBody

_LEAST_SOFTENING = 1e-7  # keeps mass / distance³ finite, and is lost in rounding beside any distance above 1 mm
_CPU_WIDTH = 16  # as in kernels/nbody/pull.h


@dataclass(frozen=True)
class Team:
    """Work-items that go through the same sources together."""

    lanes: int  # how many they are; 1 on a CPU
    block: int  # the bodies that each holds, or on a CPU, the vectors of bodies

    @property
    def bodies(self) -> int:
        return self.block * (_CPU_WIDTH if self.lanes == 1 else self.lanes)

    @property
    def defines(self) -> dict[str, int]:
        return {"LANES": self.lanes, "BLOCK": self.block}


def softening_of(settings: NBody) -> float:
    return max(settings.softening, _LEAST_SOFTENING)
