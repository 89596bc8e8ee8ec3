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

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "assets" / "scenes"
SIZE = 160, 90
COUNT = 3000
STEPS = 20
UNSTEADY = {"pour", "waterfall", "debris"}  # a poured liquid takes seconds to reach its count, and a blast swings
KEPT_FOR_SAVED_SCENES = {"campfire-flame.png", "campfire-smoke.png"}  # users' copies of a released scene name these
PINS = Path(__file__).parent / "pins"

every_scene = pytest.mark.parametrize("name", bundled_scenes())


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


def check_pins(name, state, pixels):
    figures, picture = figures_of(state), Image.fromarray(pixels.astype(np.uint8).reshape(*SIZE[::-1], 3)[::-1])
    if os.environ.get("REGENERATE_PICTURES"):
        (PINS / f"{name}.json").write_text(json.dumps(figures) + "\n")
        picture.save(PINS / f"{name}.png", optimize=True)
    pinned = json.loads((PINS / f"{name}.json").read_text())
    assert figures["count"] == pytest.approx(pinned["count"], rel=0.02)
    for key, scale in (("place", "extent"), ("extent", "extent"), ("speed", "speed")):
        assert figures[key] == pytest.approx(pinned[key], abs=0.02 * max(pinned[scale])), key
    with Image.open(PINS / f"{name}.png") as reference:
        assert np.abs(np.subtract(picture.reduce(5), reference.reduce(5), dtype=float)).mean() < 1.5


@every_scene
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
    check_pins(name, after, picture)


@every_scene
def test_it_has_a_budget_and_its_place_in_the_gallery(name):
    scene, gallery = load_scene(name), (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8")
    assert scene.budget.cpu < scene.budget.gpu
    assert scene.description
    assert scene.description in gallery
    assert f"`particles {name}`" in gallery
    assert f"(pictures/{name}.jpg)" in gallery


def test_every_file_beside_the_scenes_is_used_by_one():
    texts = "".join(path.read_text(encoding="utf-8") for path in FOLDER.glob("*.toml"))
    named = set(re.findall(r'^(?:file|texture|mesh|environment|font|sound) = "(.+?)"', texts, re.MULTILINE))
    assert named | KEPT_FOR_SAVED_SCENES == {path.name for path in FOLDER.iterdir() if path.suffix != ".toml"}
