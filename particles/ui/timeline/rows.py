"""The timeline's rows for a scene: each emitter and goal, and each animated value under the item that it belongs to."""

import math
from dataclasses import dataclass

from particles.scene.animation import Track
from particles.scene.forces import Goal
from particles.scene.model import Scene
from particles.scene.spans import ActiveSpan, emitter_spans, one_shot_end
from particles.scene.systems import running_emitters
from particles.ui.editing import keys

_ENDLESS_VIEW = 10.0  # seconds of the film that show at first of a scene without an end


@dataclass(frozen=True)
class Row:
    name: str  # its owner's path, or keyframe.N for a track
    title: str
    tracks: tuple[int, ...]  # whose keys it shows
    track: Track | None = None  # if it is one track's own row
    emitter: int | None = None
    span: ActiveSpan | None = None
    owner: str = ""  # the name of the row that folds it away
    muted: bool = False
    goal: int | None = None  # its index among the forces


def rows_of(scene: Scene) -> list[Row]:
    """An owner with one track, other than an emitter, needs no row of its own."""
    tracks = [Track.bind(scene, entry) for entry in scene.keyframe]
    owned: dict[str, list[int]] = {}
    for index, track in enumerate(tracks):
        depth = 2 if len(track.steps) > 1 and isinstance(track.steps[1], int) else 1
        owned.setdefault(".".join(map(str, track.steps[:depth])), []).append(index)

    def track_rows(indices: list[int], owner: str) -> list[Row]:
        rows = []
        for index in indices:
            entry, title = scene.keyframe[index], keys.item_title(scene, "keyframe", index)
            title = title.partition(" › ")[2] if owner and not entry.name else title
            rows.append(Row(f"keyframe.{index}", title, (index,), tracks[index], owner=owner, muted=entry.muted))
        return rows

    rows: list[Row] = []
    for owner, indices in owned.items():
        if not owner.startswith("emitter."):
            rows += [Row(owner, keys.describe(scene, owner), tuple(indices))] * (len(indices) > 1)
            rows += track_rows(indices, owner if len(indices) > 1 else "")
    running = running_emitters(scene)
    for index, span in enumerate(emitter_spans(scene)):
        name, title = f"emitter.{index}", keys.item_title(scene, "emitter", index)
        own = owned.get(name, [])
        rows += [
            Row(name, title, tuple(own), emitter=index, span=span, muted=index not in running),
            *track_rows(own, name),
        ]
    for index, force in enumerate(scene.force):
        if isinstance(force, Goal):
            rows.append(Row(f"goal.{index}", keys.item_title(scene, "force", index), (), muted=force.muted, goal=index))
    return rows


def length_of(scene: Scene, rows: list[Row]) -> float:
    """The time of the last thing that there is to see on the timeline."""
    spans = (row.span for row in rows if row.span and not row.muted)
    ends = [time for span in spans for time in (span.first_birth, span.last_birth) if time < math.inf]
    ends += [force.start + force.transition for force in scene.force if isinstance(force, Goal) and not force.muted]
    usual = one_shot_end(scene) or _ENDLESS_VIEW * scene.time_scale
    return max(usual, 8 * scene.step, *ends, *(entry.times[-1] for entry in scene.keyframe))
