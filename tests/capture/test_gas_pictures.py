"""Passes, maps and loops of a gas."""

import numpy as np
import pytest

from tests.capture.helper import stage
from tests.capture.test_compositing import channels
from tests.capture.test_flipbook import cells, centre, displacements

pytestmark = pytest.mark.slow

BOX = {"min": (-1.2, -2, -1.2), "max": (1.2, 2, 1.2), "resolution": 40}
SOURCE = {"solver": "gas", "shape": "sphere", "radius": 0.35, "position": (0, -1.4, 0)}


def test_a_hot_puff_has_its_depth_motion_light_and_maps(render):
    puff = SOURCE | {"radius": 0.6, "position": (0, -1, 0), "duration": 0.05, "smoke": 60, "heat": 1500}
    scene = stage(puff | {"velocity": (0, 2, 0)}, gas=BOX | {"vorticity": 0, "cooling": 0, "radiation": 0})
    found = channels(render(scene, "a.exr", start=0.2, fps=20, passes="all"))
    core = found["A"] > 0.9
    assert 3.2 < np.median(found["Z"][core]) < 3.8
    assert 0.3 < found["emission.R"][core].sum(dtype=float) / found["R"][core].sum(dtype=float) <= 1.01
    sheet = render(scene, "a.sheet.png", start=0.2, fps=10, frames=2, transparent=True, maps="all")
    alphas = cells(sheet)[..., 3]
    rise = np.average(displacements(sheet)[0, ..., 1], weights=alphas[0])
    assert rise == pytest.approx((centre(alphas[1]) - centre(alphas[0]))[1], rel=0.6)
    positive, negative = (cells(sheet, f"six-way-{side}")[0] for side in ("positive", "negative"))
    right, top = (centre(alphas[0] * positive[..., axis]) - centre(alphas[0] * negative[..., axis]) for axis in (0, 1))
    assert (right[0] > 0.03, top[1] > 0.03, negative[core, 3].mean() > 20) == (True, True, True)


def test_a_plume_loops_without_a_seam_and_stays_sharp_and_its_parts_join(render):
    air = {"turbulence": 25, "turbulence_scale": 0.7, "vorticity": 6, "dissipation": 0.8, "cooling": 1.5}
    scene = stage(SOURCE | {"smoke": 6, "heat": 600, "noise": 1}, gas=BOX | air)
    flags = {"frames": 32, "fps": 16, "loop": True, "premultiplied": True}
    steered, faded = (cells(render(scene, "a.sheet.png", **flags, **more)) for more in ({}, {"fade": 1}))
    changes = np.abs(steered - np.roll(steered, 1, axis=0)).mean(axis=(1, 2, 3))
    assert changes[0] < 1.15 * max(changes[1], changes[-1])
    assert changes.max() < 2 * np.median(changes)

    def sharpness(frames):
        """Of the smoke's details, in the middle of the cross-fade."""
        return (np.diff(frames[5:11, ..., 3], 2, axis=1) ** 2).sum() / frames[5:11, ..., 3].sum()

    assert sharpness(steered) > 1.2 * sharpness(faded)
    np.testing.assert_array_equal(cells(render(scene, "a.sheet.png", part="9-11", **flags)), steered[9:12])


def test_its_fire_lights_a_round_collider_smoothly(render):
    """The ball's triangles don't show. Each 2 × 2 pixels share a look-up of the light, so this takes one of those."""
    fire = SOURCE | {"position": (-0.9, 0, 0), "radius": 0.25, "smoke": 60, "heat": 2000}
    ball = {"kind": "sphere", "position": (0.9, 0, 0), "radius": 0.9, "visible": True, "color": "#ffffff"}
    dark = {"light_strength": 0, "background": "#000000"}
    scene = stage(fire, gas=BOX | {"buoyancy": 0}, collider=[ball], render=dark)
    light = channels(render(scene, "a.exr", start=0.1, size=(400, 400)))["R"][160:240:2, 224:264:2].astype(float)
    assert light[:, 0].mean() > 1.2 * light[:, -1].mean() > 0
    assert max(np.abs(np.diff(np.log(light), 2, axis=axis)).max() for axis in (0, 1)) < 0.03


def test_no_pattern_shows_where_a_collider_cuts_through_fire(render):
    """The fire fills the box, and fades in from its wall. The slab is drawn, but doesn't block it."""
    fire = SOURCE | {"radius": 9, "smoke": 0, "heat": 2000}
    slab = {"kind": "box", "position": (0, 0, -0.7), "size": (3, 3, 2), "visible": True, "emitters": ["none"]}
    gas = BOX | {"buoyancy": 0, "resolution": 16, "look": {"edge_fade": 0.5, "flame_density": 20, "glow": 0}}
    scene = stage(fire, {"name": "none", "rate": 0}, gas=gas, collider=[slab | {"color": "#000000"}])
    light = channels(render(scene, "a.exr", start=0.1, size=(400, 400)))["R"][190:210, 190:210].astype(float)
    assert light.mean() > 0.1
    assert np.abs(np.diff(light, 2, axis=1)).mean() < 0.03 * light.mean()
