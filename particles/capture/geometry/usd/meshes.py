"""Triangles and per-vertex values in USD."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, UsdGeom

from particles.capture.geometry.usd.stage import StageFile
from particles.formats.readers.common import Floats, unit_vectors
from particles.render.models import Triangles


def primvar(typed: Any, name: str, kind: Sdf.ValueTypeName, interpolation: str = "vertex") -> Any:
    return UsdGeom.PrimvarsAPI(typed).CreatePrimvar(name, kind, interpolation).GetAttr()


def extent_of(points: Floats, margin: float = 0.0) -> Floats:
    """The two corners of a box around the points. With no points, the first lies above the second: USD's empty box."""
    if not len(points):
        return np.array([[1, 1, 1], [-1, -1, -1]], np.float32)
    return np.array([[np.fmin.reduce(axis) - margin, np.fmax.reduce(axis) + margin] for axis in points.T], np.float32).T


def set_triangles(
    file: StageFile, mesh: UsdGeom.Mesh, points: Floats, faces: NDArray[np.int32], *, always: bool = False
) -> None:
    mesh.CreateSubdivisionSchemeAttr("none")  # or renderers would round it off
    file.set(mesh.GetPointsAttr(), points, always=always)
    file.set(mesh.GetExtentAttr(), extent_of(points), always=always)
    file.set(mesh.GetFaceVertexIndicesAttr(), faces.ravel(), always=always)
    file.set(mesh.GetFaceVertexCountsAttr(), np.full(len(faces), 3, np.int32), always=always)


def set_model(file: StageFile, mesh: UsdGeom.Mesh, model: Triangles, tint: Any = None) -> None:
    """Write a mesh that never changes. Its corners are welded, so that a 3-D program finds it closed.

    With a `tint`, its own colours are written too, times that.
    """
    points, welded = np.unique(model.corners[:, :3].round(9) + 0.0, axis=0, return_inverse=True)
    faces = welded.ravel()[model.faces].astype(np.int32)
    has_area = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    faces, corners = faces[has_area], model.corners[model.faces[has_area]]
    set_triangles(file, mesh, points, faces, always=True)
    flat = unit_vectors(np.cross(*(corners[:, side, :3] - corners[:, 0, :3] for side in (1, 2))).astype(np.float32))
    normals = np.where(corners[..., 3:6].any(axis=2, keepdims=True), corners[..., 3:6], flat[:, None])
    mesh.SetNormalsInterpolation("faceVarying")
    file.set(mesh.GetNormalsAttr(), normals.reshape(-1, 3), always=True)
    if tint is not None:
        colors = primvar(mesh, "displayColor", Sdf.ValueTypeNames.Color3fArray, "faceVarying")
        file.set(colors, (corners[..., 6:] * tint).reshape(-1, 3), always=True)
