"""`particles scenes`."""


def scenes() -> None:
    """List the bundled scenes: name, main solver and description."""
    from particles.formats.load import load_scene
    from particles.formats.scene_file import bundled_scenes
    from particles.scene.solvers import SOLVERS
    from particles.scene.systems import running_solvers

    listed = {name: load_scene(name) for name in bundled_scenes()}
    width = max(map(len, listed), default=0)
    for name, scene in listed.items():
        solver = min(running_solvers(scene), key=list(SOLVERS).index)  # effects come last
        print(f"{name:<{width}}  {solver:<8}  {scene.description}".rstrip())
