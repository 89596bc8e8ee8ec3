"""A scene as several systems: one for each solver that its emitters and groups name."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from particles.scene.animation import Animation, Track
from particles.scene.bindings import DrivenKeys
from particles.scene.colliders import Collider
from particles.scene.emitters import Emitter
from particles.scene.forces import Force, GasFlow, Gravity
from particles.scene.groups import Group
from particles.scene.keyframes import Keyframes
from particles.scene.look import Look
from particles.scene.model import Bounds, Scene
from particles.scene.nbody import NBody
from particles.scene.params import Model
from particles.scene.paths import resolve
from particles.scene.schema import defaults_of
from particles.scene.solvers import SOLVERS, SolverName, Trigger
from particles.scene.stiffness import stiff_forces
from particles.scene.view import Mouse


class Origin(NamedTuple):
    """The emitter or group that particles come from."""

    solver: SolverName
    table: str
    place: int  # in that table


class Surroundings(Model):
    """What acts on a system's particles from outside.

    What doesn't act on them is muted, so that indices stay. What acts on all of them names no `emitters`.
    """

    force: tuple[Force, ...]
    collider: tuple[Collider, ...]
    bounds: Bounds | None
    mouse: Mouse
    keyframe: tuple[Keyframes, ...]  # of the colliders and the bounds
    needs_trust: bool
    stiff: tuple[int, ...]  # the forces that need sub-steps
    masked: tuple[int, ...]  # the forces that have a mask or a range of ages, at some time
    origins: tuple[tuple[str, Origin], ...]  # of an interacting solver's particles, by name; an effect has none


@dataclass(frozen=True)
class System:
    """The part of a scene that one solver needs.

    Emitters and groups are those that run, by their index in the scene.
    """

    solver: SolverName
    settings: Any  # the solver's own table, if it has one
    emitter: dict[int, Emitter]  # each after its parent
    group: dict[int, Group]
    parents: dict[int, Origin]  # of the emitters that have one
    triggers: frozenset[tuple[Origin, Trigger]]  # on which its particles give birth, in any system
    neighbours: frozenset[SolverName]  # the scene's other systems
    surroundings: Surroundings
    drains: Surroundings | None  # the colliders that remove an interacting solver's particles after each step
    look: Look  # of the groups that have none of their own
    star_gravity: NBody  # under which star systems start in equilibrium
    seed: int
    step: float
    tracks: tuple[Track, ...]
    names: frozenset[str]  # of its emitters and groups; "" stands for those that have none
    is_main: bool  # its solver is the scene's own
    scene_count: int | None
    # solvers/counts.py settles these.
    count: int | None  # this system's share of the scene's
    multiplier: float = 1.0  # by how much the scene's count multiplies its particles
    parent_counts: dict[Origin, float] = field(default_factory=dict)  # alive as written, in any system
    parent_lives: dict[Origin, float] = field(default_factory=dict)  # their mean, in seconds, where that is known
    birth_window: tuple[float, float] | None = None  # the scene's

    @property
    def meets_liquid(self) -> bool:
        return any(SOLVERS[name].liquid for name in self.neighbours)

    def origin(self, table: str, place: int) -> Origin:
        return Origin(self.solver, table, place)

    def at(self, scene: Scene) -> Self:
        """With the numbers of `scene`, which is the same scene at another moment."""
        emitters = {index: scene.emitter[index] for index in self.emitter}
        fixed = {key: getattr(self.surroundings, key) for key in ("keyframe", "stiff", "masked", "origins")}
        return replace(self, emitter=emitters, **_live(scene, self.solver, self.names, fixed))


def systems_of(scene: Scene, driven: tuple[DrivenKeys, ...] = ()) -> dict[SolverName, System]:
    """In the order in which they step. Each has the whole count; solvers/counts.py shares it out.

    `driven` are the scene's bindings, with their signals.
    """
    emitters = running_emitters(scene)
    groups = {index: group for index, group in enumerate(scene.group) if _runs(scene, group)}
    parents = {index: ref for index, emitter in emitters.items() if (ref := _origin_of_parent(scene, emitter))}
    names = running_solvers(scene)
    tracks = tuple(Animation(scene, scene.keyframe + driven).tracks)
    solid_keys = tuple(track.keys for track in tracks if track.steps[0] in ("collider", "bounds") and not track.colored)
    keyed = {track.steps[1] for track in tracks if track.steps[0] == "force" and track.steps[2] == "ages"}
    masked = tuple(index for index, force in enumerate(scene.force) if force.is_masked or index in keyed)

    def system(name: SolverName) -> System:
        own = {index: emitter for index, emitter in emitters.items() if scene.solver_of(emitter) == name}
        own_groups = {index: group for index, group in groups.items() if scene.solver_of(group) == name}
        tables = ("emitter", own.items()), ("group", own_groups.items())
        origins = tuple((item.name, Origin(name, table, index)) for table, items in tables for index, item in items)
        own_names, interacting = frozenset(called for called, _ in origins), SOLVERS[name].interacting
        fixed = {"keyframe": solid_keys, "stiff": stiff_forces(scene, tracks, springs=not interacting)}
        return System(
            solver=name,
            emitter=own,
            group=own_groups,
            names=own_names,
            parents={index: ref for index, ref in parents.items() if index in own},
            triggers=frozenset((ref, emitters[index].trigger) for index, ref in parents.items() if ref.solver == name),
            neighbours=frozenset(names - {name}),
            star_gravity=scene.nbody,
            seed=scene.seed,
            step=scene.step,
            tracks=tracks,
            is_main=name == scene.solver,
            scene_count=scene.count,
            count=scene.count,
            birth_window=scene.birth_window,
            **_live(scene, name, own_names, fixed | {"masked": masked, "origins": origins * interacting}),
        )

    return {name: system(name) for name in SOLVERS if name in names}


def running_emitters(scene: Scene) -> dict[int, Emitter]:
    """By index, each after its parent."""
    lines = {index: list(_ancestry(scene, emitter)) for index, emitter in enumerate(scene.emitter)}
    running = [index for index, line in lines.items() if all(_runs(scene, item) for item in line)]
    return {index: scene.emitter[index] for index in sorted(running, key=lambda index: len(lines[index]))}


def looks_of(scene: Scene) -> list[Look]:
    """Those of the emitters and groups that aren't muted."""
    groups = [group for group in scene.group if _runs(scene, group)]
    shared = [scene.look] if any(group.look is None for group in groups) else []
    return (
        shared
        + [group.look for group in groups if group.look]
        + [item.look for item in scene.emitter if not (item.muted or feeds_volume(scene, item))]
    )


def feeds_volume(scene: Scene, emitter: Emitter) -> bool:
    return SOLVERS[scene.solver_of(emitter)].volume


def has_volume(scene: Scene) -> bool:
    """Whether one of the scene's systems is a gas."""
    if not any(SOLVERS[name].volume for name in (scene.solver, *map(scene.solver_of, scene.emitter))):
        return False
    return any(SOLVERS[name].volume for name in running_solvers(scene))


def has_liquid(scene: Scene) -> bool:
    """Whether anything is simulated or drawn as a liquid."""
    simulated = any(SOLVERS[name].liquid for name in running_solvers(scene))
    return simulated or any(look.shape == "liquid" for look in looks_of(scene))


def running_solvers(scene: Scene) -> set[SolverName]:
    groups = (group for group in scene.group if _runs(scene, group))
    return set(map(scene.solver_of, (*running_emitters(scene).values(), *groups))) or {scene.solver}


def look_of(scene: Scene, origin: Origin) -> Look:
    return getattr(scene, origin.table)[origin.place].look or scene.look


def ignored_keys(scene: Scene) -> list[str]:
    """A sentence for each thing that the scene asks for, and that its solver can't do."""
    sentences = [
        f'group.{index} is ignored, since the solver "{scene.solver_of(group)}" takes emitters only. '
        "Set its `solver` to another."
        for index, group in enumerate(scene.group)
        if not (group.muted or SOLVERS[scene.solver_of(group)].interacting)
    ]
    for index, emitter in enumerate(scene.emitter):
        parent, solver = scene.parent_of(emitter), scene.solver_of(emitter)
        if emitter.muted:
            continue
        if parent and emitter.trigger not in (offered := SOLVERS[scene.solver_of(parent)].triggers):
            sentences.append(
                f"emitter.{index} never gives birth: its parent has no trigger '{emitter.trigger}', "
                + (f"only {', '.join(offered)}." if offered else "since a gas has no particles.")
            )
        if (
            SOLVERS[solver].interacting
            and not emitter.expire
            and emitter.lifetime != dict(defaults_of(Emitter))["lifetime"]
        ):
            sentences.append(f"emitter.{index}'s particles stay beyond their lifetime. To end them, set expire = true.")
        if SOLVERS[solver].interacting and (emitter.hold or emitter.speed_driver):
            sentences.append(f"emitter.{index}'s hold and speed_driver are ignored: they are for effects only.")
        waits = not (SOLVERS[solver].interacting or SOLVERS[solver].volume)
        if parent and emitter.delay and emitter.trigger != "trail" and not waits:
            sentences.append(
                f"emitter.{index}'s delay is ignored: only an effect's particles can wait for their birth."
            )
    return sentences + _idle_bindings(scene) + _emitters_outside(scene) + _idle_forces(scene)


def _idle_forces(scene: Scene) -> list[str]:
    forces = [(index, force) for index, force in enumerate(scene.force) if not force.muted]
    if not has_volume(scene):
        return [
            f'force.{index} has no gas to follow. Add an emitter with solver = "gas".'
            for index, force in forces
            if isinstance(force, GasFlow)
        ]
    return [
        f"force.{index} leaves the gas alone, since the air holds smoke up. Set gas.weight, or name the gas's emitter "
        "among the force's emitters."
        for index, force in forces
        if _is_borne_by_air(force) and len(running_solvers(scene)) == 1
    ]


def _emitters_outside(scene: Scene) -> list[str]:
    """Only where no keyframe or binding may bring the two together."""
    targets = [keys.target for keys in scene.keyframe] + [binding.target for binding in scene.binding]
    bounds, moved = scene.bounds, [resolve(scene, target) for target in targets]
    if not bounds or any(steps[0] == "bounds" for steps in moved):
        return []
    return [
        f"emitter.{index} lies outside the bounds, so its particles are moved into them. Move it, or widen the bounds."
        for index, emitter in running_emitters(scene).items()
        if SOLVERS[scene.solver_of(emitter)].interacting
        and not (emitter.parent or emitter.file or any(steps[:3] == ("emitter", index, "position") for steps in moved))
        and not all(low <= at <= high for low, at, high in zip(bounds.min, emitter.position, bounds.max, strict=True))
    ]


def _idle_bindings(scene: Scene) -> list[str]:
    sentences = []
    for index, binding in enumerate(scene.binding):
        table, place, key = (*resolve(scene, binding.target), "", "")[:3]
        if binding.muted:
            continue
        if binding.source == "sound" and not scene.timeline.sound:
            sentences.append(f"binding.{index} has no sound to follow. Name a file as timeline.sound.")
        emitter = scene.emitter[int(place)] if (table, key) == ("emitter", "rate") else None
        if emitter and "emitter.rate" in SOLVERS[scene.solver_of(emitter)].unused and not emitter.parent:
            liquid = "a liquid's flow follows its velocity. Bind that instead."
            gas = "a gas has no births. Bind the emitter's smoke or fuel instead."
            sentences.append(f"binding.{index} does nothing: {gas if feeds_volume(scene, emitter) else liquid}")
    return sentences


def _live(scene: Scene, solver: SolverName, names: frozenset[str], fixed: dict[str, Any]) -> dict[str, Any]:
    """What keyframes can move, besides the emitters. `fixed` has the keys of the surroundings that they can't."""
    traits, drains, colliders = SOLVERS[solver], None, _acting_on(names, scene.collider)
    surroundings = Surroundings.model_construct(
        force=_on_volume(names, scene.force, traits.unused) if traits.volume else _acting_on(names, scene.force),
        collider=tuple(map(_on_all, colliders)) if traits.volume else colliders,
        bounds=scene.bounds,
        mouse=scene.mouse,
        needs_trust=scene.needs_trust,
        **fixed,
    )
    if traits.interacting and any(item.response == "kill" and not item.muted for item in colliders):
        drains = surroundings.model_copy(
            update={"collider": _only(colliders, killing=True), "force": (), "stiff": (), "masked": ()}
        )
        surroundings = surroundings.model_copy(update={"collider": _only(colliders, killing=False)})
    settings = getattr(scene, traits.settings) if traits.settings else None
    return {"settings": settings, "surroundings": surroundings, "drains": drains, "look": scene.look}


def _acting_on(names: frozenset[str], items: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return the forces or colliders as they are for a system whose emitters and groups have those names."""

    def seen(item: Force | Collider) -> Force | Collider:
        if item.emitters and names.isdisjoint(item.emitters):
            return item.model_copy(update={"muted": True})
        return item.model_copy(update={"emitters": ()}) if item.emitters and names.issubset(item.emitters) else item

    return tuple(map(seen, items)) if any(item.emitters for item in items) else items


def _on_volume(names: frozenset[str], forces: tuple[Force, ...], unused: tuple[str, ...]) -> tuple[Force, ...]:
    """Return the forces as they are for a gas."""
    return tuple(
        seen.model_copy(update={"muted": True})
        if f"force.{force.kind}" in unused or _is_borne_by_air(force)
        else _on_all(seen)
        for force, seen in zip(forces, _acting_on(names, forces), strict=True)
    )


def _is_borne_by_air(force: Force) -> bool:
    """The gravity that a scene has for its sparks mustn't make its smoke drop like a stone."""
    return isinstance(force, Gravity) and force.falloff == "none" and not force.emitters


def _on_all(item: Any) -> Any:
    """The gas of all emitters is one, so what acts on any of it acts on all."""
    return item.model_copy(update={"emitters": ()}) if item.emitters else item


def _only(colliders: tuple[Collider, ...], *, killing: bool) -> tuple[Collider, ...]:
    return tuple(
        item if (item.response == "kill") == killing else item.model_copy(update={"muted": True}) for item in colliders
    )


def _ancestry(scene: Scene, item: Emitter | Group | None) -> Iterator[Emitter | Group]:
    while item:
        yield item
        item = scene.parent_of(item) if isinstance(item, Emitter) else None


def _runs(scene: Scene, item: Emitter | Group) -> bool:
    """A shape that has no file yet is empty."""
    has_input = item.file or (item.shape == "points" and getattr(item, "data", None))
    if item.muted or item.lacks_file or (item.shape in ("file", "points") and not has_input):
        return False
    if isinstance(item, Group):
        return SOLVERS[scene.solver_of(item)].interacting
    parent = scene.parent_of(item)
    return not parent or item.trigger in SOLVERS[scene.solver_of(parent)].triggers


def _origin_of_parent(scene: Scene, emitter: Emitter) -> Origin | None:
    if not (parent := scene.parent_of(emitter)):
        return None
    table = "emitter" if isinstance(parent, Emitter) else "group"
    return Origin(scene.solver_of(parent), table, getattr(scene, table).index(parent))
