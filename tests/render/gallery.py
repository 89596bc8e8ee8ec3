"""Small scenes that show every feature. Each takes a studio and a folder, and gives a picture."""

import numpy as np
from PIL import Image

from particles.solvers.drawable import HISTORY_SAMPLES, RibbonHistory

FLOOR = {"kind": "plane", "color": "#5a606c"}
ABOVE = {"target": (0, 0.5, 0), "distance": 4.5, "yaw": 25, "pitch": 20}
FIRE = ["#fff0c0", "#ff8020", "#a01840"]


def write_puffs(path):
    """A flipbook of four puffs with three to six lobes."""
    y, x = np.mgrid[-1:1:64j, -1:1:64j]
    frames = []
    for lobes in range(3, 7):
        alpha = np.clip(1 - np.hypot(x, y) / (0.8 + 0.15 * np.cos(lobes * np.arctan2(y, x))), 0, 1)
        frames.append(np.dstack([0.8 - 0.2 * y] * 3 + [alpha]))
    sheet = np.vstack([np.hstack(frames[:2]), np.hstack(frames[2:])])
    Image.fromarray((sheet * 255).round().astype(np.uint8)).save(path)
    return path


def write_torus(path):
    steps = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    lines = [
        f"v {(1 + 0.4 * np.cos(b)) * np.cos(a)} {0.4 * np.sin(b)} {(1 + 0.4 * np.cos(b)) * np.sin(a)}"
        for a in steps
        for b in steps
    ]
    for a, b in np.ndindex(32, 32):
        corners = ((a + da) % 32 * 32 + (b + db) % 32 + 1 for da, db in ((0, 0), (1, 0), (1, 1), (0, 1)))
        lines.append("f " + " ".join(map(str, corners)))
    path.write_text("\n".join(lines))
    return path


def with_history(studio, drawable, places, interval=0.1):
    """`places` has HISTORY_SAMPLES positions for each particle, the latest last."""
    samples = studio.runtime.upload(np.asarray(places, np.float32).reshape(-1, 3))
    drawable.history = RibbonHistory(samples, HISTORY_SAMPLES - 1, interval / 2, interval)
    return drawable


def sparks(studio, folder):
    random = np.random.default_rng(1)
    directions = random.normal(size=(600, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    reach = random.random(600)
    places = directions * reach[:, None] * 1.5 + (0, 0.5, 0)
    drawable = studio.drawable(places, directions, reach, color=FIRE, size=0.03, brightness=60, stretch=0.25)
    return studio.picture(drawable, camera=ABOVE, horizon="#141028")


def smoke(studio, folder):
    random = np.random.default_rng(2)
    rise = random.random(300)
    places = random.normal(size=(300, 3)) * (0.1 + 0.25 * rise[:, None]) * (1, 0, 1) + np.outer(rise, (0.4, 1.7, 0))
    puffs = studio.drawable(
        places,
        values=rise,
        color=["#706058c0", "#9098a8a0", "#9098a800"],
        size=0.6,
        blend="alpha",
        texture=write_puffs(folder / "puffs.png"),
        flipbook=(2, 2),
        angle=(0, 360),
        softness=0.3,
    )
    flames = studio.drawable(places * (1.2, 0.4, 1.2), values=rise, color=FIRE, size=0.2, brightness=3, softness=0.1)
    return studio.picture(puffs, flames, camera=ABOVE, collider=[FLOOR], background="#101828")


def colliders(studio, folder):
    random = np.random.default_rng(3)
    turn = random.random(4000) * 2 * np.pi
    places = np.stack([1.3 * np.cos(turn), 0.45 + 0 * turn, 1.3 * np.sin(turn)], 1) + random.normal(0, 0.04, (4000, 3))
    solids = [
        FLOOR,
        {"kind": "sphere", "position": (0, 0.6, 0), "radius": 0.6, "color": "#c05040"},
        {"kind": "box", "position": (-1.3, 0.35, 0.7), "size": (0.7, 0.7, 0.7), "rotation": (0, 60, 0)},
        {"kind": "mesh", "file": write_torus(folder / "torus.obj"), "position": (1.5, 0.56, 0), "scale": 0.4}
        | {"rotation": (90, 0, 0), "color": "#d0b070"},
    ]
    drawable = studio.drawable(places, color="#60b0ff", size=0.015, brightness=8)
    return studio.picture(drawable, camera=ABOVE, collider=solids, renderer="splat", background="#0c1018")


def spheres(studio, folder):
    random = np.random.default_rng(4)
    places = (np.array(list(np.ndindex(17, 9, 17))) - (8, -0.5, 8)) * 0.14
    places = places[places[:, 1] < 1.2 - np.hypot(places[:, 0], places[:, 2])]
    places += random.normal(0, 0.012, places.shape)
    drawable = studio.drawable(
        places, values=places[:, 1], color=["#2060c0", "#40c0c0", "#ffe0a0"], size=0.14, shape="sphere"
    )
    tank = {"kind": "box", "container": True, "position": (0, 0.7, 0), "size": (2.6, 1.4, 2.6), "color": "#808690"}
    return studio.picture(drawable, camera=ABOVE, collider=[tank])


def liquid(studio, folder, spacing=0.05):
    random = np.random.default_rng(5)
    places = np.mgrid[-1.2:1.2:spacing, spacing / 2 : 1.4 : spacing, -0.7:0.7:spacing].reshape(3, -1).T
    x, y, z = places.T
    level = 0.3 + 0.6 * np.exp(-5 * (x + 0.6) ** 2) + 0.05 * np.sin(7 * x + 5 * z) + 0.03 * np.sin(11 * z)
    kept = (y < level) | ((random.random(len(y)) < 0.004) & (y < level + 0.4))
    places = places[kept] + random.normal(0, 0.12 * spacing, (kept.sum(), 3))
    colors = [(0, "#1878c8"), (0.7, "#30a8e0"), (1, "#f0faff")]
    drawable = studio.drawable(places, values=places[:, 1], color=colors, size=spacing, shape="liquid")
    post = {"kind": "box", "position": (0.5, 0.45, 0), "size": (0.25, 0.9, 0.25), "color": "#e08040"}
    return studio.picture(drawable, camera=ABOVE | {"distance": 3.6}, collider=[FLOOR, post], background="#182030")


def ribbons(studio, folder):
    random = np.random.default_rng(6)
    start, radius, height = random.random((3, 40, 1))
    turn = 7 * start + np.append(np.arange(HISTORY_SAMPLES), HISTORY_SAMPLES - 0.5) * 0.09
    paths = np.stack(
        [(0.4 + radius) * np.cos(turn), height + 0.2 * np.sin(2 * turn), (0.4 + radius) * np.sin(turn)], -1
    )
    drawable = studio.drawable(
        paths[:, -1], values=radius[:, 0], color=["#ff60c0", "#40c0ff"], size=0.06, ribbon=3, brightness=3
    )
    return studio.picture(with_history(studio, drawable, paths[:, :-1]), camera=ABOVE)


def trails(studio, folder):
    start, radius = np.random.default_rng(7).random((2, 60))
    for step in range(24):
        turn = 7 * start + 0.03 * step
        places = np.stack([np.cos(turn), np.sin(turn), 0 * turn], 1) * (0.1 + 0.5 * radius[:, None])
        picture = studio.picture(
            studio.drawable(places, values=radius, color=FIRE, size=0.03, brightness=12), trails=0.2
        )
    return picture


GALLERY = [sparks, smoke, colliders, spheres, liquid, ribbons, trails]
