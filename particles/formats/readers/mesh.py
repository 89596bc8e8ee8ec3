"""Meshes and point clouds: PLY, OBJ, STL, glTF and GLB."""

import codecs
from pathlib import Path

from particles.errors import SceneError
from particles.files import read_bytes, read_text
from particles.formats.readers.cache import cached
from particles.formats.readers.common import blaming, suffix_among
from particles.formats.readers.geometry import MESH_BYTES, TriangleMesh
from particles.formats.readers.gltf import parse_gltf
from particles.formats.readers.obj import parse_obj
from particles.formats.readers.ply import parse_ply
from particles.formats.readers.stl import parse_stl

__all__ = ["MESH_SUFFIXES", "TriangleMesh", "read_faces", "read_mesh"]

MESH_SUFFIXES = (".ply", ".obj", ".stl", ".gltf", ".glb")


@cached
def read_mesh(path: Path) -> TriangleMesh:
    suffix = suffix_among(path, MESH_SUFFIXES, "mesh")
    with blaming(path, f"a mesh in {suffix[1:].upper()} format"):
        if suffix == ".obj":
            return parse_obj(read_text(path, MESH_BYTES, SceneError).encode())
        data = read_bytes(path, MESH_BYTES, SceneError)
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and data[2:4].strip(b"\0") in (b"p", b"s"):
            data = read_text(path, MESH_BYTES, SceneError).encode()  # "ply" or "solid", as PowerShell saves text
        if suffix == ".ply":
            return parse_ply(data)
        return parse_stl(data) if suffix == ".stl" else parse_gltf(data, path.parent)


def read_faces(path: Path) -> TriangleMesh:
    """A mesh that is to be drawn, which a point cloud can't be."""
    mesh = read_mesh(path)
    if not len(mesh.faces):
        raise SceneError(f"{path}: has points but no faces, so there is nothing to draw. Export it with its faces.")
    return mesh
