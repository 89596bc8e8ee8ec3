"""Renders the README's moving picture, docs/pictures/showreel.webp: python scripts/make_showreel.py. Use a GPU."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
# Each scene, the second at which its clip starts, and how many it lasts.
CLIPS = (
    ("bonfire", 3.0, 1.4),
    ("explosion", 0.05, 2.0),
    ("dam-break", 0.4, 1.3),
    ("galaxies", 2.0, 1.2),
    ("logo", 1.0, 1.6),
)
SIZE, FPS, QUALITY = "800x450", 20, 62


def render(clip: tuple[str, float, float]) -> list[Image.Image]:
    name, start, seconds = clip
    with tempfile.TemporaryDirectory() as folder:
        flags = f"--start {start} --seconds {seconds} --fps {FPS} --size {SIZE} --supersample 2".split()
        command = [sys.executable, "-m", "particles", "render", name, *flags, "-o", f"{folder}/####.png"]
        subprocess.run(command, cwd=ROOT, check=True)
        return [Image.open(path).convert("RGB") for path in sorted(Path(folder).glob("*.png"))]


def main() -> None:
    with ThreadPoolExecutor() as pool:  # each thread waits for a process
        first, *rest = (frame for clip in pool.map(render, CLIPS) for frame in clip)
    path = ROOT / "docs" / "pictures" / "showreel.webp"
    first.save(path, save_all=True, append_images=rest, duration=1000 // FPS, loop=0, quality=QUALITY, method=6)


if __name__ == "__main__":
    main()
