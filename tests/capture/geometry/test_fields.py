"""Vector fields in FGA."""

import numpy as np
import pytest

from particles.capture.geometry.fga import CellField, resampled
from particles.errors import SimulationWarning
from particles.formats.readers.field import read_field
from particles.scene.edit import with_value

DUST = {"name": "dust", "shape": "box", "size": [1, 1, 1], "rate": 0, "burst": 50, "lifetime": 9, "velocity": [0, 0, 0]}
BOX = {"box": "-1,-0.5,-2,1,0.5,2", "resolution": 8}


def test_unreal_gets_centimetres_with_z_up_and_x_running_fastest(export, write):
    z, y, x = np.meshgrid(*[(-2.0, 2.0)] * 3, indexing="ij")
    np.save(path := write("linear.npy", ""), np.stack([x, 10 + y, 20 + z], axis=-1))
    force = {"kind": "field", "file": str(path), "min": [-2] * 3, "max": [2] * 3}
    text = export({"force": [force]}, "a.fga", **BOX)[0].read_text()
    assert text.startswith("4,8,2,\n-100,-200,-50,\n100,200,50,\n")
    vectors = np.array(text.split(",")[9:-1], float).reshape(2, 8, 4, 3)
    up, ahead, across = np.meshgrid([-25, 25], np.arange(-175, 200, 50), np.arange(-75, 100, 50), indexing="ij")
    np.testing.assert_allclose(vectors, np.stack([across, 2000 + ahead, 1000 + up], axis=-1), atol=0.01)


@pytest.mark.slow
def test_the_field_is_what_particles_feel_at_that_moment(export):
    forces = [
        {"kind": "curl", "strength": 3, "scale": 3, "speed": 2, "octaves": 1},
        {"kind": "gravity", "emitters": ["other"]},
    ]
    keys = {"step": 0.002, "emitter": [DUST, {"name": "other", "muted": True}], "force": forces}
    with pytest.warns(SimulationWarning, match=r"leaves out force\.1 \(gravity\)"):
        path, engine = export(keys, "a.fga", steps=200, up="y", box="-1,-1,-1,1,1,1", resolution=5)
    field = read_field(path)
    assert field.bounds == ((-0.8,) * 3, (0.8,) * 3)
    places = np.stack(np.meshgrid(*[np.linspace(-0.8, 0.8, 5)] * 3, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    engine.tune(with_value(engine.scene, "force.0.speed", 0))
    engine.write(position=places[:50], velocity=0)
    engine.step()
    assert np.abs(field.vectors).max() > 1
    np.testing.assert_allclose(engine.read().velocity / 0.002, field.vectors.reshape(-1, 3)[:50], atol=0.01)


def test_resampling_is_linear_inside_and_nothing_outside():
    z, y, x = np.meshgrid(np.arange(4) + 0.5, np.arange(6) + 0.5, np.arange(8) + 0.5, indexing="ij")
    field = CellField(np.float32(np.stack([x, y, z], axis=-1)), (0, 0, 0), (8, 6, 4))
    np.testing.assert_array_equal(resampled(field, field.low, field.high, (8, 6, 4)).vectors, field.vectors)
    coarse = resampled(field, (0, 0, 0), (12, 6, 4), (3, 3, 2)).vectors
    assert coarse[1, 2].tolist() == [[2, 5, 3], [6, 5, 3], [0, 0, 0]]
