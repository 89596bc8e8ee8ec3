"""The gas's picture, from fields that a test lays out itself. The box is the cube from -0.5 to 0.5, seen along -z."""

import numpy as np
import pytest

from particles.render.camera import View
from particles.render.fire import black_body_colors
from particles.render.renderer import Renderer
from particles.scene.gas import GasGrid
from particles.scene.model import Scene
from particles.solvers.volume import DeviceVolume, pack_box
from tests.render.studio import FACING, SIZE

CELLS = 16
BOX = {"min": (-0.5,) * 3, "max": (0.5,) * 3, "resolution": CELLS, "walls": "closed"}
FLAT = FACING | {"projection": "orthographic"}
MIDDLE = np.s_[55:65, 75:85]
Z, Y, X = np.meshgrid(*[(np.arange(CELLS) + 0.5) / CELLS - 0.5] * 3, indexing="ij")
BALL = np.clip(4 - 12 * np.sqrt(X**2 + Y**2 + Z**2), 0, 1)


def gather(studio, *drawables, smoke=0.0, heat=0.0, velocity=(0, 0, 0), look=(), walls="closed", **keys):
    scene = Scene(
        **{"camera": FLAT, "render": {"renderer": "sprites"}} | keys,
        gas=BOX | {"walls": walls, "look": dict(look)},
        emitter=[{"solver": "gas"}, *({"look": each.look} for each in drawables)],
    )
    scalars, flow = np.zeros((2, CELLS, CELLS, CELLS, 4), np.float16)
    scalars[..., 0], scalars[..., 1], flow[..., :3] = smoke, heat, velocity
    arrays = (studio.runtime.upload(each.reshape(-1, 4).view(np.uint32)) for each in (scalars, flow))
    grid = GasGrid.of(scene.gas)
    volume = DeviceVolume(grid, pack_box(grid, walls), *arrays, None)
    studio.renderer.begin(scene, View.of(scene.camera, 0.0, studio.renderer.size), len(drawables), 0.0, 1 / 60)
    studio.renderer.gather(list(drawables), volume=volume)
    return volume


def light(studio, *drawables, **keys):
    gather(studio, *drawables, **keys)
    texture = studio.renderer.light()
    studio.idle.use()
    return np.frombuffer(texture.read(), texture.dtype).reshape(texture.height, texture.width, 4)[::-1].astype(float)


@pytest.mark.parametrize("density", [0.1, 1, 3])
def test_smoke_hides_what_beer_and_lambert_say(studio, density):
    opacity = light(studio, smoke=0.5, look={"density": 2 * density})[..., 3]
    assert opacity[MIDDLE] == pytest.approx(1 - np.exp(-density), rel=0.01)
    assert not opacity[:, :25].any()


def test_thick_fire_shows_a_black_bodys_light(studio):
    fire = light(studio, heat=2000 - 293, look={"flame_density": 50, "brightness": 2})
    assert fire[MIDDLE].mean(axis=(0, 1)) == pytest.approx([*2 * black_body_colors(np.array([2000.0]))[0], 1], abs=0.03)
    assert not light(studio, heat=400).any()


def test_black_bodies_lie_on_the_planckian_locus():
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = black_body_colors(np.array([2000.0, 2856.0, 6500.0])) @ to_xyz.T
    known = [(0.527, 0.413), (0.4476, 0.4074), (0.3135, 0.3237)]  # the second is illuminant A
    assert xyz[:, :2] / xyz.sum(axis=1, keepdims=True) == pytest.approx(np.array(known), abs=0.005)


def test_smoke_is_bright_towards_the_lamp_and_shades_itself(studio):
    def sides(**look):
        green = light(studio, smoke=BALL, look={"density": 30, "ambient": 0} | look, render={"light": (1, 0, 0)})[
            ..., 1
        ]
        return green[55:65, 55:60].mean(), green[55:65, 100:105].mean()

    left, right = sides()
    assert right > 4 * left
    assert sides(shadow=0)[0] == pytest.approx(sides(shadow=0)[1], rel=0.02)


def test_no_cell_or_step_shows_from_close_up(studio):
    """A cell is 25 pixels wide here. Linear interpolation would crease the picture at each."""
    ripples = 0.5 + 0.5 * np.sin(16 * X)
    row = light(studio, smoke=ripples, look={"density": 1}, camera=FLAT | {"distance": 1.5})[..., 3].mean(axis=0)
    bends = np.abs(np.diff(row[::4], 2))
    assert bends.max() < 3 * bends.mean()


def test_the_gas_fades_out_before_an_open_wall(studio):
    opacity = light(studio, smoke=1, walls="floor", look={"density": 1, "edge_fade": 0.2})[..., 3]
    assert max(opacity[60, 31], opacity[11, 80]) < 0.01 < 0.4 < min(opacity[60, 80], opacity[108, 80])


@pytest.mark.parametrize(
    ("renderer", "look"),
    [
        ("sprites", {"shape": "disc"}),
        pytest.param("sprites", {"shape": "disc", "blend": "alpha"}, marks=pytest.mark.slow),
        pytest.param("splat", {"shape": "disc"}, marks=pytest.mark.slow),
        pytest.param("splat", {"size": 0.005}, marks=pytest.mark.slow),
        pytest.param("sprites", {"shape": "sphere"}, marks=pytest.mark.slow),
    ],
)
def test_a_particle_is_dimmed_by_just_the_gas_before_it(studio, renderer, look):
    def green(z, density):
        particle = studio.drawable((0, 0, z), **{"size": 0.3, "color": "#00ff00"} | look)
        gas = {"density": density, "color": "#ff0000"}
        return light(studio, particle, smoke=1, look=gas, render={"renderer": renderer})[MIDDLE][..., 1].sum()

    bulge = 0.15 * (look.get("shape") == "sphere")
    for z in (0.8, 0.2, -0.2, -0.8):
        assert green(z, 2) / green(z, 0) == pytest.approx(np.exp(-2 * np.clip(0.5 - z - bulge, 0, 1)), abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("beside", [None, "sphere"], ids=["tiles", "opengl"])
def test_a_black_sprite_shows_the_fire_before_it_and_hides_the_rest(studio, beside):
    others = [studio.drawable((0.7, 0, 0), shape=beside)] if beside else []
    fire = {"heat": 1700, "look": {"flame_density": 1}}
    whole = light(studio, **fire)[MIDDLE][..., 0].mean()
    for z in (0.8, 0, -0.8):
        card = studio.drawable((0, 0, z), size=0.4, shape="disc", blend="alpha", color="#000000")
        seen = light(studio, card, *others, **fire)[MIDDLE].mean(axis=(0, 1))
        before = np.expm1(-np.clip(0.5 - z, 0, 1)) / np.expm1(-1)
        assert (seen[0] / whole, seen[3]) == pytest.approx((before, 1), abs=0.05)


@pytest.mark.slow
def test_a_collider_hides_the_gas_behind_it_in_a_window_as_in_a_file(studio):
    wall = {"kind": "box", "size": (0.4, 0.4, 0.02), "visible": True, "color": "#000000"}
    keys = {"heat": 1700, "look": {"flame_density": 1, "brightness": 0.5}, "collider": [wall]}
    red = light(studio, **keys)[..., 0]
    assert red[MIDDLE].mean() / red[55:65, 40:50].mean() == pytest.approx(np.expm1(-0.49) / np.expm1(-1), abs=0.04)
    exact = studio.shown().astype(int)
    studio.renderer.close()
    studio.renderer = Renderer(studio.gl, studio.link, studio.runtime, SIZE, direct=True)
    gather(studio, **keys)
    assert np.abs(studio.shown() - exact)[16:-16, 36:-36].max() <= 6


@pytest.mark.slow
def test_the_gas_shades_and_its_fire_lights_colliders_and_lit_particles(studio):
    floor = [{"position": (0, -0.5, 0), "visible": True, "color": "#ffffff"}]
    keys = {"collider": floor, "render": {"light": (1, 1, 0)}, "camera": FLAT | {"pitch": 90}}
    puff = studio.drawable((0, 0, 0.5), size=0.1, shape="disc", blend="alpha", lit=True)
    clear, smoky, burning = (
        light(studio, puff, **keys, **gas, look={"density": 40})
        for gas in ({}, {"smoke": BALL}, {"smoke": BALL, "heat": 2000})
    )
    shadow, lit, on_puff = (60, 25), (60, 135), (110, 80)
    assert smoky[shadow][1] < 0.6 * clear[shadow][1] < 0.8 * smoky[lit][1]
    for spot in (lit, on_puff):
        red, _, blue, _ = burning[spot] - smoky[spot]
        assert red > max(0.3, 5 * blue)


@pytest.mark.slow
def test_a_collider_casts_its_shadow_on_the_smoke(studio):
    roof = {"kind": "box", "position": (-0.35, 0.7, 0), "size": (0.7, 0.05, 1.4), "visible": True}
    keys = {"smoke": 1, "look": {"density": 0.5, "ambient": 0}, "render": {"light": (0, 1, 0)}, "collider": [roof]}
    green = light(studio, **keys)[..., 1]
    assert green[60, 50] < 0.2 * green[60, 110]


@pytest.mark.slow
def test_data_targets_have_the_gas(studio):
    keys = {"smoke": BALL, "heat": 1700 * (X > 0), "velocity": (1, -0.5, 0), "look": {"density": 60}}
    whole = light(studio, **keys)
    targets = studio.renderer.data_targets([], volume=gather(studio, **keys))
    assert targets.depth[60, 70] == pytest.approx(6 - 0.3, abs=0.06)
    assert targets.depth[60, 10] == np.inf
    assert targets.motion[60, 70] == pytest.approx([100, -50], rel=0.01)
    assert targets.normal[60, 55, 0] < -0.5 < 0.5 < targets.normal[35, 70, 1]
    dark = {"light_strength": 0}
    unlit = light(studio, **keys | {"look": keys["look"] | {"ambient": 0}}, render=dark)
    assert targets.emission == pytest.approx(unlit[..., :3], abs=0.01)
    assert (whole[60, 65, 2] - targets.emission[60, 65, 2]) > 0.1


@pytest.mark.slow
def test_a_slice_shows_one_layer_of_one_field(studio):
    def shown(**look):
        return light(studio, smoke=Z > 0, heat=-100, velocity=(3, 4, 0), look=look)[60, 80]

    assert shown(slice="smoke", slice_place=0.9) == pytest.approx([1, 1, 1, 1], abs=0.01)
    assert shown(slice="smoke", slice_place=0.1) == pytest.approx([0, 0, 0, 1], abs=0.01)
    assert shown(slice="speed", slice_range=10) == pytest.approx(shown(slice="smoke", slice_place=1, slice_range=2))
    red, _, blue, _ = shown(slice="heat", slice_range=200)
    assert blue > 10 * red


@pytest.mark.parametrize("camera", [FACING | {"distance": 0.01}, FACING | {"distance": 1e5, "fov": 1}, FLAT])
def test_no_look_brings_a_nan(studio, camera):
    most = {"density": 1e6, "brightness": 1e6, "flame_density": 1e6, "shadow": 1000, "glow": 1000, "ambient": 1000}
    for look in (most, dict.fromkeys(most, 0)):
        assert np.isfinite(light(studio, smoke=6e4 * BALL, heat=1e4 * BALL, look=look, camera=camera)).all()
