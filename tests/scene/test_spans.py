import pytest

import particles
from particles.scene.model import Scene
from particles.scene.spans import one_shot_end

BURST = {"name": "shell", "rate": 0, "burst": 20, "start": 0.5, "lifetime": [0.2, 0.4]}
FADE = {"target": "emitter.0.rate", "times": [0, 0.5], "values": [2000, 0]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "end"),
    [
        ({"emitter": [BURST]}, 0.9),
        ({"emitter": [BURST, {"parent": "shell", "burst": 3, "delay": 0.1, "lifetime": 0.3}]}, 1.3),
        ({"emitter": [BURST, {"parent": "shell", "trigger": "trail", "lifetime": 0.3}]}, 1.2),
        ({"emitter": [{"duration": 0.5, "lifetime": 0.3}, {"muted": True}]}, 0.8),
        ({"emitter": [{"lifetime": 0.3}], "keyframe": [FADE]}, 0.8),
        (
            {"emitter": [BURST | {"burst": 500, "shape": "line", "hold": {"by": "position", "range": -1, "sweep": 1}}]},
            1.9,
        ),
    ],
)
def test_a_one_shot_ends_when_its_last_particle_does(keys, end):
    scene = Scene(**keys)
    assert one_shot_end(scene) == pytest.approx(end)
    with particles.Simulation(scene) as sim:
        sim.seek(end - 0.1)
        assert len(sim.read())
        sim.seek(end + 0.02)
        assert not len(sim.read())


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"emitter": [BURST, {}]},
        {"emitter": [BURST | {"burst_interval": 1}]},
        {"emitter": [{}], "keyframe": [FADE | {"loop": True}]},
        {"emitter": [{"solver": "fluid", "duration": 1}]},
        {"emitter": [BURST], "group": [{"solver": "flock"}]},
    ],
)
def test_a_scene_that_goes_on_is_no_one_shot(keys):
    assert one_shot_end(Scene(**keys)) is None
