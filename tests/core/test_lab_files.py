"""Files as labs keep them, on the command line."""

import json
import re
import zipfile

import pytest
from support.importing import command, saved, workbook
from support.lab_files import CASES, FOLDER, of_trials, trials

from puzzlebox.core.imports.tabular import table_again
from puzzlebox.core.project import arc_tasks, runs, stimuli
from puzzlebox.core.stimuli.arc.library import PAPER, load_set
from puzzlebox.models.base.errors import PuzzleboxError

HEADINGS = ["phase", "prompt", "option 1", "option 2", "correct"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.file)
def test_each_file_gives_the_right_result_or_first_a_question(project, case):
    if case.asks:
        before = stimuli.word_lists(project), stimuli.table_names(project), runs.all_runs(project)
        with pytest.raises(PuzzleboxError, match=re.escape(case.asks)) as refusal:
            command(project, case.path)
        assert case.options[0] in str(refusal.value)
        assert before == (
            stimuli.word_lists(project),
            stimuli.table_names(project),
            runs.all_runs(project),
        )
    assert case.says in command(project, case.path, *case.options)
    case.check(project)


def test_a_sheet_and_an_encoding_can_be_named(project):
    said = command(
        project, FOLDER / "choices-sheet-each.xlsx", "--sheet", "bob", name="import-choices"
    )
    assert "1 individual" in said
    with pytest.raises(PuzzleboxError, match=r"no sheet called “Di”\. It has: Ann, Bob, Cy"):
        command(project, FOLDER / "choices-sheet-each.xlsx", "--sheet", "Di")
    assert "not Unicode" not in command(
        project, FOLDER / "trials-cp1250.csv", "--encoding", "latin-1"
    )
    assert trials(project, "trials-cp1250")[0].options[0] == "¿ó³w"
    for encoding, said in (("utf-8", "cannot be read as Unicode"), ("runes", "no encoding called")):
        with pytest.raises(PuzzleboxError, match=said):
            command(project, FOLDER / "trials-cp1250.csv", "--encoding", encoding)


def test_a_word_or_a_gap_in_the_phases_is_asked_about_and_kept_for_a_refresh(project, tmp_path):
    rows = [
        [phase, f"p{n}", "a", "b", "a"]
        for n, phase in enumerate(["Shaping", "", "warm-up", "test"])
    ]
    path = saved(tmp_path / "t.csv", [HEADINGS, *rows])
    with pytest.raises(PuzzleboxError) as refusal:
        command(project, path)
    for wanted in ("empty in row 3", "--empty-cells", '--word "shaping=MEANING"', "“warm-up”"):
        assert wanted in str(refusal.value)
    command(project, path, "--empty-cells=above", "--word=Shaping=training", "--word=warm-up=omit")
    assert [(row.phase, row.trains) for row in trials(project, "t")] == [
        ("shaping", True),
        ("shaping", True),
        ("test", False),
    ]
    table = stimuli.load_table(project, "t")
    assert table_again(path, table.answers) == table


@pytest.mark.parametrize(
    ("text", "options", "right"),
    [
        ("text,letterColor,corrAns\nred,red,left\nred,blue,down\n", ("down", "left"), "left"),
        ("stim,leftStim,rightStim,corrAns\nWhich?,cat,dog,right\n", ("cat", "dog"), "dog"),
        ("Question,Answer A,Answer B,Correct\nWhich?,cat,dog,B\n", ("cat", "dog"), "dog"),
        ("prompt,options,correct\nWhich?,2|1,1\n", ("2", "1"), "1"),
        ('"prompt","options","correct"\n"1","Which?","a|b","b"\n', ("a", "b"), "b"),
    ],
    ids=["keys", "sides", "letters", "numbers as options", "R's row names"],
)
def test_other_programs_tables_are_read_as_trials(project, tmp_path, text, options, right):
    (tmp_path / "t.csv").write_text(text)
    command(project, tmp_path / "t.csv")
    assert trials(project, "t")[0].options == options
    assert trials(project, "t")[0].correct == right


def test_columns_can_be_given_other_meanings(project, tmp_path):
    rows = [["Frage", "A", "B", "Lösung", "stage", "prompt"], ["Wer?", "x", "y", "y", "egg", "cue"]]
    path = saved(tmp_path / "t.csv", rows)
    meanings = ["Frage=prompt", "A=option", "3=option", "Lösung=correct", "stage=factor"]
    command(project, path, "--as=trials", *(f"--column={one}" for one in meanings))
    [row] = trials(project, "t")
    assert (row.phase, row.prompt, row.options, row.correct) == ("probe", "Wer?", ("x", "y"), "y")
    assert dict(row.factors) == {"stage_factor": "egg", "prompt_factor": "cue"}
    with pytest.raises(PuzzleboxError, match="no column called Antwort"):
        command(project, path, "--as=trials", "--column=Antwort=correct")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("word,frequency,length\ncat,80,3\ndog,75,3\nemu,2,3\n", "a word list or a table"),
        ("Smith, Ann\nJones, Bob\nLee, Cy\n", "--separator none"),
        ("1,5\n2,5\n3,5\n", "one number"),
        ("prompt,options,correct\nWell, which?,a|b,a\nOr?,a|b,a\n", "row 2 has more cells"),
        ("prompt,options,correct,Correct\nWhich?,a|b,a,b\n", "two columns called “Correct”"),
    ],
)
def test_what_could_be_misread_is_refused(project, tmp_path, text, said):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(PuzzleboxError, match=said):
        command(project, tmp_path / "t.csv")


def test_whatever_is_left_out_is_told_of(project, tmp_path):
    trial = ["test", "p", "a", "b", "a"]
    sheets = {
        "Notes": [["About this file"], ["Made in May"]],
        "One": [["Pilot study"], HEADINGS, trial, HEADINGS, trial, ["Checked twice in May"]],
        "Two": [HEADINGS, trial],
    }
    said = command(project, workbook(tmp_path / "t.xlsx", sheets), "--all-sheets")
    for note in ("headings differ: Notes", "title: Pilot study", "are repeated", "footer: Checked"):
        assert note in said
    assert [dict(one)["sheet"] for one in of_trials("factors")(project, "t")] == [
        "One",
        "One",
        "Two",
    ]


def test_a_zip_is_read_as_the_folder_that_it_holds(project, tmp_path):
    tasks = load_set(PAPER)[:2]
    with zipfile.ZipFile(tmp_path / "mine.zip", "w") as archive:
        for task in tasks:
            archive.writestr(f"ARC-main/data/{task.name}.json", json.dumps(task.to_json()))
        archive.writestr("__MACOSX/._data.json", "\0\5")
        archive.writestr("../outside.json", "{")
    assert "outside.json is not valid JSON" in command(project, tmp_path / "mine.zip")
    assert {task.test for task in arc_tasks.load_tasks(project, "mine")} == {t.test for t in tasks}
    (tmp_path / "cut.zip").write_bytes((tmp_path / "mine.zip").read_bytes()[:300])
    with pytest.raises(PuzzleboxError, match="cannot be unpacked"):
        command(project, tmp_path / "cut.zip")
