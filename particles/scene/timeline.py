"""The stretch of time that a scene is made for, and the sound that plays over it."""

from particles.scene.params import File, Model, param


class Timeline(Model):
    """The scene's length and its sound."""

    end: float | None = param(
        None,
        "Where the piece ends: the length of a video, unless one is given.",
        unit="s",
        limits=(0.001, 1e15),
        slider=(1, 600),
        log=True,
    )
    sound: File = param(
        None, "A sound file. The window plays it, videos carry it, and bindings follow it.", widget="file"
    )
    sound_start: float = param(
        0.0,
        "When the sound begins, in seconds of the film. Below 0, that much of it is skipped.",
        unit="s",
        slider=(-60, 60),
    )
    sound_loop: bool = param(False, "Repeat the sound without end.")
