"""The Render dialog's rows of settings. Each shows only for the kinds of output that take it."""

import math

from imgui_bundle import imgui

from particles.scene.export import MAPS, PASSES, sheet_columns
from particles.scene.model import Scene
from particles.text import counted, encodable
from particles.ui import theme
from particles.ui.editing.export_form import ExportForm
from particles.ui.editing.numbers import Scale
from particles.ui.theme import px
from particles.ui.widgets import basic, entry

_SIZES = {
    "HD": (1280, 720),
    "Full HD": (1920, 1080),
    "4K": (3840, 2160),
    "Square": (1080, 1080),
    "Upright": (1080, 1920),
}
_CELLS = {f"{width} × {height}": (width, height) for width, height in ((128, 128), (256, 256), (512, 512), (128, 256))}
_RATES = ("23.976", "24", "25", "29.97", "30", "32", "50", "59.94", "60", "120")
_QUALITIES = {"Standard": (1, 1), "Smooth edges": (2, 1), "Motion blur": (1, 8), "Smooth edges and motion blur": (2, 8)}
_ALPHAS = {
    "Straight": "transparent",
    "Premultiplied": "premultiplied",
    "None, on black": "",
    "None, on the background": "background",
}
_CAMERAS = {"None": "", "glTF, beside the pictures": ".glb", "USD, beside the pictures": ".usda"}
_HINTS = {
    "fit": "Aim and zoom the camera so that the whole effect fits, with a clear border.",
    "loop": "The last frame leads into the first.",
    "holdout": "Drawn colliders hide the particles behind them, and stay clear themselves.",
    "bits": "16 bits for each channel, in place of 8.",
    "transparent": "Leave out the background, and write alpha.",
    "background": "Keep the scene's background, in place of alpha.",
    "maps motion": "Motion vectors, by which an engine blends smoothly between few frames.",
    "maps normal": "Normals, for an engine's lights.",
    "maps six-way": "The smoke lit from each of six sides, for an engine's lights.",
    "passes depth": "Z, in metres.",
    "passes motion": "forward.u and forward.v, in pixels a frame.",
    "passes normal": "N.X, N.Y and N.Z, as the camera sees them.",
    "passes emission": "The light of what glows, alone.",
}
_PIXELS = Scale(16, 3840, (1, 16384), whole=True, unit="px")
_FRAMES = Scale(1, 256, (1, 4096), whole=True)
_SECONDS = Scale(0, 30, (0, 1e6), unit="s")
_LABEL = 84
BOX = 88


def draw_rows(form: ExportForm, scene: Scene) -> None:
    options = form.kind.options
    if "size" in options:
        _size_row(form)
    _time_rows(form)
    if form.kind.is_sheet:
        _alpha_row(form)
    for key, names in (("maps", MAPS), ("passes", PASSES)):
        if key in options:
            _names_row(form, key, names)
    if form.kind.is_picture:
        _option_row(form, scene)
        _quality_row(form)
        _camera_row(form)
    if scene.timeline.sound and form.kind.is_picture and form.kind.has_length:
        _sound_row(form, encodable(scene.timeline.sound.name))


def label(words: str) -> float:
    """Begin a row, and return the width that is left for its controls."""
    imgui.spacing()
    basic.put_text(words, *basic.cursor(), px(_LABEL), theme.LABEL)
    imgui.dummy((px(_LABEL), px(theme.ROW)))
    imgui.same_line(0, 0)
    return imgui.get_content_region_avail().x


def _size_row(form: ExportForm) -> None:
    kind, size = form.kind, form.values["size"]
    presets = _CELLS if kind.is_sheet else _SIZES
    rest = label("Cell size" if kind.is_sheet else "Size" if kind.is_picture else "Camera size") - 2 * px(BOX + 4)
    for index, side in enumerate(("width", "height")):
        if (pixels := entry.number(f"render {side}", size[index], _PIXELS, px(BOX), bar=False)) is not None:
            form.values["size"] = (int(pixels), size[1]) if index == 0 else (size[0], int(pixels))
        imgui.same_line()
    preset = next((name for name, each in presets.items() if each == size), "Custom")
    if chosen := basic.choice("render size", preset, list(presets), rest):
        form.values["size"] = presets[chosen]


def _time_rows(form: ExportForm) -> None:
    kind, (start, end) = form.kind, form.span
    if not kind.has_length:
        label("Moment")
        if (time := entry.number("render moment", form.moment, _SECONDS, px(BOX), bar=False)) is not None:
            form.moment = time
        return
    label("Range")
    if (time := entry.number("render from", start, _SECONDS, px(BOX), bar=False)) is not None:
        form.range, form.whole = (time, end if end > time else time + end - start), False
    imgui.same_line()
    if (time := entry.number("render to", end, _SECONDS, px(BOX), bar=False)) is not None:
        form.range, form.whole = (start, time), False
    if not kind.is_sheet:
        _remark(counted(max(round((end - start) * form.values["fps"]), 0), "frame"))
        label("Frame rate")
        rate = basic.choice("render rate", f"{form.values['fps']:g}", _RATES, px(BOX))
        form.values["fps"] = float(rate or form.values["fps"])
        return
    if form.one_shot:
        imgui.same_line(0, px(11))
        if switch("whole", "Whole effect", form.whole, "From its first birth to its last death."):
            form.range, form.whole = form.span, not form.whole
    label("Frames")
    if (frames := entry.number("render frames", form.frames, _FRAMES, px(BOX), bar=False)) is not None:
        form.frames = min(max(int(frames), 1), int(_FRAMES.limits[1]))
    columns, (width, height) = form.values["columns"] or sheet_columns(form.frames), form.values["size"]
    rows, fps = math.ceil(form.frames / columns), form.frames / max(end - start, 1e-3)
    _remark(f"{columns} × {rows} cells, {columns * width} × {rows * height} px, {fps:.3g} fps")


def _alpha_row(form: ExportForm) -> None:
    values = form.values
    on = [key for key in ("premultiplied", "transparent", "background") if values[key]]
    title = next(title for title, key in _ALPHAS.items() if key == [*on, ""][0])
    if chosen := basic.choice("render alpha", title, list(_ALPHAS), label("Alpha")):
        values |= {key: key == _ALPHAS[chosen] for key in _ALPHAS.values() if key}


def _names_row(form: ExportForm, key: str, names: tuple[str, ...]) -> None:
    label(key.capitalize())
    chosen = set(form.values[key])
    for index, name in enumerate(names):
        if index:
            imgui.same_line(0, px(12))
        if switch(f"{key} {name}", name.capitalize(), name in chosen, _HINTS[f"{key} {name}"]):
            form.values[key] = tuple(each for each in names if each in chosen ^ {name})


def _option_row(form: ExportForm, scene: Scene) -> None:
    titles = {} if form.kind.is_sheet else {"transparent": "Alpha", "background": "Background"}
    titles |= {"fit": "Fit", "loop": "Loop", "bits": "16-bit"}
    titles |= {"holdout": "Hold out"} if any(collider.visible for collider in scene.collider) else {}
    label("Options")
    for index, key in enumerate(key for key in titles if key in form.kind.options):
        if index:
            imgui.same_line(0, px(10))
        off, on = (8, 16) if key == "bits" else (False, True)
        if switch(key, titles[key], form.values[key] == on, _HINTS[key]):
            form.values[key] = off if form.values[key] == on else on


def _quality_row(form: ExportForm) -> None:
    samples = form.values["supersample"], form.values["motion_blur"]
    title = next((title for title, each in _QUALITIES.items() if each == samples), "Custom")
    if chosen := basic.choice("render quality", title, list(_QUALITIES), label("Quality")):
        form.values["supersample"], form.values["motion_blur"] = _QUALITIES[chosen]


def _camera_row(form: ExportForm) -> None:
    title = next(title for title, suffix in _CAMERAS.items() if suffix == form.camera_suffix)
    form.camera_suffix = _CAMERAS[basic.choice("render camera", title, list(_CAMERAS), label("Camera file")) or title]


def _sound_row(form: ExportForm, name: str) -> None:
    width, carried = label("Sound"), "mute" in form.kind.options
    if carried:
        form.values["mute"] ^= basic.switch("render sound", not form.values["mute"])
        imgui.same_line(0, px(8))
    basic.put_text(
        name if carried else "Only MP4, WebM and ProRes carry it.", *basic.cursor(), width - px(40), theme.DIM
    )
    imgui.dummy((1, px(theme.ROW)))


def switch(name: str, title: str, on: bool, hint: str) -> bool:
    """A tick box with its title, which can be clicked too."""
    imgui.begin_group()
    clicked = basic.switch(f"render {name}", on)
    imgui.same_line(0, px(5))
    basic.text(title, theme.TEXT if on else theme.LABEL)
    clicked |= imgui.is_item_clicked()
    imgui.end_group()
    basic.hint(hint)
    return clicked


def _remark(words: str) -> None:
    imgui.same_line(0, px(11))
    imgui.align_text_to_frame_padding()
    basic.text(words, theme.DIM)
