"""The structure of a scene's forces and colliders: what is compiled, as against the numbers, which never are."""

from collections.abc import Iterable, Mapping
from typing import get_args

from particles.compute.program import BuildError, Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.errors import SceneError
from particles.formats.code import source_of
from particles.formats.code_errors import code_error, mistakes_in
from particles.scene.colliders import Box, Closed, Collider, Mesh
from particles.scene.forces import Code, Curl, Follow, Force, GasFlow, Goal, VectorField
from particles.scene.systems import Surroundings
from particles.solvers.attributes import HEADER, Attributes
from particles.solvers.blocks import block_of
from particles.solvers.drivers import DRIVER, DRIVER_DEFINES
from particles.solvers.spawning.spawner import source_of as source_number
from particles.solvers.volume import GAS_BOX
from particles.solvers.world import curl
from particles.solvers.world.animated_mesh import PoseTable, pose_program, pose_table
from particles.solvers.world.follow import FOLLOW_MEMBERS, CurveTable, curve_table
from particles.solvers.world.goals import GOAL, GoalTable, goal_table
from particles.solvers.world.movement import MOVEMENT
from particles.solvers.world.source import SceneCode, code_label, scene_header
from particles.solvers.world.tables import LATTICE, Table, table_of

POINTER = Struct("Pointer", origin="float3", direction="float3", strength="float", radius="float")
MASK = Struct("Mask", ages="float2", half_step="float", driver="uint")  # `driver` is where that lies in the tables
CLOCK = Struct("Clock", time="float", seed="uint")
OWN_SLOT = 2**32 - 1  # see kernels/world/subject.h

AnyTable = Table | GoalTable | CurveTable | PoseTable

_SUBJECT_DEFINES = {"OWN_SLOT": f"{OWN_SLOT}u", "NO_SLOT": f"{OWN_SLOT - 1}u"}
_LARGEST_BY_VALUE = 512  # bytes; a device need take only 1,024 for all arguments, and the others have up to 440
_EXTRA_MEMBERS: dict[type, dict[str, str | Struct]] = {
    Curl: {"phase": "float"},
    VectorField: {"lattice": LATTICE, "low": "float3", "high": "float3"},
    Mesh: {"lattice": LATTICE},
    Follow: FOLLOW_MEMBERS,
    GasFlow: {"box": GAS_BOX},
}
_KINDS = [kind for union in (Force, Collider) for kind in get_args(get_args(union)[0]) if kind not in (Code, Goal)]
_BLOCKS = {kind: block_of(kind, **_EXTRA_MEMBERS.get(kind, {})) for kind in _KINDS} | {Goal: GOAL}


class Layout:
    """Making one reads the scene's files, so it can be slow. Any thread may."""

    def __init__(self, scene: Surroundings, *, walls: bool = False, by_value: bool = False) -> None:
        """With `walls`, the scene's bounds are one more collider.

        With `by_value`, numbers that are few enough travel with each launch, which saves a transfer a step.
        """
        if scene.needs_trust:
            raise SceneError(
                "This scene brings its own code, which would run on this machine. Read it, and if you trust it, "
                "pass --trust, or trust=True to load_scene."
            )
        self.walls = walls
        self._forces, self.colliders = active_forces(scene), active_colliders(scene, walls)
        self._stiff = [f"force{index}" for index in scene.stiff]
        items: dict[str, Force | Collider] = {**self._forces, **self.colliders}
        self.code = {
            member: source_of(item, _index_of(member)) for member, item in items.items() if isinstance(item, Code)
        }
        self.tables = {member: table for member, item in items.items() if (table := _table_for(item))}
        self.masked = [member for index in scene.masked if (member := f"force{index}") in self._forces]
        self.is_shared = bool(scene.origins) and tells_apart(scene)
        self._origins = scene.origins
        self.gas_forces = [member for member, force in self._forces.items() if isinstance(force, GasFlow)]
        self.blocks = {member: self._block(member, item) for member, item in items.items()}
        # `movements` is where the colliders' Movement structs start in the tables.
        members = (
            self.blocks
            | {f"{member}_mask": MASK for member in self.masked}
            | ({"clock": CLOCK} if self.is_shared else {})
        )
        self.struct = Struct("World", pointer=POINTER, time="float", moving="uint", movements="uint", **members)
        self.by_value = by_value and self.struct.size <= _LARGEST_BY_VALUE

    def program(
        self,
        runtime: Runtime,
        file: str,
        *,
        emitter: str | None = None,
        walls: bool = True,
        structs: Iterable[Struct] = (),
        defines: Mapping[str, object] | None = None,
        attributes: Attributes | None = None,
    ) -> Program:
        """Build a file that includes world/world.h, with the forces that act on `emitter`; by default, all.

        Without `walls`, its particles pass through the bounds, even if the layout has those.
        """
        colliders = {member: item for member, item in self.colliders.items() if walls or member != "walls"}
        animated = [member for member, table in self.tables.items() if isinstance(table, PoseTable)]
        if animated:
            pose_program(runtime)
        code = SceneCode(
            self._forces_on(emitter), colliders, self._stiff, self.masked, animated, self._conditions(emitter)
        )
        headers = {
            "world/scene.h": scene_header(code),
            "world/curl_waves.h": curl.header(),
            HEADER: attributes.header() if attributes else "",
        }
        defines = {"WORLD_BY_VALUE": self.by_value, "WORLD_SHARED": self.is_shared, **(defines or {})}
        defines |= {"WORLD_HAS_GAS": bool(self.gas_forces)}
        defines |= (DRIVER_DEFINES if self.masked else {}) | (_SUBJECT_DEFINES if self.is_shared else {})
        try:
            return runtime.program(
                file,
                structs=(*_BLOCKS.values(), MOVEMENT, DRIVER, MASK, self.struct, *structs),
                defines=defines,
                headers=headers,
            )
        except BuildError as error:
            for member, force in self._forces_on(emitter).items():
                if isinstance(force, Code) and (
                    found := mistakes_in(self.code[member].text, error.log, code_label(member))
                ):
                    raise code_error(force, found, _index_of(member)) from error
            if self.code:  # the log is in a form that we can't read
                raise SceneError(f"The code of a force doesn't compile:\n{error.log}") from error
            raise

    def _forces_on(self, emitter: str | None) -> dict[str, Force]:
        return {
            member: force
            for member, force in self._forces.items()
            if emitter is None or not force.emitters or emitter in force.emitters
        }

    def _conditions(self, emitter: str | None) -> dict[str, str]:
        """Return, in C, whether the particle feels each force or collider that names its `emitters`."""
        if emitter is not None:
            return {
                member: "false"
                for member, item in self.colliders.items()
                if item.emitters and emitter not in item.emitters
            }
        items: dict[str, Force | Collider] = {**self._forces, **self.colliders}
        tests = [(name, f"SUBJECT_IS_FROM({source_number(origin)})") for name, origin in self._origins]
        return {
            member: f"({' || '.join(test for name, test in tests if name in item.emitters)})"
            for member, item in items.items()
            if item.emitters
        }

    def _block(self, member: str, item: Force | Collider) -> Struct:
        if not isinstance(item, Code):
            return _BLOCKS[type(item)]
        return block_of(
            Code, member.title(), **{f"value_{entry.name}": "float" for entry in self.code[member].parameters}
        )


def tells_apart(scene: Surroundings) -> bool:
    """Whether what acts on a particle depends on which one it is."""
    forces = active_forces(scene)
    limited = any(item.emitters for item in (*forces.values(), *active_colliders(scene, False).values()))
    masked = any(f"force{index}" in forces for index in scene.masked)
    return limited or masked or any(isinstance(force, Goal) for force in forces.values())


def _table_for(item: Force | Collider) -> AnyTable | None:
    match item:
        case Goal():
            return goal_table(item)
        case Follow():
            return curve_table(item)
        case Mesh():
            return pose_table(item) or table_of(item)
        case VectorField():
            return table_of(item)
    return None


def _index_of(member: str) -> int:
    return int(member.removeprefix("force"))


def active_forces(scene: Surroundings) -> dict[str, Force]:
    """By member of the World struct. A field or a goal that has no file yet does nothing."""
    return {
        f"force{index}": force for index, force in enumerate(scene.force) if not force.muted and not _lacks_file(force)
    }


def _lacks_file(force: Force) -> bool:
    return force.lacks_file if isinstance(force, Goal) else isinstance(force, VectorField) and force.file is None


def active_colliders(scene: Surroundings, walls: bool) -> dict[str, Collider]:
    colliders: dict[str, Collider] = {
        f"collider{index}": collider
        for index, collider in enumerate(scene.collider)
        if not collider.muted and not (isinstance(collider, Mesh) and collider.file is None)
    }
    if walls and scene.bounds:
        corners = list(zip(scene.bounds.min, scene.bounds.max, strict=True))
        middle, size = tuple((low + high) / 2 for low, high in corners), tuple(high - low for low, high in corners)
        colliders["walls"] = Box(container=True, bounce=0).model_copy(update={"position": middle, "size": size})
    return colliders


def world_structure(scene: Surroundings) -> object:
    """Equal for two scenes whose forces and colliders differ in numbers only, and are stiff alike. It reads no file."""
    forces = [
        (
            force.kind,
            force.muted,
            force.falloff,
            force.emitters,
            getattr(force, "file", None),
            getattr(force, "code", None),
            force.mask is None,
            isinstance(force, Goal) and (force.shape, force.table_keys, force.tints),
            isinstance(force, Follow) and (force.points, force.smooth, force.closed),
        )
        for force in scene.force
    ]
    colliders = [
        (
            item.kind,
            item.muted,
            item.response,
            isinstance(item, Closed) and item.container,
            isinstance(item, Mesh) and (item.file, item.resolution, item.animation.play, item.animation.clip),
            item.emitters,
        )
        for item in scene.collider
    ]
    origins = tells_apart(scene) and scene.origins
    return forces, scene.stiff, scene.masked, origins, colliders, scene.bounds is None, scene.needs_trust
