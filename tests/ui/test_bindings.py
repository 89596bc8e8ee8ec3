import pytest

from particles.editing.document import Document
from particles.scene.edit import with_values
from particles.scene.model import Scene
from particles.ui.editing.bindings import RECIPES, beat_of
from tests.sounds import drums, write_sound
from tests.ui.test_monkey import play


@pytest.fixture
def song(tmp_path):
    return write_sound(tmp_path / "song.flac", drums([0.25, 0.75], 1.5))


@pytest.fixture
def user(app, sit_down):
    app.document = Document(Scene(emitter=[{"shape": "text", "text": "Hi"}]).with_trust())
    return sit_down()


def test_a_dropped_song_and_one_click_make_a_title_burst_on_the_beat(user, app, song):
    app.time = 9.0
    user.window.dropped.append(song)
    user.wait(lambda: app.document.scene.timeline.sound == song)
    assert (app.document.scene.timeline.end, app.time) == (1.5, 0)
    user.click("recipe burst")
    scene = app.document.scene
    assert [force.kind for force in scene.force] == ["spring", "curl", "attractor"]
    assert [track.value_at(0.27) != track.value_at(0.2) == 0 for track in app.inputs.tracks] == [True, True]

    user.drag(user.point("spectrum", across=0.5), 60)
    low, high = app.document.scene.binding[1].band
    assert 600 < low < 900 < 2000 < high < 4000
    user.fill("binding.1.range.1", "-5")
    assert app.document.scene.binding[1].range == (0, -5)


def test_a_damaged_song_is_named_and_changes_nothing(user, app, write):
    scene = app.document.scene
    user.window.dropped.append(write("song.mp3", "no sound"))
    user.wait(lambda: user.sees("song.mp3: is damaged"))
    assert app.document.scene is scene


def test_a_right_click_learns_a_control_for_one_component(user, app, midi):
    user.click("emitter.0.position.1", button=3)
    assert not midi.is_open
    user.click("learn midi")
    assert user.sees("Touch a MIDI control")
    midi.send(0xB0, 74, 1)
    app.inputs.live.poll(app.document.scene)
    (binding,) = app.document.scene.binding
    assert (binding.target, binding.source, binding.number) == ("emitter.0.position.1", "midi", 74)
    user.click("midi switch")
    assert not midi.is_open
    assert user.sees("MIDI is off")


def test_a_bound_number_shows_a_meter_that_leads_to_its_binding(user, app, song):
    app.document.edit(with_values(app.document.scene, timeline={"sound": song}), "Sound")
    user.click("emitter.0.burst", button=3)
    user.click("bind beat", "emitter tab", "emitter.0.burst meter")
    user.fill("binding.0.range.1", "77")
    assert app.inputs.tracks[0].keys.bursts(0, 0.5) == [(pytest.approx(0.25, abs=0.015), 77)]


def test_random_input_on_the_page_raises_nothing(user, app, song):
    bindings = [
        {"target": "emitter.0.look.color", "range": ["#000000", ["#ff0000", "#00ff00"]]},
        {"target": "emitter.0.velocity", "range": [[0, 0, 0], [1, 2, 3]], "source": "osc"},
        {"target": "emitter.0.lifetime", "range": [1, 2], "source": "microphone"},
        {"target": "emitter.0.burst", "source": "cues", "cues": [1]},
    ]
    app.document.edit(with_values(app.document.scene, timeline={"sound": song}, binding=bindings), "Bind")
    user.click("binding tab", *(f"binding.{index}" for index in range(4)))
    assert "binding.3.range.1" in user.places
    play(user, 1, 25)


def test_the_timeline_ends_with_the_song_when_that_is_moved(editor, app, song):
    app.document = Document(Scene(timeline={"sound": song, "end": 1.5}))
    editor.set("timeline.sound_start", -0.5)
    assert editor.scene.timeline.end == 1
    editor.set("timeline.end", 0.7)
    editor.set("timeline.sound_start", 0)
    assert editor.scene.timeline.end == 0.7


def test_a_later_logo_keeps_its_cloud_swirling_and_the_beat_waits_for_it(editor):
    editor.add("force", "goal")
    editor.change("Burst", lambda scene: RECIPES["burst"].apply(scene, beat_of(None)))
    editor.set("force.2.start", 5.3)
    assert [force.ages for force in editor.scene.force] == [(0, 6.9), (0, 6.9), (0, 1e6), (6.9, 1e6), (6.9, 1e6)]
