"""Parameter blocks, derived from the scene's models: each numeric key becomes a member of a struct."""

from functools import cache, lru_cache
from typing import Any

from particles.compute.structs import Packed, Struct
from particles.scene.geometry import basis, unit
from particles.scene.params import Model, Vector, specs

BASIS = Struct("Basis", x="float3", y="float3", z="float3")

_MEMBERS: dict[object, str] = {
    float: "float",
    int: "uint",
    bool: "uint",
    tuple[float, float]: "float2",
    tuple[int, int]: "uint2",
    Vector: "float3",
}


@cache
def block_of(model: type[Model], name: str = "", **extra: str | Struct) -> Struct:
    """The struct of a model's numbers and vectors, and `extra` members. A `rotation` becomes a Basis."""
    members: dict[str, str | Struct] = {
        key: BASIS if key == "rotation" else _MEMBERS[field.annotation]
        for key, field in model.model_fields.items()
        if field.annotation in _MEMBERS and key != "muted"
    }
    return Struct(name or model.__name__, **members | extra)


def pack_block(block: Struct, item: Model, **extra: Any) -> Packed:
    """`item`'s values, with directions at length 1. `extra` adds members, or overrides them."""
    values = item.__dict__ | {key: unit(getattr(item, key)) for key in _directions(type(item))} | extra
    if "rotation" in block.fields:
        values["rotation"] = pack_basis(values["rotation"])
    return block.pack_from(values)


@lru_cache(maxsize=256)
def pack_basis(rotation: Vector) -> Packed:
    x, y, z = basis(rotation)
    return BASIS.pack(x=x, y=y, z=z)


@cache
def _directions(model: type[Model]) -> list[str]:
    return [key for key, spec in specs(model).items() if spec.widget == "direction"]
