"""Renders docs/pictures/NAME.jpg for the bundled scenes: python scripts/make_gallery.py [NAME[=COUNT]...]

Without a count, a scene runs at the one that its budget gives this device. A CPU's is too coarse for the manual, so
there name one, as in snow=1M.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
SCENES = sorted(path.stem for path in (ROOT / "assets" / "scenes").glob("*.toml"))

SIZE = (1280, 720)
OVERSAMPLING = 1.5
MOST_BYTES = 2_450_000 // len(SCENES)  # for each picture

# An effect starts in its steady state. These scenes take some seconds to reach their best.
MOMENTS = {
    "bonfire": 0.7,
    "dam-break": 1.0,
    "debris": 4.7,
    "dust-storm": 20.0,
    "explosion": 0.8,
    "fireworks": 7.0,
    "galaxies": 2.7,
    "hourglass": 5.0,
    "ink": 2.6,
    "logo": 3.4,
    "murmuration": 3.5,
    "nebula": 14.0,
    "pour": 2.9,
    "smoke-ring": 1.9,
    "visualiser": 4.83,
    "waterfall": 8.0,
    "wave-tank": 5.0,
}


def jpeg(picture: Image.Image) -> bytes:
    """At the best quality that fits. Full colour resolution keeps thin red and blue lines."""
    for quality in range(92, 0, -2):
        data = BytesIO()
        picture.save(data, "JPEG", quality=quality, subsampling=0 if quality > 70 else 2, progressive=True)
        if data.tell() <= MOST_BYTES:
            break
    return data.getvalue()


def render(request: str, folder: Path) -> bool:
    name, _, count = request.partition("=")
    with tempfile.TemporaryDirectory() as scratch:
        screenshot, size = Path(scratch) / "frame.png", "x".join(str(round(side * OVERSAMPLING)) for side in SIZE)
        flags = ["--start", str(MOMENTS.get(name, 0)), "--size", size, "--output", str(screenshot)]
        flags += ["--count", count] if count else []
        if subprocess.run([sys.executable, "-m", "particles", "render", name, *flags], cwd=ROOT).returncode:
            print(f"{name}: failed", file=sys.stderr)
            return False
        with Image.open(screenshot) as picture:
            written = (folder / f"{name}.jpg").write_bytes(
                jpeg(picture.convert("RGB").resize(SIZE, Image.Resampling.LANCZOS))
            )
    print(f"{name}: {written // 1000} kB")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME[=COUNT]", default=SCENES, help="by default, every scene")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "pictures", help="the folder to write to")
    parser.add_argument("--jobs", type=int, default=max((os.cpu_count() or 1) // 2, 1), help="scenes at a time")
    arguments = parser.parse_args()
    if unknown := {request.partition("=")[0] for request in arguments.names} - set(SCENES):
        parser.error(f"no scene is called {min(unknown)}; choose from {', '.join(SCENES)}")
    arguments.output.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:  # each thread waits for a process
        rendered = list(pool.map(partial(render, folder=arguments.output), arguments.names))
    sys.exit(not all(rendered))


if __name__ == "__main__":
    main()
