from particles.formats.code import Parameter, source_of
from particles.scene.forces import Code


def test_a_parameter_may_be_pasted_with_no_break_spaces():
    force = Code(code="// param lift = 2.5 [0, 10] How hard.".replace(" ", "\xa0"))
    assert source_of(force).parameters == (Parameter("lift", 2.5, (0, 10), "How hard.", 1),)
