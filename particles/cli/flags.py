"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

SceneArgument = Annotated[str, Argument(metavar="SCENE", help="A bundled scene's name, a .toml file or a .snapshot.")]
Count = Annotated[str | None, Option(metavar="N", help="About this many particles alive: 250000, 250k or 16M.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Any scene value, as in force.0.strength=2. Repeatable."),
]
Seed = Annotated[int | None, Option(metavar="N", help="The seed of the random numbers.")]
Size = Annotated[str | None, Option(metavar="WxH", help="The picture's width and height in pixels.")]
Device = Annotated[
    str | None, Option(metavar="TEXT", help="The OpenCL device whose name contains this; or set PARTICLES_DEVICE.")
]
Interop = Annotated[
    Literal["auto", "gl-sharing", "external-memory", "copy"], Option(help="How OpenCL and OpenGL share memory.")
]
Sync = Annotated[Literal["auto", "fence", "finish"], Option(help="How OpenCL and OpenGL wait for each other.")]
RenderScale = Annotated[
    str,
    Option(
        metavar="auto|SHARE",
        help="Draw the scene at this share of the size, 0.25 to 1, and enlarge it. "
        "auto lowers the scale, and then a budgeted count, to hold about 20 frames a second.",
    ),
]
RendererFlag = Annotated[
    Literal["auto", "sprites", "splat"] | None,
    Option("--renderer", help="How particles are drawn. By default, as the scene says."),
]
CameraFile = Annotated[
    Path | None, Option("--camera", metavar="FILE", help="Look through the camera in a glTF or USD file.")
]
WriteCamera = Annotated[
    Path | None, Option(metavar="FILE", help="Write the camera too, for a 3-D program: .usda, .usdc, .glb or .gltf.")
]
Trust = Annotated[
    bool, Option("--trust", help="Run the scene's own code. On a CPU device that is native code: read it first.")
]


def scene_settings(
    settings: list[str] | None,
    count: str | None = None,
    seed: int | None = None,
    renderer: str | None = None,
    camera: Path | None = None,
) -> list[str]:
    """The flags that change the scene, each as PATH=VALUE."""
    from particles.scene.quantities import parse_count

    values = {"count": None if count is None else parse_count(count), "seed": seed, "render.renderer": renderer}
    values["camera.file"] = str(camera.absolute()) if camera else None
    return [*(settings or ()), *(f"{path}={value}" for path, value in values.items() if value is not None)]
