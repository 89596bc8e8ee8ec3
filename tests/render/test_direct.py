"""Kernels must finish a splatted picture just as the shaders do."""

from contextlib import closing

import numpy as np
import pytest

from particles.app.offscreen import Offscreen
from particles.compute.runtime import Runtime
from particles.interop import connect
from particles.interop.contexts import close_context, headless_context
from particles.render.camera import View
from particles.render.renderer import Renderer
from particles.scene.edit import with_value, with_values
from particles.scene.model import Scene
from particles.solvers.engine import Engine

FLOOR = {"kind": "plane", "position": (0, -1, 0), "visible": True}


@pytest.fixture(scope="module")
def both():
    gl = headless_context()
    with connect(gl) as link, closing(Runtime(link.queue)) as runtime:

        def pictures(scenes, size):
            """The last scene's picture by each way, and the OpenGL passes that made it."""
            for direct in (False, True):
                with (
                    closing(Renderer(gl, link, runtime, size, direct=direct)) as renderer,
                    closing(Offscreen(gl, size)) as surface,
                ):
                    for scene in scenes:
                        engine, passes = Engine(runtime, Engine.prepare(runtime, scene)), []
                        renderer.on_pass = passes.append
                        engine.step(1, renderer.begin(scene, View.of(scene.camera, 0, size), 5000, 0, 0.01))
                        renderer.gather(engine.drawables())
                        renderer.draw(surface.framebuffer)
                    yield np.frombuffer(surface.framebuffer.read(), np.uint8).astype(int), passes

        yield pictures
    close_context(gl)


def scene_with(brightness=3, **render):
    ring = {
        "shape": "ring",
        "radius": 2,
        "burst": 5000,
        "rate": 0,
        "look": {"color": "#ff8030", "brightness": brightness},
    }
    return Scene(emitter=[ring], render={"renderer": "splat", "background": "#203050", "horizon": "#402010"} | render)


@pytest.mark.parametrize("size", [(1, 1), (161, 91), (1280, 720)])
@pytest.mark.parametrize("scene", [scene_with(), scene_with(bloom=0), scene_with(40, bloom=0.6, exposure=-1)])
def test_both_ways_give_the_same_picture(both, scene, size):
    (shaded, _), (direct, passes) = both([scene], size)
    assert passes == ["show"]
    assert np.abs(direct - shaded).max() <= 2
    assert np.abs(direct - shaded).mean() < 0.1


def test_trails_go_by_opengl_and_back(both):
    plain, trailed = scene_with(), with_value(scene_with(), "render.trails", 1)
    assert "tone map" in list(both([plain, trailed], (64, 36)))[1][1]
    (shaded, _), (direct, passes) = both([plain, trailed, plain], (64, 36))
    assert passes == ["show"]
    assert np.abs(direct - shaded).max() <= 2


@pytest.mark.parametrize("lit", [False, True])
@pytest.mark.parametrize("tone_map", ["film", "none"])
def test_kernels_finish_blended_sprites_and_colliders_too(both, lit, tone_map):
    scene = with_values(scene_with(renderer="sprites", tone_map=tone_map), collider=[FLOOR])
    scene = with_value(scene, "emitter.0.look", {"blend": "alpha", "size": 0.2, "lit": lit, "brightness": 2})
    (shaded, _), (direct, passes) = both([scene], (161, 91))
    assert passes == ["colliders"] * lit + ["show"]
    assert np.abs(direct - shaded).max() <= 5  # OpenGL averages pixels before it takes their excess


@pytest.mark.parametrize("size", [(1, 1), (161, 91)])
def test_kernels_bend_the_picture_as_the_shader_does(both, size):
    plain = with_values(scene_with(0.2, bloom=0), collider=[FLOOR])
    plain = with_value(plain, "emitter.0.look.size", 0.2)
    (shaded, _), (direct, passes) = both([with_value(plain, "emitter.0.look.distortion", 1)], size)
    assert passes == ["colliders", "show"]
    assert np.abs(direct - shaded).max() <= 6  # a GPU's texture filter has eight bits of weight
    if size != (1, 1):
        assert np.abs(direct - next(both([plain], size))[0]).max() > 20


@pytest.mark.parametrize(
    ("camera", "softness", "walls"),
    [({}, 0, 0), ({}, 1, 0), ({"pitch": -40}, 0, 0), ({"projection": "orthographic"}, 0, 0), ({"yaw": 30}, 0.2, 1)],
    ids=["from above", "soft", "from below", "orthographic", "with a wall"],
)
def test_kernels_draw_floors_and_hide_points_as_opengl_does(both, camera, softness, walls):
    planes = [
        FLOOR,
        {"kind": "plane", "position": (0, 0, -1), "normal": (0.2, 0, 1), "visible": True, "color": "#804020"},
    ]
    ball = {"shape": "sphere", "radius": 2, "burst": 5000, "rate": 0, "look": {"size": 0.03, "softness": softness}}
    colliders = [plane | {"emitters": ["other"]} for plane in planes[: 1 + walls]]  # the ball reaches through them
    emitters = [ball, {"name": "other", "muted": True}]
    scene = Scene(emitter=emitters, collider=colliders, camera=camera, render={"renderer": "splat"})
    (shaded, _), (direct, passes) = both([scene], (161, 91))
    assert passes == ["show"]
    assert (np.abs(direct - shaded) > 2).mean() <= 0.01 * walls + 0.001  # where two planes meet, either may win a pixel
    assert shaded.std() > 10
