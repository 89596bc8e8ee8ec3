import numpy as np
import pytest

from particles.render import programs, splat
from particles.render.camera import View
from particles.scene.view import Camera
from particles.solvers.drawable import splat_defines
from tests.solvers.effects.helpers import burst, read

SIZE = (33, 21)
VIEW = View.of(Camera(pitch=0, distance=5), 0, SIZE)


@pytest.fixture(params=[True, False], ids=["64-bit", "32-bit"])
def splatter(request, runtime, monkeypatch):
    if request.param and not splat_defines(runtime)["WIDE_ATOMICS"]:
        pytest.skip("this device has no 64-bit atomics")
    for module in (splat, programs):
        monkeypatch.setattr(module, "splat_defines", lambda _: splat_defines(runtime) | {"WIDE_ATOMICS": request.param})
    return splat.Splatter(runtime, SIZE)


def resolve(runtime, splatter, size=SIZE):
    canvas = runtime.empty(size[0] * size[1], np.float32, 4)
    kernel = programs.program_for(runtime, "post_process", USE_IMAGES=False)["resolve"]
    kernel(canvas.length, size, *splatter.sums, None, canvas)
    return runtime.download(canvas).reshape(*size[::-1], 4)[..., :3]


def draw(runtime, splatter, engine):
    target = splatter.target(VIEW, 0)
    for drawable in engine.drawables():
        splatter.add(drawable, target)
        splatter.add_large(drawable, target)
    return resolve(runtime, splatter)


def light_of(size, depth):
    return np.pi / 4 * (size * VIEW.focal / depth) ** 2


def test_each_pixel_gets_the_light_of_its_particles(start, runtime, splatter):
    engine = start(
        emitter=[burst(10007, shape="box", size=(9, 3, 2), look={"size": 0.05, "shape": "disc", "color": "#ff00ff"})]
    )
    x, y, z = read(engine).position.astype(float).T
    across, up = x * VIEW.focal / (5 - z) + SIZE[0] / 2, y * VIEW.focal / (5 - z) + SIZE[1] / 2
    expected, *_ = np.histogram2d(up, across, SIZE[::-1], [(0, SIZE[1]), (0, SIZE[0])], weights=light_of(0.05, 5 - z))
    light = draw(runtime, splatter, engine)
    assert np.isclose(light, expected[..., None] * (1, 0, 1), atol=2e-3).mean() > 0.995  # a few lie on an edge
    assert splatter.census(engine.drawables(), VIEW) == (
        10007,
        ((across > 0) & (across < SIZE[0]) & (up > 0) & (up < SIZE[1])).sum(),
    )
    assert not resolve(runtime, splatter).any()


@pytest.mark.parametrize("brightness", [1e-4, 1, 1e6])
def test_a_million_in_one_pixel_add_up_and_never_wrap(start, runtime, splatter, brightness):
    look = {"size": 0.04, "shape": "disc", "color": "#ffbc00", "brightness": brightness}
    light = draw(runtime, splatter, start(emitter=[burst(1_000_000, look=look)]))
    expected = np.minimum(1e6 * brightness * light_of(0.04, 5) * np.array([1, 0.5029]), 60000)
    np.testing.assert_allclose(light[10, 16, :2], expected, rtol=0.02)
    assert light[10, 16, 2] <= 0.001 * light[10, 16, 0] or brightness > 1
    assert np.count_nonzero(light[..., 0]) == 1


def test_splatting_during_the_step_changes_neither_picture_nor_motion(start, runtime):
    keys = {"emitter": [{"shape": "sphere", "rate": 9000, "scatter": 1}], "force": [{"kind": "curl"}]}
    fused, plain, splatter = start(**keys), start(**keys), splat.Splatter(runtime, SIZE)
    fused.step(20, splatter.target(VIEW, 0))
    plain.step(20)
    on_the_way = resolve(runtime, splatter)
    assert on_the_way.any()
    np.testing.assert_allclose(on_the_way, draw(runtime, splatter, plain), atol=1e-3)
    assert read(fused).position.tobytes() == read(plain).position.tobytes()
