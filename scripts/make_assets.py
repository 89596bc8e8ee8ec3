"""Makes the meshes, pictures and music of the bundled effects: python scripts/make_assets.py"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image
from trimesh import Trimesh

from assets import meshes, music, pictures

FOLDER = Path(__file__).parents[1] / "assets" / "scenes"

MESHES: dict[str, Callable[[], Trimesh]] = {
    "campfire-logs.ply": meshes.logs,
    "campfire-stones.ply": meshes.stones,
    "dust-storm-buttes.ply": meshes.buttes,
    "fountain-basin.ply": meshes.basin,
    "murmuration-downs.ply": meshes.downs,
    "murmuration-roost.ply": meshes.roost,
    "snow-hill.ply": meshes.hill,
    "snow-woods.ply": meshes.woods,
}
PICTURES: dict[str, Callable[[], Image.Image]] = {
    "dissolve-butterfly.png": pictures.butterfly,
    "evening-sky.png": partial(pictures.sky, "ffd8a8", "242630", "20170f", elevation=24),
    "night-sky.png": partial(pictures.sky, "a8c4ff", "1c2640", "0c101c", elevation=35),
    "studio.png": pictures.studio,
}


def main() -> None:
    for name, mesh in MESHES.items():
        mesh().export(FOLDER / name)
    for name, picture in PICTURES.items():
        picture().save(FOLDER / name, optimize=True)
    (FOLDER / "fountain-nozzles.ply").write_text(meshes.nozzles(), newline="\n")
    (FOLDER / "lorenz-seeds.ply").write_text(meshes.lorenz_seeds(), newline="\n")
    music.write(FOLDER / "visualiser-music.ogg")


if __name__ == "__main__":
    main()
