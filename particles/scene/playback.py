"""How a glTF file's animation plays."""

from pathlib import Path

from particles.scene.params import Model, param

ANIMATED_SUFFIXES = (".gltf", ".glb")


class Playback(Model):
    """How a glTF file's animation plays. The clip's time is offset + speed × the scene's time."""

    play: bool = param(True, "Play the file's animation, if it has any.")
    clip: str = param("", "The animation's name, or its number from 0; by default, the first.")
    speed: float = param(1.0, "Multiplies the clip's own pace.", limits=(-100, 100), slider=(0, 3))
    offset: float = param(0.0, "The clip's time when the scene starts.", unit="s", slider=(-10, 10))
    loop: bool = param(True, "Repeat the clip, or hold its last pose.")

    def plays(self, file: Path | None) -> bool:
        return self.play and file is not None and file.suffix.lower() in ANIMATED_SUFFIXES

    def progress(self, time: float, duration: float) -> float:
        """Return how much of a clip has played, as a share that wraps if it loops, and otherwise runs on."""
        share = (self.offset + self.speed * time) / duration
        return share % 1 if self.loop else share
