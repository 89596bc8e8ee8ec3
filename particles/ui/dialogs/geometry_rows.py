"""The Render dialog's rows for 3-D files: the up axis, the liquid, the gas's grids, and a vector field's samples."""

from imgui_bundle import imgui

from particles.scene.export import DETAIL_LIMITS, GRIDS, MOST_SAMPLES, USUAL_DETAIL, USUAL_GRIDS
from particles.scene.field_box import box_of_forces
from particles.scene.model import Scene
from particles.scene.params import FAR
from particles.ui import theme
from particles.ui.dialogs.render_rows import BOX, label, switch
from particles.ui.editing.export_form import ExportForm, emitter_names
from particles.ui.editing.numbers import Scale
from particles.ui.theme import px
from particles.ui.widgets import basic, entry

_UP_AXES = {"Y, for Houdini or Maya": None, "Z, for Blender": "z"}  # the first is the default
_FIELD_UP_AXES = {"Z, in Unreal's centimetres": None, "Y, in the scene's metres": "y"}
_LIQUIDS = {"As it is drawn": None, "Surface": "surface", "Points": "points", "Surface and points": "both"}
_GRID_HINTS = {
    "density": "How thick the smoke is.",
    "temperature": "From which the other program makes the flames glow.",
    "velocity": "For motion blur.",
    "color": "The smoke's own, if an emitter tints it.",
    "fuel": "What has yet to burn.",
}
_GRIDS_IN_A_ROW = 3
_GAS = "The gas's velocity"
_DETAIL = Scale(*DETAIL_LIMITS, DETAIL_LIMITS)
_SAMPLES = Scale(0, MOST_SAMPLES, (0, MOST_SAMPLES), whole=True)  # 0 is automatic
_PLACE = Scale(-10, 10, (-FAR, FAR), unit="m")


def draw_geometry_rows(form: ExportForm, scene: Scene) -> None:
    options = form.options
    if "up" in options:
        _up_row(form)
    if "liquid" in options:
        _liquid_rows(form)
    if "grids" in options:
        _grid_rows(form)
    if "box" in options:
        _field_row(form, scene)
        _sample_rows(form, scene)


def _up_row(form: ExportForm) -> None:
    axes = _FIELD_UP_AXES if ".fga" in form.kind.suffixes else _UP_AXES
    title = next((title for title, axis in axes.items() if axis == form.values["up"]), next(iter(axes)))
    if chosen := basic.choice("render up", title, list(axes), label("Up axis")):
        form.values["up"] = axes[chosen]


def _liquid_rows(form: ExportForm) -> None:
    values = form.values
    title = next(title for title, liquid in _LIQUIDS.items() if liquid == values["liquid"])
    values["liquid"] = _LIQUIDS[basic.choice("render liquid", title, list(_LIQUIDS), label("Liquid")) or title]
    if values["liquid"] != "points":
        label("Detail")
        detail = entry.number("render detail", values["detail"] or USUAL_DETAIL, _DETAIL, px(BOX))
        basic.hint("The surface's cells from one particle to the next. Twice as many take eight times as long.")
        values["detail"] = values["detail"] if detail is None else _within(detail, _DETAIL)


def _grid_rows(form: ExportForm) -> None:
    """The last grid can't be switched off."""
    chosen = set(form.values["grids"] or USUAL_GRIDS)
    for index, name in enumerate(GRIDS):
        if index % _GRIDS_IN_A_ROW:
            imgui.same_line(0, px(12))
        else:
            label("" if index else "Gas grids")
        title = "Colour" if name == "color" else name.capitalize()
        if switch(f"grids {name}", title, name in chosen, _GRID_HINTS[name]) and chosen != {name}:
            form.values["grids"] = tuple(each for each in GRIDS if each in chosen ^ {name})


def _field_row(form: ExportForm, scene: Scene) -> None:
    sources = {_GAS: (None, "")} if "field" in form.options else {}
    forces = {f"The forces on {name}": ("forces", name) for name in emitter_names(scene)}
    choices = sources | {"The forces on the first emitter": ("forces", "")} | forces
    wanted = None if _holds_gas(form) else "forces", form.values["emitter"]
    title = next((title for title, source in choices.items() if source == wanted), next(iter(choices)))
    if chosen := basic.choice("render field", title, list(choices), label("Field")):
        form.values["field"], form.values["emitter"] = choices[chosen]


def _sample_rows(form: ExportForm, scene: Scene) -> None:
    values, samples = form.values, form.values["resolution"]
    label("Samples")
    words = "" if samples else "Automatic"
    typed = entry.number("render samples", samples or 0, _SAMPLES, px(BOX), words=words, bar=False)
    basic.hint("Along the box's longest side. 0 takes the gas's own, or 32 for forces.")
    if typed is not None:
        values["resolution"] = max(int(_within(typed, _SAMPLES)), 2) if typed >= 1 else None
    imgui.same_line(0, px(11))
    if switch("own box", "Choose the box", bool(values["box"]), "Otherwise it is the gas's, the bounds or the view."):
        low, high = (scene.gas.min, scene.gas.max) if _holds_gas(form) else box_of_forces(scene)
        values["box"] = None if values["box"] else tuple(round(side, 3) for side in (*low, *high))
    if box := values["box"]:
        lowest = entry.numbers("render box from", box[:3], _PLACE, label("From")) or box[:3]
        highest = entry.numbers("render box to", box[3:], _PLACE, label("To")) or box[3:]
        values["box"] = tuple(_within(side, _PLACE) for side in (*lowest, *highest))
        if any(low >= high for low, high in zip(lowest, highest, strict=True)):
            basic.small("From must lie below To on every axis.", theme.ERROR)


def _holds_gas(form: ExportForm) -> bool:
    return "field" in form.options and form.values["field"] != "forces"


def _within(value: float, scale: Scale) -> float:
    return min(max(value, scale.limits[0]), scale.limits[1])
