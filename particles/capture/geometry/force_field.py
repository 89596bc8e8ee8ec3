"""A scene's forces, sampled on a grid by the very code that moves its particles."""

import warnings

import numpy as np

from particles.capture.geometry.fga import CellField
from particles.errors import InputError, SimulationWarning, suggest
from particles.scene.forces import ANY_AGE, BaseForce
from particles.scene.model import Scene
from particles.scene.params import Vector
from particles.scene.systems import Surroundings
from particles.solvers.base import Tick
from particles.solvers.engine import Engine
from particles.solvers.world.layout import Layout
from particles.solvers.world.world import World

# What these do depends on the particle, or on another system, and not on the place alone.
_NOT_FIELDS = ("drag", "spring", "goal", "liquid", "gas")


def sampled_forces(scene: Scene, emitter: str | None) -> list[int]:
    """Return the indices of the forces that make the field: those on that emitter or group, or else on the first."""
    names = [item.name for item in (*scene.emitter, *scene.group) if not item.muted]
    if emitter is not None and emitter not in names:
        known = list(filter(None, names))
        remedy = suggest(emitter, known) if known else "None has a name."
        raise InputError(f"--emitter: no emitter or group is called '{emitter}'. {remedy}")
    name = next(iter(names), "") if emitter is None else emitter
    acting = [index for index, force in enumerate(scene.force) if not force.muted and _acts_on(force, name)]
    if not (fields := [index for index in acting if scene.force[index].kind not in _NOT_FIELDS]):
        whose = f" on '{name}'" * bool(name)
        raise InputError(f"No force{whose} pushes a particle at rest, so there is no vector field to write.")
    return fields


def _acts_on(force: BaseForce, name: str) -> bool:
    return not force.emitters or name in force.emitters


class ForceSampler:
    """Gives the acceleration of a particle at rest, in m/s², whatever its age."""

    def __init__(self, engine: Engine, emitter: str | None) -> None:
        self._engine, self._forces = engine, sampled_forces(engine.scene, emitter)
        left_out = [
            f"force.{index} ({force.name or force.kind})"
            for index, force in enumerate(engine.scene.force)
            if not force.muted and force.kind != "drag" and index not in self._forces
        ]
        if left_out:
            sentence = (
                f"The vector field leaves out {', '.join(left_out)}. It has only forces that depend on the place "
                "alone, and that act on the first emitter or on the one that --emitter names."
            )
            warnings.warn(sentence, SimulationWarning, stacklevel=1)
        layout = Layout(self._surroundings())
        self._program = layout.program(engine.runtime, "capture/force_field.cl")
        self._world = World(engine.runtime, layout)

    def sample(self, low: Vector, high: Vector, sides: tuple[int, int, int]) -> CellField:
        engine, runtime = self._engine, self._engine.runtime
        for solver in engine.solvers.values():  # a curl force's pattern has been drifting since the scene began
            self._world.phases |= solver.save()["world"]["phases"]
        tick = Tick(next(iter(engine.prepared.systems.values())), engine.time, 0.0)
        self._world.advance(tick, self._surroundings())
        vectors = runtime.empty(int(np.prod(sides)), np.float32, 3)
        cell = tuple((np.subtract(high, low) / sides).tolist())
        self._program["sample_forces"](vectors.length, *self._world.arguments, low, cell, sides, vectors)
        return CellField(runtime.download(vectors).reshape(*sides[::-1], 3), low, high)

    def _surroundings(self) -> Surroundings:
        scene = self._engine.current
        forces = tuple(
            force.model_copy(update={"muted": index not in self._forces, "emitters": (), "ages": ANY_AGE})
            for index, force in enumerate(scene.force)
        )
        masked = tuple(index for index in self._forces if forces[index].mask)
        own = next(iter(self._engine.prepared.systems.values())).surroundings
        return own.model_copy(update={"force": forces, "collider": (), "stiff": (), "masked": masked, "origins": ()})
