"""Replies and choices that were collected elsewhere."""

import csv
import json
import re
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lab
from support.lab import control_copies
from support.processes import cli, exported

from puzzlebox.core.analysis.audit.verdicts import audit
from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import views
from puzzlebox.core.imports import choices
from puzzlebox.core.imports.replies import import_replies, in_doubt, read_replies
from puzzlebox.core.project import codings, runs, stimuli, trials
from puzzlebox.core.publish.record import run_record
from puzzlebox.core.publish.tables import trials_table
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.stimuli.records import read_records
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
        return [
            runs.get(project, n)
            for n in import_replies(project, write(tmp_path / name, rows, **options))
        ]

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
        ({"model": None}, "model has no name"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(project, imported, change, said):
    with pytest.raises(PuzzleboxError, match=said):
        imported([ROWS[0], {**ROWS[1], **change}])
    assert not runs.all_runs(project)


@given(
    st.sampled_from([".csv", ".jsonl"]),
    st.text('ab1,;"\n{}[]:', max_size=40) | st.text(max_size=20),
)
def test_any_file_gives_records_or_a_message(tmp_path_factory, suffix, text):
    (path := tmp_path_factory.mktemp("any") / f"file{suffix}").write_text(text, "utf-8")
    with suppress(PuzzleboxError):
        records = read_records(path)
        assert all(list(row) == records.columns for _, row in records.rows)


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


def animal_cell(project, path):
    records = read_records(path)
    run_id = choices.import_choices(
        project, path, "", choices.read_choices(records, choices.guess_columns(records))
    )
    return lab.cells(project, runs.get(project, run_id))[0]


def test_real_people_and_wasps(project, reference_data):
    people, wasps = (
        animal_cell(project, reference_data / f"{name}-TI.csv") for name in ("Humans", "Wasps")
    )
    assert "first showing it was .70" in main_sentence(people)
    assert [
        (row["value"], round(row["mean"], 2), row["n_sessions"])
        for row in views.draw("inner-pairs", [wasps]).data
    ] == [("BD", 0.67, 40)]
    assert "first-option" not in {finding.strategy for finding in audit(wasps)}


def test_choices_with_sides_and_letters(project, tmp_path):
    trials = [
        "train,A,B,A",
        "train,C,B,C",
        "train,C,D,c",
        "train,E,D,D",
        "test,D,B,B",
        "test,B,D,D",
        "test,A,E,",
    ]
    lines = [
        "Pigeons, spring",
        "",
        "Animal,Phase,Left,Right,Choice",
        *(f"{bird},{t}" for bird in ("P1", "P2") for t in trials),
    ]
    (tmp_path / "birds.csv").write_text("\n".join(lines))
    cell = animal_cell(project, tmp_path / "birds.csv")
    assert (lab.means(cell)["training"], lab.means(cell)["inner_pairs"], cell.sides_known) == (
        0.75,
        0.5,
        True,
    )
    assert list(cell.trials["status"]).count("unreadable") == 2
    (tmp_path / "birds.csv").write_text("\n".join([*lines, "P3,test,A,B,Z"]))
    with pytest.raises(PuzzleboxError, match="row 18: the choice “Z” is neither A nor B"):
        animal_cell(project, tmp_path / "birds.csv")


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("id,trial,pair,choice\na,1,AB,A\na,2,BD,B\n", [("training", "AB"), ("probe", "BD")]),
        ("id,phase,pair,choice\na,test,2-4,2\na,test,1-5,1\n", [("probe", "BD"), ("probe", "AE")]),
        ("id,phase,pair,choice\na,1,AB,A\na,2,BD,B\n", "does not say whether it is training"),
    ],
)
def test_phases_and_ranks_are_never_guessed_wrongly(project, tmp_path, content, wanted):
    (path := tmp_path / "rats.csv").write_text(content)
    if isinstance(wanted, str):
        with pytest.raises(PuzzleboxError, match=wanted):
            animal_cell(project, path)
    else:
        cell = animal_cell(project, path)
        assert list(zip(cell.trials["phase"], cell.trials["pair"], strict=True)) == wanted
        assert {part for part, _, _ in run_record(project, cell.run)} == {"Subject"}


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
    assert in_doubt(read_replies(path)) == [condition]
    for named, phase in (([], "test"), (["05f2a901"], "example")):
        [run_id] = import_replies(project, path, worked_examples=named)
        assert lab.rows(project, runs.get(project, run_id))[0]["phase"] == phase
