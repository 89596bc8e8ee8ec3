"""Whole pictures against references. REGENERATE_PICTURES=1 draws those anew: look at them before committing."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.oclgrind import run_under_oclgrind
from tests.render.gallery import GALLERY

REFERENCES = Path(__file__).parent / "references"


@pytest.mark.parametrize("scene", GALLERY)
def test_the_picture_matches_its_reference(studio, tmp_path, scene):
    studio.start((240, 160))
    picture, path = Image.fromarray(scene(studio, tmp_path)[..., :3]), REFERENCES / f"{scene.__name__}.png"
    if os.environ.get("REGENERATE_PICTURES"):
        picture.save(path, optimize=True)
    # Drivers differ at edges, so blocks of 4 × 4 pixels are compared.
    with Image.open(path) as reference:
        errors = np.abs(np.subtract(picture.reduce(4), reference.reduce(4), dtype=float))
    assert errors.mean() < 1.0
    assert np.percentile(errors, 99) < 12


@pytest.mark.slow
@pytest.mark.parametrize("is_cpu", [True, False])
def test_the_kernels_are_clean_under_oclgrind(is_cpu):
    source = f"from tests.render.without_opengl import run_every_kernel; run_every_kernel({is_cpu})"
    assert run_under_oclgrind(source) == ""
