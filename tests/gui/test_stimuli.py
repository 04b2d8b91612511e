"""The list editor and importing, by mouse and keyboard."""

import json
import re

from PySide6.QtCore import QModelIndex
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support.driving import (
    accept_import,
    click,
    click_row,
    dialog,
    find,
    keys,
    open_tab,
    pick,
    settle,
    table_text,
    words,
)

from puzzlebox.core.project import stimuli
from puzzlebox.core.stimuli.arc.library import PAPER, load_set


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
    settle()
    assert table_text(dialog(window).result_table) == [["1", "swan"], ["2", "wren"]]
    click(dialog(window), "Import")
    assert stimuli.word_lists(project)[3].items == ("swan", "wren")
    window.workspace.take_files([tmp_path / "set"])
    settle()
    assert re.search(r"1 task\. 1 could not be read\.\s+bad\.json", words(dialog(window)))
    accept_import(window)
    window.workspace.take_files([tmp_path / "quiz.csv"])
    accept_import(window)
    click(window, "Make an experiment")
    assert "10 sessions = 20 trials" in words(window)
