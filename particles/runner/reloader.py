"""Keeping the running scene in step with the edited one, without ever holding up a frame for the compiler."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import zip_longest
from operator import call
from typing import Any

import pyopencl as cl

from particles.errors import ParticlesError, SceneError
from particles.render.preparation import precompile_drawing
from particles.render.renderer import prepare_drawing
from particles.runner.runner import Runner
from particles.scene.forces import Code
from particles.scene.model import Scene
from particles.scene.systems import looks_of
from particles.solvers.base import Saved
from particles.solvers.engine import Engine
from particles.solvers.prepared import Prepared


class HotReloader:
    """Numbers apply at once. Structure is prepared on another thread, while the last good scene runs on.

    Changing the engine may lay out new particles, which takes long, so each change goes through `wait_for`.
    """

    def __init__(
        self,
        runner: Runner,
        scene: Scene,
        on_restart: Callable[[], None],
        wait_for: Callable[[Callable[[], Any]], Any] = call,
    ) -> None:
        self._on_restart, self._wait_for = on_restart, wait_for
        self.problem = ""  # why the scene that was last asked for isn't the one running
        self._runner = runner
        self._wanted = self._tried = scene
        self._reread = self._restart = False
        self._saved: Saved | None = None  # where the coming restart begins, if not at time 0
        self._broken: object = None  # the structure that last failed to build
        self._worker = ThreadPoolExecutor(1, "prepare")
        self._pending: Future[Prepared] | None = None
        self._precompiling: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return self._pending is not None or self._runner.engine.warming_up

    @property
    def precompiling(self) -> bool:
        return self._precompiling is not None and not self._precompiling.done()

    def want(self, scene: Scene, *, reread: bool = False, restart: bool = False, saved: Saved | None = None) -> None:
        """`reread` says that files have changed; `restart`, that this scene starts afresh, or from `saved`."""
        self._wanted = scene
        self._reread |= reread or restart
        self._restart |= restart
        if restart:
            self._saved = saved

    def follow(self) -> bool:
        """Call this once a frame. Returns whether the running scene, or the problem with it, changed."""
        if self._pending is None and self._wanted is self._tried and not self._reread:
            return False
        try:
            changed = self._finish() if self._pending else self._begin()
        except (ParticlesError, cl.Error) as error:
            self.problem = str(error)
            self._broken = _structure_of(self._tried) if isinstance(error, SceneError) else None
            return True
        if changed and self._broken is None:
            self.problem = ""
        return changed

    def apply_now(self, scene: Scene) -> bool:
        """Run `scene` at once, compiler or not, unless an earlier edit is still on its way or has failed."""
        if self._pending or self._reread or self.problem:
            return False
        self._runner.edit(scene)
        self._wanted = self._tried = scene
        return True

    def precompile(self) -> None:
        """Have the first scene's rarely used kernels compiled before a slider needs them."""
        self._worker.submit(self._precompile, self._runner.engine.prepared)
        self._precompiling = self._worker.submit(precompile_drawing, self._runner.runtime)

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        self._pending = None

    def _begin(self) -> bool:
        scene = self._tried = self._wanted
        slow, self._reread = self._reread or self._restart, False
        engine = self._runner.engine
        if not slow and self._broken == _structure_of(scene):  # it would only fail again, but its numbers can apply
            return self._tune(_with_code_of(engine.scene, scene))
        self._broken = None
        if not slow and _looks_of(scene) == _looks_of(engine.scene) and self._tune(scene):
            return True
        self._pending = self._worker.submit(self._prepare, scene)
        return False

    def _tune(self, scene: Scene) -> bool:
        return bool(self._wait_for(lambda: self._runner.tune(scene, gradually=True)))

    def _prepare(self, scene: Scene) -> Prepared:
        prepared = self._runner.prepare(scene)
        self._precompile(prepared)
        return prepared

    def _precompile(self, prepared: Prepared) -> None:
        Engine.precompile(prepared)
        prepare_drawing(self._runner.runtime, prepared.scene)

    def _finish(self) -> bool:
        assert self._pending
        if not self._pending.done():
            return False
        future, self._pending = self._pending, None
        if self._restart and self._reread:  # yet another scene was opened meanwhile
            return False
        if self._restart:
            prepared, saved, self._saved = future.result(), self._saved, None
            self._wait_for(lambda: self._runner.engine.restart(prepared, saved, gradually=True))
            self._on_restart()
            self._restart = False
        else:
            self._wait_for(lambda: self._runner.engine.adopt(future.result(), gradually=True))
        return True


def _structure_of(scene: Scene) -> object:
    return Engine.structure(scene), _looks_of(scene)


def _looks_of(scene: Scene) -> object:
    """What decides the renderer's programs and pictures."""
    return scene.render.environment, [
        (look.shape, look.blend, look.lit, look.is_driven, look.ribbon > 0, look.distortion > 0, look.files)
        for look in looks_of(scene)
    ]


def _with_code_of(running: Scene, scene: Scene) -> Scene:
    """`scene`, with the code that last compiled."""
    forces = [
        new.model_copy(update={"code": old.code, "file": old.file})
        if isinstance(new, Code) and isinstance(old, Code)
        else new
        for new, old in zip_longest(scene.force, running.force[: len(scene.force)])
    ]
    return scene.model_copy(update={"force": tuple(forces)})
