import base64
import json
import os

import numpy as np
import pytest

from particles.formats.readers import geometry, numbers
from particles.formats.readers.mesh import read_mesh
from tests.scene.makers import CORNERS, CUBES, TRIANGLES, glb, gltf_parts, obj, ply, refusal

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def volume(mesh):
    return np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6


@pytest.mark.parametrize("name", CUBES)
@pytest.mark.parametrize("piece", [16, 2**19])
def test_every_format_gives_the_same_triangles(write, monkeypatch, name, piece):
    monkeypatch.setattr(numbers, "_PIECE_BYTES", piece)
    monkeypatch.setattr("particles.formats.readers.obj._BLOCK_LINES", piece // 4)
    mesh = read_mesh(write(name, CUBES[name]))
    assert (mesh.vertices.dtype, mesh.faces.dtype) == (np.float32, np.int32)
    np.testing.assert_array_equal(mesh.vertices[mesh.faces], CORNERS[TRIANGLES])


@pytest.mark.parametrize("name", ["quads.obj", "text.ply", "text.stl"])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("utf-16", "\r\n")])
def test_text_formats_as_windows_saves_them(write, name, encoding, line_end):
    content = CUBES[name].decode().replace("\n", line_end).encode(encoding)
    assert volume(read_mesh(write(name, content))) == pytest.approx(8)


def test_obj_with_every_style_of_corner_comment_and_relative_index(write):
    text = (
        "# a comment\nmtllib none.mtl\n  v\t0 0 0 # origin\nv 1 0 0 1\nv 0 1 \\\n0\nvt 0 0\nvn 0 0 1\n"
        "f -3 -2 -1\no next\nv 0 0 1\nf 1/1 2/1 -1/1\nf 1//1 3//1 4//1\nl 1 2\nf 2/1/1 3/1/1 4/1/1"
    )
    mesh = read_mesh(write("a.obj", text))
    assert mesh.faces.tolist() == [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]
    assert mesh.vertices.tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_obj_keeps_hard_edges_and_colours(write):
    text = "v 0 0 0 1 0.5 0\nv 1 0 0 1 1 1\nv 0 1 0 1 1 1\nvn 0 0 2\nvn 0 0 -1\nf 1//1 2//1 3//1\nf 1//2 3//2 2//2\n"
    mesh = read_mesh(write("a.obj", text))
    assert mesh.normals[mesh.faces][..., 2].tolist() == [[1, 1, 1], [-1, -1, -1]]
    np.testing.assert_allclose(mesh.colors[mesh.faces[1, 0]], [1, 0.2140, 0, 1], atol=1e-4)


def test_ply_point_cloud_with_normals_and_colours(write):
    mesh = read_mesh(write("a.ply", ply([[1, 2, 3, 0, 5, 0, 255, 128, 0]], [], names="x y z nx ny nz red green blue")))
    assert (mesh.faces.shape, mesh.normals.tolist()) == ((0, 3), [[0, 1, 0]])
    np.testing.assert_allclose(mesh.colors, [[1, 0.2159, 0, 1]], atol=1e-4)


def test_ply_face_colours_reach_their_corners(write):
    colored = b"property uchar red\nproperty uchar green\nproperty uchar blue\nend_header"
    content = ply(faces=[[0, 1, 3, 2]]).replace(b"end_header", colored).rstrip() + b" 0 255 0\n"
    assert read_mesh(write("a.ply", content)).colors.tolist() == [[0, 1, 0, 1]] * 6


def test_gltf_nodes_place_each_use_of_a_mesh(write):
    nodes = [{"translation": [10, 0, 0], "children": [1, 2]}, {"mesh": 0, "scale": [-2, 1, 1]}, {"mesh": 0}]
    mesh = read_mesh(write("a.glb", glb(nodes)))
    assert (mesh.vertices[:, 0].min(), mesh.vertices[:, 0].max()) == (8, 12)
    assert volume(mesh) == pytest.approx(16 + 8, rel=1e-4)  # the mirrored one still faces outwards
    np.testing.assert_allclose(mesh.normals[mesh.vertices[:, 0] == 12, 0], 1 / 3, rtol=1e-5)
    assert mesh.colors[0].tolist() == [0.25, 0.5, 1, 1]


def test_gltf_with_a_material_keeps_its_vertex_colours(write):
    meshes = gltf_parts()[0]["meshes"]
    meshes[0]["primitives"][0]["material"] = 0
    assert read_mesh(write("a.glb", glb(meshes=meshes, materials=[{}]))).colors[0].tolist() == [0.25, 0.5, 1, 1]


def test_gltf_reads_the_buffer_beside_it(write):
    header, buffer = gltf_parts()
    header["buffers"][0]["uri"] = "my%20cube.bin"
    path = write("a.gltf", json.dumps(header))
    assert "my cube.bin: can't be read" in refusal(read_mesh, path)
    write("my cube.bin", buffer)
    assert volume(read_mesh(path)) == pytest.approx(8)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obj", "", "is empty"),
        ("a.obj", "# nothing\n", "no vertices"),
        ("a.obj", "v 0 0 0\nv 0 nan 0\n", "vertex 2 holds NaN"),
        ("a.obj", "v 0 0 1e30\n", "must be finite"),
        ("a.obj", "v 0 0 0\nv 1 0", "vertex 2 has fewer than 3"),
        ("a.obj", "v 0,5 0 0\n", "'0,5' where a number"),
        ("a.obj", TRIANGLE + "f 1 2 4\n", "isn't among the file's 3"),
        ("a.obj", TRIANGLE + "f 0 1 2\n", "isn't among"),
        ("a.obj", TRIANGLE + "f 1 2 4294967297\n", "isn't among"),
        ("a.obj", TRIANGLE + "f 1 2\n", "fewer than 3 corners"),
        ("a.fbx", "x", ".ply, .obj"),
        ("a.ply", "<html>", "no complete PLY header"),
        ("a.ply", ply().replace(b"vertex 8", b"vertex 8000000000000"), "cut short"),
        ("a.ply", ply().replace(b"float y", b"object y"), "'property object y' isn't PLY"),
        ("a.ply", ply(names="a b c"), "x, y and z"),
        ("a.ply", ply(faces=[[0, 1, 2.5]]), "whole number"),
        ("a.glb", glb(extensionsRequired=["EXT_meshopt_compression"]), "meshopt"),
        ("a.glb", glb(accessors=[{"componentType": 5126, "count": 10**10, "type": "VEC3"}]), "limit"),
        ("a.glb", glb([{}]), "has no mesh"),
        ("a.gltf", "[" * 100_000, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_meshes_are_refused_with_the_cause(write, name, content, cause):
    assert cause in refusal(read_mesh, write(name, content))


@pytest.mark.parametrize("name", [name for name in CUBES if name != "quads.obj"])
def test_a_truncated_file_is_never_taken_for_a_smaller_mesh(write, name):
    assert "cut short" in refusal(read_mesh, write(name, CUBES[name][:-14]))


def test_limits_of_size_and_of_triangles(write, tmp_path, monkeypatch):
    assert "can't be read" in refusal(read_mesh, tmp_path / "missing.obj")
    os.truncate(huge := write("huge.ply", "ply"), geometry.MESH_BYTES + 1)
    assert "the limit is 512 MiB" in refusal(read_mesh, huge)
    monkeypatch.setattr(geometry, "MOST_TRIANGLES", 11)
    assert "has 12 triangles; the limit is 11" in refusal(read_mesh, write("a.obj", obj()))


def test_results_are_shared_and_read_only_until_the_file_changes(write):
    mesh = read_mesh(path := write("a.obj", obj()))
    assert read_mesh(path) is mesh
    assert not mesh.vertices.flags.writeable
    assert volume(read_mesh(write("a.obj", obj(CORNERS * 10)))) == pytest.approx(8000)


def test_a_garbled_ply_declaration_is_refused_and_not_skipped(write):
    content = ply().replace(b"property list", "property\xa0list".encode())
    assert "isn't PLY" in refusal(read_mesh, write("a.ply", content))


def test_gltf_may_write_whole_numbers_with_a_point(write):
    header, buffer = gltf_parts()
    header["buffers"][0]["uri"] = write("a.bin", buffer).name
    text = json.dumps(json.loads(json.dumps(header), parse_int=float))
    assert volume(read_mesh(write("a.gltf", text))) == pytest.approx(8)


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b"\n"])
def test_binary_ply_with_any_line_end(write, line_end):
    first = np.frombuffer(b"\n\0\x80?", "<f4")[0]  # its first byte looks like a line end
    header, _, body = ply([[first, 2, 3]], [], "binary_little_endian").partition(b"end_header\n")
    mesh = read_mesh(write("a.ply", (header + b"end_header\n").replace(b"\n", line_end) + body))
    assert mesh.vertices.tolist() == [[first, 2, 3]]


def test_gaussian_splats_have_colours(write):
    content = ply([[0, 0, 0, 5, 0, -1.7725, 0]], [], names="x y z f_dc_0 f_dc_1 f_dc_2 opacity")
    np.testing.assert_allclose(read_mesh(write("a.ply", content)).colors, [[1, 0.2140, 0, 0.5]], atol=1e-4)


@pytest.mark.parametrize(("name", "make"), [("a.obj", obj), ("a.ply", ply)])
@pytest.mark.parametrize(
    ("outline", "area"),
    [
        ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
        ([(0, 0), (1, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7),
    ],
    ids=["dart", "U"],
)
def test_concave_polygons_keep_their_shape_and_winding(write, name, make, outline, area):
    count = len(outline)
    faces = [np.roll(np.arange(count), turn)[::way] for way in (1, -1) for turn in range(count)]
    mesh = read_mesh(write(name, make([(0, x, y) for x, y in outline], faces)))
    a, b, c = mesh.vertices[mesh.faces.T]
    areas = np.cross(b - a, c - a)[:, 0] / 2
    assert (areas[areas > 0].sum(), areas[areas < 0].sum()) == (count * area, -count * area)


def gltf(primitive, *arrays, node=(), **first_accessor):
    """One primitive. Each array gets a buffer view and an accessor; `first_accessor` adds to the first."""
    kinds = {"int16": 5122, "uint8": 5121, "uint16": 5123, "float32": 5126}
    arrays = [np.asarray(array, getattr(array, "dtype", "float32")).reshape(len(array), -1) for array in arrays]
    header = {
        "nodes": [{"mesh": 0, **dict(node)}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}} | primitive]}],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(array.tobytes()).decode()} for array in arrays],
        "bufferViews": [{"buffer": index, "byteLength": array.nbytes} for index, array in enumerate(arrays)],
        "accessors": [
            {"bufferView": index, "componentType": kinds[array.dtype.name], "count": len(array)}
            | {"type": f"VEC{array.shape[1]}".replace("VEC1", "SCALAR")}
            for index, array in enumerate(arrays)
        ],
    }
    header["accessors"][0] |= first_accessor
    return json.dumps(header)


FLAT = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_gltf_quantised_and_padded_positions(write):
    content = gltf({}, np.int16([[-32768, 0, 0, 9], [32767, 0, 0, 9], [0, 32767, 0, 9]]), type="VEC3", normalized=True)
    content = content.replace('"buffer": 0', '"buffer": 0, "byteStride": 8')
    assert read_mesh(write("a.gltf", content)).vertices.tolist() == [[-1, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_gltf_sparse_positions(write):
    sparse = {"count": 1, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 2}}
    content = gltf({}, FLAT, np.uint16([2]), [[0, 4, 0]], sparse=sparse)
    assert read_mesh(write("a.gltf", content)).vertices.tolist() == [[0, 0, 0], [1, 0, 0], [0, 4, 0]]


def test_gltf_instances_are_placed_inside_their_node(write):
    instances = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1, "ROTATION": 2}}}
    node = {"scale": [2, 1, 1], "extensions": instances}
    mesh = read_mesh(write("a.gltf", gltf({}, FLAT, [[0, 0, 0], [5, 0, 0]], [[0, 0, 0, 1], [0, 0, 1, 1]], node=node)))
    expected = [[[0, 0], [2, 0], [0, 1]], [[10, 0], [10, 1], [8, 0]]]
    np.testing.assert_allclose(mesh.vertices[mesh.faces][..., :2], expected, atol=1e-6)


@pytest.mark.parametrize(("mode", "faces"), [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[0, 1, 2], [0, 2, 3]]), (0, [])])
def test_gltf_strips_fans_and_points(write, mode, faces):
    assert read_mesh(write("a.gltf", gltf({"mode": mode}, [*FLAT, [1, 1, 0]]))).faces.tolist() == faces


def test_gltf_compressed_with_draco(write):
    import DracoPy

    packed = np.frombuffer(DracoPy.encode(CORNERS, TRIANGLES), np.uint8)
    draco = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    content = gltf({"extensions": draco}, packed, type="VEC3", count=8, componentType=5126)
    assert volume(read_mesh(write("a.gltf", content))) == pytest.approx(8, rel=1e-3)
