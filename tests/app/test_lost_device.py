"""A device that is lost fails in every call, those that shut it down too."""

import subprocess
import sys

import pytest

from particles.editing.drafts import recoverable_drafts

PROGRAM = """
import sys
import pyopencl as cl
import particles
from particles.app import timer
from particles.compute.kernel import Kernel
from particles.compute.runtime import Runtime
from particles.scene.edit import with_value
from particles.ui.overlay import Overlay

attended, updates, update = sys.argv[1] == "attended", 0, Overlay.update

def count_updates(overlay):
    global updates
    application = overlay._controls
    if not application._waiter.redrawing:
        updates += 1
    if updates == 3:
        application.document.edit(with_value(application.document.scene, "seed", 77), "seed")
    if updates == 5:
        context = application.player.runtime.context
        lose = lambda *_, **__: cl.Buffer(context, 1, 0)
        timer.FrameTimer._finish_oldest = Runtime.finish = lose
        if sys.argv[2] == "launch":
            Kernel.__call__ = lose
    if application.failure and not finished:
        print(application.problem, flush=True)
        finished.append(application.document.scene.seed)
    update(overlay)

finished = []
Overlay.update, Overlay.finished = count_updates, property(lambda _: bool(finished))
try:
    particles.run(particles.load_scene("nebula", settings=["count=2k"]), size=(96, 54), frames=None if attended else 50)
except particles.MachineError as error:
    sys.exit(str(error))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("run", "first_failure"), [("attended", "wait"), ("unattended", "launch")])
def test_the_edits_are_saved_and_the_user_is_told(display, monkeypatch, run, first_failure):
    monkeypatch.setenv("DISPLAY", display)
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM, run, first_failure], capture_output=True, text=True, timeout=300
    )
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    assert "its driver was reset" in result.stderr
    assert "recovery draft" in result.stderr
    assert ("The scene has stopped" in result.stdout) == (run == "attended")
    assert ["seed = 77" in draft.text for draft in recoverable_drafts()] == [True]
