"""The flags of `particles export` that only 3-D files have."""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import get_args

from particles.capture.geometry.axes import Up
from particles.capture.shot import check_within
from particles.errors import InputError, suggest
from particles.formats.cameras.file import USD_SUFFIXES
from particles.scene.export import DETAIL_LIMITS, GRIDS, MOST_SAMPLES, USUAL_GRIDS, FieldSource, LiquidForm
from particles.scene.params import FAR, Vector
from particles.scene.quantities import parse_size

VDB, FGA = ".vdb", ".fga"
GEOMETRY_SUFFIXES = (*USD_SUFFIXES, VDB, FGA)

_USD_CAMERA = "--write-camera FILE.usda"
_USED_BY = {
    "up": (*GEOMETRY_SUFFIXES, _USD_CAMERA),
    "size": (*USD_SUFFIXES, "--write-camera"),
    "liquid": USD_SUFFIXES,
    "detail": USD_SUFFIXES,
    "grids": (VDB, *USD_SUFFIXES),
}
_CHOICES = {"up": get_args(Up), "liquid": get_args(LiquidForm), "field": get_args(FieldSource)}


@dataclass(frozen=True, kw_only=True)
class GeometryOptions:
    """None stands for the default. docs/3d.md says what each means."""

    up: Up | None = None
    size: str | None = None
    liquid: LiquidForm | None = None
    detail: float | None = None
    grids: str | None = None
    field: FieldSource | None = None
    emitter: str | None = None
    resolution: int | None = None
    box: str | None = None

    def check_options(self, suffix: str, camera: Path | None) -> None:
        """Refuse a flag that neither a file with this `suffix` nor the `camera`'s file has a use for."""
        uses = {suffix}
        if camera:
            uses |= {"--write-camera", _USD_CAMERA if camera.suffix.lower() in USD_SUFFIXES else suffix}
        for name in (item.name for item in fields(GeometryOptions)):
            if (value := getattr(self, name)) is None:
                continue
            if uses.isdisjoint(wanted := _USED_BY.get(name, (FGA,))):
                raise InputError(f"--{name} is for {', '.join(wanted)}.")
            if value not in _CHOICES.get(name, (value,)):
                raise InputError(f"--{name} must be {' or '.join(_CHOICES[name])}, not {value!r:.40}.")
        if self.detail is not None:
            check_within("--detail", self.detail, *DETAIL_LIMITS)
        if self.resolution is not None:
            check_within("--resolution", self.resolution, 2, MOST_SAMPLES)
        if self.field == "gas" and self.emitter:
            raise InputError("--emitter picks forces. Leave it out, or give --field forces.")
        _ = self.corners, self.grid_names, self.size and parse_size(self.size)

    @property
    def grid_names(self) -> tuple[str, ...]:
        names = USUAL_GRIDS if self.grids is None else [name.strip() for name in self.grids.split(",")]
        for name in names:
            if name not in GRIDS:
                raise InputError(f"--grids: there is no grid {name!r:.40}. {suggest(name, GRIDS)}")
        return tuple(name for name in GRIDS if name in names)

    @property
    def corners(self) -> tuple[Vector, Vector] | None:
        if self.box is None:
            return None
        try:
            x0, y0, z0, x1, y1, z1 = map(float, self.box.split(","))
        except ValueError:
            x0 = y0 = z0 = x1 = y1 = z1 = math.nan
        if not all(-FAR <= low < high <= FAR for low, high in ((x0, x1), (y0, y1), (z0, z1))):
            raise InputError(
                f"--box must be the lowest corner and then the highest, as in -1,0,-1,1,2,1, not {self.box!r:.60}."
            )
        return (x0, y0, z0), (x1, y1, z1)
