"""The grids through which solid particles shade each other: a coarse one for shadows, and a fine one for contacts."""

import math

import numpy as np

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed, Struct
from particles.render.context import Frame
from particles.render.lighting import lighting_of

CROWD = Struct("Crowd", corner="float3", eye="float3", to_lamp="float3", cell="float", side="int")
CONTACTS = Struct("Contacts", diameter="float", strength="float", mask="uint")

_CROWD_SIDE = {True: 64, False: 160}  # cells, by `Runtime.is_cpu`
_CROWD_DISTANCES = 1.5  # the grid's side, in distances of the scene's camera
_CROWD_DIAMETERS = 1.3  # the smallest cell, so that a particle doesn't shade itself
_CONTACT_PIXELS = 2.5, 4.0  # contact shadows fade in between these diameters; on smaller spheres they wouldn't show
_MOST_CONTACTS = {True: 50_000, False: 1_000_000}  # spheres, by `Runtime.is_cpu`
_ENTRIES_EACH = 4  # at least, so that few cells share one


class CrowdGrid:
    """See kernels/render/crowding.h."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._side = _CROWD_SIDE[runtime.is_cpu]
        self._cells = runtime.empty(self._side**3, np.uint32)

    def start(self, frame: Frame, diameter: float) -> tuple[Packed, Array]:
        """Empty the grid, and return it as kernels take it.

        It lies around the scene's own target, in whole cells, so that shading stays put as the view moves.
        """
        self._runtime.fill(self._cells, 0)
        camera, side, to_lamp = frame.scene.camera, self._side, lighting_of(frame.scene.render).to_lamp
        cell = max(_CROWD_DISTANCES * camera.distance / side, _CROWD_DIAMETERS * diameter)
        corner = [(math.floor(middle / cell) - side // 2) * cell for middle in camera.target]
        return CROWD.pack(corner=corner, eye=frame.view.eye, to_lamp=to_lamp, cell=cell, side=side), self._cells


class ContactTable:
    """See kernels/render/contacts.h."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._entries = 1
        self._table = runtime.empty(self._entries, np.uint32)

    def start(self, frame: Frame, diameter: float, count: int) -> tuple[Packed, Array]:
        """Empty the table, and return it as kernels take it."""
        (least, full), pixels = _CONTACT_PIXELS, diameter * frame.view.focal / frame.view.distance
        wanted = pixels > least and count <= _MOST_CONTACTS[self._runtime.is_cpu]
        if wanted:
            entries = 1 << (_ENTRIES_EACH * count).bit_length()
            if entries != self._entries:
                self._entries, self._table = entries, self._runtime.empty(entries, np.uint32)
            self._runtime.fill(self._table, 0)
        strength = min((pixels - least) / (full - least), 1.0) if wanted else 0.0
        return CONTACTS.pack(diameter=diameter, strength=strength, mask=self._entries - 1), self._table
