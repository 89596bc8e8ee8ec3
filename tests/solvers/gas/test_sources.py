from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from particles.solvers.counts import count_of
from tests.solvers.gas.boxes import PUFF, PUFF_VOLUME, STILL, after, middle, places, total

LOGS = str(Path(__file__).parents[3] / "assets" / "scenes" / "campfire-logs.ply")
ROCKET = {"name": "rocket", "position": (-0.6, 0, 0), "rate": 0, "burst": 1, "velocity": (6, 0, 0), "spread": 0}
CARRIED = PUFF | {"parent": "rocket", "radius": 0.15}
CARRIED_VOLUME = PUFF_VOLUME / 8


@pytest.mark.parametrize("resolution", [12, 40])
@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        ({}, PUFF_VOLUME),
        ({"radius": 0.05}, PUFF_VOLUME / 216),
        ({"hollow": True, "radius": 0.6}, 4 * np.pi * 0.36 / 32),
        ({"shape": "point"}, 4 / 3 * np.pi / 32**3),
        ({"shape": "box", "size": (1, 0.5, 0.02), "rotation": (20, 30, 0)}, 0.01),
        ({"shape": "disc", "radius": 0.6, "thickness": 0.2}, np.pi * 0.36 * 0.2),
        ({"shape": "ring", "radius": 0.6, "thickness": 0.2}, np.pi**2 * 1.2 * 0.01),
        ({"shape": "line", "length": 1.2, "thickness": 0.2, "rotation": (0, 25, 35)}, np.pi * 1.2 * 0.01),
        ({"shape": "cone", "radius": 0.5, "length": 0.8}, np.pi * 0.25 * 0.8 / 3),
    ],
    ids=str,
)
def test_a_shape_feeds_its_own_volume_at_any_resolution(start, shape, volume, resolution):
    gas = after(start(gas=STILL | {"resolution": resolution}, emitter=[PUFF | shape]), 10)
    assert total(gas) == pytest.approx(volume, rel=0.15)


def test_it_feeds_between_its_times_whatever_the_steps(start):
    for substeps in (1, 3):
        engine = start(gas=STILL | {"substeps": substeps}, emitter=[PUFF | {"start": 0.04, "duration": 0.105}])
        assert total(after(engine, 2)) == 0
        assert total(after(engine, 10)) == pytest.approx(0.63 * PUFF_VOLUME, rel=0.03)


def test_prewarm_starts_it_early(start):
    assert total(start(gas=STILL, emitter=[PUFF | {"prewarm": 0.5}]).read_volume()) == pytest.approx(
        3 * PUFF_VOLUME, rel=0.03
    )


def test_it_blows_along_its_own_axes(start):
    gas = after(start(gas=STILL, emitter=[PUFF | {"velocity": (0, 2, 0), "rotation": (0, 0, -90)}]), 20)
    assert gas.velocity[12, 12, 12] == pytest.approx((2, 0, 0), abs=0.3)
    assert middle(gas)[0] > 0.15


def test_a_fast_emitter_leaves_no_gaps(start):
    dash = {"target": "emitter.0.position.0", "times": (0, 2 / 60), "values": (-0.8, 0.8)}
    line = after(start(gas=STILL, emitter=[PUFF | {"radius": 0.15}], keyframe=[dash]), 2).density[12, 12, 5:-5]
    assert line.min() > 0.8 * line.max() > 0


@pytest.mark.slow
def test_tints_keep_their_colour_and_mix(start):
    inks = [PUFF | {"position": (x, 0, 0), "palette": [color]} for x, color in ((-0.2, "#ff0000"), (0.2, "#0000ff"))]
    color = after(start(gas=STILL, emitter=inks), 10).color[12, 12]
    assert color[[7, 12, 16]] == pytest.approx(np.array([(1, 0, 0), (0.5, 0, 0.5), (0, 0, 1)]), abs=0.2)
    assert after(start(gas=STILL, emitter=[PUFF]), 1).color is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape",
    [
        {"shape": "text", "text": "Hi", "scale": 1.2},
        {"shape": "mesh", "file": LOGS},
        {"shape": "curve", "scale": 0.4, "thickness": 0.1},
    ],
    ids=lambda keys: keys["shape"],
)
def test_sampled_shapes_feed_where_their_particles_are_born(start, shape):
    born = start(emitter=[shape | {"burst": 4000, "rate": 0, "velocity": (0, 0, 0)}])
    born.step()
    coarse, fine = (after(start(gas=STILL | {"resolution": n}, emitter=[PUFF | shape]), 10) for n in (16, 48))
    assert total(coarse) == pytest.approx(total(fine), rel=0.05)
    assert middle(fine) == pytest.approx(born.read().position.mean(axis=0), abs=0.03)
    spread = np.average((places(fine) - middle(fine)).reshape(-1, 3) ** 2, axis=0, weights=fine.density.ravel())
    assert np.sqrt(spread) == pytest.approx(born.read().position.std(axis=0), abs=0.03)


@pytest.mark.slow
def test_a_picture_gives_its_colours(start, tmp_path):
    Image.fromarray(np.repeat(np.uint8([[(255, 0, 0)] * 8 + [(0, 255, 0)] * 8]), 16, axis=0)).save(
        tmp_path / "flag.png"
    )
    picture = {"shape": "picture", "file": str(tmp_path / "flag.png"), "scale": 1.5, "weight": "alpha"}
    color = after(start(gas=STILL, emitter=[PUFF | picture]), 5).color[12, 12]
    assert color[[7, 16]] == pytest.approx(np.array([(1, 0, 0), (0, 1, 0)]), abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["effects", "flock", "granular"])
def test_a_particle_of_any_solver_leaves_a_trail(start, solver):
    engine = start(gas=STILL, emitter=[ROCKET | {"solver": solver}, CARRIED | {"trigger": "trail"}])
    gas = after(engine, 10)
    end = engine.read(solver).position[0]
    assert total(gas) == pytest.approx(CARRIED_VOLUME, rel=0.2)
    assert middle(gas) == pytest.approx((end + ROCKET["position"]) / 2, abs=0.12)


@pytest.mark.slow
@pytest.mark.parametrize("parent", ["effects", "flock", "fluid", "group", "as written"])
def test_the_scenes_count_leaves_the_smoke_of_its_particles_as_it_is(start, parent):
    sparks = {"name": "rocket", "shape": "sphere", "radius": 0.2, "rate": 600, "velocity": (0.5, 0, 0)}
    sparks |= {"prewarm": 2} if parent in ("effects", "as written") else {}  # as a count does
    trails = CARRIED | {"trigger": "trail"}
    if parent == "group":
        tables = {"group": [{"name": "rocket", "solver": "flock", "shape": "sphere", "radius": 0.3, "count": 200}]}
        tables["emitter"] = [trails]
    elif parent == "as written":
        tables = {"emitter": [sparks | {"follow_count": False}, sparks | {"name": "others"}, trails]}
    else:
        tables = {"emitter": [sparks | {"solver": parent}, trails]}
    written = start(gas=STILL, **tables)
    smoke, count = total(after(written, 12)), count_of(written.scene)
    multiplied = start(gas=STILL, count=4 * count, **tables)
    assert total(after(multiplied, 12)) == pytest.approx(smoke, rel=0.1)
    assert multiplied.alive(wait=True) > 3 * written.alive(wait=True)


@pytest.mark.slow
def test_a_jet_of_liquid_leaves_one_too(start):
    engine = start(gas=STILL, emitter=[ROCKET | {"solver": "fluid"}, CARRIED | {"trigger": "trail"}])
    gas, drops = after(engine, 10), engine.read("fluid").position
    assert CARRIED_VOLUME < total(gas) <= CARRIED_VOLUME * len(drops)
    assert ROCKET["position"][0] < middle(gas)[0] < drops[:, 0].mean()


@pytest.mark.slow
@pytest.mark.parametrize("trigger", ["death", "collision"])
def test_an_event_leaves_a_seconds_worth_where_it_happens(start, trigger):
    wall = {"kind": "plane", "position": (0.3, 0, 0), "normal": (-1, 0, 0), "emitters": ["rocket"]}
    rocket = ROCKET | {"lifetime": 0.15 if trigger == "death" else 5}
    gas = after(start(gas=STILL, emitter=[rocket, CARRIED | {"trigger": trigger}], collider=[wall]), 20)
    assert total(gas) == pytest.approx(6 * CARRIED_VOLUME, rel=0.05)
    assert middle(gas) == pytest.approx((0.3, 0, 0), abs=0.05)
