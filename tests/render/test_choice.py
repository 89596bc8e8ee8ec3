import pytest

from particles.render.camera import View
from particles.render.choice import drawing_bytes, wants_splat
from particles.scene.model import Scene

POINT, BLOB, SMOKE, RIBBON = {"size": 0.002}, {"size": 0.2}, {"blend": "alpha"}, {"ribbon": 1}


def effect(*looks, **render):
    return Scene(emitter=[{"look": look} for look in looks], render=render)


def splats(scene, count, splatting=False, software=False):
    return wants_splat(scene, View.of(scene.camera, 0, (1920, 1080)), count, software, splatting)


@pytest.mark.parametrize(
    ("looks", "count", "expected"),
    [
        ([POINT], 1000, False),
        ([POINT], 10**6, True),
        ([BLOB], 10**6, False),
        ([BLOB], 10**7, True),
        ([POINT, RIBBON], 10**7, True),
        ([RIBBON], 10**7, False),
        ([POINT, SMOKE], 10**7, False),
        ([{"shape": "sphere"}], 10**7, False),
        ([], 0, False),
    ],
)
def test_auto_goes_by_look_size_and_count(looks, count, expected):
    assert splats(effect(*looks), count) == expected


def test_a_count_that_shrinks_the_particles_makes_them_points():
    assert splats(effect(BLOB).model_copy(update={"count": 1_500_000}), 1_500_000)


def test_software_opengl_gives_up_sprites_sooner():
    assert splats(effect(BLOB), 500_000, software=True)


def test_a_named_renderer_is_used():
    assert splats(effect(SMOKE, renderer="splat"), 1)
    assert not splats(effect(POINT, renderer="sprites"), 10**8)


@pytest.mark.parametrize(("look", "count"), [(BLOB, 1_900_000), (POINT, 280_000), ({"size": 0.009}, 10**6)])
def test_near_a_threshold_the_last_choice_stays(look, count):
    assert [splats(effect(look), count, splatting) for splatting in (False, True)] == [False, True]


def test_drawing_bytes():
    assert drawing_bytes(effect(POINT)) == drawing_bytes(effect(SMOKE, renderer="splat")) == drawing_bytes(Scene()) == 0
    assert drawing_bytes(effect(POINT, renderer="sprites")) == 64
    assert drawing_bytes(effect(POINT, SMOKE)) == 144
    assert drawing_bytes(effect(POINT, RIBBON)) == 64 * 33 // 2
    assert drawing_bytes(Scene(solver="fluid", look={"shape": "liquid"})) == 0


def test_a_lens_that_blurs_keeps_points_in_tiles_for_longer():
    blurred = Scene(emitter=[{"look": POINT}], camera={"aperture": 0.1})
    assert [splats(blurred, count, software=True) for count in (60_000, 300_000)] == [False, True]
