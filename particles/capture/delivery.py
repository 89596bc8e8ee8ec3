"""A render from its flags to its files. The command line, the window's worker and Python all go through this."""

import logging
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from particles.capture.encoder_queue import Sink
from particles.capture.geometry.camera import check_camera_path, write_camera
from particles.capture.progress import JobProgress
from particles.capture.request import RenderRequest
from particles.capture.resume import finished_frames, stamp_of
from particles.capture.sequence import Sequence
from particles.render.camera import View
from particles.scene.export import SHEET
from particles.scene.model import Scene
from particles.solvers.saved import Saved

Connection = tuple[str, str, str | None]  # --interop, --sync and --device

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Delivered:
    request: RenderRequest
    sink: Sink
    wanted: range
    made: range  # all of those, unless the render was stopped. A sheet then has none

    @property
    def files(self) -> list[Path]:
        camera = self.request.write_camera
        return [*self.request.files(self.made, self.sink), *([camera] if camera and self.made else [])]

    def __str__(self) -> str:
        camera = self.request.write_camera
        return self.request.describe(self.made, self.sink) + (f"; the camera is in {camera}" if camera else "")


class Delivery:
    """Making one checks the request, without loading the drivers. No output may be one of the `inputs`."""

    def __init__(self, request: RenderRequest, scene: Scene, saved: Saved | None, inputs: Collection[Path]) -> None:
        self._request, self._scene, self._saved, self._inputs = request, scene, saved, inputs
        self._shot = request.shot_of(scene, resumed=bool(saved))
        self._stamp = stamp_of(scene, saved, self._shot) if request.numbered else ""
        self._prepare(self._stamp)
        if request.write_camera:
            check_camera_path(request.write_camera, inputs)

    def run(self, connection: Connection, progress: JobProgress) -> Delivered:
        """Render in a headless OpenGL context of its own, which is current on this thread meanwhile."""
        from particles.capture.offline import render_frames
        from particles.interop import connect
        from particles.interop.contexts import close_context, headless_context

        request = self._request
        if request.motion_blur == 1 and request.shutter != RenderRequest.shutter:
            _log.warning("--shutter does nothing without --motion-blur N.")
        views: dict[float, View] | None = {} if request.write_camera else None
        with ExitStack() as stack:
            gl = headless_context()
            stack.callback(close_context, gl)
            link = stack.enter_context(connect(gl, *connection))
            # Another device may run another count, and rounds differently, so its frames wouldn't join up.
            sink, shot = self._prepare(self._stamp and f"{self._stamp} on {link.device.name!a}"), self._shot
            if shot.kept:
                _log.warning(
                    "Resuming: %s of %s frames are there already.", f"{len(shot.kept):,}", f"{len(shot.part):,}"
                )
            made = render_frames(gl, link, self._scene, self._saved, shot, sink, progress, views)
        made = 0 if request.format == SHEET and made < len(shot.part) else made
        if request.write_camera and views and made:
            write_camera(request.write_camera, views, float(shot.fps), request.up or "y")
        return Delivered(request, sink, shot.part, shot.part[:made])

    def _prepare(self, stamp: str) -> Sink:
        request = self._request
        if request.numbered and request.resume:
            self._shot = replace(self._shot, kept=finished_frames(Sequence(request.path), self._shot.part, stamp))
        return request.sink(self._shot, self._inputs, stamp)
