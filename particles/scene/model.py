"""The scene: everything that a .toml file says."""

from typing import Literal, Self

from pydantic import PrivateAttr, ValidationInfo, field_validator, model_validator

from particles.errors import suggest
from particles.scene.animation import Track
from particles.scene.bindings import Binding, DrivenKeys
from particles.scene.colliders import Collider
from particles.scene.emitters import Emitter
from particles.scene.export import ExportSettings
from particles.scene.flock import Flock
from particles.scene.fluid import Fluid
from particles.scene.forces import Code, Force
from particles.scene.gas import Gas
from particles.scene.granular import Granular
from particles.scene.groups import Group
from particles.scene.keyframes import Keyframes
from particles.scene.look import Look
from particles.scene.nbody import NBody
from particles.scene.params import FAR, Model, Vector, check_corners, param
from particles.scene.shapes import Shaped
from particles.scene.solvers import SOLVERS, SolverName
from particles.scene.timeline import Timeline
from particles.scene.view import Camera, Mouse, Render

FORMAT = 2
MOST_ITEMS = 64  # of each kind
MOST_PARTICLES = 4_000_000_000

_LONGEST_STEP = 10.0  # seconds, unless every solver is astronomical
_COUNT = {"limits": (1, MOST_PARTICLES), "slider": (1e3, 1e8), "log": True, "widget": "count"}


class Budget(Model):
    """The count to run where none is given, by kind of device. An integrated GPU gets the geometric mean."""

    cpu: int = param(100_000, "On a CPU.", **_COUNT)
    gpu: int = param(2_000_000, "On a discrete GPU, as far as its memory allows.", **_COUNT)


class Bounds(Model):
    """Solid walls around the particles."""

    min: Vector = param((-1.0, 0.0, -1.0), "The lowest corner.", unit="m", slider=(-5, 5))
    max: Vector = param((1.0, 2.0, 1.0), "The highest corner.", unit="m", slider=(-5, 5))

    @model_validator(mode="after")
    def _check_corners(self) -> Self:
        check_corners(self.min, self.max)
        return self


class Scene(Model):
    """What to simulate and how it looks. Metres, seconds and degrees; y is up."""

    format: Literal[2] = param(FORMAT, "The version of the file format. The one key that a file must have.")
    description: str = param("", "One line about the scene.")
    solver: SolverName = param("effects", "What moves the particles of the emitters and groups that name no solver.")
    seed: int = param(0, "Picks the random numbers.", limits=(0, 2**32 - 1), slider=(0, 100))
    step: float = param(
        1 / 60, "Simulated time in one step.", unit="s", limits=(1e-6, 1e12), slider=(0.001, 0.05), log=True
    )
    time_scale: float = param(
        1.0,
        "Simulated seconds in each second of the window or of a film.",
        limits=(1e-6, 1e15),
        slider=(0.01, 100),
        log=True,
    )
    count: int | None = param(
        None,
        "Scales the scene to about this many particles, keeping its brightness. An effect starts in its steady state.",
        **_COUNT,
    )
    budget: Budget | None = param(None, "The count to run where none is given.")

    emitter: tuple[Emitter, ...] = param((), "What gives birth to particles as time passes.")
    group: tuple[Group, ...] = param((), "The particles that are there from the start.")
    force: tuple[Force, ...] = param((), "What accelerates the particles.")
    collider: tuple[Collider, ...] = param((), "What the particles hit.")
    keyframe: tuple[Keyframes, ...] = param((), "Values that change with time.")
    binding: tuple[Binding, ...] = param((), "Values that a sound or a live input drives.")
    timeline: Timeline = param({}, "The scene's length and its sound.")

    fluid: Fluid = param({}, "The liquid.")
    nbody: NBody = param({}, "Gravity between the particles.")
    flock: Flock = param({}, "The birds' rules.")
    granular: Granular = param({}, "The grains.")
    gas: Gas = param({}, "Smoke and fire, on a grid.")
    bounds: Bounds | None = param(
        None, "Solid walls around liquids with their spray, grains, flocks and bodies. Other effects pass through."
    )
    look: Look = param({}, "The look of each group that has none of its own.")

    camera: Camera = param({}, "Where the scene is seen from.")
    render: Render = param({}, "The picture.")
    mouse: Mouse = param({}, "How the mouse pulls and pushes.")
    export: ExportSettings | None = param(None, "What the scene is written out as.")

    # Whether the user agreed to run the scene's code. It travels with edits, and no file can set it.
    _trusted: bool = PrivateAttr(False)
    _birth_window: tuple[float, float] | None = PrivateAttr(None)

    @property
    def trusted(self) -> bool:
        return self._trusted

    @property
    def needs_trust(self) -> bool:
        """Whether the scene brings code that the user hasn't agreed to run."""
        return not self._trusted and any(isinstance(force, Code) and not force.muted for force in self.force)

    def with_trust(self, trusted: bool = True) -> Self:
        copy = self.model_copy()
        copy._trusted = trusted
        return copy

    @property
    def birth_window(self) -> tuple[float, float] | None:
        """If set, emitters without a parent give birth only in the steps that end between these two times."""
        return self._birth_window

    def with_birth_window(self, window: tuple[float, float]) -> Self:
        copy = self.model_copy()
        copy._birth_window = window
        return copy

    def without_code(self) -> Self:
        forces = tuple(
            force.model_copy(update={"muted": True}) if isinstance(force, Code) else force for force in self.force
        )
        return self.model_copy(update={"force": forces})

    def solver_of(self, item: Shaped) -> SolverName:
        return item.solver or self.solver

    def parent_of(self, emitter: Emitter) -> Emitter | Group | None:
        """Of an emitter and a group that share the name, the emitter."""
        named = (item for items in (self.emitter, self.group) for item in items if item.name == emitter.parent)
        return next(named, None) if emitter.parent else None

    @field_validator("force", "collider", mode="before")
    @classmethod
    def _default_kind(cls, items: object, info: ValidationInfo) -> object:
        kind = "gravity" if info.field_name == "force" else "plane"
        if not isinstance(items, list | tuple):
            return items
        return [{"kind": kind} | item if isinstance(item, dict) else item for item in items]

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        """Each message starts with the path of the key at fault, by which the loader finds its line."""
        for table in ("emitter", "group", "force", "collider", "keyframe", "binding"):
            names = [item.name for item in getattr(self, table)]
            if len(names) > MOST_ITEMS:
                raise ValueError(f"{table}: a scene can have at most {MOST_ITEMS} of these, not {len(names)}")
            for index, name in enumerate(names):
                if name and name in names[:index]:
                    raise ValueError(f"{table}.{index}.name: another {table} is called '{name}' already")
        for index, emitter in enumerate(self.emitter):
            if emitter.parent:
                self._check_ancestry(f"emitter.{index}.parent", emitter)
        for index, keys in enumerate(self.keyframe):
            try:
                Track.bind(self, keys)
            except ValueError as error:
                raise ValueError(f"keyframe.{index}.target: {error}") from None
        return self

    @model_validator(mode="after")
    def _check_limited_items(self) -> Self:
        for table in ("force", "collider"):
            for index, item in enumerate(getattr(self, table)):
                for name in item.emitters:
                    self._check_emitter_name(f"{table}.{index}.emitters", name)
        return self

    @model_validator(mode="after")
    def _check_bindings(self) -> Self:
        for index, binding in enumerate(self.binding):
            try:
                Track.bind(self, DrivenKeys.of(self, binding))
            except ValueError as error:
                raise ValueError(f"binding.{index}.target: {error}") from None
        return self

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        earthly = [item for item in (*self.emitter, *self.group) if not SOLVERS[self.solver_of(item)].astronomical]
        if self.step > _LONGEST_STEP and (earthly or not SOLVERS[self.solver].astronomical):
            raise ValueError(f'step: must be at most {_LONGEST_STEP:g} s, unless all particles have solver "nbody"')
        for index, group in enumerate(self.group):
            lengths = {key: getattr(group, key) for key in ("radius", "length", "thickness", "scale")}
            lengths |= {"position": max(map(abs, group.position)), "size": max(group.size)}
            for key, length in lengths.items():
                if length > FAR and not SOLVERS[self.solver_of(group)].astronomical:
                    raise ValueError(f'group.{index}.{key}: must be within {FAR:,.0f}, unless its solver is "nbody"')
        return self

    def _check_emitter_name(self, path: str, name: str) -> None:
        names = [item.name for item in (*self.emitter, *self.group) if item.name]
        if name not in names:
            remedy = suggest(name, names) if names else "Give an emitter that name."
            raise ValueError(f"{path}: no emitter is called '{name}'. {remedy}")

    def _check_ancestry(self, path: str, emitter: Emitter) -> None:
        if not self.parent_of(emitter):
            self._check_emitter_name(path, emitter.parent)
        ancestor: Emitter | Group | None = emitter
        for _ in range(len(self.emitter) + 1):
            ancestor = self.parent_of(ancestor) if isinstance(ancestor, Emitter) else None
        if ancestor:
            raise ValueError(f"{path}: an emitter can't descend from itself")


def same_scene(first: Scene, second: Scene) -> bool:
    """Whether both say the same, trusted or not."""
    return vars(first) == vars(second)
