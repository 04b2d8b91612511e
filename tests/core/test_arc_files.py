import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.strategies import tasks

from puzzlebox.core.stimuli.arc.files import read_tasks, write_tasks

PAIR = {"input": [[0, 1]], "output": [[1, 0]]}
TASK = {"train": [PAIR], "test": [{"input": [[2, 3]], "output": [[3, 2]]}]}


def load(folder, content, name="task.json", encoding="utf-8"):
    (folder / name).write_text(
        content if isinstance(content, str) else json.dumps(content), encoding
    )
    return read_tasks([folder / name])


@given(st.lists(tasks, min_size=1, max_size=3))
def test_export_then_import_is_the_identity(tmp_path_factory, some):
    loaded = read_tasks([write_tasks(some, tmp_path_factory.mktemp("out"), "Set")])
    assert (Counter(loaded.tasks), loaded.failures) == (Counter(some), [])


def test_a_plain_task_is_exported_as_standard_arc_json(tmp_path):
    folder = write_tasks(load(tmp_path, TASK).tasks, tmp_path, "Set")
    assert json.loads((folder / "task.json").read_text()) == TASK


def test_real_files_behave_as_their_manifest_says(reference_data):
    folder = reference_data / "arc_files"
    for entry in json.loads((folder / "manifest.json").read_text("utf-8")):
        path, expect = folder / entry["file"], entry["expect"]
        loaded = read_tasks([path])
        if not expect.startswith("load"):
            assert not loaded.tasks, entry
            assert path.name in loaded.failures[0]
            assert "null" not in expect or re.search(
                r"pair \d.*row \d+, column \d+ is null", loaded.failures[0]
            )
        elif entry["n_train"]:
            [task] = loaded.tasks
            assert (len(task.train), len(task.test), loaded.failures) == (
                entry["n_train"],
                entry["n_test"],
                [],
            )
            assert "test pair also in train" not in entry[
                "deviations"
            ] or "can be copied" in " ".join(loaded.warnings())
        else:
            assert [task.can_be_scored for task in loaded.tasks] == ["evaluation" in path.name] * 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_task_as_people_save_it(tmp_path, encoding):
    odd = {
        "name": "é",
        "Test": TASK["test"],
        "train": [{"input": [["0", 1.0]], "output": [[1, "0"]]}],
    }
    text = json.dumps(odd, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert load(tmp_path, text, encoding=encoding).tasks == load(tmp_path, TASK).tasks


@pytest.mark.parametrize(
    ("grid", "said"),
    [
        ([[0, 1], [1, None]], "task.json: train pair 2, input, row 2, column 2 is null"),
        ([[0, 10]], "column 2 is 10, which is not a colour"),
        ([[True]], "is true"),
        ([[0, 1], [1]], "row 2 has 1 cell, but row 1 has 2"),
        ([[0] * 101], "limit is 100"),
        ([], "is not a grid"),
    ],
)
def test_a_bad_grid_is_named(tmp_path, grid, said):
    assert said in load(tmp_path, {**TASK, "train": [PAIR, {**PAIR, "input": grid}]}).failures[0]


def test_one_bad_file_in_a_folder_is_reported_and_the_rest_load(tmp_path):
    (folder := tmp_path / "set" / "inner").mkdir(parents=True)
    load(folder, {**TASK, "train": [{**PAIR, "input": [[1] * 100]}]}, "wide.json")
    load(folder, "[" * 100_000, "deep.json")
    load(folder, '{"train": [', "cut.json")
    loaded = read_tasks([folder.parent])
    assert [task.name for task in loaded.tasks] == ["wide"]
    assert [failure.split()[0] for failure in loaded.failures] == ["cut.json", "deep.json"]


def test_a_kaggle_bundle_is_joined_to_its_solutions(tmp_path):
    challenges = {"task": {**TASK, "test": [{"input": [[2, 3]]}]}}
    assert not load(tmp_path, challenges, "x_challenges.json").tasks[0].can_be_scored
    assert "only solutions" in load(tmp_path, {"task": [[[3, 2]]]}, "x_solutions.json").failures[0]
    assert read_tasks([tmp_path / "x_challenges.json"]).tasks == load(tmp_path, TASK).tasks


keys = st.sampled_from(["train", "test", "input", "output", "puzzlebox", "priors"])


@given(
    st.recursive(
        st.none() | st.integers(-1, 10) | keys,
        lambda inner: st.lists(inner) | st.dictionaries(keys, inner),
    )
)
def test_any_json_gives_tasks_or_a_message(tmp_path_factory, content):
    loaded = load(tmp_path_factory.mktemp("any"), json.dumps(content))
    assert loaded.tasks or loaded.failures


def test_tags_are_read_in_any_case_and_a_null_is_no_text(tmp_path):
    extras = {"priors": [" Objectness"], "original": None}
    [task] = load(tmp_path, {**TASK, "puzzlebox": extras}).tasks
    assert (task.priors, task.original) == (("objectness",), "")
