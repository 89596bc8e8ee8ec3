"""Which keys have no effect in a scene as it stands, so that no slider moves in vain without saying why."""

from particles.scene.groups import Group
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.solvers.shapes import lattice
from particles.ui.editing import placement
from particles.ui.editing.forms import Field

_SPACINGS = {"fluid": "fluid.spacing", "granular": "granular.radius"}  # of the solvers that fill shapes


def matters(field: Field, model: Model, scene: Scene) -> bool:
    """Whether the key is worth a row."""
    if field.key == "position":
        return placement.is_placed(model)
    if isinstance(model, Group) and field.key == "count":
        return model.shape not in ("file", "points") and not (scene.solver in _SPACINGS and lattice.fills(model))
    if isinstance(model, Group) and field.key == "mass":
        return model.shape not in ("file", "points") and scene.solver != "fluid"
    return field.spec.applies_to(model)


def remark_on(path: str, scene: Scene) -> str:
    """What overrides the key, if anything does."""
    if path == _SPACINGS.get(scene.solver) and (scene.count or scene.budget):
        return f"The {'count' if scene.count else 'budget'} on the Scene page overrides this."
    return ""
