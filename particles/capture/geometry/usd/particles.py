"""Particles in USD: as points, as copies of a mesh, and as a liquid's surface."""

from typing import Any

import numpy as np
from pxr import Sdf, UsdGeom

from particles.capture.geometry.axes import turned, turned_quaternions
from particles.capture.geometry.frame import LiquidBody, ParticleGroup
from particles.capture.geometry.surface import surface_of
from particles.capture.geometry.usd import materials
from particles.capture.geometry.usd.meshes import extent_of, primvar, set_model, set_triangles
from particles.capture.geometry.usd.stage import StageFile
from particles.render.models import particle_model

_TYPES = Sdf.ValueTypeNames


class PointsPrim:
    def __init__(self, file: StageFile, group: ParticleGroup) -> None:
        self._file, self.typed = file, file.define(UsdGeom.Points, group.name)
        materials.bind_particles(file, self.typed, group.look)

    def write(self, group: ParticleGroup) -> None:
        file, points = self._file, self.typed
        _set_shared(file, points, points.GetPointsAttr(), group, reach=0.5)
        file.set(points.GetWidthsAttr(), group.size)
        file.set(primvar(points, "displayOpacity", _TYPES.FloatArray), group.color[:, 3])
        file.set_if_changed(primvar(points, "brightness", _TYPES.Float, "constant"), group.look.brightness)


class InstancerPrim:
    def __init__(self, file: StageFile, group: ParticleGroup) -> None:
        self._file, self.typed = file, file.define(UsdGeom.PointInstancer, group.name)
        folder = UsdGeom.Scope.Define(file.stage, self.typed.GetPath().AppendChild("Prototypes"))
        mesh = UsdGeom.Mesh.Define(file.stage, folder.GetPath().AppendChild(f"{self.typed.GetPrim().GetName()}_mesh"))
        model, color = particle_model(group.look.mesh), materials.mean_color(group.look)
        is_painted = bool((model.corners[:, 6:] != 1).any())
        set_model(file, mesh, model, color if is_painted else None)
        mesh.CreateDoubleSidedAttr(group.look.mesh is not None)
        materials.bind_solid(file, mesh, None if is_painted else color)
        self.typed.CreatePrototypesRel().AddTarget(mesh.GetPath())

    def write(self, group: ParticleGroup) -> None:
        file, instancer, sizes = self._file, self.typed, group.size[:, None]
        assert group.turn is not None
        assert group.proportions is not None
        _set_shared(file, instancer, instancer.GetPositionsAttr(), group, reach=3**0.5 / 2)
        file.set(instancer.GetProtoIndicesAttr(), np.zeros(len(sizes), np.int32))
        file.set(instancer.GetScalesAttr(), np.hstack([group.proportions * sizes, sizes]))
        file.set(instancer.GetOrientationsAttr(), turned_quaternions(group.turn, file.up).astype(np.float16))


class LiquidPrim:
    def __init__(self, file: StageFile, liquid: LiquidBody, detail: float) -> None:
        self._file, self._detail, self.typed = file, detail, file.define(UsdGeom.Mesh, liquid.name)
        materials.bind_liquid(file, self.typed, liquid.look)

    def write(self, liquid: LiquidBody) -> None:
        file, mesh, surface = self._file, self.typed, surface_of(liquid, self._detail)
        set_triangles(file, mesh, turned(surface.points, file.up), surface.faces)
        file.set(mesh.GetNormalsAttr(), turned(surface.normals, file.up))
        file.set(mesh.GetVelocitiesAttr(), turned(surface.velocity, file.up))
        file.set(primvar(mesh, "displayColor", _TYPES.Color3fArray), surface.color)


def _set_shared(file: StageFile, typed: Any, positions: Any, group: ParticleGroup, reach: float) -> None:
    """What points and instancers both have. A particle lies within `reach` of its size from its middle."""
    places = turned(group.position, file.up)
    file.set(positions, places)
    file.set(typed.GetExtentAttr(), extent_of(places, reach * float(group.size.max(initial=0))))
    file.set(typed.GetIdsAttr(), group.id.view(np.int64))
    file.set(primvar(typed, "id", _TYPES.IntArray), group.id.astype(np.int32))  # Blender reads no `ids`
    file.set(typed.GetVelocitiesAttr(), turned(group.velocity, file.up))
    file.set(primvar(typed, "displayColor", _TYPES.Color3fArray), group.color[:, :3])
    file.set(primvar(typed, "age", _TYPES.FloatArray), group.age)
