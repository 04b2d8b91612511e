"""The chart builder, exclusion by a rule and the list of runs, by clicks."""

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog
from support import lab
from support.driving import (
    LEFT,
    choose,
    choosing,
    click,
    dialog,
    find,
    keys,
    open_tab,
    pick,
    select,
    settle,
    shown_tab,
    table_text,
    until_done,
    when_shown,
    words,
)
from support.processes import cli

from puzzlebox.core.project import runs
from puzzlebox.core.publish.figures.kept import kept_charts


def results(window):
    window.workspace.study.poll()
    open_tab(window, "Results")
    return shown_tab(window)


def named(text):
    def answer(box):
        box.setTextValue(text)
        box.accept()

    return when_shown(QInputDialog, answer)


def test_an_interaction_is_charted_tested_kept_and_exported(window, project, tmp_path):
    lab.run(project, lab.design("premises-paper", sessions=4), "random")
    tab = results(window)
    assert tab.chart.title == "Accuracy on inner pairs, by condition and subject"
    click(tab, "Open in the chart builder")
    select(tab, "Measure", "All pairs")
    select(tab, "X", "Stimuli")
    select(tab, "Colour", "Operator")
    assert [row[0] for row in table_text(find(tab, "Effects"))] == [
        "Stimuli",
        "Operator",
        "Stimuli × Operator",
    ]
    click(tab, "Copy the sentence")
    assert "interaction of stimuli and operator, F(2, " in QApplication.clipboard().text()
    pick(tab, "Filter", "Type of pair")
    choose(dialog(window), "inner")
    click(dialog(window), "Filter")
    select(tab, "Marks", "Boxes")
    assert "Only trials where type of pair is inner." in tab.chart.note
    with named("=2 × 3"):
        click(tab, "Keep…")
    kept = tab.chart
    select(tab, "X", "Symbolic distance")
    pick(tab, "Kept charts", "=2 × 3")
    assert tab.chart.data == kept.data
    cli("figure", project.path, "=2 × 3", tmp_path / "kept.svg")
    click(tab, "Export figure…")
    with choosing(tmp_path / "saved.svg"):
        click(window, "Export…")
    open_tab(window, "Results")
    assert all(
        ">Reversed</text>" in (tmp_path / f"{name}.svg").read_text("utf-8")
        for name in ("kept", "saved")
    )
    view, target = tab.chart_page.view, tab.chart.panels[0].targets[0]
    spot = view.mapFromScene(view.plots[0].vb.mapViewToScene(QPointF(target.x, target.y)))
    QTest.mouseClick(view.viewport(), LEFT, pos=spot)
    settle()
    assert len(tab.trials_page.ids) == 4 * 12
    open_tab(tab, "Chart builder")
    pick(tab, "Kept charts", "Delete “=2 × 3”")
    assert not kept_charts(project)
    keys(window, "Ctrl+Z")
    assert len(kept_charts(project)) == 1


def click_heading(tab, title, x):
    row = [entry.title for entry in tab.sidebar.entries].index(title)
    y = tab.sidebar.visualItemRect(tab.sidebar.item(row)).center().y()
    QTest.mouseClick(tab.sidebar.viewport(), LEFT, pos=QPoint(x, y))
    settle()


def test_the_list_folds_and_ticks_and_the_builder_follows(window, project):
    lab.run(project, lab.design("bandit", sessions=1), "random", name="Bandit")
    for subject in ("logical", "random"):
        lab.run(project, lab.design(sessions=1, phases=lab.SHORT), subject, name="Series")
    tab = results(window)
    open_tab(tab, "Chart builder")
    select(tab, "X", "Showing of a pair")
    assert "No answered trial gives “Inner pairs” at any level of “Showing of a pair”" in words(tab)
    click_heading(tab, "Series", 120)
    assert ([entry.key for entry in tab.sidebar.entries], tab.runs.ticked) == (
        [None, 1, None],
        {2, 3},
    )
    click(tab, "Tick none")
    click_heading(tab, "Bandit", 16)
    assert (tab.runs.ticked, tab.chart.title) == ({1}, "Choice of rich, by subject")
    click(tab, "Tick all")
    assert tab.runs.ticked == {1, 2, 3}


def test_sessions_are_excluded_by_a_rule_brought_back_and_added_to(window, project):
    for subject in ("logical", "first-option"):
        lab.run(project, lab.design(sessions=2), subject)
    tab = results(window)
    open_tab(tab, "Tables")
    click(tab, "Sessions")
    click(tab, "Exclude by a rule…")
    select(dialog(window), "Rule", "It has a side bias")
    assert "That excludes 2 of 4 sessions." in words(dialog(window))
    click(dialog(window), "Exclude them")
    assert [row["Subject"] for row in tab.chart.data] == ["Logical (simulated)"] * 2
    open_tab(window, "Run")
    choose(window, "First option (simulated)")
    first = table_text(find(window, "Session log"))[0]
    assert (first[2], first[-1][:32]) == (".50", "Excluded: by rule, the same side")
    click(window, "Exclude by a rule…")
    pick(
        dialog(window),
        "Bring back",
        "2 sessions excluded by rule, the same side on more than .85 of choices between two options",
    )
    assert table_text(find(window, "Session log"))[0][-1] == ""
    pick(window, "Several runs", "Add sessions to several…")
    dialog(window).more.setValue(1)
    click(dialog(window), "Add and run")
    until_done(window)
    assert [
        len(cell.sample(cell.measure)) for cell in lab.cells(project, *runs.all_runs(project))
    ] == [3, 3]


def test_several_runs_are_resumed_at_once(window, project):
    for subject in ("logical", "random"):
        lab.pause_after(project, lab.queue(project, lab.design(sessions=1), subject), 5)
    window.workspace.study.poll()
    open_tab(window, "Run")
    pick(window, "Several runs", "Resume several…")
    click(dialog(window), "Resume")
    until_done(window)
    assert [len(lab.rows(project, run)) for run in runs.all_runs(project)] == [102, 102]
