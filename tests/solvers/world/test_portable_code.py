"""A user's code means the same on every driver, and can't crash one's compiler."""

import pytest

from particles.errors import SceneError
from tests.solvers.effects.helpers import burst, read


def with_code(start, code):
    return start(emitter=[{}], force=[{"kind": "code", "name": "mine", "code": code}])


def test_plain_literals_are_floats(start):
    engine = with_code(
        start, "typedef char single[sizeof(0.5) == 4 ? 1 : -1];\nacceleration = max(age, 0.5) * position * 0.5;"
    )
    engine.step(2)
    assert engine.alive(wait=True) > 0


def test_a_call_with_sixteen_lanes_runs_or_is_refused_at_its_line(start):
    try:
        engine = with_code(start, "const float16 wide = age;\nacceleration = fma(wide, wide, sin(wide)).xyz;")
    except SceneError as error:
        refusal = str(error)
    else:
        engine.step(2)
        assert engine.alive(wait=True) > 0
        return
    assert "mine:2:" in refusal
    assert "can't pass a float16 to a function" in refusal


def test_built_in_functions_keep_their_names_in_messages(start):
    with pytest.raises(SceneError, match=r"mine:1:.*\bfloor\b"):
        with_code(start, "drag = floor(age, age);")


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "const float NOWHERE = 1, DEAD[1] = {1};\nacceleration.y = NOWHERE + DEAD[0]; // TAU = 6.28\ndrag = 0 * TAU;",
        "// param POINT_DIAMETER = 2\nacceleration.y = POINT_DIAMETER;",
        "#define spot 1\n#define key spot\n#define DEAD 1\nacceleration.y = key + DEAD;",
    ],
    ids=["variables", "parameter", "macros"],
)
def test_a_users_names_may_be_those_of_the_kernels_around_it(start, code):
    engine = start(emitter=[burst(1)], force=[{"kind": "code", "code": code}])
    engine.step(30)
    assert read(engine).velocity[0, 1] == pytest.approx(1, rel=1e-4)
