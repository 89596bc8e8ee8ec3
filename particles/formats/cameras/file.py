"""The camera that a scene's `camera.file` names."""

from pathlib import Path

from particles.extras import require_usd
from particles.formats.cameras.gltf import read_gltf_camera
from particles.formats.readers.cache import cached
from particles.formats.readers.common import blaming, suffix_among
from particles.scene.camera_track import CameraTrack
from particles.scene.playback import ANIMATED_SUFFIXES

USD_SUFFIXES = (".usdc", ".usda", ".usd")
CAMERA_SUFFIXES = (*ANIMATED_SUFFIXES, *USD_SUFFIXES, ".usdz")


@cached
def read_camera(path: Path, name: str = "") -> CameraTrack:
    """Return the file's camera of that name, or its only one."""
    if suffix_among(path, CAMERA_SUFFIXES, "camera") in ANIMATED_SUFFIXES:
        with blaming(path, "glTF"):
            return read_gltf_camera(path, name)
    require_usd()
    from particles.formats.cameras.usd import read_usd_camera

    with blaming(path, "USD"):
        return read_usd_camera(path, name)
