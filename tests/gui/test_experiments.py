"""Experiments built by clicks alone."""

import re
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QAbstractButton
from support import lab
from support.driving import (
    answering,
    click,
    dialog,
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
    table_text,
    until,
    until_done,
    words,
)

from puzzlebox.core.project import experiments, runs, subjects
from puzzlebox.core.running import study


def add_phase(window, kind, pairs, listed="", showings=0):
    click(window, "Add phase")
    select(window, "Kind", kind)
    if len(listed) == 2:
        select(window, "Order", "One pair after another")
    select(window, "Pairs", pairs)
    if listed:
        enter(window, "Listed pairs", listed)
    if showings:
        enter(window, "Trials of each pair", showings)


def blank_n_term(window):
    start_from(window, "n-term task, blank")
    open_tab(window, "Phases")


def test_the_papers_second_experiment_from_a_blank_one(window, project):
    blank_n_term(window)
    add_phase(window, "Training, with feedback", "Adjacent pairs", showings=10)
    add_phase(window, "Probes, without feedback", "All pairs")
    assert experiments.all_experiments(project)[0].design == lab.design("n-term-paper")
    open_tab(window, "Balance")
    assert {tuple(row[2:]) for row in table_text(find(window, "Balance"))} == {
        ("5", "5"),
        ("1", "1"),
    }
    run_with(window, "Logical", "End anchor")
    until_done(window)
    logical, anchor = map(lab.means, lab.cells(project, *runs.all_runs(project)))
    assert (logical["inner_pairs"], anchor["end_pairs"], anchor["inner_pairs"] < 0.65) == (
        1,
        1,
        True,
    )


def test_list_linking_from_a_blank_one(window, project):
    start_from(window, "n-term task, blank")
    click(window, "New pseudowords")
    click(window, "Words from a list")
    enter(window, "Series length", 10)
    open_tab(window, "Phases")
    add_phase(
        window, "Training, with feedback", "The pairs listed below", "AB BC CD DE FG GH HI IJ", 4
    )
    add_phase(window, "Probes, without feedback", "The pairs listed below", "CG DG DH")
    add_phase(window, "Training, with feedback", "The pairs listed below", "EF", 20)
    click(window, "Move phase earlier")
    run_with(window, "Logical")
    until_done(window)
    rows = lab.rows(project, runs.get(project, 1))
    assert [row["pair"] for row in rows[32:52]] == ["EF"] * 20
    assert {(row["pair"], row["correct"]) for row in rows if row["phase"] == "probe"} == {
        ("CG", True),
        ("DG", True),
        ("DH", True),
    }


def test_a_wrong_prompt_or_an_impossible_design_is_explained_and_cannot_run(window):
    start_from(window, "n-term task, as published")
    open_tab(window, "Prompts")
    enter(window, "Trial", "{first} or {third}")
    assert "{third} is not a placeholder" in words(window)
    assert not find(window, "Run", QAbstractButton).isEnabled()
    enter(window, "Trial", "<b>{first}</b> or {second}?")
    assert re.search(r"<b>\w+</b> or \w+\?$", find(window, "Preview").toPlainText())
    open_tab(window, "Design")
    enter(window, "Series length", 9)
    assert "has only 7" in words(window)
    assert not find(window, "Run", QAbstractButton).isEnabled()
    keys(window, "Ctrl+Z")
    assert find(window, "Run", QAbstractButton).isEnabled()


def test_the_design_check_offers_a_control_and_a_pilot_is_kept_apart(window, project):
    start_from(window, "Three-term query")
    open_tab(window, "Design check")
    assert "Alphabet: not controlled" in words(window)
    click(window, "Add the control “Random letters”")
    assert "Alphabet: controlled" in words(window)
    pick(window, "Add a control", "A control of my own…")
    open_tab(dialog(window), "Prompts")
    enter(dialog(window), "Instructions", "Be quick.")
    click(dialog(window), "Add control")
    run_with(window, "Random", button="Pilot")
    until_done(window)
    assert list(runs.get(project, 1).plan) == ["A vs C", "B vs D", "Random letters", "Control"]
    open_tab(window, "Results")
    assert [entry.title for entry in shown_tab(window).sidebar.entries] == [
        "Pilots: Three-term query",
        "Random (simulated, pilot)",
    ]


@pytest.mark.parametrize(
    ("title", "values"),
    [
        (
            "Matching to sample",
            {
                "Criterion": 2,
                "Trials in a block": 2,
                "Double it up to": 3,
                "Most blocks at one size": 1,
                "Displays probed of each kind": 1,
            },
        ),
        ("Numerosity", {"Training trials": 2, "Largest number probed": 6}),
        (
            "Serial reversal",
            {
                "Reversals": 1,
                "Criterion": 2,
                "Out of the last": 2,
                "Most trials of the reversing pair": 4,
            },
        ),
        ("Conditioning", {"Trials of each cue": 2}),
        ("Clever Hans", {"Training trials": 2, "Probes of each kind on each side": 1}),
        ("Custom trials", {"Times each training trial is given": 1}),
    ],
)
def test_the_other_paradigms_run_on_the_starter(window, project, starter, title, values):
    start_from(window, title)
    for name, value in values.items():
        enter(window, name, value)
    if title == "Numerosity":
        click(window, "Remove the control Lines padded")
        click(window, "Equal size")
        click(window, "All seven classes")
    run_with(window, subjects.all_subjects(project)[0].name, button="Pilot")
    until_done(window)
    click(window, "See results")
    assert shown_tab(window).chart.data
    assert all(row["p_correct"] is not None for row in lab.rows(project, runs.get(project, 1)))


def test_an_experiment_that_is_changed_is_no_longer_called_published(window, project):
    start_from(window, "n-term task, as published")
    enter(window, "Sessions per condition", 3)
    assert [one.name for one in experiments.all_experiments(project)] == [
        "n-term task, as published"
    ]
    enter(window, "Series length", 5)
    assert [one.name for one in experiments.all_experiments(project)] == ["n-term task, adapted"]


def test_adding_a_subject_does_not_run_the_earlier_ones_again(window, project):
    design = lab.design(sessions=1, phases=lab.SHORT)
    editor = window.workspace.study.editor
    names = {one.name: one for one in subjects.all_subjects(project)}
    experiment = study.add_experiment(editor, "Mine", "", design)
    experiments.save(
        editor, replace(experiment, subjects=(names["Logical"].id, names["Random"].id))
    )
    [first] = study.enqueue(project, "Mine", design, [names["Logical"]])
    runs.request(project, first, runs.RunState.STOPPED)
    window.workspace.study.poll()
    window.workspace.reveal("Experiments", ("experiments", experiment.id))
    settle()
    with answering("Run only the new ones"):
        click(window, "Run")
    until(lambda: len(window.workspace.study.runs) > 1 and not window.workspace.study.active_runs())
    assert [run.subject for run in window.workspace.study.runs] == ["Logical", "Random"]
