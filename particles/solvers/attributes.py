"""What a particle stores. A solver declares each attribute once, and everything else derives from the declaration.

That is the device's columns, the kernels' parameters and accessors, reordering, memory estimates, reading, writing and
snapshots. A kernel includes "particles/attributes.h", takes PARTICLE_PARAMETERS, and calls these with PARTICLES:

    get_NAME(PARTICLES, slot)    set_NAME(PARTICLES, slot, value)    has_NAME(PARTICLES)    is_alive(PARTICLES, slot)
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["float", "float2", "float3", "float4", "uint", "uint4"]

HEADER = "particles/attributes.h"


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind = "float"
    initial: str = "0"  # a newborn's value, in OpenCL C; it may use `position`
    public: bool = False  # users read and write it; every attribute goes into snapshots
    optional: bool = False  # stored only in the scenes that need it; elsewhere it reads as `initial`
    packed_with: str = ""  # a float3 attribute, in whose fourth lane this float is stored
    length: int = 1  # above 1, each particle has an array of them, and the accessors take an index after the slot
    interleaved: bool = False  # a GPU stores that array index by index, so that neighbouring work-items read together

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return np.dtype(np.uint32 if self.kind.startswith("uint") else np.float32)

    @property
    def lanes(self) -> int:
        return int(self.kind[-1]) if self.kind[-1].isdigit() else 1

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one particle's value on the host."""
        return tuple(size for size in (self.length, self.lanes) if size > 1)

    @property
    def column(self) -> str:
        return self.packed_with or self.name


@dataclass(frozen=True)
class Column:
    """One device buffer: an attribute, and perhaps a second in its fourth lane."""

    main: Attribute
    packed: Attribute | None

    @property
    def lanes(self) -> int:
        return self.main.lanes + bool(self.packed)

    @property
    def row_bytes(self) -> int:
        return 4 * self.lanes * self.main.length

    @property
    def variable(self) -> str:
        return f"{self.main.name}_column"

    @property
    def pointee(self) -> str:
        """A lone float3 is stored as three floats, since OpenCL's own takes the room of four."""
        return "float4" if self.packed else "float" if self.lanes == 3 else self.main.kind


class Attributes:
    """The attributes of one kind of particle set. `alive` says in OpenCL C whether `slot` holds a living particle."""

    def __init__(self, *attributes: Attribute, alive: str) -> None:
        self.by_name = {attribute.name: attribute for attribute in attributes}
        packed = {attribute.packed_with: attribute for attribute in attributes if attribute.packed_with}
        self.columns = {item.name: Column(item, packed.get(item.name)) for item in attributes if not item.packed_with}
        self.required = frozenset(name for name, column in self.columns.items() if not column.main.optional)
        self._alive = alive

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self.by_name.values())

    def only(self, names: Collection[str]) -> "Attributes":
        """The columns that hold any of these attributes, or that say whether a particle is alive."""
        kept = {item.column for item in self if item.name in names or f"{item.name}_column" in self._alive}
        return Attributes(*(item for item in self if item.column in kept), alive=self._alive)

    def row_bytes(self, optional: Collection[str] = ()) -> list[int]:
        """What one particle takes in each column, with these of the optional ones."""
        return [column.row_bytes for name, column in self.columns.items() if name in self.required or name in optional]

    def header(self, prefix: str = "") -> str:
        """The accessors, in OpenCL C. With a `prefix` on every name, one kernel can take two sets."""
        macro = prefix.upper()
        lines = [
            f"#define {macro}PARTICLE_PARAMETERS {self._parameters(prefix)}",
            f"#define {macro}PARTICLES {self._arguments(prefix)}",
            f"bool {prefix}is_alive({self._parameters()}, size_t slot)",
            f"{{ return slot < slot_count && ({self._alive}); }}",
        ]
        for attribute in self:
            lines += [f"#define {macro}DECLARES_{attribute.name.upper()}", *self._accessors(attribute, prefix)]
        return "\n".join(lines if prefix else [*lines, *self._initialiser()])

    def copier(self) -> str:
        """`copy_particle`, from a set with the prefix "from_". It skips the columns that either set lacks."""
        lines = ["void copy_particle(FROM_PARTICLE_PARAMETERS, size_t from, PARTICLE_PARAMETERS, size_t slot) {"]
        for column in self.columns.values():
            name, main = column.variable, column.main
            source, target = _place(main, "from", "from_capacity"), _place(main, "slot", "capacity")
            copy = f"{name}[{target}] = from_{name}[{source}];"
            if column.lanes == 3:
                copy = f"vstore3(vload3({source}, from_{name}), {target}, {name});"
            lines.append(f"if ({name} && from_{name}) {_for_each(main)}{copy}")
        return "\n".join([*lines, "}"])

    def _parameters(self, prefix: str = "") -> str:
        columns = (f"global {column.pointee} *{prefix}{column.variable}" for column in self.columns.values())
        return ", ".join((f"uint {prefix}slot_count", f"uint {prefix}capacity", *columns))

    def _arguments(self, prefix: str = "") -> str:
        names = ("slot_count", "capacity", *(column.variable for column in self.columns.values()))
        return ", ".join(prefix + name for name in names)

    def _accessors(self, attribute: Attribute, prefix: str) -> list[str]:
        column, name, kind = self.columns[attribute.column], attribute.name, attribute.kind
        buffer, place = column.variable, _place(attribute, "slot", "capacity")
        load = f"{buffer}[{place}]" + (".w" if attribute.packed_with else ".xyz" if column.packed else "")
        store = f"{load} = value"
        if column.lanes == 3:
            load, store = f"vload3({place}, {buffer})", f"vstore3(value, {place}, {buffer})"
        if column.main.optional:
            initial = attribute.initial.replace("position", "position_column[slot].xyz")
            load, store = f"{buffer} ? {load} : ({kind})({initial})", f"if ({buffer}) {store}"
        parameters = f"{self._parameters()}, size_t slot" + (", uint index" if attribute.length > 1 else "")
        indexing = f"size_t {prefix}index_of_{name}(uint capacity, size_t slot, uint index) {{ return {place}; }}"
        return [
            *[indexing] * (attribute.length > 1),
            f"bool {prefix}has_{name}({self._parameters()}) {{ return {buffer} != 0; }}",
            f"{kind} {prefix}get_{name}({parameters}) {{ return {load}; }}",
            f"void {prefix}set_{name}({parameters}, {kind} value) {{ {store}; }}",
        ]

    def _initialiser(self) -> list[str]:
        lines = ["void initialise_particle(PARTICLE_PARAMETERS, size_t slot, float3 position) {"]
        for item in self:
            place = "slot, index" if item.length > 1 else "slot"
            store = f"set_{item.name}(PARTICLES, {place}, ({item.kind})({item.initial}));"
            lines.append(f"if (has_{item.name}(PARTICLES)) {_for_each(item)}{store}")
        return [*lines, "}"]


def _place(attribute: Attribute, slot: str, capacity: str) -> str:
    if attribute.length == 1:
        return slot
    together = f"{slot} * {attribute.length} + index"
    return f"(ON_CPU ? {together} : (size_t)index * {capacity} + {slot})" if attribute.interleaved else together


def _for_each(attribute: Attribute) -> str:
    return f"for (uint index = 0; index < {attribute.length}; index++) " if attribute.length > 1 else ""


# Every set has these two.
POSITION = Attribute("position", "float3", "position", public=True)
VELOCITY = Attribute("velocity", "float3", public=True)

TINT = Attribute("tint", "uint", "0x3fffffff", optional=True)  # white; see kernels/tint.h

# What child emitters need to know of their parents. kernels/spawning/events.h has the format of the events.
PARENTHOOD = (
    Attribute("events", "uint", optional=True),
    Attribute("previous_position", "float3", "position", optional=True),  # this and the age: when the step began
    Attribute("previous_age", initial="INFINITY", packed_with="previous_position"),
    Attribute("travelled", optional=True),  # metres from its birth to `previous_position`
)
