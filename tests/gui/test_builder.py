"""Designs of a lab's own, built by clicks."""

from functools import partial

import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication
from support import built, clicking, lab
from support.clicking import type_in_cell
from support.driving import (
    answering,
    begin_sitting,
    click,
    dialog,
    enter,
    find,
    keys,
    open_tab,
    pick,
    press,
    run_with,
    shown_tab,
    start_from,
    until,
    until_done,
    words,
)

from puzzlebox.core.analysis.trial_table import crossed_variables
from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.project import experiments, runs
from puzzlebox.gui.run import sitting
from puzzlebox.models.library import catalogue

STEP = "phases.1.trial_types.1.steps.1"


def design_of(project):
    return experiments.all_experiments(project)[-1].design


def grid_row(window, row):
    cells = find(window, "Trial types").cells
    return [cells.cell(row, column) for column in range(len(cells.headings))]


def can_run(window):
    return find(window, "Run", QAbstractButton).isEnabled()


@pytest.mark.parametrize(
    ("build", "trials", "measure", "bars"),
    [
        (partial(clicking.bandit, trials=6), 6, "Choice of rich", {"Bandit"}),
        (partial(clicking.blocking, trials=1), 5, "Rating (Test)", {"B", "D"}),
        (clicking.vignettes, 8, "Rating", {"meant", "accident"}),
    ],
)
def test_from_a_blank_experiment_to_a_chart_of_the_starter(
    window, project, starter, build, trials, measure, bars
):
    build(window)
    open_tab(window, "Conditions")
    enter(window, "Sessions per condition", 2)
    if "Rating" in measure:
        open_tab(window, "Responses")
        enter(window, "Longest free reply", 6)
        click(window, "Advanced")
        enter(window, "Start of the answer", "My rating is")
    run_with(window, catalogue.entries()["starter"].title)
    until_done(window)
    [cell] = lab.cells(project, runs.get(project, 1))
    assert len(cell.trials) == 2 * trials
    assert cell.description.measures[0].title == measure
    assert len(cell.scores(cell.description.measures[0])) > 1
    open_tab(window, "Results")
    open_tab(window, "Accuracy")
    click(window, "By factor")
    assert {name for _, name in shown_tab(window).chart.panels[0].x.ticks} == bars


def test_a_mistake_is_explained_on_its_cell_and_undone(window, project):
    start_from(window, "Two-armed bandit")
    open_tab(window, "Phases")
    type_in_cell(window, 0, "Shows", "Is it {Rich}?")
    assert "Did you mean {rich}?" in grid_row(window, 0)[1].mistake
    assert "Did you mean {rich}?" in words(find(window, "Text").parent().parent())
    assert not can_run(window)
    enter(find(window, "Outcome 2"), "Points", 2)
    click(window, "Remove outcome 1")
    click(window, "Remove phase")
    keys(window, *["Ctrl+Z"] * 4)
    assert design_of(project) == lab.design("bandit")
    assert can_run(window)
    assert [cell.text for cell in grid_row(window, 0)][2:4] == [
        "rich | poor",
        "rich: 75% +1; poor: 25% +1",
    ]


def test_what_is_being_typed_stays_with_its_part_when_that_moves(window, project):
    start_from(window, "Ephemeral reward")
    open_tab(window, "Phases")
    box = find(window, "Text")
    box.setFocus()
    box.setPlainText("Typed")
    click(window, "Move step later")
    steps = design_of(project).locate("phases.1.trial_types.1.steps").value
    assert [step.text for step in steps] == ["One is still there.", "Typed"]


def test_a_number_that_is_too_large_is_explained_and_undo_works_from_a_box(window, project):
    start_from(window, "Two-armed bandit")
    open_tab(window, "Phases")
    enter(outcome := find(window, "Outcome 1"), "Probability", 80)
    assert "between 0 and 1" in words(outcome)
    assert not can_run(window)
    enter(outcome, "Probability", 0.8)
    for name in ("Probability", "Feedback", "Text"):
        enter(window, "Blocks", 2)
        find(window, name).setFocus()
        keys(window, "Ctrl+Z")
        assert design_of(project) == lab.design("bandit").with_value(
            f"{STEP}.outcomes.1.probability", 0.8
        )


def test_trial_types_are_pasted(window, project):
    start_from(window, "Blank experiment")
    open_tab(window, "Phases")
    QApplication.clipboard().setText(
        "Trial type\tShows\tResponse\tCorrect\nSky\tBlue?\tyes | no\tyes\n"
    )
    with answering("Trial types"):
        click(window, "Paste from Excel")
    assert can_run(window)
    assert "Blue?" in find(window, "Preview").toPlainText()


def test_any_setting_is_varied_with_named_levels_and_reopened(window, project):
    start_from(window, "Two-armed bandit")
    open_tab(window, "Conditions")
    click(window, "Vary a setting…")
    enter(sheet := dialog(window), "Search the settings", "probability rich")
    click(sheet, "Vary it")
    assert "same value" in words(sheet)
    enter(find(sheet, "Level 1"), "Name of the level", "Easy")
    enter(find(sheet, "Level 2"), "Probability", 0.4)
    click(sheet, "Vary it")
    click(window, "Vary a setting…")
    enter(sheet := dialog(window), "Search the settings", "temperature")
    enter(find(sheet, "Level 2"), "Temperature", 1)
    click(sheet, "Vary it")
    click(window, "Change the factor Probability")
    enter(find(sheet := dialog(window), "Level 2"), "Name of the level", "Hard")
    enter(sheet, "Name of the factor", "Difficulty")
    click(sheet, "Vary it")
    labels = [one.label for one in crossed_variables(design_of(project)).values()]
    assert labels == ["Difficulty", "Temperature"]
    assert [one.name for one in design_of(project).conditions()] == [
        f"{level}, Temperature: {temperature}"
        for level in ("Easy", "Hard")
        for temperature in (0, 1)
    ]
    open_tab(window, "Phases")
    assert "Varied (Easy; Hard)" in words(window)
    assert not find(find(window, "Outcome 1"), "Probability").isEnabled()


def test_a_control_changes_several_settings_and_is_reopened(window, project):
    start_from(window, "Two-armed bandit")
    open_tab(window, "Conditions")
    pick(window, "Add a control", "A control of my own…")
    open_tab(sheet := dialog(window), "Phases")
    for number in (1, 2):
        enter(find(sheet, f"Outcome {number}"), "Probability", 0.5)
    assert "0.5 instead of 0.25" in words(sheet)
    click(sheet, "Add control")
    click(window, "Change the control Control")
    enter(sheet := dialog(window), "Name of the control", "Equal arms")
    open_tab(sheet, "Responses")
    enter(sheet, "Temperature", 1)
    click(sheet, "Save control")
    [control] = design_of(project).controls
    assert control.name == "Equal arms"
    assert control.changes == {
        f"{STEP}.outcomes.1.probability": 0.5,
        f"{STEP}.outcomes.2.probability": 0.5,
        "temperature": 1,
    }


def test_the_preview_follows_the_answer_that_is_clicked(window):
    start_from(window, "Ephemeral reward")
    said = {}
    for option in lab.played(lab.design("ephemeral-reward"))[0][1].trial.response_format.options:
        enter(window, "Trial to preview", 1)
        click(window, f"Answer {option.label}")
        said[option.id] = find(window, "Preview").toPlainText()
    assert "One is still there." in said["A"]
    assert "One is still there." not in said["B"]


def test_the_design_check_and_the_subjects_suit_the_design(window):
    start_from(window, "Blank experiment")
    open_tab(window, "Design check")
    assert "no check until the design can be run. Phase 1, Trial types: Add a trial" in words(
        window
    )
    start_from(window, "Two-armed bandit")
    assert "Win-stay, by item" in words(window)
    open_tab(window, "Subjects")
    offered = [entry.title for entry in find(window, "Subjects to run").entries]
    assert "Random" in offered
    assert "Logical" not in offered
    pick(window, "Add a simulated subject", "Rescorla-Wagner")
    assert [one.title for one in find(window, "Subjects to run").entries if one.ticked] == [
        "Rescorla-Wagner"
    ]


def test_the_gallery_is_grouped_and_searched(window):
    open_tab(window, "Experiments")
    assert "Choice and reward" in words(window)
    enter(window, "Search the templates", "kamin")
    assert "Learning and conditioning\nBlocking" in words(window)
    assert "Choice and reward" not in words(window)


def test_a_person_sees_each_screen_once_and_alone(window, project, monkeypatch):
    monkeypatch.setattr(sitting, "GAP_MS", 0)
    design = built.design(
        built.phase(
            "Study",
            built.trial_type("List", built.show("Learn {A}."), built.show("Wait."), count=1),
        ),
        built.phase("Test", built.discrimination(count=2), memory="branches", feedback=False),
        sessions=1,
    )
    window.workspace.study.start([lab.queue(project, design, PersonSpec())])
    open_tab(window, "Run")
    seat = begin_sitting(window)
    word = seat.text.text().removeprefix("Learn ").removesuffix(".")
    click(seat, "Continue")
    assert seat.text.text() == "Wait."
    click(seat, "Continue")
    for _ in range(2):
        until(lambda: seat.text.text().startswith("Options:"))
        press(seat, word)
    until(lambda: "Thank you" in seat.text.text())
    assert [row["correct"] for row in lab.rows(project, runs.get(project, 1))] == [True, True]
