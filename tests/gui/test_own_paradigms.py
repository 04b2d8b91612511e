"""The window with ratings, free text and points, and with a study of format 1."""

import lzma
from pathlib import Path

import pytest
from support import lab
from support.driving import (
    begin_sitting,
    click,
    dialog,
    enter,
    find,
    keys,
    open_tab,
    select,
    settle,
    shown_tab,
    table_text,
    until,
    words,
)
from support.mock_openai import completion

from puzzlebox.core.charts import views
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.project import runs
from puzzlebox.models.endpoint.spec import EndpointSpec

pytestmark = pytest.mark.usefixtures("own_paradigms")


def sit(window, project, name):
    run_id = lab.queue(project, Design(paradigm=name, sessions=1), PersonSpec())
    window.workspace.study.poll()
    open_tab(window, "Run")
    begin_sitting(window)
    return dialog(window), runs.get(project, run_id)


def test_a_person_types_a_rating_and_is_told_if_it_is_off_the_scale(window, project):
    sitting, run = sit(window, project, "blocking")
    enter(sitting, "Your answer", "120")
    click(sitting, "Give this answer")
    assert "Please type one number from 0 to 100." in words(sitting)
    enter(sitting, "Your answer", "0")
    find(sitting, "Your answer").setFocus()
    keys(sitting, "Return")
    [row] = lab.rows(project, run)
    assert row["response_value"] == 0
    assert row["feedback"] == "There is a rash."
    assert sitting.isVisible()


def test_a_person_types_free_text(window, project):
    sitting, run = sit(window, project, "association")
    enter(sitting, "Your answer", "<b>1 loaf</b>")
    click(sitting, "Give this answer")
    assert [row["choice"] for row in lab.rows(project, run)] == ["<b>1 loaf</b>"]


@pytest.mark.parametrize("name", ["blocking", "association", "bandit"])
def test_the_run_and_every_view_are_shown(window, project, name):
    run = lab.run(project, Design(paradigm=name, sessions=3), "win-stay-item")
    window.workspace.study.poll()
    open_tab(window, "Run")
    card = shown_tab(window).cards[run.id]
    until(lambda: "Session 3" in card.transcript.toPlainText())
    assert "correct" not in card.facts.text()
    assert ("points" in card.facts.text()) == (name == "bandit")
    open_tab(window, "Results")
    tab = shown_tab(window)
    for view in views.offered(lab.cells(project, run)):
        tab.show_view(view)
        settle()
        assert tab.chooser.view == view
    open_tab(window, "Trials")
    assert len(table_text(tab.trials_page.table)) == len(lab.rows(project, run))


def test_an_unreadable_rating_is_coded_by_typing(window, project, server):
    server.usual = lambda request: completion("seventy", tokens=0)
    run = lab.run(
        project, Design(paradigm="blocking", sessions=1), EndpointSpec(address=server.address)
    )
    window.workspace.study.poll()
    open_tab(window, "Results")
    open_tab(window, "Trials")
    click(window, "Code unreadable replies…")
    keys(dialog(window), "7", "0", "Return")
    assert [row["response_value"] for row in lab.rows(project, run) if row["recoded_by"]] == [70]


def test_a_study_of_format_1_opens_with_its_kept_figure(bare_window, tmp_path):
    packed = Path(__file__).parent.parent / "data" / "format-1" / "study.puzzlebox.xz"
    (tmp_path / "old.puzzlebox").write_bytes(lzma.decompress(packed.read_bytes()))
    bare_window.open(tmp_path / "old.puzzlebox")
    settle()
    for title in ("Stimuli", "Models", "Experiments", "Run", "Results", "Figures"):
        open_tab(bare_window, title)
    select(bare_window, "Selected", "The caption")
    assert "premises-paper" in words(bare_window)
