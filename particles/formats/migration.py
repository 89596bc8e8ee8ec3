"""Scenes of earlier formats, as the present format says them."""

from typing import Any

from particles.scene.model import Scene
from particles.scene.params import Item
from particles.scene.playback import Playback
from particles.scene.solvers import SOLVERS


def from_format_1(scene: Scene) -> Scene:
    """A format 1 scene had one solver, which ignored some of what format 2 obeys. That is muted or reset.

    `scene` is the file's keys, read as if they were format 2.
    """

    def each(items: tuple[Any, ...], where: Any = lambda item: True, **values: object) -> tuple[Item, ...]:
        return tuple(item.model_copy(update=values) if where(item) else item for item in items)

    def is_animated(item: Any) -> bool:
        return (
            hasattr(item, "animation") and item.animation.plays(item.file) and "animation" not in item.model_fields_set
        )

    still = Playback(play=False)
    scene = scene.model_copy(
        update={table: each(getattr(scene, table), is_animated, animation=still) for table in ("emitter", "collider")}
    )
    if not SOLVERS[scene.solver].interacting:
        return scene.model_copy(update={"group": each(scene.group, lambda group: not group.solver, muted=True)})
    return scene.model_copy(
        update={
            "emitter": each(scene.emitter, lambda emitter: not emitter.solver, muted=True),
            "force": each(scene.force, emitters=()),
            "collider": each(scene.collider, lambda collider: collider.response == "kill", response="bounce"),
        }
    )
