"""The grid editor, by mouse and keyboard."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu
from support.driving import (
    LEFT,
    answering,
    choose,
    choosing,
    click,
    click_row,
    dialog,
    double_click_row,
    enter,
    find,
    keys,
    open_tab,
    pick,
    run_with,
    select,
    settle,
    shown_tab,
    start_from,
    until_done,
    words,
)

from puzzlebox.core.project import arc_tasks, stimuli
from puzzlebox.core.stimuli.arc.edits import Region
from puzzlebox.core.stimuli.arc.files import read_tasks
from puzzlebox.core.stimuli.arc.library import PAPER, load_set
from puzzlebox.core.trials.grids.grid import shape

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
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
        grid = getattr(arc_tasks.load_tasks(project, "My tasks")[0].pairs[pair], side)
        return " ".join("".join(map(str, row)) for row in grid)

    return rows


def test_a_fast_stroke_has_no_gaps_and_is_one_step(page, saved):
    keys(page, "2")
    drag(page.grids.input.canvas, (0, 0), (4, 4), (4, 2))
    assert saved() == "20000 02000 00200 00020 00222"
    assert "0 0 2 2 2" in page.reading.text.toPlainText()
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
    click(page, "Make variants…")
    click(dialog(window), "Add 4 variants")
    assert "5 tasks" in words(window)
    start_from(window, "ARC, as published")
    select(window, "Tasks", "My tasks")
    run_with(window, "Random")
    until_done(window)
    assert project.value("select count(*) from trials") == 5 * 2 * 3


def test_a_library_task_is_changed_only_in_a_copy_that_was_asked_for(window, project):
    open_tab(window, "Stimuli")
    choose(window, PAPER)
    find(window, "Search names and notes").setText("#17")
    settle()
    assert "1 of 50 tasks" in words(window)
    double_click_row(find(window, "Tasks"), 0)
    drag(find(window, "Input grid"), (0, 0))
    assert not stimuli.task_sets(project)
    click(window, "Edit a copy")
    QTest.mouseDClick(find(window, "Input grid"), LEFT)
    assert arc_tasks.load_tasks(project, "My tasks")[0].pairs == load_set(PAPER)[17].pairs
    drag(find(window, "Input grid"), (0, 0))
    [copy] = arc_tasks.load_tasks(project, "My tasks")
    assert (copy.name, copy.train[0].input[0][0]) == ("b1948b0a copy", 1)
    assert load_set(PAPER)[17].train[0].input[0][0] == 6


def paste(page, rows):
    QApplication.clipboard().setText("\n".join(" ".join(row) for row in rows.split()))
    keys(page, "V", "Return", "Escape")


def test_a_large_paste_is_whole_and_other_pairs_take_its_size(page, saved):
    rows = " ".join(["1234567890123456789012345"] * 25)
    paste(page, rows)
    assert saved() == rows
    click(page, "Training pair")
    assert {shape(pair.input) for pair in page.task.pairs} == {(25, 25)}


def test_an_object_is_moved_stamped_and_recoloured_without_harm_to_its_neighbours(page, saved):
    canvas = page.grids.input.canvas
    paste(page, "11000 10000 00000 00020 00000")
    keys(page, "O")
    drag(canvas, (0, 0), (2, 2))
    keys(page, "Space")
    assert saved() == "00000 00000 00110 00120 00000"
    keys(page, "Up", "Up", "Return", "3", "P")
    assert saved() == "00330 00300 00110 00120 00000"
    drag(canvas, (3, 3), (4, 0), modifier=CTRL)
    keys(page, "Return")
    assert saved() == "00330 00300 00110 00120 20000"
    keys(page, "Ctrl+Z")
    assert saved() == "00330 00300 00110 00120 00000"


def test_selecting_by_colour_by_several_objects_and_by_all_that_touches(page, saved):
    canvas = page.grids.input.canvas
    paste(page, "12001 00000 00300 00000 10004")
    keys(page, "W")
    drag(canvas, (0, 0))
    keys(page, "5", "P", "O")
    assert saved() == "52005 00000 00300 00000 50004"
    drag(canvas, (2, 2))
    drag(canvas, (4, 4), modifier=SHIFT)
    keys(page, "Del")
    drag(canvas, (0, 0))
    QTest.mouseDClick(canvas, LEFT, pos=canvas.box(Region(0, 0, 1, 1)).center())
    keys(page, "Down", "Return")
    assert saved() == "00005 52000 00000 00000 50000"


@pytest.mark.parametrize(("switches", "row"), [((), "00120"), (("T",), "00100")])
def test_a_selections_background_is_transparent_unless_switched_off(page, saved, switches, row):
    paste(page, "10020 00000 00000 00000 00000")
    keys(page, "S", *switches)
    drag(page.grids.input.canvas, (0, 0), (0, 1))
    keys(page, "Right", "Right", "Return")
    assert saved().split()[0] == row


def test_zooming_and_panning_keep_clicks_and_coordinates_true(page, saved):
    paste(page, " ".join(["0" * 29 + "2"] * 30))
    canvas = page.grids.input.canvas
    fitted, at = canvas.area(), QPointF(canvas.box(Region(20, 9, 1, 1)).center())
    turn = QWheelEvent(
        at,
        at,
        QPoint(),
        QPoint(0, 360),
        Qt.MouseButton.NoButton,
        CTRL,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(canvas, turn)
    assert canvas.area().width() > 2 * fitted.width()
    assert canvas.box(Region(20, 9, 1, 1)).contains(at.toPoint())
    before = canvas.area()
    drag(canvas, (20, 9), (19, 9), button=Qt.MouseButton.MiddleButton)
    assert canvas.area().top() < before.top()
    drag(canvas, (20, 9))
    assert "Row 21, column 10" in words(page)
    assert (saved().count("1"), saved().split()[20][9]) == (1, "1")
    keys(page, "Z")
    assert canvas.area() == fitted


def test_any_pair_is_drawn_on_among_all_pairs_and_the_text_follows(page, saved):
    paste(page, " ".join(["1" * 30] * 30))
    click(page, "All pairs")
    keys(page, "4")
    drag(find(page, "Pair 2 output grid"), (0, 1))
    assert saved("output", 1).startswith("040")
    text = page.reading.text
    assert text.firstVisibleBlock().text() == "Example 2 input:"
    assert text.horizontalScrollBar().maximum() > 0
    keys(page, "Ctrl+Z")
    assert page.task.pairs[1].output is None


def test_variants_are_previewed_dropped_and_made_again_after_an_edit(window, project):
    open_tab(window, "Stimuli")
    choose(window, PAPER)
    click_row(find(window, "Tasks"), 17)
    click(window, "Make variants…")
    asking = dialog(window)
    click(asking, "Rotate")
    enter(asking, "Variants of each task", 3)
    click_row(asking.preview, 1)
    click(asking, "Drop the selected")
    click(asking, "Add 2 variants")
    [name] = stimuli.task_sets(project).values()
    changes = [task.change for task in arc_tasks.load_tasks(project, name)]
    assert changes == ["", "colours permuted", "examples reordered"]
    double_click_row(find(window, "Tasks"), 0)
    canvas = find(window, "Input grid")
    place = canvas.mapTo(window, canvas.area().center())
    drag(canvas, (0, 0))
    settle()
    assert canvas.mapTo(window, canvas.area().center()) == place
    assert "Out of date, since the original was edited: 2 variants." in words(window)
    click(window, "Make them again")
    original, _, reordered = arc_tasks.load_tasks(project, name)
    assert set(reordered.pairs) == set(original.pairs)
    assert "Out of date" not in words(window)


def test_selected_tasks_are_collected_tagged_removed_and_run(window, project):
    def select_two_and(*path):
        view = find(window, "Tasks")
        click_row(view, 0)
        QTest.mouseClick(
            view.viewport(), LEFT, CTRL, view.visualRect(view.model().index(2, 0)).center()
        )
        menu = shown_tab(window).library.menu
        menu.aboutToShow.emit()
        for text in path:
            action = next(one for one in menu.actions() if one.text() == text)
            menu = next((m for m in menu.findChildren(QMenu) if m.menuAction() is action), menu)
        action.trigger()
        settle()

    kept = stimuli.add_task_set(window.workspace.study.editor, "Kept", load_set(PAPER)[5:6])
    stimuli.add_task_set(window.workspace.study.editor, "Other")
    names = [task.name for task in load_set(PAPER)]
    open_tab(window, "Stimuli")
    choose(window, PAPER)
    assert find(window, "Tasks").model().index(2, 0).data() == f"#2 {names[2]}"
    select_two_and("Add to", "Kept")
    choose(window, stimuli.set_name(project, kept))
    select_two_and("Tag", "Goal-directedness")
    first, _, last = arc_tasks.load_tasks(project, "Kept")
    assert "goal-directedness" in set(first.priors) & set(last.priors)
    select_two_and("Move to", "Other")
    assert [task.name for task in arc_tasks.load_tasks(project, "Other")] == [names[5], names[2]]
    click_row(find(window, "Tasks"), 0)
    with answering("Remove"):
        keys(find(window, "Tasks"), "Del")
    settle()
    assert not arc_tasks.load_tasks(project, "Kept")
    choose(window, PAPER)
    select_two_and("Make an experiment")
    assert "2 tasks" in words(window)


def test_among_all_pairs_commands_reach_a_pair_in_sight_and_scrolling_crops_nothing(page, saved):
    paste(page, " ".join(["1" + "0" * 19] * 20))
    click(page, "All pairs")
    click(page, "Test pair")
    assert not page.grids.canvas.visibleRegion().isEmpty()
    keys(page, "Ctrl+Z", "R")
    assert page.grids.canvas.isVisible()
    box, at = find(page, "Pair 1 input rows"), QPointF(5, 5)
    turn = QWheelEvent(
        at,
        at,
        QPoint(),
        QPoint(0, -120),
        Qt.MouseButton.NoButton,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(box, turn)
    assert len(saved().split()) == 20


def test_rotating_a_wholly_selected_grid_loses_no_cell(page, saved):
    paste(page, "123456 789000")
    keys(page, "Ctrl+A", "R", "Return")
    assert saved() == "71 82 93 04 05 06"
