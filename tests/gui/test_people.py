"""People as subjects."""

from types import SimpleNamespace

import pytest
from PySide6.QtTest import QTest
from support import lab
from support.driving import (
    LEFT,
    answering,
    begin_sitting,
    click,
    click_row,
    dialog,
    enter,
    find,
    keys,
    open_tab,
    press,
    table_text,
    until,
    words,
)
from support.processes import exported

from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.project import recording, runs, session_log
from puzzlebox.core.running.briefing import briefing
from puzzlebox.core.running.sitting import Sitting
from puzzlebox.gui.run import sitting
from puzzlebox.models.base.errors import PuzzleboxError

FOUR_TRIALS = lab.design(sessions=3, length=3, phases=[{"showings": 2}])


@pytest.fixture
def queue(window, project, monkeypatch):
    monkeypatch.setattr(sitting, "FEEDBACK_MS", 0)
    monkeypatch.setattr(sitting, "GAP_MS", 0)

    def for_people(design):
        window.workspace.study.start([lab.queue(project, design, PersonSpec())])
        open_tab(window, "Run")

    return for_people


def answer(seat, *pressed):
    for key in pressed:
        until(lambda: ", " in seat.text.text())
        keys(seat, key)


def test_a_sitting_fills_the_screen_with_instructions_for_a_person(window, project, queue):
    queue(FOUR_TRIALS)
    click(window, "Test a participant")
    assert not find(dialog(window), "Begin").isEnabled()
    enter(dialog(window), "Participant code", "P1")
    click(dialog(window), "Begin")
    seat = dialog(window)
    told = seat.text.text()
    assert seat.isFullScreen()
    assert "how paired words are related" in told
    assert "click an option" in told
    assert "eply" not in told
    click(seat, "Start")
    assert seat.counter.text() == "Trial 1 of 4"
    press(seat, seat.sitting.request.options[1])
    assert seat.text.text() in ("Correct", "Incorrect")
    answer(seat, "1", "Left", "Right")
    until(lambda: "Thank you" in seat.text.text())
    click(seat, "Close")
    rows = lab.rows(project, runs.get(project, 1))
    assert [row["options"].index(row["choice"]) for row in rows] == [1, 0, 0, 1]
    assert all(row["seconds"] > 0 and row["individual"] == "P1" for row in rows)
    assert project.value("select instructions from sessions") == told
    assert [row["individual"] for row in exported(project.path, "sessions")] == ["P1"]
    assert "1 of 3 sessions completed" in words(window)
    assert "correct" not in words(window)
    until(lambda: table_text(find(window, "Session log")))
    assert table_text(find(window, "Session log"))[0][2] == "P1"
    with pytest.raises(AssertionError, match="nothing called"):
        find(window, "Latest trials")


def test_a_session_that_was_left_waits_for_its_own_participant(window, project, queue):
    queue(FOUR_TRIALS)
    answer(seat := begin_sitting(window, "Ann"), "1")
    keys(seat, "Escape")
    assert "Do you want to leave?" in seat.text.text()
    click(seat, "Carry on")
    answer(seat, "1")
    click(seat, "Leave…")
    click(seat, "Stop for now")
    click(seat, "Close")
    answer(seat := begin_sitting(window, "Bob"), "1")
    click(seat, "Leave…")
    click(seat, "Withdraw from the study")
    click(seat, "Close")
    seat = begin_sitting(window, "ann")
    assert seat.counter.text() == "Trial 3 of 4"
    answer(seat, "1", "1")
    click(seat, "Close")
    answer(seat := begin_sitting(window, "Cy"), "1")
    click(seat, "Leave…")
    click(seat, "Stop for now")
    click(seat, "Close")
    click(window, "Test a participant")
    for code, said in (
        ("bob", "has had session 2 already"),
        ("Di", "Every session has been begun"),
    ):
        enter(dialog(window), "Participant code", code)
        assert said in words(dialog(window))
    with answering("Close it"):
        click(dialog(window), "Close it…")
    logged = [(one.individual, one.end_reason) for one in session_log.sessions(project, 1)]
    assert logged == [("Ann", "completed"), ("Bob", "stopped"), ("Cy", "stopped")]
    assert runs.get(project, 1).state == "finished"


def test_nobody_carries_on_in_an_excluded_session(project):
    run_id = lab.queue(project, FOUR_TRIALS, PersonSpec())
    first = Sitting(project, run_id, "Ann")
    first.respond(first.response_format.options[0], 1)
    first.close()
    session_log.exclude(project, [(run_id, first.session.condition.name, 1)], "fell asleep")
    with pytest.raises(PuzzleboxError, match="has had session 1"):
        Sitting(project, run_id, "Ann")
    assert Sitting(project, run_id, "Bob").session.number == 2


def test_a_labs_own_sentence_about_the_task_is_kept():
    told = briefing("Welcome.\n{instructions}", "Reply with the larger word and nothing else.", [])
    assert told == "Welcome.\nReply with the larger word and nothing else."


def test_a_puzzle_is_drawn_with_its_examples_enlarged_and_is_not_given_again_once_solved(
    window, project, queue
):
    design = lab.design("arc-paper", prompting="zero-shot", smallest=2)
    queue(design)
    seat = begin_sitting(window)
    puzzle, solution = seat.sitting.response_format, seat.sitting.trial.expected
    click_row(find(seat, "Examples"), 1)
    assert tuple(view.grid for view in dialog(seat).views) == puzzle.examples[1]
    click(dialog(seat), "Close")
    QTest.mouseClick(seat.editor.grids.input.canvas, LEFT)
    click(seat, "Copy input to output")
    keys(seat, "X", "Y", "Ctrl+Z", "4")
    assert seat.editor.grids.pen.colour == 4
    click(seat, "This is my answer")
    until(lambda: "attempt 2" in seat.counter.text())
    seat._respond(solution)
    until(lambda: seat.counter.text() == "Trial 3")
    assert seat.sitting.response_format != puzzle
    run = runs.get(project, 1)
    assert lab.rows(project, run)[0]["choice"] == tuple(row[::-1] for row in puzzle.given)
    click(seat, "Leave…")
    click(seat, "Withdraw from the study")
    click(seat, "Close")
    model = lab.run(project, design, "random")
    assert {cell.title for cell in lab.cells(project, run, model)} == {""}


def test_an_answer_that_could_not_be_saved_is_asked_again(project, monkeypatch):
    seat = Sitting(project, lab.queue(project, FOUR_TRIALS, PersonSpec()), "Ann")
    seat.respond(seat.response_format.options[0], 1)
    asked = seat.request.options

    def refuse(*_):
        raise PuzzleboxError("The file is locked.")

    with monkeypatch.context() as patch:
        patch.setattr(recording, "commit", refuse)
        with pytest.raises(PuzzleboxError, match="locked"):
            seat.respond(seat.response_format.options[0], 1)
    assert (seat.number, seat.request.options) == (2, asked)
    seat.keep_claim()
    seat.respond(seat.response_format.options[1], 1)
    runs.request(project, 1, runs.RunState.STOPPED)
    seat.close()
    assert [row["trial"] for row in lab.rows(project, runs.get(project, 1))] == [1, 2]
    assert runs.get(project, 1).state == "stopped"


def test_thinking_of_leaving_does_not_restart_the_clock(window, project, queue, monkeypatch):
    clock = SimpleNamespace(perf_counter=lambda: 100)
    monkeypatch.setattr(sitting, "time", clock)
    queue(FOUR_TRIALS)
    seat = begin_sitting(window)
    clock.perf_counter = lambda: 107
    click(seat, "Leave…")
    click(seat, "Carry on")
    answer(seat, "1")
    assert project.value("select seconds from trials") == 7
    click(seat, "Leave…")
    click(seat, "Stop for now")
    click(seat, "Close")
