"""`particles check`."""

from pathlib import Path
from typing import Annotated

import typer

from particles.errors import SceneError
from particles.scene.systems import ignored_keys


def check(
    scenes: Annotated[list[str], typer.Argument(metavar="SCENE...", help="Bundled names, .toml files or snapshots.")],
) -> None:
    """Validate scenes and the files that they name. Needs no GPU, and never compiles or runs a scene's code."""
    from particles.formats.inputs import font_notices
    from particles.formats.scene_file import is_snapshot, read_scene_file
    from particles.formats.snapshot.file import read_snapshot

    failures = []
    for source in scenes:
        try:
            file = read_snapshot(Path(source), thorough=True) if is_snapshot(source) else None
            scene = (file or read_scene_file(source, thorough=True)).scene
        except SceneError as error:
            failures.append(str(error))
        else:
            print(f"{source}: ok" + ("; it brings its own code, which needs --trust to run" * scene.needs_trust))
            for warning in ignored_keys(scene) + font_notices(scene):
                print(f"  {warning}")
    if failures:
        raise SceneError("\n".join(failures))
