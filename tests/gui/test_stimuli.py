"""The grid editor and the list editor, by mouse and keyboard."""

import json
import re

import pytest
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support.driving import (
    LEFT,
    choose,
    choosing,
    click,
    click_row,
    dialog,
    enter,
    find,
    keys,
    message,
    open_tab,
    pick,
    run_with,
    select,
    settle,
    shown_tab,
    start_from,
    table_text,
    until_done,
    words,
)

from puzzlebox.core.project import stimuli
from puzzlebox.core.stimuli.arc.edits import Region
from puzzlebox.core.stimuli.arc.files import read_tasks
from puzzlebox.core.stimuli.arc.library import PAPER, load_set

PLAIN = Qt.KeyboardModifier.NoModifier


def drag(canvas, *cells, button=LEFT, modifier=PLAIN):
    points = [canvas.box(Region(*cell, 1, 1)).center() for cell in cells]
    QTest.mousePress(canvas, button, modifier, points[0])
    for point in points[1:]:
        QTest.mouseMove(canvas, point)
    QTest.mouseRelease(canvas, button, modifier, points[-1])


@pytest.fixture
def page(window):
    open_tab(window, "Stimuli")
    pick(window, "New", "ARC task")
    return shown_tab(window).task_editor


@pytest.fixture
def saved(project):
    def rows(side="input", pair=0):
        grid = getattr(stimuli.load_tasks(project, "My tasks")[0].pairs[pair], side)
        return " ".join("".join(map(str, row)) for row in grid)

    return rows


def test_a_fast_stroke_has_no_gaps_and_is_one_step(page, saved):
    keys(page, "2")
    drag(page.grids.input.canvas, (0, 0), (4, 4), (4, 2))
    assert saved() == "20000 02000 00200 00020 00222"
    assert "0 0 2 2 2" in page.text.toPlainText()
    keys(page, "Ctrl+Z")
    assert set(saved()) == {"0", " "}
    keys(page, "Ctrl+Shift+Z")
    drag(page.grids.input.canvas, (0, 0), button=Qt.MouseButton.RightButton)
    assert saved() == "00000 02000 00200 00020 00222"


def test_rectangle_line_fill_and_eyedropper(page, saved):
    canvas = page.grids.input.canvas
    keys(page, "B", "3")
    drag(canvas, (0, 0), (3, 3), (1, 1))
    keys(page, "L", "4")
    drag(canvas, (3, 0), (3, 4))
    keys(page, "F", "8")
    drag(canvas, (4, 0))
    assert saved() == "33000 33000 00000 44444 88888"
    drag(canvas, (0, 0), modifier=Qt.KeyboardModifier.AltModifier)
    drag(page.grids.output.canvas, (0, 0))
    assert set(saved("output")) == {"3", " "}


def test_select_move_copy_and_paste_between_grids(page, saved):
    canvas = page.grids.input.canvas
    drag(canvas, (0, 0), (0, 1))
    keys(page, "S")
    drag(canvas, (0, 0), (0, 1))
    keys(page, "Down", "Right", "Return", "C")
    assert saved() == "00000 01100 00000 00000 00000"
    drag(page.grids.output.canvas, (3, 3))
    keys(page, "V", "Down")
    assert page.task.pairs[0].output is None  # it floats until Enter
    keys(page, "Return")
    assert saved("output") == "00000 00000 00000 00000 00011"
    drag(canvas, (0, 0), (1, 1))
    keys(page, "Del")
    assert saved() == "00000 00100 00000 00000 00000"


def test_resize_flip_rotate_swap_and_crop(page, saved):
    enter(page, "Input rows", 2)
    enter(page, "Input columns", 3)
    drag(page.grids.input.canvas, (0, 0), (0, 1))
    for key, wanted in (("X", "011 000"), ("Y", "000 011"), ("R", "00 10 10"), ("K", "1 1")):
        keys(page, key)
        assert saved() == wanted
    pick(page, "Swap colours", "Swap blue with red")
    click(page, "Copy input to output")
    assert saved("output") == "2 2"


def test_from_a_blank_grid_to_a_run(window, page, project, tmp_path):
    assert "Test 1 has no output" in words(page)
    for index in range(3):
        click_row(page.strip, index)
        drag(page.grids.input.canvas, (index, 0))
        drag(page.grids.output.canvas, (index, 4))
    assert not page.problems.isVisible()
    click(page, "Geometry")
    click(page, "Duplicate the pair")
    assert "Test 2 repeats Test 1" in words(page)
    click(page, "Delete the pair")
    with choosing(tmp_path / "task.json"):
        pick(page, "More actions", "Export…")
    assert read_tasks([tmp_path / "task.json"]).tasks == [page.task]
    click(page, "Make control copies")
    assert "5 tasks" in words(window)
    start_from(window, "ARC, as published")
    select(window, "Tasks", "My tasks")
    run_with(window, "Random")
    until_done(window)
    assert project.value("select count(*) from trials") == 5 * 2 * 3


def test_editing_a_library_task_edits_a_copy(window, project):
    open_tab(window, "Stimuli")
    choose(window, PAPER)
    find(window, "Search names and notes").setText("B1948")
    settle()
    assert "1 of 50 tasks" in words(window)
    click_row(find(window, "Tasks"), 0)
    drag(find(window, "Input grid"), (0, 0))
    [copy] = stimuli.load_tasks(project, "My tasks")
    assert (copy.name, copy.train[0].input[0][0]) == ("b1948b0a copy", 1)
    assert load_set(PAPER)[17].train[0].input[0][0] == 6


def test_a_list_is_typed_pasted_reordered_and_checked(window, project):
    open_tab(window, "Stimuli")
    pick(window, "New", "Word list")
    QTest.keyClicks(find(window, "New item"), "007")
    keys(window, "Return")
    QApplication.clipboard().setText("cat\r\ncaterpillar\r\n")
    click(window, "Paste from Excel")
    click_row(find(window, "Items"), 2)
    click(window, "Move up")
    find(window, "Items").model().moveRow(QModelIndex(), 0, QModelIndex(), 3)  # as a drop does
    click(window, "Make up items…")
    click(dialog(window), "Add to the list")
    items = stimuli.word_lists(project)[3].items
    assert (items[:3], len(items)) == (("caterpillar", "cat", "007"), 10)
    assert "“cat” in “caterpillar”" in words(window)


def test_files_are_imported_by_what_they_hold(window, project, tmp_path):
    (tmp_path / "birds.csv").write_text("Word;Rank\nwren;2\nswan;1\n")
    (tmp_path / "quiz.csv").write_text("prompt,options,correct\nWhich?,a|b,b\n")
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "good.json").write_text(json.dumps(load_set(PAPER)[0].to_json()))
    (tmp_path / "set" / "bad.json").write_text("{")
    window.workspace.take_files([tmp_path / "birds.csv"])
    assert table_text(find(dialog(window), "The list")) == [["1", "swan"], ["2", "wren"]]
    click(dialog(window), "Import")
    assert stimuli.word_lists(project)[3].items == ("swan", "wren")
    window.workspace.take_files([tmp_path / "set"])
    assert re.match(r"Imported 1 task\. 1 could not be read\.\s+bad\.json", message(window))
    window.workspace.take_files([tmp_path / "quiz.csv"])
    click(window, "Make an experiment")
    assert "10 sessions = 20 trials" in words(window)
