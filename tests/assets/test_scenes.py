"""Every bundled scene moves and looks as pinned, and the gallery lists it.

REGENERATE_PICTURES=1 pins the scenes anew: look at the pictures before committing.
"""

import json
import os
import re
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from particles.app.offscreen import Offscreen
from particles.app.player import Player
from particles.formats.load import load_scene
from particles.formats.scene_file import bundled_scenes
from particles.formats.settings import apply_setting
from particles.interop import connect
from particles.interop.contexts import close_context, headless_context
from particles.scene.systems import has_volume

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "assets" / "scenes"
SIZE = 160, 90
COUNT = 3000
STEPS = 20
GAS_RESOLUTION = 24
UNSTEADY = {"pour", "waterfall", "debris"}  # a poured liquid takes seconds to reach its count, and a blast swings
KEPT_FOR_SAVED_SCENES = {"campfire-flame.png", "campfire-smoke.png"}  # users' copies of a released scene name these
PINS = Path(__file__).parent / "pins"

every_scene = pytest.mark.parametrize("name", bundled_scenes())
GASES = [name for name in bundled_scenes() if has_volume(load_scene(name))]


@pytest.fixture(scope="module")
def target():
    gl = headless_context()
    with connect(gl) as link, closing(Offscreen(gl, SIZE)) as surface:
        yield gl, link, surface.framebuffer
    close_context(gl)


def pixels_of(framebuffer):
    return np.frombuffer(framebuffer.read(), np.uint8).reshape(-1, 3).astype(int)


def figures_of(state):
    """Moments, which agree between drivers where single particles don't."""
    rows = [state.position.mean(axis=0), state.position.std(axis=0), state.velocity.std(axis=0)]
    place, extent, speed = np.array(rows, float).round(4).tolist()
    return {"count": len(state), "place": place, "extent": extent, "speed": speed}


def figures_of_gas(gas):
    """The same of the smoke, whose "count" is its volume in cells."""
    weights = gas.density.ravel()
    places = np.indices(gas.density.shape).reshape(3, -1).T[:, ::-1] * gas.cell + gas.min
    place = np.average(places, 0, weights)
    squares = (np.average(values**2, 0, weights) for values in (places - place, gas.velocity.reshape(-1, 3)))
    place, extent, speed = np.array([place, *map(np.sqrt, squares)], float).round(4).tolist()
    return {"count": round(float(weights.sum()), 2), "place": place, "extent": extent, "speed": speed}


def check_pins(name, figures, pixels):
    picture = Image.fromarray(pixels.astype(np.uint8).reshape(*SIZE[::-1], 3)[::-1])
    if os.environ.get("REGENERATE_PICTURES"):
        (PINS / f"{name}.json").write_text(json.dumps(figures) + "\n")
        picture.save(PINS / f"{name}.png", optimize=True)
    pinned = json.loads((PINS / f"{name}.json").read_text())
    assert figures["count"] == pytest.approx(pinned["count"], rel=0.02)
    share = 0.05 if name in UNSTEADY else 0.02  # a splash magnifies rounding
    for key, scale in (("place", "extent"), ("extent", "extent"), ("speed", "speed")):
        assert figures[key] == pytest.approx(pinned[key], abs=share * max(pinned[scale])), key
    with Image.open(PINS / f"{name}.png") as reference:
        assert np.abs(np.subtract(picture.reduce(5), reference.reduce(5), dtype=float)).mean() < 1.5


@pytest.mark.parametrize("name", [name for name in bundled_scenes() if name not in GASES])
def test_it_moves_and_looks_as_pinned(target, name):
    gl, link, framebuffer = target
    with Player(gl, link, apply_setting(load_scene(name), f"count={COUNT}"), SIZE, lambda record: None) as player:
        engine = player.engine
        before = engine.read()
        player.frame(framebuffer, steps=STEPS)
        picture, after = pixels_of(framebuffer), engine.read()

        # The background and the colliders alone would also make a picture, so compare with theirs.
        player.renderer.clear_trails()
        player.renderer.begin(engine.current, player.viewport.view, COUNT, 0.0, 0.0)
        player.renderer.gather([])
        player.renderer.draw(framebuffer)
        changed = np.abs(picture - pixels_of(framebuffer)).max(axis=1) > 16

    assert len(after.position) == pytest.approx(COUNT, rel=0.7 if name in UNSTEADY else 0.4)
    assert np.isfinite(after.position).all()
    assert np.isfinite(after.velocity).all()
    assert not np.array_equal(before.position, after.position)
    assert changed.mean() > 0.02
    check_pins(name, figures_of(after), picture)


@pytest.mark.slow
@pytest.mark.parametrize("name", GASES)
def test_its_gas_moves_and_looks_as_pinned(target, name):
    """For too short a time for turbulence to tell drivers apart."""
    gl, link, framebuffer = target
    scene = load_scene(name, settings=[f"gas.resolution={GAS_RESOLUTION}", "count=300"])
    emitters = tuple(emitter.model_copy(update={"prewarm": 0.0}) for emitter in scene.emitter)
    with Player(gl, link, scene.model_copy(update={"emitter": emitters}), SIZE, lambda record: None) as player:
        player.frame(framebuffer, steps=2 * STEPS)
        check_pins(name, figures_of_gas(player.engine.read_volume()), pixels_of(framebuffer))
        assert player.engine.health(wait=True)["divergence"] < 0.01


@every_scene
def test_it_has_a_budget_and_its_place_in_the_gallery(name):
    scene, gallery = load_scene(name), (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8")
    budget = scene.gas.budget if name in GASES else scene.budget
    assert budget.cpu < budget.gpu
    assert scene.description
    assert scene.description in gallery
    assert f"`particles {name}`" in gallery
    assert f"(pictures/{name}.jpg)" in gallery


def test_every_file_beside_the_scenes_is_used_by_one():
    texts = "".join(path.read_text(encoding="utf-8") for path in FOLDER.glob("*.toml"))
    named = set(re.findall(r'^(?:file|texture|mesh|environment|font|sound) = "(.+?)"', texts, re.MULTILINE))
    assert named | KEPT_FOR_SAVED_SCENES == {path.name for path in FOLDER.iterdir() if path.suffix != ".toml"}
