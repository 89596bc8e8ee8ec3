import importlib
import pkgutil

import numpy as np

import particles
from particles.compute.structs import Struct
from tests.compute.kernels import build


def test_host_and_device_agree_on_every_structs_layout(runtime, start):
    for package in ("compute", "solvers", "render", "capture"):
        for module in pkgutil.walk_packages([f"{particles.__path__[0]}/{package}"], f"particles.{package}."):
            importlib.import_module(module.name)
    engine = start(force=[{"kind": "curl"}, {"kind": "code"}], collider=[{"kind": "box"}])
    awkward = Struct("Awkward", a="float", b="float3", c="uint", d="ulong", e="float2", f="int", g="uint3", h="float")
    structs = sorted(Struct.declared, key=lambda struct: struct.name)
    assert {awkward, engine.prepared.plans["effects"].layout.struct} < set(structs)

    # Several scenes' structs may share a name, so each gets a block of its own.
    blocks, expected = [], []
    for struct in structs:
        block = f"{' '.join(struct.declarations().values())} {struct.name} value; *out++ = sizeof value;"
        block += "".join(f"*out++ = (char *)&value.{field} - (char *)&value;" for field in struct.fields)
        blocks.append(f"{{ {block} }}")
        expected += [struct.size, *struct.offsets.values()]
    text = "kernel void layouts(global uint *out) { if (get_global_id(0)) return;\n" + "\n".join(blocks) + "}"
    out = runtime.zeros(len(expected), np.uint32)
    build(runtime, text)["layouts"](1, out)
    assert runtime.download(out).tolist() == expected
