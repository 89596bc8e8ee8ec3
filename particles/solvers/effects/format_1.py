"""An effect's state in a snapshot of format 1, which held each ring's arrays as the kernels saw them."""

from typing import Any

import numpy as np

from particles.solvers.drawable import HISTORY_SAMPLES
from particles.solvers.saved import Saved, part, table, within


def from_format_1(saved: Saved) -> Saved:
    emitters = {}
    for index, source in part(saved, "sources", {}).items():
        with within(f"sources.{index}"):
            emitters[index] = _emitter(source)
    return {"time": saved.get("time"), "world": {"phases": saved.get("phases")}, "emitters": emitters}


def _emitter(source: Any) -> Saved:
    store, schedule, progress = (part(source, key, {}) for key in ("store", "schedule", "progress"))
    places = table(store, "position", np.float32, 4)
    particles = {"position": places[:, :3], "age": places[:, 3]}
    particles |= {name: store[name] for name in ("velocity", "tint", "home", "events") if name in store}
    if "history" in store:
        particles["history"] = table(store, "history", np.float32, 3 * HISTORY_SAMPLES).reshape(-1, HISTORY_SAMPLES, 3)
    born, rest = part(store, "ring", np.empty((2, 2), np.uint64))[0].tolist()
    spawner = {"number": source.get("number"), "pose": progress.get("pose"), "head_start": schedule.get("lead")}
    return {
        **progress,
        "particles": particles,
        "born": born,
        "head": rest % 2**32,
        "spawner": schedule | spawner | {"next_site": 0},
        "history": source.get("ledger"),
    }
