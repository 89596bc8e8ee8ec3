import shutil
from pathlib import Path

import numpy as np
import pytest

import particles
from particles.editing.document import Document
from particles.editing.items import remove_item, rename_item
from particles.editing.opening import open_source
from particles.errors import SceneError
from particles.formats.soundtrack import driven_keys
from particles.scene.animation import Animation
from particles.scene.edit import with_value
from tests.sounds import drums, tone, write_sound

BEATS = [0.0, 0.4, 0.8, 1.1]


@pytest.fixture
def beat(tmp_path):
    def load(samples, *settings):
        write_sound(tmp_path / "beat.wav", samples)
        return particles.load_scene(shutil.copy(Path(__file__).parent / "beat.toml", tmp_path), settings=settings)

    return load


@pytest.fixture
def song(tmp_path):
    return write_sound(tmp_path / "song.flac", drums(BEATS, 1.5))


def count_at(sim, seconds):
    sim.seek(seconds)
    return len(sim.read().id)


def firing(song, size=100, **keys):
    binding = {"target": "emitter.0.burst", "follow": "onsets", "range": [0, size]}
    emitter = {"rate": 0, "burst": 7, "shape": "sphere", "radius": 0.5} | keys.pop("emitter", {})
    return particles.make_scene({"timeline": {"sound": song}, "emitter": [emitter], "binding": [binding]} | keys)


@pytest.mark.parametrize("step", [1 / 60, 0.25])
def test_the_bass_drives_the_births_and_nothing_else_does(beat, step):
    sound = np.concatenate([np.zeros(22_050), tone(100, 1), tone(5000, 1), tone(100, 1, 0.25)])
    with particles.Simulation(beat(sound, f"step={step}")) as sim:
        assert count_at(sim, 0.25) == 0
        assert count_at(sim, 1.75) == pytest.approx(5000, rel=0.02)
        assert count_at(sim, 2.25) == count_at(sim, 1.75)
        assert count_at(sim, 5) == pytest.approx(7500, rel=0.02)


@pytest.mark.parametrize("sound", [np.zeros(44_100), tone(5000, 1, 1), np.pad(tone(1000, 0.5001, 1), 9999)])
def test_a_file_without_bass_gives_no_births(beat, sound):
    with particles.Simulation(beat(sound)) as sim:
        assert count_at(sim, 1.5) == 0


def test_each_onset_fires_a_burst_at_its_own_moment(song):
    with particles.Simulation(firing(song)) as sim:
        sim.seek(1.5)
        born, counts = np.unique(np.round(1.5 - sim.read().age, 3), return_counts=True)
    assert born.tolist() == pytest.approx(BEATS, abs=0.012)
    assert counts.tolist() == [100] * 4


@pytest.mark.parametrize("solver", ["nbody", "flock", "granular", "fluid"])
def test_onsets_fire_bursts_in_every_solver(song, solver):
    keys = {"emitter": {"velocity": [0, 1, 0], "radius": 0.2}, "solver": solver}
    with particles.Simulation(firing(song, 40, **keys)) as sim:
        assert [count_at(sim, seconds) for seconds in (0.3, 0.7)] == [40, 80]


def test_an_emitter_ignores_onsets_outside_its_span(song):
    with particles.Simulation(firing(song, emitter={"start": 0.3, "duration": 0.6})) as sim:
        assert count_at(sim, 1.5) == 200


def test_the_sound_can_start_late_and_repeat_and_is_in_the_time_of_the_film(song):
    timeline = {"sound": song, "sound_start": 0.2, "sound_loop": True}
    with particles.Simulation(firing(song, timeline=timeline, time_scale=2, emitter={"lifetime": 9})) as sim:
        sim.seek(4.5)
        born = np.unique(np.round(4.5 - sim.read().age, 3))
    assert (born / 2).tolist() == pytest.approx([0.2, 0.6, 1.0, 1.3, 1.7, 2.1], abs=0.012)


def test_cues_fire_without_a_sound():
    binding = {"target": "emitter.0.burst", "source": "cues", "cues": [0.5, 0.25], "range": [0, 9]}
    with particles.Simulation(particles.make_scene({"emitter": [{"rate": 0}], "binding": [binding]})) as sim:
        assert [count_at(sim, seconds) for seconds in (0.2, 0.3, 0.6)] == [0, 9, 18]


def test_a_count_allows_for_the_bursts(tmp_path):
    song = write_sound(tmp_path / "even.wav", drums([0, 0.5, 1, 1.5], 2))
    with particles.Simulation(firing(song, count=2000, timeline={"sound": song, "sound_loop": True})) as sim:
        assert count_at(sim, 3.2) == pytest.approx(2000, rel=0.05)


def moving(song):
    return particles.make_scene(
        {
            "timeline": {"sound": song},
            "emitter": [{"name": "jet", "scatter": 1}, {"rate": 0, "scatter": 2}],
            "force": [{"kind": "wind"}],
            "collider": [{"kind": "sphere", "position": [0, -1, 0], "radius": 0.8}],
            "keyframe": [{"target": "emitter.jet.rate", "times": [0], "values": [1e6]}],
            "binding": [
                {"target": "emitter.jet.rate", "range": [10, 900], "release": 0.2},
                {"target": "emitter.1.burst", "follow": "onsets", "range": [0, 50]},
                {"target": "force.0.velocity", "range": [[0, 0, 0], [1, -2, 0]], "attack": 0.1},
                {"target": "collider.0.position.1", "follow": "onsets", "range": [-1, -0.5], "release": 0.3},
            ],
        }
    )


@pytest.mark.slow
def test_seeking_and_snapshots_give_the_bits_of_stepping(song, tmp_path):
    with particles.Simulation(moving(song)) as sim:
        sim.step(40)
        sim.save(tmp_path / "half.snapshot")
        sim.step(32)
        stepped = sim.read().position
        sim.seek(0.1)
        sim.seek(1.2)
        assert np.array_equal(sim.read().position, stepped)
    assert 200 < len(stepped) < 1000  # the binding has taken the keyframes' place
    song.unlink()
    with particles.Simulation(particles.load_scene(tmp_path / "half.snapshot")) as sim:
        sim.step(32)
        assert np.array_equal(sim.read().position, stepped)
    document, _ = open_source(tmp_path / "half.snapshot")
    document.save_as(tmp_path / "saved.toml")
    document.close()
    assert particles.load_scene(tmp_path / "saved.toml").timeline.sound == tmp_path / "saved-files" / "song.flac"


def test_moving_the_sound_outdates_the_checkpoints(song):
    with particles.Simulation(firing(song)) as sim:
        assert count_at(sim, 1.4) == 400
        sim.set("timeline.sound_start", 1.0)
        assert count_at(sim, 1.3) == 100


def test_the_sound_is_among_the_inputs_that_no_output_may_replace(song):
    document = Document(firing(song))
    assert song in document.inputs
    document.close()


def test_bindings_follow_their_items(song):
    scene = rename_item(moving(song), "emitter", 0, "tap")
    assert scene.binding[0].target == "emitter.tap.rate"
    assert remove_item(scene, "emitter", 0).binding[0].target == "emitter.0.burst"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": "emitter.0.rat"}, "binding.0.target: .*Did you mean 'rate'"),
        ({"target": "seed"}, "bindings can't move this"),
        ({"target": "emitter.0.rate", "range": [-5, 1]}, "range's values must be from 0"),
        ({"target": "emitter.0.position"}, "range's values must be 3 number"),
        ({"range": [0, [1, 2]]}, "range's values must be 1 number"),
        ({"band": 100}, "at least 1 Hz apart"),
        ({"source": "osc", "address": "fader"}, "must begin with a /"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(SceneError, match=message):
        particles.make_scene({"emitter": [{}], "binding": [keys]})


def test_without_its_source_a_value_stays_as_written():
    bindings = [{"target": "emitter.0.rate"}, {"target": "emitter.1.rate", "source": "midi"}]
    scene = particles.make_scene({"emitter": [{"rate": 10}, {"rate": 20}], "binding": bindings})
    with pytest.warns(particles.SimulationWarning, match="no sound to follow"), particles.Simulation(scene) as sim:
        assert count_at(sim, 1) == 30


def test_a_damaged_sound_is_refused_and_the_run_goes_on(song, tmp_path):
    (bad := tmp_path / "bad.mp3").write_text("no sound")
    with particles.Simulation(scene := firing(song)) as sim:
        with pytest.raises(SceneError, match=r"bad\.mp3: is damaged"):
            sim.set("timeline.sound", bad)
        assert count_at(sim, 0.5) == 200
    with pytest.raises(SceneError, match=r"bad\.mp3: is damaged"):
        particles.Simulation(with_value(scene, "timeline.sound", bad))


def test_colours_and_intervals_can_be_bound():
    pulse = {"source": "cues", "cues": [1], "release": 1}
    bindings = [
        pulse | {"target": "emitter.0.look.color", "range": ["#000000", "#ff0000"]},
        pulse | {"target": "emitter.0.lifetime", "range": [1, 5]},
    ]
    scene = particles.make_scene({"emitter": [{}], "binding": bindings})
    animation = Animation(scene, driven_keys(scene))
    emitters = [animation.at(time).emitter[0] for time in (0.5, 1, 1.5)]
    assert [emitter.lifetime for emitter in emitters] == [(1, 1), (5, 5), (2, 2)]
    assert [emitter.look.color[0][1][:7] for emitter in emitters[:2]] == ["#000000", "#ff0000"]


def test_without_its_source_a_parameter_of_code_keeps_its_default():
    force = {"kind": "code", "code": "// param lift = 3 [0, 9] How hard.\nacceleration.y = lift;"}
    scene = particles.make_scene({"force": [force], "binding": [{"target": "force.0.values.lift", "source": "osc"}]})
    assert Animation(scene, driven_keys(scene)).at(0).force[0].values == {"lift": 3}
