import json
import threading

from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support import lab
from support.driving import (
    LEFT,
    choosing,
    click,
    dialog,
    find,
    import_file,
    keys,
    open_tab,
    pick,
    select,
    settle,
    shown_tab,
    table_text,
    until,
    words,
)
from support.mock_openai import completion

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.audit import fitting
from puzzlebox.core.charts import views
from puzzlebox.core.project import runs, subjects
from puzzlebox.core.stimuli.arc.library import PAPER, load_set
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.endpoint.spec import EndpointSpec


def results(window):
    window.workspace.study.poll()
    open_tab(window, "Results")
    return shown_tab(window)


def test_every_view_is_shown_and_a_click_opens_the_trials(window, project):
    for subject in ("logical", "first-option"):
        lab.run(project, lab.design(sessions=3), subject)
    tab = results(window)
    for name in views.offered(lab.cells(project, *runs.all_runs(project))):
        open_tab(tab, views.VIEWS[name].group)
        click(tab, views.VIEWS[name].title)
        assert (tab.view, bool(tab.chart.panels)) == (name, tab.chart_page.view.isVisible())
    open_tab(tab, "Accuracy")
    click(tab, "By kind of trial")
    view, target = tab.chart_page.view, tab.chart.panels[0].targets[5]
    spot = view.mapFromScene(view.plots[0].vb.mapViewToScene(QPointF(target.x, 0.25)))
    assert "Inner pairs: .50" in view.target_at(QPointF(spot)).text
    QTest.mouseClick(view.viewport(), LEFT, pos=spot)
    settle()
    assert "36 trials" in words(tab)
    select(tab, "Outcome", "Wrong")
    assert {row[6] for row in table_text(tab.trials_page.table)} == {"✗ Wrong"}
    assert tab.trials_page.conversation.toPlainText().count("[Next trial]") == 61


def test_the_subject_is_drawn_while_the_learners_are_fitted(window, project, monkeypatch):
    lab.run(project, lab.design(sessions=3, length=4, phases=lab.SHORT), "elo")
    tab, go_on, fit = results(window), threading.Event(), fitting.fit_one
    monkeypatch.setattr(fitting, "fit_one", lambda *given: go_on.wait(60) and fit(*given))
    tab.show_view("learners")
    until(lambda: tab.chart.title == "Learners")
    assert ([key.label for key in tab.chart.keys], tab.export.isEnabled()) == (
        ["The subject"],
        False,
    )
    go_on.set()
    settle()
    assert (len(tab.chart.keys), tab.export.isEnabled()) == (4, True)


def test_a_view_that_fails_says_why_and_can_be_tried_again(window, project, monkeypatch):
    def locked(*given):
        raise PuzzleboxError("It is locked.")

    lab.run(project, lab.design("three-term"))
    with monkeypatch.context() as patched:
        patched.setattr(trial_table, "load", locked)
        tab = results(window)
    assert "It is locked." in words(tab)
    click(tab, "Try again")
    assert tab.chart_page.view.isVisible()


def test_unreadable_replies_are_coded_blind(window, project, server):
    server.script = [completion("<b>the earlier one</b>")] * 3
    run = lab.run(
        project, lab.design("three-term", query="A vs C"), EndpointSpec(address=server.address)
    )
    open_tab(results(window), "Trials")
    click(window, "Code unreadable replies…")
    coder = dialog(window)
    assert (coder.reply.toPlainText(), run.subject in words(coder)) == (
        "<b>the earlier one</b>",
        False,
    )
    keys(coder, "2")
    click(coder, "Undo the last")
    keys(coder, "1", "0")
    click(coder, "Close")
    assert {(row["choice"], row["recoded_by"]) for row in lab.rows(project, run)} == {
        ("A", "person"),
        (None, "person"),
    }


def test_imported_replies_are_reviewed_by_keyboard(window, project, tmp_path):
    task = load_set(PAPER)[17]
    reply = "Nothing changes.\n" + ENCODINGS["digits"].write(task.test[0].input)
    rows = [{"model": "Secret", "task_id": task.name, "attempt": n, "reply": reply} for n in (1, 2)]
    (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, rows)))
    results(window)
    import_file(window, tmp_path / "replies.jsonl")
    open_tab(window, "Review")
    page = shown_tab(window).review_page
    assert ("Copied the input" in words(page), "Secret" in words(page)) == (True, False)
    assert len(page.views["Answer"].crossed) == reply.count("6")
    keys(page, "3", "2")
    click(page, "Correct the reading…")
    QApplication.clipboard().setText(ENCODINGS["names"].write(task.test[0].output))
    keys(dialog(window), "V")
    click(dialog(window), "Save")
    assert "Solved  ·  read by a person" in words(page)
    open_tab(window, "Errors")
    click(window, "Reasoning")
    assert [row[2:] for row in table_text(find(window, "Results", TextTable))] == [
        ["Right", "0", "1", "0", "0"],
        ["Not right", "0", "0", "1", "0"],
    ]
    with choosing(tmp_path / "report.docx"):
        pick(window, "Export data", "Report for Word…")
    assert (tmp_path / "report.docx").stat().st_size > 30_000


def test_two_raters_review_the_attempts_behind_a_cell_of_table_2(window, project, tmp_path):
    tasks = load_set(PAPER)[16:18]
    rows = [
        {"model": "M", "task_id": task.name, "attempt": n, "reply": ENCODINGS["digits"].write(grid)}
        for task in tasks
        for n, grid in enumerate((task.test[0].output, task.test[0].input), 1)
    ]
    (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, rows)))
    results(window)
    import_file(window, tmp_path / "replies.jsonl")
    shown_tab(window).show_view("arc-table-2")
    settle()
    table = find(window, "Results", TextTable)
    QTest.mouseClick(
        table.viewport(), LEFT, pos=table.visualRect(table.model().index(0, 2)).center()
    )
    settle()
    page = shown_tab(window).review_page
    assert f"1 of 2  ·  Task {tasks[1].name}" in words(page)
    first = page.recorded.id
    QTest.keyClicks(page.comment, "1 slip")
    click(page, "1  Sound")
    keys(page, "3", "Left")
    assert (page.recorded.id, page.comment.toPlainText()) == (first, "1 slip")
    select(page, "Rater", "Second rater")
    assert not page.comment.toPlainText()
    assert not any(one.isChecked() for one in page.ratings.values())
    keys(page, "1", "2")
    assert "reasoning of 2 attempts, and agreed on 1 (50%)" in words(page)
    click(page, "Show all attempts")
    select(page, "Type of failure", "Copied the input")
    select(page, "Task", f"#16 {tasks[0].name}")
    assert f"1 of 1  ·  Task {tasks[0].name}" in words(page)


def test_a_session_is_excluded_from_the_log(window, project):
    lab.run(project, lab.design(sessions=3))
    tab = results(window)
    open_tab(window, "Run")
    click(window, "Notes and exclusion…")
    click(dialog(window), "Exclude this session from the results")
    dialog(window).reason.setText("power cut")
    click(dialog(window), "Save")
    assert "Excluded: power cut" in table_text(find(window, "Session log"))[0][-1]
    open_tab(window, "Results")
    assert "n = 2 sessions" in tab.chart.note


def test_each_runs_dot_has_the_colour_of_its_bars_and_of_no_other_run(window, project):
    for strategy in ("logical", "logical", "elo", "q-chosen", "betasort", "copying"):
        lab.run(project, lab.design(sessions=2, length=5, phases=lab.SHORT), strategy)
    tab = results(window)
    dots = [entry.colour for entry in tab.sidebar.entries if entry.key]
    assert dots == [key.appearance.colour for key in tab.chart.keys]
    assert len(set(dots)) == 6
    colours = [one.colour for one in subjects.all_subjects(project)]
    assert len(set(colours)) == len(colours) > 8
