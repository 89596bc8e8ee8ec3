"""OpenVDB files. scripts/check_blender.py reads them with the real library, and so does the last test here."""

import io
import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pxr import Usd

from particles.capture.geometry.vdb import write_vdb
from particles.errors import InputError
from particles.formats.readers.field import read_field

SMOKE = {
    "solver": "gas",
    "gas": {"min": [-1, 0, -0.5], "max": [1, 2, 0.5], "resolution": 16},
    "emitter": [{"shape": "sphere", "position": [0.2, 0.5, 0], "radius": 0.3, "smoke": 2, "heat": 300}],
}


class VdbReader(io.BytesIO):
    """Walks a file as OpenVDB does, and gives each grid as a dict of its active voxels."""

    def numbers(self, layout):
        return struct.unpack(f"<{layout}", self.read(struct.calcsize(f"<{layout}")))

    def text(self):
        return self.read(*self.numbers("I"))

    def metadata(self):
        return {self.text().decode(): (self.text(), self.text())[1] for _ in range(*self.numbers("I"))}

    def places(self, side):
        bits = np.unpackbits(np.frombuffer(self.read(side**3 // 8), np.uint8), bitorder="little")
        return np.argwhere(bits.reshape(side, side, side))

    def children(self, origin, side, span):
        found = origin + self.places(side) * span
        assert (len(self.places(side)), self.read(1)) == (0, b"\0")
        return found

    def grids(self):
        assert self.numbers("qIII?36s")[:2] == (0x56444220, 224)
        self.metadata()
        return dict(self.grid() for _ in range(*self.numbers("i")))

    def grid(self):
        name, kind, _ = (self.text().decode() for _ in range(3))
        width, (start, values_at, end) = 3 if "vec3s" in kind else 1, self.numbers("3q")
        assert (self.tell(), *self.numbers("I")) == (start, 2)
        count = struct.unpack("<q", self.metadata()["file_voxel_count"])[0]
        assert self.text() == b"UniformScaleTranslateMap"
        *origin, cell = self.numbers("18d")[:4]
        leaves, voxels = [], {}
        for _ in range(self.numbers(f"i{width}fII")[-1]):
            for lower in self.children(np.array(self.numbers("3i")), 32, 128):
                leaves += [(leaf, self.places(8)) for leaf in self.children(lower, 16, 8)]
        assert self.tell() == values_at
        for leaf, active in leaves:
            assert (self.places(8).tolist(), self.read(1)) == (active.tolist(), b"\0")
            centres = np.round(origin + (leaf + active) * cell, 6).tolist()
            voxels |= {tuple(centre): self.numbers(f"{width}f") for centre in centres}
        assert (self.tell(), len(voxels)) == (end, count)
        return name, voxels


def voxels_of(values, low, cell, turn=lambda x, y, z: (x, y, z)):
    values = values.reshape(*values.shape[:3], -1)
    return {
        turn(*np.round(low + (place[::-1] + 0.5) * cell, 6).tolist()): (
            turn(*values[*place].tolist()) if values.shape[3] == 3 else tuple(values[*place].tolist())
        )
        for place in np.argwhere((np.abs(values) > 1e-6).any(axis=3))
    }


def arrays():
    random = np.random.default_rng(0)
    density, velocity = random.random((3, 140, 9), np.float32), random.random((3, 140, 9, 3), np.float32) - 0.5
    density[density < 0.5] = density[:, 8:24] = 0
    return {"density": density, "temperature": 0 * density, "velocity": velocity}


@pytest.mark.parametrize(("up", "turn"), [("y", lambda x, y, z: (x, y, z)), ("z", lambda x, y, z: (x, -z, y))])
def test_every_voxel_is_at_its_cells_centre_with_all_its_bits(up, turn):
    grids, file = arrays(), io.BytesIO()
    write_vdb(file, grids, (-1, 0, 2), (-0.1, 14, 2.3), up, 0.0)
    expected = {name: voxels_of(values, (-1, 0, 2), 0.1, turn) for name, values in grids.items()}
    assert VdbReader(file.getvalue()).grids() == expected


@pytest.mark.slow
def test_a_gas_goes_out_as_a_sequence_and_as_a_field(export, tmp_path):
    _, engine = export(SMOKE, "smoke.vdb", steps=6, every=3)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["smoke-0001.vdb", "smoke-0002.vdb"]
    gas, grids = engine.read_volume(), VdbReader((tmp_path / "smoke-0002.vdb").read_bytes()).grids()
    assert grids == {name: voxels_of(getattr(gas, name), gas.min, gas.cell) for name in grids}
    assert [name for name, voxels in grids.items() if voxels] == ["density", "temperature", "velocity"]
    np.testing.assert_allclose(read_field(export(SMOKE, "a.fga", steps=6, up="y")[0]).vectors, gas.velocity, rtol=1e-6)


@pytest.mark.slow
def test_a_usd_file_names_its_gas_and_both_are_replaced_together_or_not_at_all(export, tmp_path):
    def everything():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def interrupt(runner):
        if runner.engine.steps == 5:
            raise KeyboardInterrupt

    path, _ = export(SMOKE, "fire.usdc", steps=4, every=2, grids="density,fuel")
    stage = Usd.Stage.Open(str(path))
    named = stage.GetPrimAtPath("/Particles/Gas/density").GetAttribute("filePath").Get(2)
    assert named.path == "./fire-gas/gas-0002.vdb"
    assert list(VdbReader(Path(named.resolvedPath).read_bytes()).grids()) == ["density", "fuel"]
    del stage
    before = everything()
    with pytest.raises(KeyboardInterrupt):
        export(SMOKE, "fire.usdc", before_step=interrupt, steps=9)
    assert everything() == before
    path.unlink()
    with pytest.raises(InputError, match=r"gas-0001\.vdb: is there already"):
        export(SMOKE, "fire.usdc", steps=2)


@pytest.mark.skipif(not os.environ.get("PARTICLES_BLENDER"), reason="needs PARTICLES_BLENDER to name Blender")
@pytest.mark.slow
def test_blender_and_openvdb_find_everything_where_ours_is():
    script = Path(__file__).parents[3] / "scripts/check_blender.py"
    result = subprocess.run([sys.executable, script, "--blender", os.environ["PARTICLES_BLENDER"]], capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
