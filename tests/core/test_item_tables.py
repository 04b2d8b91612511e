"""Tables of items: pasted, read from files, edited, and run as Custom trials."""

import json
from dataclasses import astuple, replace
from random import Random

import pytest
from support import lab

from puzzlebox.core.design.design import Design
from puzzlebox.core.imports.tabular import table_again
from puzzlebox.core.project import stimuli
from puzzlebox.core.stimuli.item_import import copied_text, pasted_cells, pasted_table
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.trial_import import as_trials
from puzzlebox.models.base.errors import PuzzleboxError


def test_a_paste_from_excel_arrives_as_it_was_shown():
    text = (
        'Story\tAnswer \r\n"She said ""no"".\nThen she left."\t007\r\n'
        '"Dax" is to "wug"\t"Hello"\r\n\t\r\n=1+1\t\r\n'
    )
    table = pasted_table(text)
    assert table.columns == ("Story", "Answer")
    assert table.rows == (
        ('She said "no".\nThen she left.', "007"),
        ('"Dax" is to "wug"', '"Hello"'),
        ("=1+1", ""),
    )


@pytest.mark.parametrize("seed", range(40))
def test_whatever_is_copied_is_pasted_back(seed):
    draw = Random(seed)
    pieces = ["a", "é", '"', '""', "\t", "\n", " ", ",", "{x}", "大"]
    width = draw.randint(1, 4)
    cells = [
        [("".join(draw.choices(pieces, k=draw.randint(0, 5))).strip() or "z") for _ in range(width)]
        for _ in range(draw.randint(1, 5))
    ]
    assert pasted_cells(copied_text(cells)) == cells


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a\tA\n1\t2", "Two columns are called"),
        ("a\t?\n1\t2", "needs a letter"),
        ("only headings", "with their headings"),
        ("a\n" * 30_000, "at most 20,000 rows"),
    ],
    ids=range(4),
)
def test_a_paste_that_is_no_table_is_refused(text, said):
    with pytest.raises(PuzzleboxError, match=said):
        pasted_table(text)


def test_cells_written_past_the_edge_make_the_table_grow():
    table = ItemTable(("a",), (("1",),)).with_cells(2, 0, [["x", "y"]])
    assert table.columns == ("a", "Column 2")
    assert table.rows == (("1", ""), ("", ""), ("x", "y"))
    assert list(table.items) == [1, 3]


def test_a_file_keeps_its_headings_and_its_place(tmp_path):
    path = tmp_path / "items.csv"
    path.write_bytes(
        '\ufeffMy items;;\r\nStory ID;Text;Kind\r\n1;"Two\r\nlines";true \r\n;;\r\n'.encode()
    )
    assert table_again(path, {}) == ItemTable(
        ("Story ID", "Text", "Kind"),
        (("1", "Two\nlines", "true"),),
        str(path),
        answers={"kind": "table"},
    )


def phases_table(*phases):
    rows = [[phase, f"trial {n}", "a|b", "a"] for n, phase in enumerate(phases)]
    return ItemTable.of([["Phase", "Prompt", "Options", "Correct"], *rows])


def test_feedback_is_a_switch_that_starts_from_the_phases_name(editor):
    table = phases_table("training", "no training", "reversal", "reversal test", "stage 4")
    assert [row.trains for row in as_trials("", table)] == [True, False, True, False, False]
    stimuli.add_table(editor, "Mine", replace(table, feedback={"training": False, "stage 4": True}))
    run = lab.run(
        editor.project, Design(paradigm="custom", settings={"table": "Mine"}, sessions=1), "random"
    )
    taught = {row["listed_phase"] for row in lab.rows(editor.project, run) if row["feedback"]}
    assert taught == {"reversal", "stage 4"}


def test_a_table_from_format_1_keeps_its_trials_and_its_feedback(project):
    old = [
        ["no training", "p", ["a", "b", "c"], "c", [["factor_pair", "x"]]],
        ["reversal", "q\nr", ["a|1", "b"], "b", []],
    ]
    project.insert("stimulus_sets", {"name": "Old", "kind": "trials", "items": json.dumps(old)})
    rows = as_trials("Old", stimuli.load_table(project, "Old"))
    assert json.loads(json.dumps(list(map(astuple, rows)))) == [[*old[0], True], [*old[1], False]]
