"""Colours, fonts, icons and sizes. Sizes are written for a scale of 1, and pass through `px`."""

from enum import StrEnum
from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui

from particles.scene.ramps import srgba
from particles.ui.letters import letters

FONT_SIZE = 15.0
SMALL_SIZE = 12.5
ROW = 21.0  # the height of a control
MARGIN = 8.0  # around panels
BAR = 37.0  # the toolbar's height
SIDEBAR = 344.0
MONITOR = 272.0

_FONTS = Path(imgui_bundle.__file__).parent / "assets" / "fonts"


def packed(color: str) -> int:
    """A colour "#rrggbb" or "#rrggbbaa", as draw lists take it."""
    return int.from_bytes(bytes.fromhex(color[1:].ljust(8, "f")), "little")


def faded(color: int, opacity: float) -> int:
    return color & 0xFFFFFF | round(opacity * 255) << 24


TEXT = packed("#e4e8f0")
LABEL = packed("#aab2c2")
DIM = packed("#737c8f")
ACCENT = packed("#62b4ff")
KEYED = packed("#ffc15e")
ERROR = packed("#ff7b72")
GOOD = packed("#6fdc9c")
FIELD = packed("#222733")
FIELD_HOVERED = packed("#2c3342")
FILL = packed("#27496e")
PLOT_BACKGROUND = packed("#0c0e13")
LINE = packed("#2a303d")
GUIDE = packed("#3a4254")
PANEL = packed("#14171e")
RULER = packed("#1a1e27")
SOUND = packed("#b79cff")
AXES = (packed("#f07178"), packed("#8fd66b"), packed("#62b4ff"))

_COLORS = {
    "#e4e8f0": ("text", "input_text_cursor"),
    "#737c8f": ("text_disabled",),
    "#14171e": ("window_bg",),
    "#1a1e27": ("popup_bg", "title_bg", "title_bg_active"),
    "#2a303d": ("border", "separator", "table_border_light"),
    "#222733": ("frame_bg", "button", "checkbox_selected_bg"),
    "#2c3342": ("frame_bg_hovered", "frame_bg_active", "button_hovered", "header_hovered"),
    "#27496e": ("button_active", "header", "header_active"),
    "#62b4ff": ("check_mark", "slider_grab", "slider_grab_active", "nav_cursor"),
    "#62b4ff55": ("text_selected_bg",),
    "#3a4254": ("scrollbar_grab", "scrollbar_grab_hovered", "scrollbar_grab_active"),
    "#00000000": ("scrollbar_bg", "resize_grip"),
    "#00000070": ("modal_window_dim_bg",),
}
_SIZES: dict[str, float | tuple[float, float]] = {
    "window_padding": (10, 8),
    "frame_padding": (7, (ROW - FONT_SIZE) / 2),
    "item_spacing": (4, 3),
    "item_inner_spacing": (5, 4),
    "cell_padding": (4, 1),
    "window_rounding": 7,
    "popup_rounding": 6,
    "child_rounding": 4,
    "frame_rounding": 4,
    "selectable_rounding": 4,
    "scrollbar_size": 9,
    "scrollbar_rounding": 4,
}


class Icon(StrEnum):
    """Code points in the Font Awesome font."""

    MENU = "\uf0c9"
    DOWN = "\uf107"
    FOLD = "\uf106"
    RIGHT = "\uf105"
    UNDO = "\uf0e2"
    REDO = "\uf01e"
    PLAY = "\uf04b"
    PAUSE = "\uf04c"
    STEP = "\uf051"
    STEP_BACK = "\uf048"
    RESTART = "\uf049"
    LOOP = "\uf363"
    ENDLESS = "\uf534"
    FIT = "\uf337"
    SEARCH = "\uf002"
    FILM = "\uf008"
    NEW = "\ue2ca"
    RECORD = "\uf192"
    VIDEO = "\uf03d"
    PHOTO = "\uf030"
    SNAPSHOT = "\uf2dc"
    CHART = "\uf201"
    HELP = "\uf059"
    FULLSCREEN = "\uf065"
    ADD = "\uf055"
    COPY = "\uf24d"
    TRASH = "\uf1f8"
    SHOWN = "\uf06e"
    MUTED = "\uf070"
    CLOSE = "\uf00d"
    KEY = "\uf219"
    FOLDER = "\uf07b"
    WARNING = "\uf071"
    DONE = "\uf058"
    PIN = "\uf08d"
    MOVE = "\uf0b2"
    TURN = "\uf2f1"
    SIZE = "\uf424"
    SOLVER = "\uf5d2"
    EMITTER = "\uf06d"
    GROUP = "\uf1b3"
    FORCE = "\uf72e"
    COLLIDER = "\uf1b2"
    SCENE = "\uf1de"
    MUSIC = "\uf001"
    LOUD = "\uf028"
    SILENT = "\uf6a9"


class _Current:
    """The loaded fonts and the scale. They are global, like Dear ImGui's context."""

    scale = 1.0
    bold: imgui.ImFont
    mono: imgui.ImFont


current = _Current()


def px(size: float) -> float:
    return round(size * current.scale)


def load_fonts() -> None:
    """Glyphs are rasterised when first drawn, at whatever size, so a change of scale needs no new fonts.

    Call it again, between frames, when more fonts have been borrowed.
    """
    atlas = imgui.get_io().fonts

    def merge(path: Path, size: float, index: int = 0) -> None:
        config = imgui.ImFontConfig()
        config.merge_mode, config.font_no, config.flags = True, index, imgui.ImFontFlags_.no_load_error
        atlas.add_font_from_file_ttf(str(path), size, config)

    def load(name: str, icons: bool = False) -> imgui.ImFont:
        font = atlas.add_font_from_file_ttf(str(_FONTS / name), FONT_SIZE)
        if icons:
            merge(_FONTS / "Font_Awesome_6_Free-Solid-900.otf", FONT_SIZE - 3)
        for face in letters.borrowed:
            merge(face.path, FONT_SIZE, face.index)
        return font

    for font in list(atlas.fonts):
        atlas.remove_font(font)
    load("Roboto/Roboto-Regular.ttf", icons=True)
    current.bold, current.mono = load("Roboto/Roboto-Bold.ttf"), load("Inconsolata-Medium.ttf")


def apply_style(scale: float) -> None:
    current.scale = scale
    style = imgui.get_style()
    style.font_size_base, style.font_scale_dpi = FONT_SIZE, scale
    style.hover_flags_for_tooltip_mouse = imgui.HoveredFlags_.delay_normal | imgui.HoveredFlags_.allow_when_disabled
    for name, size in _SIZES.items():
        setattr(style, name, imgui.ImVec2(px(size[0]), px(size[1])) if isinstance(size, tuple) else size * scale)
    for color, names in _COLORS.items():
        for name in names:
            style.set_color_(imgui.Col_[name], imgui.ImVec4(*srgba(color)))
