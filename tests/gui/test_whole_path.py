"""A lab's main job, by clicks, with the real starter model."""

import shutil

from pypdf import PdfReader
from PySide6.QtGui import QAction
from support import lab
from support.driving import (
    answering,
    choosing,
    click,
    dialog,
    enter,
    find,
    message,
    open_tab,
    pick,
    press,
    run_with,
    settle,
    shown_tab,
    start_from,
    until,
    until_done,
    words,
)
from support.processes import cli

from puzzlebox.core.project import runs, trials
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.library import catalogue


def test_from_a_template_to_a_pdf_and_back_again(bare_window, starter, tmp_path):
    window, path = bare_window, tmp_path / "Pigeons.puzzlebox"
    with choosing(path):
        click(window, "New study")
    start_from(window, "n-term task, as published")
    enter(window, "Series length", 5)
    enter(window, "Sessions per condition", 2)
    open_tab(window, "Phases")
    enter(window, "Trials of each pair", 2)
    run_with(window, catalogue.entries()["starter"].title)
    card = shown_tab(window).cards[1]
    until(lambda: card.state.text() == "Finished")
    until(lambda: "56 trials" in card.facts.text())
    until(lambda: "Session 2, trial 28" in card.transcript.toPlainText(), 10)
    click(window, "See results")
    chart = shown_tab(window).chart
    assert {(row["n"], row["unit"]) for row in chart.data} == {(2, "session")}
    assert shown_tab(window).chart_page.view.plots[0].items
    click(window, "Export figure…")
    with choosing(tmp_path / "figure.pdf"):
        click(window, "Export…")
    assert "Proportion correct" in PdfReader(tmp_path / "figure.pdf").pages[0].extract_text()

    assert window.close_study()
    settle()
    click(window, "Pigeons")
    assert shown_tab(window).chart == chart
    open_tab(window, "Experiments")
    assert find(window, "Series length").value() == 5


def test_the_window_survives_the_workers_death_and_resume_completes_the_run(
    window, project, server
):
    server.hold_after(10)
    design, spec = lab.design(sessions=1, length=4), EndpointSpec(address=server.address)
    study = window.workspace.study
    study.start([lab.queue(project, design, spec)])
    open_tab(window, "Run")
    card = shown_tab(window).cards[1]
    until(lambda: "Session 1, trial 5" in card.transcript.toPlainText())
    assert card.state.text() == "Running"
    study.supervisor.workers[0].process.kill()
    until(lambda: "The run was interrupted because it was killed" in words(window))
    until(lambda: "Interrupted" in words(window))
    assert trials.count(project, 1) < 42
    server.release()
    click(window, "Resume")
    until_done(window)
    assert lab.essence(lab.rows(project, study.runs[0])) == lab.essence(
        lab.rows(project, lab.run(project, design, spec))
    )


def test_a_run_goes_on_without_the_window_and_can_be_paused_and_stopped(window, project):
    study = window.workspace.study
    study.start([lab.queue(project, lab.design(sessions=9000), "random")])
    until(lambda: study.newest_trials[1])
    [worker] = study.supervisor.workers
    try:
        with answering("Keep running and close"):
            assert window.close_study()
        had = trials.count(project, 1)
        until(lambda: trials.count(project, 1) > had)
        window.open(project.path)
        settle()
        press(window, "Pause")
        until(lambda: worker.process.poll() == 0)
    finally:
        worker.process.kill()
    until(lambda: "Paused" in words(window))
    with answering("Stop"):
        pick(window, "More actions", "Stop for good…")
    assert runs.get(project, 1).state == "stopped"


def test_a_file_that_is_no_project_leaves_the_study_open(window, tmp_path):
    (tmp_path / "notes.puzzlebox").write_text("notes")
    [open_action] = [action for action in window.findChildren(QAction) if action.text() == "&Open…"]
    with choosing(tmp_path / "notes.puzzlebox"):
        open_action.trigger()
    assert "not a Puzzlebox project" in message(window)
    assert window.workspace.study.project.path.name == "study.puzzlebox"


def test_the_example_study_opens_marked_as_simulated_and_fits_a_small_screen(bare_window):
    bare_window.resize(1280, 800)
    click(bare_window, "Open the example study")
    until(lambda: bare_window.workspace)
    settle()
    assert all("(simulated)" in key.label for key in shown_tab(bare_window).chart.keys)
    for title in ("Stimuli", "Models", "Experiments", "Run", "Results"):
        open_tab(bare_window, title)
        assert bare_window.size().toTuple() == (1280, 800)


def test_an_unexpected_error_is_shown_with_its_log(window, home):
    from puzzlebox.gui.app import report_exception

    report_exception(ValueError, ValueError("a fault"), None)
    assert "a fault" in dialog(window).detailedText()
    assert "Your study is safe" in message(window)
    assert "a fault" in (home / "logs" / "window.log").read_text()


def test_someone_elses_run_sends_nothing_until_its_address_is_seen(
    bare_window, project, server, home
):
    lab.queue(project, lab.design("three-term"), EndpointSpec(address=server.address))
    shutil.rmtree(home / "addresses")
    assert f"--allow {server.address}" in cli("resume", project.path, ok=False).stderr
    bare_window.open(project.path)
    settle()
    with answering("Cancel"):
        click(bare_window, "Resume")
    assert not server.requests
    with answering("Send"):
        click(bare_window, "Resume")
    until_done(bare_window)
