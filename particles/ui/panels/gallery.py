"""The templates, offered over the picture of a new scene for as long as it is empty."""

import moderngl
from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.area import Area
from particles.ui.editing.editor import Editor
from particles.ui.editing.scene_templates import Template, scene_templates
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic
from particles.ui.workflow import Workflow

_COLUMNS = 4
_CARD = 176  # its widest
_ASPECT = 0.625
_GAP = 10
_CAPTION = 24
_FRAME = 92  # the height that the panel has besides its cards


class Gallery:
    def __init__(self, editor: Editor, workflow: Workflow, gl: moderngl.Context) -> None:
        self._editor, self._workflow, self._gl = editor, workflow, gl
        self._pictures: dict[str, moderngl.Texture] = {}

    def draw(self, area: Area) -> None:
        if not self._workflow.offers_templates:
            return
        templates, gap = scene_templates(), px(_GAP)
        rows = -(-len(templates) // _COLUMNS)
        tallest = (area.height - px(_FRAME + 16)) / rows - gap - px(_CAPTION)
        card = round(max(min(px(_CARD), (area.width - px(48)) / _COLUMNS - gap, tallest / _ASPECT), px(30)))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (px(16), px(14)))
        width = _COLUMNS * (card + gap) - gap + px(32)
        with basic.panel("templates", (round(area.middle[0]), round(area.middle[1])), (width, 0), (0.5, 0.5)):
            imgui.pop_style_var()
            basic.heading("Start from a template", theme.FONT_SIZE + 2)
            imgui.same_line(width - px(42))
            if basic.icon_button("no template", Icon.CLOSE, "Start from an empty scene", theme.DIM):
                self._workflow.decline_templates()
            about = "Or add an emitter in the sidebar, or drop a logo, a mesh or a song on the window."
            for number, template in enumerate(templates):
                if number % _COLUMNS:
                    imgui.same_line(0, gap)
                else:
                    imgui.dummy((1, px(3)))
                self._card(template, card)
                about = template.scene.description if imgui.is_item_hovered() else about
            imgui.dummy((1, px(3)))
            basic.small(basic.shortened(about, width)[0], theme.LABEL)

    def close(self) -> None:
        while self._pictures:
            self._pictures.popitem()[1].release()

    def _card(self, template: Template, width: float) -> None:
        (x, y), height, draw = imgui.get_cursor_screen_pos(), round(width * _ASPECT), imgui.get_window_draw_list()
        if imgui.invisible_button(f"template {template.name}", (width, height + px(_CAPTION))):
            self._workflow.start_from(template)
        lit, corner = imgui.is_item_hovered(), (x + width, y + height + px(_CAPTION))
        draw.add_rect_filled((x, y), corner, theme.FILL if lit else theme.FIELD, px(6))
        picture = imgui.ImTextureRef(self._picture(template).glo)
        draw.add_image_rounded(
            picture, (x, y), (x + width, y + height), (0, 0), (1, 1), 0xFFFFFFFF, px(6), imgui.ImDrawFlags_.round_top
        )
        draw.add_rect((x, y), corner, theme.ACCENT if lit else theme.LINE, px(6))
        basic.put_text(template.name.capitalize(), x, y + height + px(1), width, theme.TEXT, 0.5)

    def _picture(self, template: Template) -> moderngl.Texture:
        if template.name not in self._pictures:
            from PIL import Image

            with Image.open(template.picture) as picture:
                self._pictures[template.name] = self._gl.texture(picture.size, 3, picture.convert("RGB").tobytes())
        return self._pictures[template.name]
