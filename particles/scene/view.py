"""How a scene is seen and touched: the camera, the picture and the mouse."""

from typing import Literal

from particles.scene.params import FAR, ORIGIN, VAST, Color, Direction, File, Model, Vector, param

RendererChoice = Literal["auto", "sprites", "splat"]

WARM_WHITE = "#fff7ea"


class Camera(Model):
    """A camera that looks at a target. With yaw and pitch at 0 it stands on the target's +z side."""

    target: Vector = param(
        ORIGIN, "The point in the middle of the picture.", unit="m", limits=(-VAST, VAST), slider=(-5, 5)
    )
    distance: float = param(8.0, "From the target.", unit="m", limits=(1e-3, VAST), slider=(0.1, 100), log=True)
    yaw: float = param(0.0, "Around the vertical, towards +x.", unit="°", slider=(-180, 180))
    pitch: float = param(15.0, "Above the horizon.", unit="°", limits=(-90, 90))
    roll: float = param(0.0, "About the line of sight; it lifts the right side.", unit="°", slider=(-180, 180))
    fov: float = param(40.0, "Vertical field of view.", unit="°", limits=(1, 150), slider=(10, 100))
    orbit: float = param(0.0, "Adds to the yaw as time passes.", unit="°/s", limits=(-3600, 3600), slider=(-30, 30))
    projection: Literal["perspective", "orthographic"] = param(
        "perspective", "Orthographic draws everything at the scale that it would have at the target."
    )
    aperture: float = param(
        0.0, "The lens's diameter. At 0, all is sharp.", unit="m", limits=(0, VAST), slider=(0, 0.5), section="Lens"
    )
    focus: float = param(
        0.0,
        "The distance that is in focus. At 0, it is the target's.",
        unit="m",
        limits=(0, VAST),
        slider=(0, 30),
        section="Lens",
    )
    shutter: float = param(
        0.0, "Motion blurs over this time.", unit="s", limits=(0, 1), slider=(0, 0.05), section="Lens"
    )
    aspect: float = param(
        0.0,
        "Above 0, `fov` is for a picture of this width over height, and pictures of other shapes show the same width.",
        limits=(0, 100),
        slider=(0, 3),
        section="Lens",
    )
    file: File = param(
        None,
        "A glTF or USD file whose camera sets the place, the direction and the lens.",
        widget="file",
        section="Imported camera",
    )
    name: str = param("", "Which of the file's cameras, if it has several.", section="Imported camera")
    offset: float = param(
        0.0, "The file's time when the scene starts.", unit="s", slider=(-10, 10), section="Imported camera"
    )


class Render(Model):
    """The picture: linear light, then bloom, then the tone map."""

    renderer: RendererChoice = param("auto", "Sprites are textured quads; splat adds up points of light, much faster.")
    exposure: float = param(0.0, "Each stop doubles the light.", unit="stops", limits=(-20, 20), slider=(-5, 5))
    bloom: float = param(0.15, "Share of the light that spreads into a glow.", limits=(0, 1))
    tone_map: Literal["film", "none"] = param(
        "film", "Film rolls strong light off to white. With none, colours come out exactly as they are written."
    )
    trails: float = param(
        0.0, "Time for left-behind light to fade to a third.", unit="s", limits=(0, 60), slider=(0, 2)
    )
    background: Color = param("#020308", "Behind everything, at the top of the picture.", widget="color")
    horizon: Color | None = param(None, "The background's colour at the bottom, if it differs.", widget="color")
    light: Direction = param((0.4, 0.8, 0.45), "Towards the lamp.", slider=(-1, 1), widget="direction", section="Light")
    light_strength: float = param(1.0, "Multiplies the lamp's light.", limits=(0, FAR), slider=(0, 4), section="Light")
    light_color: Color = param(WARM_WHITE, "The lamp's colour.", widget="color", section="Light")
    environment: File = param(
        None,
        "A panorama (equirectangular) that lights the scene in place of the lamp, and shows in liquids.",
        widget="file",
        section="Light",
    )
    environment_strength: float = param(
        1.0, "Multiplies the panorama's light.", limits=(0, FAR), slider=(0, 4), section="Light"
    )
    environment_rotation: float = param(
        0.0,
        "Turns the panorama about the vertical, as yaw turns the camera.",
        unit="°",
        slider=(-180, 180),
        section="Light",
    )


class Mouse(Model):
    """The mouse pulls particles towards the line under the pointer, or pushes them away from it."""

    strength: float = param(20.0, "Its greatest acceleration.", unit="m/s²", limits=(0, FAR), slider=(0, 100))
    radius: float = param(
        0.6,
        "Distance from the line under the pointer at which it is strongest.",
        unit="m",
        limits=(1e-4, FAR),
        slider=(0.01, 10),
        log=True,
    )
