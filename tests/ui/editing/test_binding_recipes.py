import numpy as np
import pytest

import particles
from particles.formats.scene_file import bundled_scenes, dump_scene, scene_from_text
from particles.formats.sound import read_sound
from particles.scene.model import Scene, same_scene
from particles.ui.editing import keys, search
from particles.ui.editing.bindings import RECIPES, beat_of, with_binding, with_sound
from particles.ui.editing.templates import with_new_item
from tests.sounds import drums, tone, write_sound


@pytest.fixture
def song(tmp_path):
    return read_sound(write_sound(tmp_path / "song.wav", drums([0.5, 1.0], 1.5)))


@pytest.mark.slow
def test_a_title_bursts_on_the_beat_and_is_back_before_the_next(song):
    emitter = {"shape": "text", "text": "Hi", "scale": 3, "rate": 3000, "duration": 0.3, "lifetime": 9}
    scene = RECIPES["burst"].apply(with_sound(Scene(emitter=[emitter]), song), beat_of(song))
    with particles.Simulation(scene) as sim:
        home, burst, back = (sim.seek(time) or sim.read().position for time in (0.45, 0.62, 0.98))
    assert np.linalg.norm(burst - home, axis=1).mean() > 0.4
    assert np.linalg.norm(back - home, axis=1).mean() < 0.06


def test_an_explosion_is_fired_again(song):
    (binding,) = RECIPES["burst"].apply(Scene(emitter=[{"rate": 0, "burst": 500}]), beat_of(song)).binding
    assert (binding.target, binding.range) == ("emitter.0.burst", (0, 500))


def test_a_song_without_bass_is_listened_to_whole(song, tmp_path):
    assert "band" in beat_of(song)
    assert "band" not in beat_of(read_sound(write_sound(tmp_path / "flute.wav", tone(880, 2))))


@pytest.mark.parametrize("name", bundled_scenes())
def test_every_recipe_fits_every_bundled_scene_and_saves(name):
    scene = particles.load_scene(name)
    for recipe in RECIPES.values():
        scene = recipe.apply(scene, beat_of(None)) if recipe.offered(scene) else scene
    assert same_scene(scene_from_text(dump_scene(scene)), scene)


@pytest.mark.parametrize("values", [{}, {"source": "midi"}, {"follow": "onsets"}])
def test_whatever_can_be_animated_gets_a_range_that_moves_it(values):
    scene = Scene(emitter=[{}], force=[{"kind": "code"}, {"kind": "curl"}], collider=[{"kind": "box"}])
    paths = [entry.path for entry in search.entries_of(scene) if not entry.adds and keys.can_animate(scene, entry.path)]
    assert len(paths) > 50
    for path in paths:
        first, last = with_binding(scene, path, **values).binding[0].range
        assert first != last, path


def test_a_burst_spares_the_particles_that_nothing_would_bring_back():
    goal = {"kind": "goal", "emitters": ["dust"], "mask": {"by": "age", "curve": [[0, 0], [1, 1]]}}
    scene = RECIPES["burst"].apply(Scene(emitter=[{"name": "dust"}, {}], force=[goal]), beat_of(None))
    assert [(force.emitters, force.mask) for force in scene.force] == [(("dust",), scene.force[0].mask)] * 3


def test_a_title_that_would_die_lasts_as_long_as_the_song(song):
    title = {"shape": "text", "text": "Hi", "rate": 0, "burst": 1000, "lifetime": 0.5}
    scene = RECIPES["burst"].apply(with_sound(Scene(emitter=[title]), song), beat_of(song))
    with particles.Simulation(scene) as sim:
        assert [sim.seek(time) or len(sim.read()) for time in (0.1, 1.4)] == pytest.approx([1000, 1000], abs=40)


def test_a_logos_lasting_cloud_is_not_offered_more_births():
    scene = with_new_item(Scene(), "force", "goal")
    assert [name for name, recipe in RECIPES.items() if recipe.offered(scene)] == ["burst", "flash", "zoom"]
