"""Particles in the first slots of their columns, with no gaps, so that neighbour searches can sort them."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.grid import Box, Grid
from particles.compute.runtime import Runtime
from particles.compute.scan import Scan
from particles.compute.structs import Packed
from particles.solvers.attributes import PARENTHOOD, POSITION, TINT, VELOCITY, Attribute, Attributes
from particles.solvers.drawable import RING
from particles.solvers.particle_set import ID_SHIFT, DeviceCopy, ParticleSet
from particles.solvers.saved import Saved, part, require

REMOVED = 256  # in `source`, as in kernels/spawning/events.h
SORTED = ("position", "velocity", "id")  # the columns that a neighbour search moves by itself

# Particles that come and go, have children or have several looks need these.
LIFECYCLE = frozenset({"source", "age", "lifetime", "events", "previous_position"})

_GROWTH = 1.5
_FEWEST_SLOTS = 1024  # in a set that grows


def dense_attributes(*own: Attribute) -> Attributes:
    """A solver's `own`, of which one is packed with the position, and those that every dense set has."""
    return Attributes(
        POSITION,
        VELOCITY,
        Attribute("value", public=True, packed_with="velocity"),  # from 0 to 1, for the look
        Attribute("id", "uint"),
        *own,
        Attribute("source", "uint", optional=True),  # its group or emitter; see spawning/spawner.py
        Attribute("age", public=True, optional=True),
        Attribute("lifetime", initial="INFINITY", optional=True),
        TINT,
        *PARENTHOOD,
        alive=f"!source_column || source_column[slot] < {REMOVED}",
    )


class DenseSet(ParticleSet):
    """Each column has a spare. A kernel that can't work in place writes to that, and then the two are swapped."""

    def __init__(self, runtime: Runtime, attributes: Attributes, number: int, count: int) -> None:
        """`count` particles with their initial values, at the origin, and ids from 0."""
        super().__init__(runtime, attributes, number)
        self.count = self.capacity = self.born = count
        self.columns = self._allocate(attributes.required, count)
        self._storage["initialise"](count, *self.arguments_for({}, 0, 0), *self.arguments)
        self.upload("id", np.arange(count, dtype=np.uint32))
        self.spare: dict[str, Array] = {}
        self._ranks: tuple[Array, Scan] | None = None
        self._match_spares()

    def keep(self, optional: Collection[str]) -> None:
        super().keep(optional)
        self._match_spares()

    def reserve(self, births: int) -> None:
        """Grow, if that many more wouldn't fit. If memory runs out, nothing changes."""
        if self.count + births > self.capacity:
            self._resize(max(int((self.count + births) * _GROWTH), _FEWEST_SLOTS))

    def claim(self, births: int) -> Packed:
        self.reserve(births)
        before = RING.pack(born=self.born, head=self.count, fresh=0)
        self.born += births
        self.count += births
        return before

    def living(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        ids = self.download("id")
        if self.born == self.count:  # all are still here, which spares a sort
            slots = np.empty(self.count, np.intp)
            slots[ids] = np.arange(self.count)
        else:
            slots = np.argsort(ids)
        if "source" in self.columns:
            slots = slots[self.download("source")[slots] < REMOVED]
        return ids[slots].astype(np.uint64) + np.uint64(self.number << ID_SHIFT), slots

    def swap(self, *names: str) -> None:
        for name in names:
            self.columns[name], self.spare[name] = self.spare[name], self.columns[name]

    def sort(
        self, grid: Grid, reach: float, box: Box | None, *, leave: Collection[str] = (), binned: bool = False
    ) -> None:
        """Order the particles by cell. The columns to `leave` stay as they were, and `grid.order` leads into them."""
        columns, spare = self.columns, self.spare
        names = (*SORTED, "spin") if "spin" in columns else SORTED
        grid.sort(self.count, reach, box, [columns[name] for name in names], [spare[name] for name in names], binned)
        self.follow(grid.order, names, leave=leave)

    def follow(self, order: Array, done: Collection[str] = SORTED, *, leave: Collection[str] = ()) -> None:
        """Finish a sort that has written the spares of the columns `done`. `order` has the slot that each came from."""
        if len(self.columns) > len(done) + len(leave):
            rest = {name: column for name, column in self.spare.items() if name not in done and name not in leave}
            self._storage["gather"](
                self.count, *self.arguments, *self.arguments_for(rest, self.count, self.capacity), order
            )
            self.swap(*rest)
        self.swap(*done)

    def compact(self, removed: int) -> None:
        """Free the slots of the particles that are marked as REMOVED, of which there are that many."""
        if not self._ranks or self._ranks[0].length != self.capacity:
            self._ranks = self.runtime.empty(self.capacity, np.uint32), Scan(self.runtime, self.capacity)
        ranks, scan = self._ranks
        self._storage["mark_living"](self.count, *self.arguments, ranks)
        scan(ranks, self.count)
        self._storage["compact"](
            self.count, *self.arguments, *self.arguments_for(self.spare, self.count, self.capacity), ranks
        )
        self.swap(*self.columns)
        self.count -= removed
        if self.capacity > 4 * max(self.count, _FEWEST_SLOTS):
            self._resize(2 * max(self.count, _FEWEST_SLOTS))

    def save(self) -> Saved:
        return {"particles": self, "born": self.born, "capacity": self.capacity}

    def restore(self, saved: Saved) -> None:
        if isinstance(copy := saved.get("particles"), DeviceCopy):
            self.born, self.spare = saved["born"], self.spare if copy.capacity == self.capacity else {}
            self._restore_copy(copy)
            self._match_spares()
            return
        particles: Any = part(saved, "particles", {})
        self.born, capacity = part(saved, "born", 0), part(saved, "capacity", 0)
        count = len(ids) if isinstance(ids := particles.get("id"), np.ndarray) and ids.ndim else -1
        require(0 <= count <= self.born, "particles.id")
        require(count <= capacity <= max(4 * max(count, _FEWEST_SLOTS), self.capacity), "capacity")
        self.spare = {}
        self._restore_attributes(particles, capacity)
        self._match_spares()
        require(not count or (ids.max() < self.born and (np.diff(np.sort(ids)) > 0).all()), "particles.id")
        self._check_restored(particles)

    def _resize(self, capacity: int) -> None:
        resized, spare = self._allocate(self.columns, capacity), self._allocate(self.columns, capacity)
        self._storage["gather"](self.count, *self.arguments, *self.arguments_for(resized, self.count, capacity), None)
        self.columns, self.spare, self.capacity = resized, spare, capacity

    def _match_spares(self) -> None:
        added = self._allocate(self.columns.keys() - self.spare.keys(), self.capacity)
        self.spare = {name: column for name, column in self.spare.items() if name in self.columns} | added
