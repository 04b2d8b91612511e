"""Replies to ARC tasks that were collected elsewhere."""

import csv
import json
import re
from collections import Counter

import pytest
from support import lab
from support.importing import command, import_runs
from support.lab import control_copies
from support.processes import cli, exported

from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import views
from puzzlebox.core.project import codings, runs, stimuli, trials
from puzzlebox.core.publish.tables import trials_table
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.trials.grids.reader import GridReading
from puzzlebox.models.base.errors import PuzzleboxError

TASK = Task(
    "mine",
    (Pair(((1,) * 4,) * 3, ((2,) * 4,) * 3),),
    (
        Pair(
            ((1, 1, 0, 0), (0, 1, 0, 0), (0, 0, 0, 0)), ((2, 2, 0, 0), (0, 2, 0, 0), (0, 0, 0, 0))
        ),
        Pair(((1, 0),) * 2, ((2, 0),) * 2),
    ),
    priors=("geometry",),
)
REPLIES = {
    "solved": "2200\n0200\n0000",
    "no_grid": "=No idea, “sorry”",
    "ragged": "2200\n020\n0000",
    "copied_input": "1100\n0100\n0000",
    "copied_example": "2222\n2222\n2222",
    "wrong_size": "22000\n02000\n00000",
    "wrong_colours": "3300\n0300\n0000",
    "near_miss": "2200\n0200\n0002",
    "other": "0022\n0020\n5555",
    "cut_off": "<think>2200",
}
ROWS = [
    {"model": "m", "task_id": "mine", "attempt": n, "reply": reply}
    for n, reply in enumerate(REPLIES.values(), 1)
]


def write(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n\n" for row in rows)
        else:
            csv.writer(file, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return path


@pytest.fixture
def imported(project, editor, tmp_path):
    stimuli.add_task_set(editor, "Mine", [TASK, *control_copies(TASK)])

    def load(rows, name="replies.jsonl", **options):
        return import_runs(project, write(tmp_path / name, rows, **options))

    return load


@pytest.mark.parametrize(
    "options", [{}, {"name": "r.csv"}, {"name": "r.csv", "delimiter": ";", "encoding": "utf-16"}]
)
def test_each_attempt_gets_its_type_of_failure(project, imported, options):
    [run] = imported(
        [{key.title().replace("_", " "): v for key, v in row.items()} for row in ROWS], **options
    )
    rows = list(trials_table(project, [run]).rows)
    assert [(row["failure"], row["reply"]) for row in rows] == list(REPLIES.items())
    assert (rows[7]["cell_accuracy"], rows[7]["copy_accuracy"], rows[7]["encoding"]) == (
        11 / 12,
        0.75,
        "packed",
    )
    assert [row["correct"] for row in rows[:6]] == [True, None, None, False, False, False]


def test_one_of_two_tests_is_not_solved_and_tasks_not_run_are_counted(project, imported):
    [run] = imported([{**ROWS[0], "test": 0}, {**ROWS[0], "test": 1}])
    assert "solved 0 of 1 task" in main_sentence(lab.cells(project, run)[0])
    run_id = lab.queue(
        project, lab.design("arc-paper", prompting="zero-shot", attempts=1), "random"
    )
    lab.pause_after(project, run_id, 10)
    assert re.search(
        r"solved 0 of 10 tasks.*; 40 not run",
        main_sentence(lab.cells(project, runs.get(project, run_id))[0]),
    )


def test_originals_are_set_against_their_copies_and_priors(project, imported):
    cells = lab.cells(project, *imported([ROWS[0], {**ROWS[0], "task_id": "mine, variant 2"}]))
    assert [(row["value"], row["mean"]) for row in views.draw("arc-controls", cells).data] == [
        ("Original", 1),
        ("Rotated", 0),
    ]
    assert [(row["value"], row["mean"]) for row in views.draw("arc-priors", cells).data] == [
        ("Geometry", 0.5)
    ]


def test_rescoring_calls_no_model_and_a_person_has_the_last_word(project, imported, monkeypatch):
    [run] = imported(ROWS)
    assert codings.rescore(project, run) == 0
    codings.code(project, trials.get(project, 4), None)
    monkeypatch.setattr(
        "puzzlebox.core.trials.formats.read_grid",
        lambda *_: GridReading(TASK.test[0].output),
    )
    assert codings.rescore(project, run) == 9
    assert [row["recoded_by"] for row in lab.rows(project, run) if not row["correct"]] == ["person"]
    assert project.value("select sum(correct) from trials") == 1


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"task_id": "nowhere"}, "row 3: there is no task “nowhere”"),
        ({"attempt": "first"}, "“first” is not a whole number"),
        ({"attempt": 1}, "same model, task and attempt as row 1"),
        ({"test": 2}, "has no test “2”"),
        ({"model": None}, "“model” of replies.jsonl is empty in row 3"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(project, imported, change, said):
    with pytest.raises(PuzzleboxError, match=said):
        imported([ROWS[0], {**ROWS[1], **change}])
    assert not runs.all_runs(project)


def test_real_replies_give_gpt_35s_published_counts(reference_data, tmp_path):
    source, path = reference_data / "arc_replies.jsonl", tmp_path / "study.puzzlebox"
    cli("import-replies", path, source)
    labels = {
        (r["condition"], r["task_id"], r["attempt"]): r
        for r in map(json.loads, source.read_text("utf-8").splitlines())
    }
    rows = exported(path)
    assert len(rows) == len(labels)
    for row in rows:
        label = labels[row["condition"], row["task_id"], row["attempt"]]
        assert row["reply"] == label["reply"]
        assert label["ambiguous"] or bool(row["correct"]) == label["correct"]
    ours = {
        r["condition"]: round(r["mean"] * r["n"])
        for r in exported(path, "summary")
        if "gpt" in r["subject"]
    }
    assert ours == Counter(
        r["condition"] for r in labels.values() if r["published_correct"] and "gpt" in r["model"]
    )
    assert len(ours) == 8
    assert {r["encoding"] for r in rows if r["condition"] == "xu-gpt3.5-zs-words-pipe"} == {
        "piped-names"
    }


def test_a_reply_to_the_worked_example_is_kept_but_not_counted(project, imported):
    rows = [
        {"model": "M", "task_id": task, "attempt": 1, "reply": "1", "condition": condition}
        for condition in ("zero-shot", "CoT")
        for task in ("05f2a901", "b1948b0a")
    ]
    [run] = imported(rows)
    assert len(lab.rows(project, run)) == 4
    scored = {cell.condition: len(cell.scores(cell.measure)) for cell in lab.cells(project, run)}
    assert scored == {"zero-shot": 2, "CoT": 1}


@pytest.mark.parametrize("condition", ["zero-shot CoT", "w/o CoT", "cot=false", "letters"])
def test_where_a_condition_leaves_the_worked_example_open_the_user_decides(
    project, tmp_path, condition
):
    row = {"model": "M", "task_id": "05f2a901", "attempt": 1, "reply": "1", "condition": condition}
    path = write(tmp_path / "replies.jsonl", [row])
    assert f"is counted in: {condition}." in command(project, path)
    command(project, path, "--worked-example", "05f2a901")
    phases = [lab.rows(project, run)[0]["phase"] for run in runs.all_runs(project)]
    assert phases == ["test", "example"]
