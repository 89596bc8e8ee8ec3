import socket
import struct
import time
from contextlib import closing

import numpy as np
import pytest
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from particles.editing.document import Document
from particles.errors import InputError, MachineError
from particles.formats.soundtrack import driven_keys
from particles.inputs.live import LiveInputs
from particles.scene.animation import Animation
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.scene.quantities import parse_osc_address
from tests.sounds import drums, tone

RATE = {"target": "emitter.0.rate", "range": [0, 127]}
BURST = {"target": "emitter.0.burst", "follow": "onsets", "range": [0, 100]}
FRAME = 0.02


class Stage:
    """Live inputs on a scene that takes one step a frame, without a solver."""

    def __init__(self, live, *bindings):
        self.live, self.time, self.bursts = live, 0.0, []
        self.document = Document(Scene(emitter=[{"rate": 50}], binding=bindings))

    def frame(self):
        """Returns the emitter's rate."""
        scene, begin = self.document.scene, self.time
        self.time += FRAME
        animation = Animation(scene, scene.keyframe + driven_keys(scene))
        self.live.poll(scene)
        self.acts = self.live.drive(animation.tracks, begin, self.time, 1.0, paused=False)
        self.bursts += [
            burst for track in animation.tracks if track.fires for burst in track.keys.bursts(begin, self.time)
        ]
        return animation.at(self.time).emitter[0].rate


@pytest.fixture
def live():
    with closing(LiveInputs()) as inputs:
        inputs.osc_address = "127.0.0.1", 0  # any free port
        yield inputs


@pytest.fixture
def send(live):
    """Sends packets to the inputs' own port, and waits until they have all arrived."""
    live.switch("osc", True)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:

        def run(stage, *packets):
            live.latest.clear()
            for packet in (*packets, build_msg("/last", 1).dgram):
                sender.sendto(packet, live.osc_address)
            deadline = time.monotonic() + 10
            while "osc" not in live.latest or live.latest["osc"].control["address"] != "/last":
                assert time.monotonic() < deadline
                live.poll(stage.document.scene)
            return stage.frame()

        yield run


def test_a_scene_opens_nothing_by_itself(live, midi, sound_devices):
    stage = Stage(live, *(RATE | {"source": source} for source in ("osc", "midi", "microphone")))
    assert stage.frame() == 50
    assert not any([live.any_on, midi.is_open, sound_devices, stage.acts])
    assert LiveInputs().osc_address[0] == "127.0.0.1"


def test_osc_sets_bound_numbers_within_their_range_and_nothing_else(live, send):
    stage = Stage(live, RATE | {"source": "osc", "address": "/xy", "argument": 1, "input": [0, 10]})
    scene = stage.document.scene
    assert send(stage, build_msg("/emitter/0/rate", 7).dgram, build_msg("/xy", 3.0).dgram) == 50
    assert send(stage, build_msg("/xy", ["name", 1.0, b"blob", 5]).dgram) == 63.5
    assert send(stage, build_msg("/xy", [0, 1e30]).dgram) == 127
    assert send(stage, build_msg("/xy", [0, float("nan")]).dgram) == 127
    bundle = OscBundleBuilder(IMMEDIATELY)
    bundle.add_content(build_msg("/xy", [True, False]))
    assert send(stage, bundle.build().dgram) == 0
    assert stage.acts
    assert stage.document.scene is scene
    live.switch("osc", False)
    assert stage.frame() == 50


def test_damaged_osc_packets_are_dropped(live, send):
    stage, good, head = (
        Stage(live, RATE | {"source": "osc", "address": "/a"}),
        build_msg("/a", 1.0).dgram,
        b"#bundle\0" + bytes(8),
    )
    nested = good
    for _ in range(1500):
        nested = head + struct.pack(">I", len(nested)) + nested
    damaged = [b"", b"/a", b"\xff\xfe\0\0", good[:-2], good.replace(b",f", b",?"), head + struct.pack(">i", -4), nested]
    assert send(stage, *damaged) == 50


def test_an_osc_message_without_numbers_fires_a_burst(live, send):
    stage = Stage(live, BURST | {"source": "osc", "address": "/go"})
    for packet in (build_msg("/go", []), build_msg("/go", 0), build_msg("/go", 1)):
        send(stage, packet.dgram)
    assert np.round(stage.bursts, 3).tolist() == [[0, 100], [0.04, 100]]


def test_a_port_that_is_taken_is_named(live):
    live.switch("osc", True)
    other = LiveInputs()
    other.osc_address = live.osc_address
    with pytest.raises(MachineError, match=f"can't listen on 127.0.0.1:{live.osc_address[1]}"):
        other.switch("osc", True)


def test_osc_addresses():
    assert parse_osc_address("8000") == ("127.0.0.1", 8000)
    assert parse_osc_address("[::1]:8000") == ("::1", 8000)
    for text in ("", "0", "70000", ":8000", "name:8000"):
        with pytest.raises(InputError, match="isn't a place to listen"):
            parse_osc_address(text)


def test_midi_controls_notes_and_smoothing(live, midi):
    knob = RATE | {"source": "midi", "number": 7, "channel": 2, "attack": 0.2}
    stage = Stage(live, knob, BURST | {"source": "midi", "message": "note", "dynamics": 1, "range": [0, 127]})
    live.switch("midi", True)
    for message in [(0xB0, 7, 1), (0xB1, 8, 1), (0xF8,), (0x95, 36, 90), (0x85, 36, 64)]:
        midi.send(*message)
    assert stage.frame() == 50
    midi.send(0xB1, 7, 0)
    midi.send(0x95, 36, 0)
    assert stage.frame() == 0
    midi.send(0xB1, 7, 127)
    assert [stage.frame() for _ in range(12)] == pytest.approx([*np.arange(1, 11) * 12.7, 127, 127])
    assert [size for _, size in stage.bursts] == pytest.approx([90])
    live.close()
    assert not midi.is_open


def test_learning_takes_the_next_control_that_is_touched(live, midi):
    stage, learned = Stage(live), []
    midi.send(0xB0, 1, 5)  # from before
    for messages in ([(0xB3, 74, 9), (0xB3, 75, 9)], [(0x80, 35, 0), (0x99, 36, 80)]):
        live.learn("midi", learned.append)
        for message in messages:
            midi.send(*message)
        stage.frame()
    assert learned == [
        {"source": "midi", "message": "control", "channel": 4, "number": 74},
        {"source": "midi", "message": "note", "channel": 10, "number": 36, "follow": "onsets"},
    ]


def test_the_microphone_gives_levels_and_beats(live, sound_devices):
    beats = [0.3, 0.75, 1.0, 1.6]
    stage = Stage(
        live, RATE | {"source": "microphone", "band": [2000, 4000]}, BURST | {"source": "microphone", "band": [30, 200]}
    )
    live.switch("microphone", True)
    room = np.random.default_rng(0).normal(0, 0.001, 96_000)
    sound = room + drums(beats, 2, 48_000) + np.pad(tone(3000, 0.4, 0.2, 48_000), (52_800, 24_000))
    rates = []
    for period in sound.reshape(-1, 960):
        sound_devices["microphone"].push(period)
        rates.append(stage.frame())
    assert [time for time, _ in stage.bursts] == pytest.approx(beats, abs=0.03)
    assert max(rates[:50] + rates[85:]) < 6
    assert min(rates[60:72]) > 120
    sound_devices["microphone"].close()
    with pytest.raises(MachineError, match="microphone has stopped"):
        stage.frame()
    assert stage.frame() == 50


def test_a_recording_plays_back_as_it_was_performed(live, midi):
    stage = Stage(live, RATE | {"source": "midi"}, BURST | {"source": "midi", "message": "note"})
    live.switch("midi", True)
    live.recording, performed = True, []
    for frame in range(200):
        midi.send(0xB0, 1, round(63 + 63 * np.sin(frame / 20)))
        if frame in (30, 90):
            midi.send(0x90, 36, 100)
        performed.append(stage.frame())
    assert live.stop_recording(stage.document) == 2
    live.close()
    replay = Stage(live)
    replay.document = stage.document
    assert [replay.frame() for _ in performed] == pytest.approx(performed, abs=0.6)
    assert np.round(replay.bursts, 3).tolist() == np.round(stage.bursts, 3).tolist() == [[0.6, 100], [1.8, 100]]
    assert len(stage.document.scene.keyframe[0].times) < 70
    stage.document.undo()
    assert not stage.document.scene.keyframe


def test_a_second_recording_keeps_the_first_outside_its_own_time(live, midi):
    stage = Stage(live, RATE | {"source": "midi"})
    live.switch("midi", True)
    for value in (10, 20):
        live.recording = True
        midi.send(0xB0, 1, value)
        for _ in range(5):
            stage.frame()
        live.stop_recording(stage.document)
        stage.document.edit(with_value(stage.document.scene, "binding.0.muted", False), "Unmute")
    assert [keys.values for keys in stage.document.scene.keyframe] == [(10, 10, 20, 20)]
