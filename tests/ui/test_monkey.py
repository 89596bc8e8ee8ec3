"""Seeded random clicks, drags and keys. None may raise, or upset Dear ImGui's own checks."""

import random

import pytest
from imgui_bundle import imgui

from particles.editing.document import Document

KEYS = ["escape", "enter", "tab", "delete", "m", "w", "e", "s", "p", "f1", "space", "k", "i", "o", "right_bracket"]
WORDS = ["0", "-1", "1e30", "7", "0.001", "nan", "a.b", "%s%n##", "3", ""]
# With these left alone, it stays in its scene and its window.
AVOIDED = ("osc port", "menu", "new", "scenes", "undo", "fullscreen", "file name")


def play(user, seed, moves):
    dice, io = random.Random(seed), imgui.get_io()
    for _ in range(moves):
        names = [name for name in user.places if name not in AVOIDED and not name.endswith(" label")]
        in_menu = [name for name in names if user.places[name][4].flags & imgui.WindowFlags_.popup]
        left, top, right, bottom, _ = user.places[dice.choice(in_menu or names)]
        x, y, button = dice.uniform(left, right), dice.uniform(top, bottom), dice.choice([0, 0, 0, 0, 1])
        io.add_mouse_pos_event(x, y)
        user.frame()
        io.add_mouse_button_event(button, True)
        user.frame()
        if dice.random() < 0.3:
            io.add_mouse_pos_event(x + dice.gauss(0, 300), y + dice.gauss(0, 100))
            user.frame()
        io.add_mouse_button_event(button, False)
        for _ in range(3):
            user.frame()
        if io.want_text_input and "file name" not in user.places:
            io.add_input_characters_utf8(dice.choice(WORDS))
        if io.want_text_input or dice.random() < 0.1:
            key = imgui.Key[dice.choice(KEYS)]
            io.add_key_event(key, True)
            io.add_key_event(key, False)
        io.add_mouse_wheel_event(0, dice.choice([0, 0, -5, 5]))
        user.settle()
        user.overlay.visible = True
        user.frame()


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "scene"), [(1, "dissolve"), (2, "dam-break")])
def test_no_sequence_of_input_breaks_the_overlay(user, app, seed, scene):
    app.document.close()
    app.document = Document.open(scene)
    play(user, seed, 80)
    assert app.document.can_undo
