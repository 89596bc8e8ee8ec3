"""Opens what `particles render` writes in programs that we didn't write: OpenImageIO, FFmpeg and Godot 3.

    apt install openimageio-tools ffmpeg godot3 xvfb
    xvfb-run python scripts/check_pictures.py [FOLDER]

It prints what each program found, and exits with status 1 if anything is wrong or a program is missing. The files
stay in FOLDER, if one is given.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import particles

ROOT = Path(__file__).parent.parent
SIDE = 128

Finding = tuple[bool, str]  # whether it is right, and what was found

# A half-clear disc, 3 m from the camera and moving right at 1.5 m/s, and a glow of brightness 6. A metre at the disc's
# depth is a third of the picture.
_DISC = {"shape": "disc", "blend": "alpha", "size": 1, "color": "#20c04080"}
_GLOW = {"shape": "disc", "size": 1, "color": "#ff8020", "brightness": 6}
KNOWN = {
    "emitter": [
        {"rate": 0, "burst": 1, "position": (-0.75, 0, 1), "velocity": (1.5, 0, 0), "look": _DISC},
        {"rate": 0, "burst": 1, "position": (1, 0, 0), "look": _GLOW},
    ],
    "camera": {"distance": 4, "pitch": 0, "fov": 53.130102},
    "render": {"bloom": 0, "background": "#203860"},
}
_SPOTS = (64, 32), (64, 96), (8, 8)  # the rows and columns of the disc, the glow and the background


def run(*command: object) -> bytes:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, timeout=600).stdout


def linear(levels: Any) -> NDArray[Any]:
    shares: NDArray[np.float64] = np.asarray(levels) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def render(path: Path, scene: Any = None, **flags: Any) -> Path:
    return particles.render_to_file(scene or particles.make_scene(KNOWN), path, size=(SIDE, SIDE), **flags)[0]


def check_openimageio(folder: Path) -> Iterator[Finding]:
    path = render(folder / "known.exr", fps=24, passes="all")
    names = re.findall(r"([\w.]+) \((half|float)\)", run("oiiotool", "--info", "-v", path).decode())
    yield len(names) == 13, "EXR channels: " + ", ".join(f"{name} ({kind})" for name, kind in names)
    wanted = [
        dict(zip("RGBA", [*linear((32, 192, 64)) * 128 / 255, 128 / 255], strict=True))
        | {"Z": 3, "forward.u": 1.5 * SIDE / 3 / 24, "forward.v": 0, "N.Z": 1, "emission.G": 0},
        dict(zip("RGBA", [*linear((255, 128, 32)) * 6, 0], strict=True)) | {"Z": 4, "emission.R": 6},
    ]
    for title, spot, values in zip(("disc", "glow"), _SPOTS, wanted, strict=False):
        found = dict(zip((name for name, _ in names), _pixel(path, spot), strict=True))
        right = all(abs(found[name] - value) <= 0.003 * max(value, 1) for name, value in values.items())
        yield right, f"EXR, the {title}: " + ", ".join(f"{name} {found[name]:.3f}" for name in values)
    deep, usual = render(folder / "deep.png", bits=16), np.asarray(Image.open(render(folder / "usual.png")))
    error = max(np.abs(np.array(_pixel(deep, spot)) * 255 - usual[spot]).max() for spot in _SPOTS)
    yield b"uint16" in run("oiiotool", "--info", deep) and error < 1, f"16-bit PNG: within {error:.2f} of 8 bits"


def _pixel(path: Path, spot: tuple[int, int]) -> list[float]:
    one = path.with_name("pixel.exr")
    run("oiiotool", path, "--cut", f"1x1+{spot[1]}+{spot[0]}", "-d", "float", "-o", one)
    return list(map(float, run("oiiotool", "--dumpdata", one).decode().rpartition(":")[2].split()))


def check_ffmpeg(folder: Path) -> Iterator[Finding]:
    """Each video is decoded as its own tags say, and compared with a PNG of its first frame."""
    for name, transparent in [("a.mov", True), ("b.mov", False), ("a.mp4", False), ("a.webm", False), ("a.gif", False)]:
        fps = Fraction(25) if name.endswith(".gif") else Fraction(24000, 1001)
        path = render(folder / name, fps=fps, frames=12, transparent=transparent)
        probe = run("ffprobe", "-v", "error", "-count_frames", "-show_streams", "-show_format", "-of", "json", path)
        stream, seconds = json.loads(probe)["streams"][0], float(json.loads(probe)["format"]["duration"])
        wanted = np.asarray(Image.open(render(folder / "first.png", transparent=transparent)).convert("RGBA"), float)
        exactly = "accurate_rnd+full_chroma_int"
        raw = run(
            "ffmpeg", "-i", path, "-sws_flags", exactly, "-frames:v", 1, "-pix_fmt", "rgba", "-f", "rawvideo", "-"
        )
        pixels = np.frombuffer(raw, np.uint8).reshape(SIDE, SIDE, 4)
        error = max(np.abs(pixels[spot] - wanted[spot]).max() for spot in _SPOTS)
        right = (int(stream["nb_read_frames"]), Fraction(stream["r_frame_rate"])) == (12, fps)
        kind = " ".join(str(stream[key]) for key in ("codec_name", "profile", "pix_fmt") if key in stream)
        yield (
            right and abs(seconds - 12 / fps) < 0.001 and error <= 2 and ("yuva" in kind) == transparent,
            f"{name}: {kind}, {stream['nb_read_frames']} frames at {stream['r_frame_rate']}, {seconds:g} s, "
            f"colours within {error:g} of 255",
        )


def check_godot(folder: Path) -> Iterator[Finding]:
    """Godot plays 16 frames of the explosion template, and that is compared with a render of four times as many."""
    scene = particles.load_scene(ROOT / "assets/templates/explosion.toml")
    render(folder / "few.sheet.png", scene, frames=16, transparent=True, maps="motion")
    full = np.asarray(Image.open(render(folder / "full.sheet.png", scene, frames=64, columns=1)), float)
    shutil.copy(ROOT / "examples/godot/flipbook.gdshader", folder)
    shutil.copy(ROOT / "scripts/play_flipbook.gd", folder)
    (folder / "project.godot").write_text("config_version=4\n")
    run("godot3", "--path", folder, "--audio-driver", "Dummy", "--resolution", "64x64", "-s", "play_flipbook.gd")

    def error(way: str, quarters: list[int]) -> float:
        played = np.array([Image.open(folder / f"{way}-{quarter}.png") for quarter in quarters])
        return float(np.sqrt(np.mean((played - full.reshape(64, SIDE, SIDE, 3)[quarters]) ** 2)))

    on_frames, between = error("motion", list(range(0, 60, 4))), [quarter for quarter in range(60) if quarter % 4]
    yield on_frames < 1, f"on the sheet's frames: {on_frames:.2f} of 255 from our render (RMS)"
    motion, fade = error("motion", between), error("cross-fade", between)
    yield motion < fade, f"between them: {motion:.2f} with motion vectors, and {fade:.2f} with a cross-fade"


CHECKS: dict[tuple[str, ...], Callable[[Path], Iterator[Finding]]] = {
    ("oiiotool",): check_openimageio,
    ("ffprobe", "ffmpeg"): check_ffmpeg,
    ("godot3",): check_godot,
}


def main() -> int:
    failed = False
    with TemporaryDirectory() as temporary:
        folder = Path(sys.argv[1] if sys.argv[1:] else temporary).absolute()
        for programs, check in CHECKS.items():
            missing = [program for program in programs if not shutil.which(program)]
            for right, text in [(False, f"not checked: {missing[0]} isn't installed")] if missing else check(folder):
                print(f"{'ok  ' if right else 'FAIL'} {programs[0]}: {text}", flush=True)
                failed |= not right
    return failed


if __name__ == "__main__":
    sys.exit(main())
