"""Small animated glTF files, whose poses are known."""

import base64
import json

import numpy as np

_KINDS = {"uint8": 5121, "uint16": 5123, "float32": 5126}
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

CUBE = [[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
CUBE_FACES = np.uint16([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])[
    :, [0, 1, 2, 0, 2, 3]
]


def turn_about_z(degrees):
    return [0, 0, np.sin(np.radians(degrees / 2)), np.cos(np.radians(degrees / 2))]


class Rig:
    def __init__(self):
        self.header = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": [], "animations": []}

    def array(self, values):
        values = np.asarray(values, getattr(values, "dtype", "float32")).reshape(len(values), -1)
        header, index = self.header, len(self.header["accessors"])
        header["buffers"].append({"uri": "data:;base64," + base64.b64encode(values.tobytes()).decode()})
        header["bufferViews"].append({"buffer": index, "byteLength": values.nbytes})
        kind = {"componentType": _KINDS[values.dtype.name], "type": _TYPES[values.shape[1]]}
        header["accessors"].append({"bufferView": index, "count": len(values), **kind})
        return index

    def cube(self, nodes, primitive=(), **attributes):
        arrays = {name: self.array(values) for name, values in {"POSITION": CUBE, **attributes}.items()}
        primitive = {"attributes": arrays, "indices": self.array(CUBE_FACES.ravel()), **dict(primitive)}
        self.header |= {"nodes": nodes, "meshes": [{"primitives": [primitive]}]}
        return self

    def animate(self, node, path, times, values, interpolation="LINEAR", **keys):
        sampler = {"input": self.array(times), "output": self.array(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.header["animations"].append({"samplers": [sampler], "channels": [channel], **keys})
        return self

    def text(self):
        return json.dumps(self.header)


def sliding_cube(way=(2, 0, 0), seconds=1):
    """A cube of 1 m that moves from the origin at an even speed."""
    return Rig().cube([{"mesh": 0}]).animate(0, "translation", [0, seconds], [(0, 0, 0), way], name="slide")


def skinned_cube(path, times, values):
    """A cube whose bottom stays, and whose top belongs to a joint at (0, 0.5, 0). Its own node must be ignored."""
    nodes = [{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, {"translation": [0, 0.5, 0]}]
    joints = np.uint8([[y > 0, 0, 0, 0] for _, y, _ in CUBE])
    rig = Rig().cube(nodes, JOINTS_0=joints, WEIGHTS_0=[[1, 0, 0, 0]] * 8).animate(2, path, times, values)
    binds = np.tile(np.eye(4, dtype=np.float32), (2, 1, 1))
    binds[1, 3, 1] = -0.5  # they are stored column by column
    rig.header["skins"] = [{"joints": [1, 2], "inverseBindMatrices": rig.array(binds)}]
    return rig
