"""The project file, and what goes wrong with files."""

import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from sqlite_utils import Migrations
from support import lab
from support.importing import import_experiment
from support.processes import cli, wait_for

from puzzlebox.core.design.templates import template
from puzzlebox.core.imports.experiment_file import write_experiment
from puzzlebox.core.project import (
    arc_tasks,
    claims,
    experiments,
    file,
    runs,
    session_log,
    stimuli,
    subjects,
    trials,
)
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.migrations import migrations
from puzzlebox.core.publish.example import example_study
from puzzlebox.core.publish.figures.compose import compose
from puzzlebox.core.publish.figures.kept import kept_figures
from puzzlebox.core.running.runner import run_queue
from puzzlebox.core.running.study import add_from_template, new_study
from puzzlebox.core.stimuli.sets import WordList
from puzzlebox.models.base.errors import PuzzleboxError


def other_database(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("create table notes (text)")


@pytest.mark.parametrize(
    "make", [lambda p: p.write_text("a,b\n" * 500), Path.touch, other_database]
)
def test_a_file_that_is_not_a_project_is_left_alone(tmp_path, make):
    make(path := tmp_path / "other.puzzlebox")
    before = path.read_bytes()
    with pytest.raises(PuzzleboxError, match="not a Puzzlebox project"):
        Project(path)
    assert path.read_bytes() == before


def test_a_newer_format_is_migrated_with_a_backup_and_refused_by_this_one(project, monkeypatch):
    run = lab.run(project, lab.design(sessions=1))
    newer = Migrations("puzzlebox")
    newer._migrations = list(migrations._migrations)
    newer(name="m999_more")(lambda db: db.execute("create table more (id integer)"))
    with monkeypatch.context() as patch:
        patch.setattr(file, "migrations", newer)
        with Project(project.path) as migrated:
            assert (trials.count(migrated, run.id), migrated.query("select * from more")) == (
                102,
                [],
            )
    with pytest.raises(PuzzleboxError, match="newer version"):
        Project(project.path)
    [backup] = project.path.parent.glob("*backup*")
    with Project(backup) as old:
        assert trials.count(old, run.id) == 102


def test_a_damaged_file_says_so(project, tmp_path):
    lab.run(project, lab.design())
    data = project.path.read_bytes()
    (tmp_path / "cut.puzzlebox").write_bytes(data[: len(data) // 2])
    with pytest.raises(PuzzleboxError, match="is damaged"):
        Project(tmp_path / "cut.puzzlebox")


def test_a_locked_file_says_so(project):
    refused = pytest.raises(PuzzleboxError, match="locked by another program")
    with Project(project.path, patience=0.05) as waiting, project.writing(), refused:
        stimuli.add_list(Editor(waiting), WordList("New"))


def test_a_full_disk_says_so_and_changes_nothing(project, editor):
    project.query(f"pragma max_page_count = {project.value('pragma page_count')}")
    with pytest.raises(PuzzleboxError, match="disk is full"):
        stimuli.add_list(editor, WordList("Long", tuple(map(str, range(9000)))))
    assert (len(stimuli.word_lists(project)), editor.done) == (2, [])


def test_a_file_that_vanished_says_so(project, editor):
    project.path.unlink()
    with pytest.raises(PuzzleboxError, match="moved or deleted"):
        stimuli.add_list(editor, WordList("New"))


def test_a_read_only_file_says_so(project, editor):
    project.query("pragma query_only = on")  # as permissions would, which do not bind root
    with pytest.raises(PuzzleboxError, match="read-only"):
        stimuli.add_list(editor, WordList("New"))


def test_a_data_folder_that_cannot_be_made_says_so(home):
    home.write_text("a file is in the way")
    assert "Set PUZZLEBOX_HOME" in cli("models", "list", ok=False).stderr


def test_recorded_trials_cannot_be_changed(project):
    lab.run(project, lab.design("three-term"))
    with pytest.raises(sqlite3.IntegrityError, match="cannot be changed"):
        project.query("update trials set correct = 0")


def test_a_copy_made_during_a_run_is_whole_and_can_be_resumed(project, tmp_path):
    run_id, done = lab.queue(project, lab.design(sessions=6), "random"), count(1)

    def copy_after_500():
        if next(done) == 500:
            wait_for(lambda: trials.count(project, run_id) == 500)
            project.save_copy(tmp_path / "copy.puzzlebox")

    run_queue(project, run_id, copy_after_500)
    with Project(tmp_path / "copy.puzzlebox") as copy:
        assert trials.count(copy, run_id) == 500
        claims.release(copy, 1, "interrupted")
        assert lab.essence(lab.rows(copy, lab.finish(copy, run_id))) == lab.essence(
            lab.rows(project, runs.get(project, run_id))
        )


def test_experiments_follow_a_renamed_list_and_one_undo_takes_both_back(project, editor):
    add_from_template(editor, template("n-term-paper"))
    stimuli.rename_set(editor, 2, "Our words")
    assert experiments.all_experiments(project)[0].design.settings["word_list"] == "Our words"
    editor.undo()
    assert experiments.all_experiments(project)[0].design == template("n-term-paper").design


def test_an_experiment_file_carries_its_stimuli_to_another_lab(project, editor, tmp_path):
    stimuli.save_list(editor, 2, WordList("", tuple("tuvwxyz"), ranked=False))
    experiment = add_from_template(editor, template("n-term-paper"))
    write_experiment(project, experiment, tmp_path / "ours.experiment")
    with new_study(tmp_path / "theirs.puzzlebox") as theirs:
        imported = import_experiment(Editor(theirs), tmp_path / "ours.experiment")
        assert stimuli.word_lists(theirs)[2].items[0] == "house"
        assert lab.essence(lab.rows(theirs, lab.run(theirs, imported.design))) == lab.essence(
            lab.rows(project, lab.run(project, experiment.design))
        )


def test_the_example_study_is_marked_as_simulated(tmp_path):
    example_study(tmp_path / "example.puzzlebox")
    with Project(tmp_path / "example.puzzlebox") as example:
        assert {(r.state, r.label.endswith("(simulated)")) for r in runs.all_runs(example)} == {
            ("finished", True)
        }


def test_a_file_of_the_first_format_opens_whole_and_its_paused_run_goes_on(tmp_path):
    shutil.copy(
        Path(__file__).parent.parent / "data" / "format-1" / "small.puzzlebox",
        tmp_path / "old.puzzlebox",
    )
    with Project(tmp_path / "old.puzzlebox") as old:
        paused, imported = runs.all_runs(old)
        assert [(r.state, trials.count(old, r.id)) for r in (paused, imported)] == [
            ("paused", 15),
            ("finished", 1),
        ]
        assert [(r["correct"], r["recoded_by"], r["rating"]) for r in lab.rows(old, imported)] == [
            (True, "person", "sound")
        ]
        assert [logged.excluded_because for logged in session_log.sessions(old, paused.id)] == [
            "a test",
            None,
        ]
        assert (
            len(stimuli.word_lists(old)),
            len(arc_tasks.load_tasks(old, "Tasks")),
            len(stimuli.load_table(old, "Table").rows),
        ) == (2, 1, 8)
        assert [s.spec.kind for s in subjects.all_subjects(old)][-3:] == [
            "endpoint",
            "person",
            "simulated",
        ]
        assert experiments.all_experiments(old)[0].design.settings == paused.design.settings
        assert compose(old, kept_figures(old)[1]).data
        assert trials.count(old, lab.finish(old, paused.id).id) == 20
