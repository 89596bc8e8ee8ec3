"""The Add menu under a page's list: a column of shapes or kinds, of other solvers, and of sub-emitters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from imgui_bundle import imgui

from particles.scene.solvers import SOLVERS
from particles.ui import theme
from particles.ui.editing import keys, systems, templates
from particles.ui.editing.editor import Editor
from particles.ui.editing.forms import title_of
from particles.ui.theme import px
from particles.ui.widgets import basic
from particles.ui.workflow import Workflow

_COLUMN = 132
_TRIGGERS = {
    "death": ("On death", "A burst where each particle dies."),
    "collision": ("On collision", "A burst where each particle hits a collider."),
    "trail": ("Along their way", "A trail behind each particle."),
    "spray": ("Spray", "Droplets that fly from the liquid's crests."),
    "foam": ("Foam", "Froth that floats where the liquid is churned."),
    "bubbles": ("Bubbles", "Air that the liquid traps, and that rises."),
}
_SMOKE_TRAIL = "Smoke trail", "Each particle feeds the gas with smoke along its way."


@dataclass(frozen=True)
class _Entry:
    name: str
    title: str
    about: str
    add: Callable[[], None]


def draw_add_menu(editor: Editor, workflow: Workflow, table: str) -> None:
    if not basic.begin_menu("add"):
        return
    for index, (heading, entries) in enumerate(_columns(editor, workflow, table).items()):
        if index:
            imgui.same_line(0, px(12))
        imgui.begin_group()
        if heading:
            x, y = imgui.get_cursor_screen_pos()
            imgui.dummy((px(_COLUMN), px(theme.ROW - 2)))
            imgui.push_font(None, theme.SMALL_SIZE)
            basic.put_text(heading, x + px(5), y - px(1), px(_COLUMN), theme.ACCENT)
            imgui.pop_font()
        for entry in entries:
            if basic.list_row(f"add {entry.name}", entry.title, width=px(_COLUMN)):
                entry.add()
            basic.hint(entry.about)
        imgui.end_group()
    imgui.end_popup()


def _columns(editor: Editor, workflow: Workflow, table: str) -> dict[str, list[_Entry]]:
    scene, solvers = editor.scene, templates.solvers_for(table)
    kinds = [
        _Entry(kind, title_of(kind), about, partial(workflow.add, table, kind))
        for kind, about in templates.kinds_for(scene, table).items()
    ]
    if not solvers:
        return {"": kinds}
    own = templates.default_solver(scene, table)
    columns = {
        f"{SOLVERS[own].title}, in a shape": kinds,
        "Other solvers": [
            _Entry(solver, SOLVERS[solver].title, systems.ABOUT[solver], partial(editor.add_system, table, solver))
            for solver in solvers
            if solver != own
        ],
    }
    if (selection := editor.selection) and (triggers := templates.triggers_for(scene, *selection)):
        columns[f"Born of {keys.item_title(scene, *selection)}"] = [
            *(
                _Entry(trigger, *_TRIGGERS[trigger], partial(editor.add_sub_emitter, selection[1], trigger, table))
                for trigger in triggers
            ),
            _Entry("smoke trail", *_SMOKE_TRAIL, partial(editor.add_smoke_trail, selection[1], table)),
        ]
    return columns
