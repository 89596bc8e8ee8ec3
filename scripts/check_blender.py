"""Opens our USD, OpenVDB and camera files in Blender, and checks that everything stands where ours does.

    python scripts/check_blender.py [--blender PROGRAM] [--keep FOLDER]

PROGRAM is Blender 4.5 or newer, or a Python 3.11 that has it from PyPI, in an environment of its own:
`pip install "bpy==4.5.*"`. PyPI's 5.0.1 renders no volumes at all, so the gas fails there.

Both programs render the same frame of each scene, and their outlines are compared. `--keep` leaves the files, and
overlay.png, in which what only we cover is orange and what only Blender covers is blue. A failed check gives status 1.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import particles
from particles.formats.cameras.file import read_camera
from particles.render.camera import View
from particles.scene.animation import Animation
from particles.scene.model import Scene
from particles.scene.view import Camera

ROOT = Path(__file__).parents[1]
SIZE, FPS, STEPS_A_FRAME, FRAME = (480, 270), 30, 2, 15
POINTS = [[0, 0, 0], [1, 0.5, -1], [-0.7, 1.2, 0.4]]
EXTINCTION, VOXEL = 12.0, 0.05

CAMERA = {"target": [0.1, 0.8, 0], "distance": 4.5, "yaw": 20, "pitch": 20, "orbit": 30, "roll": 12}
ZOOM = [{"target": "camera.fov", "times": [0, 1], "values": [45, 25]}]
BURST = {"name": "burst", "rate": 0, "burst": 25, "lifetime": 9, "velocity": [0.6, 2, -0.3], "scatter": 1.5}
TAP = {"file": ROOT / "assets/scenes/pour-tap.ply"}
SCENES: dict[str, dict[str, Any]] = {
    "points": {"emitter": [BURST | {"look": {"shape": "sphere", "size": 0.25, "size_variation": 0.5}}]},
    "instances": {
        "emitter": [BURST | {"burst": 8, "look": {"shape": "mesh", "size": 0.8, "mesh": TAP["file"]}}],
        "collider": [{"kind": "box", "position": [-1.4, 1, 0], "size": [0.3, 0.6, 1], "rotation": [20, 30, 40]}],
    },
    "rocks": {"emitter": [BURST | {"look": {"shape": "mesh", "size": 0.35, "spin": [100, 300]}}]},
    "liquid": {
        "solver": "fluid",
        "fluid": {"spacing": 0.06},
        "group": [{"shape": "box", "position": [0, 0.6, 0], "size": [1.2, 0.7, 0.5], "velocity": [0.8, 0.5, 0]}],
        "look": {"shape": "sphere", "size": 0.06},  # since our own liquid is see-through
    },
    "gas": {
        "solver": "gas",
        "gas": {"min": [-1, 0, -0.6], "max": [1.4, 2, 1], "resolution": round(2.4 / VOXEL), "walls": "closed"}
        | {"look": {"density": EXTINCTION, "flame_density": 0, "brightness": 0}},
        "emitter": [{"shape": "sphere", "position": [-0.4, 0.4, 0.2], "radius": 0.3, "velocity": [1.5, 0.5, 0]}],
    },
}
SCENES["instances"]["collider"][0]["visible"] = True
SCENES["gas"]["emitter"][0] |= {"smoke": 6, "heat": 300, "fuel": 0}
# The least overlap of the outlines, and the most pixels between their centres. A liquid's smooth surface is
# compared with the bumpy heap of its particles.
LIMITS = {"liquid": (0.9, 2.0)}
USUAL_LIMITS = (0.93, 0.5)

Finding = tuple[str, bool]


class Comparison:
    """Writes our files, and lists Blender's jobs, each with the function that judges its answer."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jobs: dict[str, tuple[str, dict[str, Any]]] = {}
        self.judges: dict[str, Callable[[Any], Iterator[Finding]]] = {}
        self.overlays: list[Any] = []

    def add_scene(self, name: str) -> None:
        scene, steps = scene_of(name), FRAME * STEPS_A_FRAME
        with particles.Simulation(scene) as sim:
            sim.step(steps)
            ours, state = np.asarray(sim.render(SIZE, transparent=True))[..., 3] / 255, sim.read()
            if name == "gas":
                self._add_volume(sim, ours)
        liquid: Any = "surface" if name == "liquid" else None
        for up in ("y", "z"):
            # It begins after the first frames and goes on past ours, so that a wrong frame would show.
            path = self.folder / f"{name}-{up}.usdc"
            particles.export(scene, path, start=0.4, seconds=0.2, fps=FPS, up=up, size=SIZE, liquid=liquid)
            self._add_render(f"{name}, USD with {up} up", [path], ours, state if name in ("points", "liquid") else None)

    def add_cameras(self) -> None:
        frames, scene = list(range(1, 25)), scene_of("points")
        path = self.folder / "camera.usda"
        particles.export(scene, write_camera=path, seconds=1, fps=FPS, size=SIZE)
        particles.export(scene, write_camera=path.with_suffix(".glb"), seconds=1, fps=FPS, size=SIZE)
        cameras = [Animation(scene, scene.keyframe).at(frame / FPS).camera for frame in frames]

        def compare(cameras: list[Camera], theirs: Any, what: str) -> Finding:
            ours = [pixels(View.of(camera, frame / FPS, SIZE)) for camera, frame in zip(cameras, frames, strict=True)]
            error = np.abs(np.subtract(ours, theirs)).max()
            return f"{what}points lie within {error:.4f} px over {len(frames)} frames", error < 0.05

        def judge_shot(theirs: Any) -> Iterator[Finding]:
            for suffix in (".glb", ".usdc"):
                track = read_camera(self.folder / f"shot{suffix}")
                yield compare([track.applied(Camera(), frame / FPS) for frame in frames], theirs, f"as {suffix}, ")

        for suffix in (".usda", ".glb"):
            keys = {"files": [str(path.with_suffix(suffix))], "frames": frames, "points": POINTS}
            self.jobs[name := f"our camera as {suffix}"] = "project", keys
            self.judges[name] = lambda theirs: iter([compare(cameras, theirs, "")])
        self.jobs["Blender's camera"] = "shoot", {"stem": str(self.folder / "shot"), "frames": frames, "points": POINTS}
        self.judges["Blender's camera"] = judge_shot

    def _add_render(self, name: str, files: list[Path], ours: Any, state: Any = None) -> None:
        picture = str(self.folder / f"blender-{len(self.jobs)}.png")
        keys = {"files": list(map(str, files)), "frame": FRAME, "picture": picture, "extinction": EXTINCTION}
        keys["voxel"] = VOXEL
        least, most = LIMITS.get(name.partition(",")[0], USUAL_LIMITS)

        def judge(found: Any) -> Iterator[Finding]:
            theirs = np.asarray(Image.open(picture))[..., 3] / 255
            self.overlays.append(np.stack([ours, (ours + theirs) / 2, theirs], axis=-1))
            overlap = np.minimum(ours, theirs).sum() / np.maximum(ours, theirs).sum()
            apart = float(np.linalg.norm(centre_of(ours) - centre_of(theirs)))
            yield f"outlines overlap by {overlap:.1%}, {apart:.2f} px apart", overlap > least and apart < most
            if state:
                (theirs,) = found.values()
                velocity = np.array(theirs["velocity"])[:, (0, 2, 1)] * (1, 1, -1)
                error = np.abs(velocity - (state.velocity if theirs["id"] else state.velocity.mean(axis=0))).max()
                yield f"velocities are within {error:.1g} m/s", error < (1e-5 if theirs["id"] else 0.05)
                if theirs["id"]:
                    yield f"{len(state)} ids are the same", theirs["id"] == state.id.tolist()

        self.jobs[name], self.judges[name] = ("render", keys), judge

    def _add_volume(self, sim: particles.Simulation, ours: Any) -> None:
        gas, path, arrays = sim.read_volume(), self.folder / "gas.vdb", str(self.folder / "grids.npz")
        particles.export(sim, path)
        particles.export(
            sim, upright := path.with_stem("gas-z"), up="z", write_camera=path.with_suffix(".usda"), size=SIZE
        )
        self._add_render("gas, VDB with z up", [upright, path.with_suffix(".usda")], ours)

        def judge(answer: Any) -> Iterator[Finding]:
            version = ".".join(map(str, answer["version"]))
            with np.load(arrays) as grids:
                for name in ("density", "temperature", "velocity"):
                    error = np.abs(grids[name].swapaxes(0, 2) - (values := getattr(gas, name))).max()
                    yield f"{version} reads {name}, up to {values.max():.3g}, within {error:.1g}", error <= 1e-6
            centres = np.array([gas.min, gas.max]) + np.array([[0.5], [-0.5]]) * gas.cell
            yield "its voxels lie at our cells' centres", np.allclose(answer["corners"], centres)

        self.jobs["OpenVDB"] = "read_grids", {"file": str(path), "shape": gas.density.shape[::-1], "arrays": arrays}
        self.judges["OpenVDB"] = judge


def scene_of(name: str) -> Scene:
    return particles.make_scene(SCENES[name] | {"camera": CAMERA, "keyframe": ZOOM, "render": {"bloom": 0}})


def pixels(view: View) -> Any:
    x, y, depth = np.array(view.rows) @ np.c_[POINTS, np.ones(len(POINTS))].T
    return np.stack([x, y], axis=1) * view.focal / depth[:, None]


def centre_of(cover: Any) -> Any:
    return (np.indices(cover.shape) * cover).sum(axis=(1, 2)) / cover.sum()


def check(blender: str, folder: Path, names: list[str]) -> bool:
    comparison = Comparison(folder)
    for name in names:
        print(f"Writing {name}...", file=sys.stderr)
        comparison.add_cameras() if name == "cameras" else comparison.add_scene(name)
    (folder / "jobs.json").write_text(json.dumps({"size": SIZE, "fps": FPS, "jobs": comparison.jobs}), "utf-8")
    flags = [] if Path(blender).name.startswith("python") else ["-b", "--python-exit-code", "1", "--python"]
    command = [blender, *flags, str(ROOT / "scripts/blender_jobs.py"), "--", str(folder)]
    if (run := subprocess.run(command, capture_output=True, text=True, errors="replace")).returncode:
        sys.exit(f"Blender failed:\n{run.stdout[-2000:]}{run.stderr[-2000:]}")
    answers = json.loads((folder / "answers.json").read_text("utf-8"))
    print(f"Blender {answers['version']}")
    findings = [(name, *finding) for name, judge in comparison.judges.items() for finding in judge(answers[name])]
    for name, words, passed in findings:
        print(f"{'ok    ' if passed else 'FAILED'} {name}: {words}")
    if comparison.overlays:
        Image.fromarray((np.vstack(comparison.overlays) * 255).astype(np.uint8)).save(folder / "overlay.png")
    return all(passed for *_, passed in findings)


def main() -> None:
    everything = [*SCENES, "cameras"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--blender", default="blender", metavar="PROGRAM")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=everything, default=everything)
    flags = parser.parse_args()
    if not (blender := shutil.which(flags.blender)):
        sys.exit(f"There is no program '{flags.blender}'. Name Blender, or a Python that has bpy, with --blender.")
    with tempfile.TemporaryDirectory() as temporary:
        (folder := (flags.keep or Path(temporary)).resolve()).mkdir(parents=True, exist_ok=True)
        sys.exit(not check(blender, folder, flags.only))


if __name__ == "__main__":
    main()
