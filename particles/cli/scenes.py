"""`particles scenes`."""


def scenes() -> None:
    """List the bundled scenes: name, solver and description."""
    from particles.formats.load import load_scene
    from particles.formats.scene_file import bundled_scenes

    listed = {name: load_scene(name) for name in bundled_scenes()}
    width = max(map(len, listed), default=0)
    for name, scene in listed.items():
        print(f"{name:<{width}}  {scene.solver:<8}  {scene.description}".rstrip())
