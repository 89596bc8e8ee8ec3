from dataclasses import replace

import numpy as np
import pytest

from particles.errors import MachineError
from particles.render.renderer import prepare_drawing
from particles.scene.model import Scene
from tests.render.gallery import GALLERY
from tests.render.measures import (
    ORIGIN,
    WALL,
    every_way,
    total,
)


def test_a_second_framebuffer_repeats_only_the_tone_map(studio):
    passes = []
    studio.renderer.on_pass = passes.append
    first = studio.picture(studio.drawable(ORIGIN), collider=[WALL], renderer="opengl")
    assert (studio.shown() == first).all()
    assert [name for name in passes if name != "layers"] == ["colliders", "sprites", "bloom", "tone map", "tone map"]


@pytest.mark.parametrize("size", [(0, 0), (1, 1), (7, 3), (7680, 5), (3, 4320)])
@every_way
def test_any_size(studio, size, renderer):
    studio.picture(studio.drawable(ORIGIN), renderer=renderer, trails=1)
    studio.renderer.resize(size)
    light = studio.light(studio.drawable(ORIGIN, size=1e-3, brightness=1e5), renderer=renderer, trails=1)
    assert light.shape[1::-1] == (max(size[0], 1), max(size[1], 1))
    assert total(light) > 0
    studio.shown()


def test_a_size_beyond_the_driver_is_refused(studio):
    with pytest.raises(MachineError, match=r"at most \d+ along each side"):
        studio.renderer.resize((10**6, 10))
    assert total(studio.light(studio.drawable(ORIGIN))) > 0


def test_too_many_sprites_are_refused(studio):
    with pytest.raises(MachineError, match="--renderer splat"):
        studio.gather(replace(studio.drawable(ORIGIN), slots=10**8))


def test_memory_follows_the_scene(studio):
    few, many = studio.drawable(ORIGIN), studio.drawable(np.full((10_000, 3), 50))
    sizes = []
    for drawable in (few, many, few):
        studio.picture(drawable, renderer="opengl")
        sizes.append(studio.renderer.device_bytes)
    assert sizes[0] == sizes[2] < sizes[1] - 480_000
    studio.renderer.close()
    assert studio.renderer.device_bytes == 0


def test_after_preparing_no_slider_builds_a_kernel(studio, monkeypatch):
    drawable = studio.drawable(ORIGIN, blend="alpha")
    prepare_drawing(studio.runtime, Scene(emitter=[{"look": drawable.look}]))
    monkeypatch.setattr("particles.compute.runtime.Program", None)
    for renderer in ("sprites", "splat"):
        assert total(studio.light(drawable, trails=1, renderer=renderer)) > 0


@pytest.mark.parametrize("scene", GALLERY)
def test_every_transport_gives_the_same_bits(studio, tmp_path, scene):
    first, *others = studio.link.modes
    expected = scene(studio, tmp_path)
    for mode in (*others, first):
        studio.link.switch(*mode)
        studio.start()
        assert (scene(studio, tmp_path) == expected).all(), mode
