"""The generated part of the kernels: calls to just those forces and colliders that a scene has."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from particles.formats.code import source_of
from particles.formats.code_errors import COMMENT
from particles.scene.colliders import Collider
from particles.scene.forces import Code, Follow, Force, GasFlow, Goal
from particles.solvers.world.goals import goal_functions

_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE | re.ASCII)
_VARIABLE = re.compile(
    r"\b([A-Z]\w*)[ \t]*(?:=(?!=)|\[)", re.ASCII
)  # assigned to, or an array: never one of our macros


@dataclass(frozen=True)
class SceneCode:
    """What one program's world has. The keys and names are members of the World struct."""

    forces: Mapping[str, Force]
    colliders: Mapping[str, Collider]
    stiff: Collection[str] = ()
    masked: Collection[str] = ()
    animated: Collection[str] = ()
    conditions: Mapping[str, str] = field(default_factory=dict)  # in C, of whatever acts on some particles only


def scene_header(scene: SceneCode) -> str:
    """The text of world/scene.h."""
    forces, colliders = scene.forces, scene.colliders
    weights = {member: _weight(member, scene) for member in forces}
    stiff_forces = {member: force for member, force in forces.items() if member in scene.stiff}
    goals = {member: force for member, force in forces.items() if isinstance(force, Goal)}
    features = {
        "HAS_COLLIDERS": bool(colliders),
        "HAS_CURVED_COLLIDERS": any(collider.kind in ("sphere", "mesh") for collider in colliders.values()),
        "HAS_LONE_PLANE": [collider.kind for collider in colliders.values()] == ["plane"],
        "HAS_STIFF_FORCES": bool(stiff_forces),
        "HAS_BOUNCING_COLLIDERS": any(collider.response == "bounce" for collider in colliders.values()),
        "HAS_STICKY_COLLIDERS": any(collider.response == "stick" for collider in colliders.values()),
        "HAS_ANIMATED_COLLIDERS": bool(scene.animated),
        "HAS_GOALS": bool(goals),
        "HAS_TINTING_GOALS": any(goal.tints for goal in goals.values()),
        "HAS_CODE": any(isinstance(force, Code) for force in forces.values()),
    }
    lines = [f"#define {name} {present:d}" for name, present in features.items()]
    lines += ['#include "world/masks.h"'] * bool(scene.masked)
    lines += ['#include "world/follow.h"'] * any(isinstance(force, Follow) for force in forces.values())
    lines += goal_functions(goals, weights) if goals else []
    code = {member: force for member, force in forces.items() if isinstance(force, Code)}
    macros = {name for force in code.values() for name in _MACRO.findall(source_of(force).text)}
    lines += _hiding(macros, [line for member, force in code.items() for line in _code_function(member, force)])
    lines += [
        "NetForce scene_forces(WORLD_PARAMETERS, Body body) {",
        "NetForce net = make_force((float3)(NOTHING), NOTHING);",
    ]
    for member, force in forces.items():
        function, block = member if isinstance(force, Code) else force.kind, f"WORLD_BLOCK.{member}"
        samples = "gas_flow" if isinstance(force, GasFlow) else "tables"
        if member not in goals:
            lines.append(f"net = add_force(net, force_{function}({block}, body, {samples}), {weights[member]});")
    lines += ["net = add_force(net, goals_force(body), 1.0f);"] * bool(goals)
    lines += ["return net; }", *_stiff_functions(stiff_forces, weights), f"#define COLLIDERS {len(colliders)}"]
    limited = (
        (index, scene.conditions[member]) for index, member in enumerate(colliders) if member in scene.conditions
    )
    cases = "".join(f"collider == {index} ? {condition} : " for index, condition in limited)
    lines.append(f"bool meets_collider(WORLD_PARAMETERS, int collider) {{ return {cases}true; }}")
    lines += [f"#define INDEX_OF_{member} {index}" for index, member in enumerate(colliders)]
    listed = (
        f"DO({index}, {item.kind}, {member}, {getattr(item, 'container', False):d}, RESPONSE_{item.response.upper()})"
        for index, (member, item) in enumerate(colliders.items())
    )
    return "\n".join([*lines, f"#define EACH_COLLIDER(DO) {' '.join(listed)}"])


def code_label(member: str) -> str:
    """Return the file name under which the compiler reports the code of a force."""
    return f"{member}.code"


def _weight(member: str, scene: SceneCode) -> str:
    block, force = f"WORLD_BLOCK.{member}", scene.forces[member]
    weight = (
        f"falloff_{force.falloff.replace('-', '_')}((body.position - {block}.position) * reciprocal({block}.reach))"
    )
    if member in scene.masked:
        weight += f" * mask_weight({block}_mask, {force.mask is not None:d}, body, tables)"
    return f"({scene.conditions[member]} ? {weight} : 0.0f)" if member in scene.conditions else weight


def _stiff_functions(forces: Mapping[str, Force], weights: Mapping[str, str]) -> list[str]:
    stiffness, work = [], []
    if any(isinstance(force, Goal) for force in forces.values()):
        stiffness.append("total = add_stiffness(total, stiffness_goals(body), 1.0f);")
        work.append("total += work_goals(body, from, to) - dot3(goals_force(body).acceleration, to - from);")
    for member, force in forces.items():
        kind, block, weight = force.kind, f"WORLD_BLOCK.{member}", weights[member]
        if not isinstance(force, Goal):
            stiffness.append(f"total = add_stiffness(total, stiffness_{kind}({block}, body), {weight});")
        if not isinstance(force, Goal | Follow):
            applied = f"dot3(force_{kind}({block}, body, tables).acceleration, to - from)"
            work.append(f"total += (work_{kind}({block}, body, from, to) - {applied}) * {weight};")
    lines = [
        '#include "world/stiff.h"',
        "Stiffness scene_stiffness(WORLD_PARAMETERS, Body body) { Stiffness total = make_stiffness(0.0f, 0.0f);",
        *stiffness,
        "return total; }",
        "float scene_missed_work(WORLD_PARAMETERS, Body body, float3 from, float3 to) { float total = 0.0f;",
        *work,
        "return total; }",
    ]
    return lines if forces else []


def _code_function(member: str, force: Code) -> list[str]:
    """The user's statements, numbered as in their own text, between world/code.h's opening and close."""
    source = source_of(force)
    label, lines = code_label(member), source.text.rstrip().split("\n")
    statements = [
        *(
            f'#line {entry.line} "{label}"\nconst float {entry.name} = force_.value_{entry.name};'
            for entry in source.parameters
        ),
        f'{{\n#line 1 "{label}"',
        # The space keeps the assembler from taking a line for one of our own includes.
        *(f" {line}" if line.startswith("#") else line for line in lines),
        f'\n#line {len(lines)} "{label}"\n}}',
    ]
    variables = {*_VARIABLE.findall(COMMENT.sub("", source.text)), *(entry.name for entry in source.parameters)}
    return [
        '#include "world/code.h"',
        f"CODE_BEGIN({member}, {member.title()})",
        "#define return goto returned_",
        *_hiding({name for name in variables if name.isupper()}, statements),
        "#undef return",
        f'#line {len(lines)} "{label}"',
        "CODE_END",
        '#line 1 "world/scene.h"',
    ]


def _hiding(names: set[str], lines: list[str]) -> list[str]:
    """`lines`, in which the user's own names don't mean our macros, and after which they mean what they did before."""
    before = [line for name in sorted(names) for line in (f'#pragma push_macro("{name}")', f"#undef {name}")]
    after = [line for name in sorted(names) for line in (f"#undef {name}", f'#pragma pop_macro("{name}")')]
    return before + lines + after
