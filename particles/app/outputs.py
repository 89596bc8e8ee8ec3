"""What the overlay's buttons write: screenshots, videos and snapshots."""

import re
import time
from pathlib import Path

import moderngl

from particles.app.offscreen import Offscreen
from particles.app.stage import Stage
from particles.files import atomic_write, unused_path


def fresh_path(title: str, suffix: str) -> Path:
    """A free name in the working folder, from the scene's title and the time."""
    stem = re.sub(r"[^\w-]+", "-", title).strip("-")[:60] or "particles"
    return unused_path(Path.cwd() / f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}")


def save_framebuffer(framebuffer: moderngl.Framebuffer, size: tuple[int, int], path: Path) -> None:
    from PIL import Image

    picture = Image.frombytes("RGB", size, framebuffer.read(viewport=(0, 0, *size)), "raw", "RGB", 0, -1)
    with atomic_write(path) as draft:
        picture.save(draft, "PNG")


class Outputs:
    """Each method returns a sentence for the user."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.video_path: Path | None = None

    def save_screenshot(self, title: str) -> str:
        """The latest frame, without the overlay."""
        stage, path = self._stage, fresh_path(title, ".png")
        surface = Offscreen(stage.gl, stage.size)
        try:
            stage.renderer.draw(surface.framebuffer)
            save_framebuffer(surface.framebuffer, stage.size, path)
        finally:
            surface.close()
        return f"Saved {path}"

    def after_frame(self, framebuffer: moderngl.Framebuffer) -> None:
        """The scene is drawn, and the overlay isn't yet."""

    def close(self) -> None:
        """Finish what is being recorded."""
