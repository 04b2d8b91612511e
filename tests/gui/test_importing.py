"""The one Import, through its preview."""

import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from support import lab
from support.driving import (
    click,
    dialog,
    enter,
    find,
    import_file,
    open_tab,
    select,
    settle,
    shown_tab,
    table_text,
    words,
)
from support.lab_files import CASES, FOLDER, trials

from puzzlebox.core.project import runs
from puzzlebox.gui.importing.dialog import ImportDialog


def preview(window, *paths):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path) for path in paths])
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, files, buttons, keys))
    shown = dialog(window, ImportDialog)
    settle()
    return shown


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.file)
def test_each_file_gives_the_right_result_or_first_a_question(window, project, case):
    shown = preview(window, case.path)
    assert case.asks in words(shown)
    assert find(shown, "Import").isEnabled() == (not case.asks)
    for field, text in case.selections.items():
        select(shown, field, text)
    assert case.says in words(shown)
    click(shown, "Import")
    case.check(project)


def test_corrections_change_the_counts_and_are_made_again_for_a_like_file(
    window, project, tmp_path
):
    text = (
        "name,part,pair,pecked\np1,one,AB,A\np1,one,BC,B\np1,one,CD,C\np1,one,DE,D\np1,two,DB,B\n"
    )
    (tmp_path / "Pigeons.csv").write_text(text)
    (tmp_path / "Hens.csv").write_text(text + "p2,two,BD,D\n")
    shown = preview(window, tmp_path / "Pigeons.csv")
    select(shown, "It holds", "Choices of animals or people")
    select(shown, "pecked", "Option chosen")
    assert "names the animal or person?" in words(shown)
    select(shown, "name", "Individual")
    select(shown, "part", "Phase")
    assert "What does the phase “one”" in words(shown)
    select(shown, "one", "Training")
    select(shown, "two", "Probe")
    assert table_text(shown.result_table) == [["p1", "4", "1", "100%"]]
    enter(shown, "Name", "Our birds")
    click(shown, "Import")
    sentences = shown_tab(window).chart_page.sentences.toPlainText()
    assert sentences.startswith("Our birds: accuracy on inner pairs was 1.00")
    again = preview(window, tmp_path / "Hens.csv")
    assert "have been made again" in words(again)
    assert "2 individuals, with 4 training trials and 2 probes" in words(again)
    click(again, "Cancel")
    assert len(runs.all_runs(project)) == 1


def test_an_encoding_is_chosen_and_holds_when_the_table_is_refreshed(window, project, tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes("prompt,options,correct\nWer?,Löwe|Bär,Bär\n".encode("mac-roman"))
    shown = preview(window, path)
    select(shown, "Encoding", "Western European (Mac)")
    click(shown, "Import")
    assert trials(project, "t")[0].options == ("Löwe", "Bär")
    click(window, "Refresh from the file")
    assert "the same as in the file" in words(window)


def test_several_files_are_previewed_in_turn_from_any_tab(window, project):
    first = preview(window, FOLDER / "trials-quotes.tsv", FOLDER / "choices-case.csv")
    click(first, "Cancel")
    click(dialog(window, ImportDialog), "Import")
    open_tab(window, "Experiments")
    import_file(window, FOLDER / "choices-sorted.csv")
    assert [run.subject for run in runs.all_runs(project)] == ["choices-case", "choices-sorted"]


def test_the_window_follows_a_file_that_is_put_in_the_studys_place(window, project, tmp_path):
    project.save_copy(copy := tmp_path / "older.puzzlebox")
    lab.run(project, lab.design(sessions=1))
    study = window.workspace.study
    study.poll()
    assert len(study.runs) == 1
    shutil.move(copy, project.path)
    study.poll()
    settle()
    assert not study.runs
    assert "has put a different copy" in words(window)
