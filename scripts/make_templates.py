"""Render the pictures of assets/templates: `python scripts/make_templates.py [NAME...]`."""

import sys

import numpy as np
from PIL import Image

import particles
from particles.ui.editing.scene_templates import scene_templates

SIZE = (352, 220)  # twice a card's, for dense screens
MOMENTS = {"explosion": 0.33, "smoke": 5.0, "portal": 8.0, "title": 2.4, "water": 2.2}  # seconds; 2 for the others


def main() -> None:
    for template in scene_templates():
        if template.name in (sys.argv[1:] or [template.name]):
            with particles.Simulation(template.scene) as sim:
                sim.seek(MOMENTS.get(template.name, 2.0))
                picture = Image.fromarray(np.asarray(sim.render((2 * SIZE[0], 2 * SIZE[1])))).convert("RGB")
            picture.resize(SIZE, Image.Resampling.LANCZOS).save(template.picture, quality=88)


if __name__ == "__main__":
    main()
