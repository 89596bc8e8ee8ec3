"""Small files in each format, made on the spot."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from particles.errors import SceneError

# A cube from -1 to 1, wound outwards.
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
QUADS = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
TRIANGLES = np.array([[quad[0], quad[k], quad[k + 1]] for quad in QUADS for k in (1, 2)])


def refusal(read, path, *arguments):
    """The message with which `read` refuses a file. It must start with the file's name."""
    with pytest.raises(SceneError) as caught:
        read(path, *arguments)
    assert str(caught.value).startswith(str(path))
    return str(caught.value).removeprefix(str(path))


def lines(keyword, rows):
    return "".join(f"{keyword} {' '.join(map(str, row))}\n".lstrip() for row in rows)


def obj(vertices=CORNERS, faces=QUADS):
    return (lines("v", vertices) + lines("f", ([index + 1 for index in face] for face in faces))).encode()


def ply(vertices=CORNERS, faces=QUADS, layout="ascii", names="x y z"):
    header = (
        f"ply\nformat {layout} 1.0\ncomment a cube\nelement vertex {len(vertices)}\n"
        + "".join(f"property float {name}\n" for name in names.split())
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    if layout == "ascii":
        return (header + lines("", vertices) + lines("", ([len(face), *face] for face in faces))).encode()
    order = "<" if "little" in layout else ">"
    rows = b"".join(struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces)
    return header.encode() + np.asarray(vertices, f"{order}f4").tobytes() + rows


def stl(text):
    if text:
        facets = (
            f"facet normal 0 0 0\nouter loop\n{lines('vertex', t)}endloop\nendfacet\n" for t in CORNERS[TRIANGLES]
        )
        return f"solid vertex test\n{''.join(facets)}endsolid\n".encode()
    facets = b"".join(struct.pack("<12fH", 0, 0, 0, *triangle.ravel(), 0) for triangle in CORNERS[TRIANGLES])
    return b"solid, yet binary".ljust(80) + struct.pack("<I", len(TRIANGLES)) + facets


def gltf_parts(nodes=({"mesh": 0},), **extra):
    """The cube's glTF header and buffer, with normals along its diagonals and a linear colour."""
    arrays = [CORNERS, CORNERS / 3**0.5, np.tile([0.25, 0.5, 1], (8, 1))]
    chunks = [array.astype("<f4").tobytes() for array in arrays] + [TRIANGLES.astype("<u4").tobytes()]
    header = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": list(nodes),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2}, "indices": 3}]}],
        "accessors": [{"bufferView": view, "componentType": 5126, "count": 8, "type": "VEC3"} for view in range(3)]
        + [{"bufferView": 3, "componentType": 5125, "count": 36, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteOffset": 96 * i, "byteLength": len(c)} for i, c in enumerate(chunks)],
        "buffers": [{"byteLength": sum(map(len, chunks))}],
    }
    return header | extra, b"".join(chunks)


def glb(*arguments, **extra):
    header, buffer = gltf_parts(*arguments, **extra)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN\0") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def npz(**arrays):
    np.savez_compressed(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


def picture(pixels, kind="PNG", mode=None, dtype=np.uint8, **options):
    image = Image.fromarray(np.asarray(pixels, dtype))
    (image.convert(mode) if mode else image).save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


CUBES = {
    "quads.obj": obj(),
    "text.ply": ply(),
    "little.ply": ply(layout="binary_little_endian"),
    "big.PLY": ply(layout="binary_big_endian"),
    "mixed-text.ply": ply(faces=[*TRIANGLES[:2], *QUADS[1:]]),
    "mixed.ply": ply(faces=[*QUADS[:5], *TRIANGLES[10:]], layout="binary_little_endian"),
    "text.stl": stl(text=True),
    "binary.STL": stl(text=False),
    "cube.glb": glb(),
}
FGA = "2,1,3,\n-1,-2,-3,\n1,2,3,\n" + "".join(f"{n},0.5,-{n},\n" for n in range(6))
CSV = "x,y,z,vx,vy,vz,mass\n1.5,2,3,0.25,0,-1,10\n-4,5,6,0,1e-3,0,2000.5\n"
