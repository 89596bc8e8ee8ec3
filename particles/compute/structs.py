"""Structs that host and device share. Each is declared once, here in Python, and the C declaration is generated."""

import struct
import weakref
from collections.abc import Mapping
from typing import Any, ClassVar

# Format code and lanes. A three-lane vector takes the room of four.
_SCALARS = {"float": "f", "int": "i", "uint": "I", "ulong": "Q"}
TYPES = {
    f"{name}{lanes if lanes > 1 else ''}": (code, lanes) for name, code in _SCALARS.items() for lanes in (1, 2, 3, 4)
}

# NVIDIA's compiler copies a large struct byte by byte, through memory, if it has any gap: padding, or a float3's fourth
# lane. So declarations name their padding, and on that driver the fourth lane too. Initialise such members by name.
PRELUDE = """#ifdef __NV_CL_C_VERSION
#define FLOAT3(name) union { float4 name##_lanes; float3 name; }
#else
#define FLOAT3(name) float3 name
#endif"""


class Struct:
    """`Struct("Tick", dt="float", origin="float3")`. A field's type is one of `TYPES`, or another struct."""

    declared: ClassVar[weakref.WeakSet["Struct"]] = weakref.WeakSet()  # for the test of every layout

    def __init__(self, name: str, /, **fields: "str | Struct") -> None:
        self.name = name
        self.fields = fields or {"unused": "int"}  # C has no empty structs
        self.offsets: dict[str, int] = {}
        self.alignment: int = 4
        layout = "<"
        for field, kind in self.fields.items():
            code, alignment = (f"{kind.size}s", kind.alignment) if isinstance(kind, Struct) else format_of(kind)
            layout += "x" * (-struct.calcsize(layout) % alignment)
            self.offsets[field] = struct.calcsize(layout)
            layout += code
            self.alignment = max(self.alignment, alignment)
        self._packer = struct.Struct(layout + "x" * (-struct.calcsize(layout) % self.alignment))
        self.size: int = self._packer.size
        self._vectors = [(field, isinstance(kind, str) and TYPES[kind][1] > 1) for field, kind in fields.items()]
        self._value_type: type[Packed] = type(name, (Packed,), {"type_name": name, "__slots__": ()})
        Struct.declared.add(self)

    def declarations(self) -> dict[str, str]:
        """C declarations by name: those of the structs inside this one, then its own."""
        found: dict[str, str] = {}
        members, end = "", 0
        for field, kind in self.fields.items():
            members += _padding(end, self.offsets[field])
            if isinstance(kind, Struct):
                found |= kind.declarations()
                members, size = f"{members} {kind.name} {field};", kind.size
            else:
                members += f" FLOAT3({field});" if kind == "float3" else f" {kind} {field};"
                size = struct.calcsize("<" + format_of(kind)[0])
            end = self.offsets[field] + size
        return found | {self.name: f"typedef struct {{{members}{_padding(end, self.size)} }} {self.name};"}

    def pack(self, /, **values: Any) -> "Packed":
        """The bytes of one value. Every field must be given; an inner struct is given packed."""
        return self.pack_from(values)

    def blank(self) -> "Packed":
        """A value that is all zeros."""
        return self._value_type(bytes(self.size))

    def pack_from(self, values: Mapping[str, Any]) -> "Packed":
        flat: list[Any] = []
        for field, is_vector in self._vectors:
            if is_vector:
                flat.extend(values[field])
            else:
                flat.append(values[field])
        return self._value_type(self._packer.pack(*flat)) if flat else self.blank()


class Packed(bytes):
    """A struct's value, which remembers its type so that a launch can check it."""

    __slots__ = ()
    type_name: ClassVar[str]


def _padding(start: int, end: int) -> str:
    return "".join(f" uint padding_{offset};" for offset in range(start, end, 4))


def format_of(kind: str) -> tuple[str, int]:
    """The `struct` module's format for a scalar or vector type, and the type's alignment."""
    code, lanes = TYPES[kind]
    room = 4 if lanes == 3 else lanes
    width = struct.calcsize(f"<{code}")
    return code * lanes + "x" * (width * (room - lanes)), width * room
