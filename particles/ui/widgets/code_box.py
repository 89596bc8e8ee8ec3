"""A text editor with syntax colouring, for OpenCL C."""

from imgui_bundle import imgui
from imgui_bundle.imgui_color_text_edit import TextEditor

from particles.ui import theme


def new_code_box() -> TextEditor:
    box = TextEditor()
    box.set_language(TextEditor.Language.hlsl())  # of those on offer, the one that knows float3
    box.set_show_whitespaces_enabled(False)
    box.set_insert_spaces_on_tabs(True)
    box.set_complete_paired_glyphs(False)
    box.set_show_scrollbar_mini_map_enabled(False)
    return box


def draw_code_box(box: TextEditor, name: str, height: float) -> None:
    imgui.push_font(theme.current.mono, 0.0)
    box.render(name, (0, height))
    imgui.pop_font()
