"""A liquid's surface as triangles. splashsurf finds it, by marching cubes and weighted smoothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from particles.capture.geometry.frame import LiquidBody
from particles.formats.readers.common import Floats

_SMOOTHING_LENGTH = 2.0  # in particle radii
_THRESHOLD = 0.55  # of the smoothed density. Here a body of liquid and a lone drop both keep about their volume
_SMOOTHING_PASSES = 4  # for each cell in a square of one spacing; a pass reaches one cell further
_REACH = 1e6  # spacings from the middle. Further out, a float32 can't tell one cell from the next


@dataclass(frozen=True)
class LiquidSurface:
    """Closed, and anticlockwise from outside. All but the faces have a row for each vertex."""

    points: Floats
    faces: NDArray[np.int32]
    normals: Floats
    velocity: Floats
    color: Floats


def surface_of(liquid: LiquidBody, detail: float) -> LiquidSurface:
    """`detail` is the number of cells from one particle to the next."""
    import pysplashsurf

    nothing = np.empty((0, 3), np.float32)
    if not (liquid.spacing and (finite := np.isfinite(liquid.position).all(axis=1)).any()):
        return LiquidSurface(nothing, np.empty((0, 3), np.int32), nothing, nothing, nothing)
    # The mesher works in spacings, about one of the particles. Moving by whole cells keeps its grid still over time.
    places = liquid.position.astype(np.float64) / liquid.spacing
    middle = np.round(np.quantile(places[finite], 0.5, axis=0, method="lower") * detail) / detail
    near = np.abs(places - middle).max(axis=1) < _REACH
    found, _ = pysplashsurf.reconstruction_pipeline(
        (places[near] - middle).astype(np.float32),
        attributes_to_interpolate={"velocity": liquid.velocity[near], "color": liquid.color[near]},
        particle_radius=0.5,
        smoothing_length=_SMOOTHING_LENGTH,
        cube_size=2 / detail,
        iso_surface_threshold=_THRESHOLD,
        mesh_smoothing_iters=round(_SMOOTHING_PASSES * detail**2),
        mesh_smoothing_weights=True,  # which spare drops and thin sheets
        compute_normals=True,
        normals_smoothing_iters=round(detail**2),
    )
    assert isinstance(found.mesh, pysplashsurf.TriMesh3d)
    return LiquidSurface(
        ((found.mesh.vertices + middle) * liquid.spacing).astype(np.float32),
        found.mesh.triangles.astype(np.int32),
        *(np.nan_to_num(found.point_attributes[name]) for name in ("normals", "velocity", "color")),
    )
