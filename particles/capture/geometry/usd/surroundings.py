"""What stands around the particles in USD: the colliders, and the gas's volume."""

import numpy as np
from pxr import Sdf, UsdGeom, UsdVol

from particles.capture.geometry.axes import placement, turned
from particles.capture.geometry.frame import VolumeFile
from particles.capture.geometry.usd import materials
from particles.capture.geometry.usd.meshes import extent_of, set_model, set_triangles
from particles.capture.geometry.usd.stage import StageFile
from particles.formats.readers.gltf_animation import clip_of
from particles.render import models
from particles.render.camera import View
from particles.render.poses import pose_of
from particles.scene.colliders import Collider, Mesh, Plane
from particles.scene.ramps import linear_rgba

_MODELS = {"plane": models.square, "sphere": models.ball, "box": models.cube}
_PLANE_REACH = 10  # times the part that we draw, which fades out, so that its edge lies near the horizon
_VECTOR_ROLES = {"velocity": "Vector", "color": "Color"}


class ColliderPrim:
    """One that isn't drawn is a guide, which programs load only if asked to.

    So is one that holds out, since the shot has the real thing, and a container, which would hide all.
    """

    def __init__(self, file: StageFile, collider: Collider, view: View) -> None:
        self._file, self._view = file, view  # the first frame's, so that a plane doesn't follow the camera
        mesh = self.typed = file.define(UsdGeom.Mesh, collider.name or collider.kind, "Colliders")
        self._transform = mesh.AddTransformOp().GetAttr()
        if not collider.visible or collider.holdout or getattr(collider, "container", False):
            mesh.CreatePurposeAttr("guide")
        materials.bind_solid(file, mesh, linear_rgba(collider.color)[:3], collider.gloss)
        self._clip = clip_of(collider.file, collider.animation) if isinstance(collider, Mesh) else None
        if self._clip:
            set_triangles(file, mesh, self._clip.frames[0], self._clip.mesh.faces, always=True)
        elif isinstance(collider, Mesh) and collider.file:
            set_model(file, mesh, models.from_file(collider.file))
        else:
            set_model(file, mesh, _MODELS[collider.kind]())

    def write(self, collider: Collider, time: float) -> None:
        file, (centre, axes, extent) = self._file, pose_of(collider, self._view)
        scales = np.c_[list(extent)] * (_PLANE_REACH if isinstance(collider, Plane) else 1)
        file.set_if_changed(self._transform, placement(scales * axes, centre, file.up))
        if self._clip and isinstance(collider, Mesh):
            points = self._clip.pose(collider.animation.progress(time, self._clip.duration))
            file.set(self.typed.GetPointsAttr(), points)
            file.set(self.typed.GetExtentAttr(), extent_of(points))


class VolumePrim:
    """USD holds no voxels. It names an OpenVDB file for each frame."""

    def __init__(self, file: StageFile, volume: VolumeFile) -> None:
        self._file, self.typed, self._fields = file, file.define(UsdVol.Volume, "Gas"), []
        for grid in volume.grids:
            field = UsdVol.OpenVDBAsset.Define(file.stage, self.typed.GetPath().AppendChild(grid))
            field.CreateFieldNameAttr(grid)
            field.CreateFieldDataTypeAttr("float3" if grid in _VECTOR_ROLES else "float")
            field.CreateVectorDataRoleHintAttr(_VECTOR_ROLES.get(grid, "None"))
            self.typed.CreateFieldRelationship(grid, field.GetPath())
            self._fields.append(field)

    def write(self, volume: VolumeFile) -> None:
        file, corners = self._file, np.array([volume.low, volume.high], np.float32)
        file.set_if_changed(self.typed.GetExtentAttr(), extent_of(turned(corners, file.up)))
        for field in self._fields:
            field.GetFilePathAttr().Set(Sdf.AssetPath(f"./{volume.name}"), file.frame)
