"""Particles as a renderer sees them. kernels/drawable.h is the device's side of this."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyopencl as cl

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed, Struct
from particles.scene.look import Look
from particles.scene.model import MOST_ITEMS
from particles.scene.ramps import sample_curve, sample_gradient
from particles.solvers import bulk
from particles.solvers.blocks import block_of, pack_block

RAMP_STEPS = 1024
HISTORY_SAMPLES = 32
DRIVEN_VALUES = 6  # for each particle whose look has drivers; see Look.drivers
MARKS = 2**19  # on the slots whose particles are too large for a point

RING = Struct("Ring", born="ulong", head="uint", fresh="uint")
LOOK = block_of(
    Look,
    color_by="uint",
    size_by="uint",
    lifetime="float2",
    slots="uint",
    seed="uint",
    coverage="float",
    ramps_by_life="uint",  # both of them
    varies="uint",  # from particle to particle, beyond what the ramps give
    sources="ulong2",
)
SPLAT = Struct(
    "Splat",
    right="float4",  # each of these three gives one coordinate of view space: dot(xyz, position) + w
    up="float4",
    forward="float4",
    clearance="float4",  # and this, if positive, a depth behind the position that has no drawn collider
    size="uint2",  # of the picture, in pixels
    centre="float2",
    foreshortening="float2",  # as in `View`
    focal="float",  # pixels for each metre, at a depth of 1 m
    near="float",
    extrapolation="float",  # seconds by which drawing runs ahead of the last step
    stamp="uint",  # differs from frame to frame, so that the marks never need clearing
)

DRAWABLE_STRUCTS = (RING, LOOK)
DRAWABLE_DEFINES = {"RAMP_STEPS": RAMP_STEPS, "HISTORY_SAMPLES": HISTORY_SAMPLES, "DRIVEN_VALUES": DRIVEN_VALUES}


def splat_defines(runtime: Runtime) -> dict[str, object]:
    """What a program that includes kernels/splat.h is built with."""
    return {
        **DRAWABLE_DEFINES,
        **bulk.defines(runtime),
        "MARKS": MARKS,
        "WIDE_ATOMICS": "cl_khr_int64_base_atomics" in runtime.device.extensions,
    }


_ALONG = {"life": 0, "speed": 1, "value": 2}
_PACKED_LOOKS: dict[object, tuple[Look, Packed]] = {}  # each entry keeps its look alive, so that the id stays its own


@dataclass(slots=True)
class SplatTarget:
    """Where splatted light adds up. Pass `*arguments` for kernels/splat.h's SPLAT_PARAMETERS."""

    view: Packed
    light: Array | None
    carries: Array | None
    marks: Array | None
    depth: cl.Buffer | Array | None = None  # for each pixel, the view depth of the nearest solid

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.view, self.light, self.carries, self.depth, self.marks


@dataclass(slots=True)
class RibbonHistory:
    """Where particles have been, for ribbons."""

    places: Array  # float32, HISTORY_SAMPLES × xyz for each slot; samples from before its birth hold its birth place
    newest: int  # the latest sample's index; the one before is at (newest − 1) mod HISTORY_SAMPLES
    age: float  # seconds since the latest sample
    interval: float  # seconds between samples


@dataclass(slots=True)
class Drawable:
    """Particles with one look. Kernels read them with `load_particle`, and get `*arguments` as DRAWABLE_PARAMETERS.

    An effect's has a `ring`: `position` is xyz and age, and `velocity` is xyz. In any other, every slot is alive,
    both are float4, position's w is the solver's own, velocity's w is the look's "value" from 0 to 1, and `identity`
    has the ids, unless they are the slots' numbers.
    """

    look: Look
    ramps: Array  # from `Ramps.of(look)`
    slots: int
    position: Array
    velocity: Array
    identity: Array | None = None
    size_scale: float = 1.0  # multiplies the look's size: 1 / sqrt(count / nominal count) keeps the brightness
    seed: int = 0
    number: int | None = None  # of its particle set; None for what is only drawn, as a flock's predators are
    source: Array | None = None  # where a set has several looks or loses particles: each one's group or emitter...
    sources: int = 0  # ...and a bit for each of those that this drawable shows
    ring: Array | None = None
    lifetime: tuple[float, float] = (1.0, 1.0)
    tint: Array | None = None
    history: RibbonHistory | None = None
    home: Array | None = None  # for the look's drivers: an effect's birth places...
    age: Array | None = None  # ...and any other solver's ages
    driven: Array | None = None  # what those drivers give each particle; see solvers/driven_looks.py
    splatted: bool = False  # the latest step drew it into the splat target already

    @property
    def arguments(self) -> tuple[Any, ...]:
        key = id(self.look), self.size_scale, self.lifetime, self.slots, self.seed, self.sources, self.tint is None
        if key not in _PACKED_LOOKS:
            if len(_PACKED_LOOKS) > 2 * MOST_ITEMS:
                _PACKED_LOOKS.clear()
            _PACKED_LOOKS[key] = self.look, self._pack_look()
        columns = self.position, self.velocity, self.ring, self.identity, self.source, self.tint, self.driven
        return _PACKED_LOOKS[key][1], *columns, self.ramps

    def _pack_look(self) -> Packed:
        look = self.look
        return pack_block(
            LOOK,
            look,
            size=look.size * self.size_scale,
            color_by=_ALONG[look.color_by],
            size_by=_ALONG[look.size_by],
            lifetime=self.lifetime,
            slots=self.slots,
            seed=self.seed,
            coverage=0.25 if look.shape == "glow" else 1.0,
            ramps_by_life=look.color_by == look.size_by == "life",
            varies=bool(look.size_variation or look.twinkle or self.tint),
            sources=(self.sources % 2**64, self.sources >> 64),
        )


class Ramps:
    """A look's gradient and curve as a table on the device: RAMP_STEPS colours, then as many sizes."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._array = runtime.empty(5 * RAMP_STEPS, np.float32)
        self._look: Look | None = None

    def of(self, look: Look) -> Array:
        last, self._look = self._look, look
        if last is not look and (not last or (last.color, last.size_curve) != (look.color, look.size_curve)):
            places = np.linspace(0, 1, RAMP_STEPS)
            table = np.concatenate([sample_gradient(look.color, places).ravel(), sample_curve(look.size_curve, places)])
            self._runtime.write(self._array, table)
        return self._array
