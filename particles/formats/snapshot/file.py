"""Reading and writing snapshots. Whether a state fits its solver is for solvers/saved.py to say."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import PrivateAttr

from particles import __version__
from particles.errors import InputError
from particles.formats.inputs import missing_files, unreadable_files
from particles.formats.points import with_arrays_in_files
from particles.formats.readers.common import blaming
from particles.formats.scene_file import SNAPSHOT_SUFFIX, dump_scene, is_snapshot, scene_from_text
from particles.formats.snapshot import assets
from particles.formats.snapshot.container import read_tree, write_tree
from particles.formats.snapshot.tree import FORMAT, Tree, damaged
from particles.formats.toml.located import located_error
from particles.scene.model import Scene


@dataclass(frozen=True, eq=False)
class Snapshot:
    path: Path
    scene: Scene
    state: Tree  # what `Engine.save` returned, unless someone has changed it
    format: int = FORMAT  # of the file, which says how `state` is laid out

    @property
    def saved(self) -> Tree:
        """The state for an engine to start from. The entry "snapshot" tells the engine to validate it."""
        return {**self.state, "snapshot": self}

    def as_scene(self) -> Scene:
        """Return the scene with this snapshot attached, as `load_scene` gives it."""
        scene = _ResumedScene.model_construct(**dict(self.scene)).with_trust(self.scene.trusted)
        scene._snapshot = self
        return scene


class _ResumedScene(Scene):
    _snapshot: Snapshot | None = PrivateAttr(None)


def split(scene: Scene) -> tuple[Scene, Tree | None]:
    """Separate what `load_scene` returned into a plain scene and the state, if any, to start from."""
    if not isinstance(scene, _ResumedScene):
        return scene, None
    plain = Scene.model_construct(**dict(scene)).with_trust(scene.trusted)
    return plain, scene._snapshot.saved if scene._snapshot else None


def write_snapshot(path: Path, scene: Scene, state: Tree) -> None:
    if not is_snapshot(path):
        raise InputError(f"{path}: a snapshot is known by its suffix. End its name with {SNAPSHOT_SUFFIX}.")
    with TemporaryDirectory() as folder:
        packed, files = assets.pack(with_arrays_in_files(scene, Path(folder)))
    write_tree(
        path, {"writer": f"particles {__version__}", "scene": dump_scene(packed), "files": files, "state": state}
    )


def read_snapshot(path: Path, *, trust: bool = False, thorough: bool = False) -> Snapshot:
    """Read a snapshot. Its code runs only with `trust`, whoever saved it. `thorough` also reads its assets."""
    with blaming(path, "a snapshot"):
        tree: dict[str, Any] = read_tree(path)
        text, state = tree.get("scene"), tree.get("state")
        if not isinstance(text, str) or not isinstance(state, dict):
            raise damaged("its scene or its state is missing")
        folder = assets.unpack(tree.get("files"), path.stat().st_size)
        origin = f"{path}, in its scene"
        scene = scene_from_text(text, folder, origin=origin, trust=trust)
        if problems := (unreadable_files if thorough else missing_files)(scene):
            raise located_error(problems, origin, text)
    return Snapshot(path, scene, state, tree["format"])
