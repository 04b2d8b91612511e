"""A study saved by the first release opens whole, exports what it did, and resumes as it would have.

tests/data/format-1/make_study.py says how the study and the expected values were made.
"""

import json
import lzma
import os
import sqlite3
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest
from support import lab
from support.figures import Page
from support.importing import import_experiment
from support.mock_openai import completion
from support.processes import cli, exported

from puzzlebox.core.design.templates import templates
from puzzlebox.core.project import experiments, file, runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.formats import format_2
from puzzlebox.core.publish.figures.compose import compose
from puzzlebox.core.publish.figures.kept import kept_figures
from puzzlebox.core.running.sitting import Sitting
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.endpoint import addresses

DATA = Path(__file__).parent.parent / "data" / "format-1"
EXPECTED = json.loads(lzma.decompress((DATA / "expected.json.xz").read_bytes()))


@pytest.fixture
def path(tmp_path):
    (tmp_path / "old.puzzlebox").write_bytes(
        lzma.decompress((DATA / "study.puzzlebox.xz").read_bytes())
    )
    return tmp_path / "old.puzzlebox"


def in_old_columns(rows, old_rows, leave_out=()):
    """Both as JSON, which tells 1 from 1.0 and from true."""
    columns = [name for name in old_rows[0] if name not in leave_out]
    return [
        [json.dumps([row[name] for name in columns]) for row in some] for some in (rows, old_rows)
    ]


def thinker(request):
    """The server that the study's API run began with."""
    size = len(json.dumps(request["messages"]))
    word = request["messages"][-1]["content"].split()[-1]
    replies = [f"<think>hm</think> {word}\n", "No idea.", f"I choose {word}.", "<think>so", word]
    return completion(replies[size % 5], tokens=size)


def test_it_has_a_finished_and_a_paused_run_of_every_template_that_there_was(path):
    with Project(path) as project:
        names = [experiment.name for experiment in experiments.all_experiments(project)]
        states = {(run.experiment, run.state) for run in runs.all_runs(project)}
        assert project.query("pragma foreign_key_check") == []
    assert names == EXPECTED["experiments"]
    assert set(product(names[:13], ("finished", "paused"))) <= states
    assert set(names[:13]) <= set(templates())


def test_the_trials_export_has_its_old_columns_first_with_the_same_values(path):
    rows = exported(path)
    old_columns = list(EXPECTED["trials"][0])
    assert list(rows[0])[: len(old_columns)] == old_columns
    now, then = in_old_columns(rows, EXPECTED["trials"])
    assert now == then


def whole_runs(path):
    """The others have a session that is not finished, which is no longer analysed as a whole one."""
    return {row["run"] for row in exported(path, "sessions")} - {
        row["run"] for row in exported(path, "sessions") if not row["finished"]
    }


def paired_rows(path, table, key):
    """Each old row of a whole run, after the row that it is now."""
    now = {(row["run"], row["condition"], row[key]): row for row in exported(path, table)}
    pairs = [(now[old["run"], old["condition"], old[key]], old) for old in EXPECTED[table]]
    assert all(list(row)[: len(old)] == list(old) for row, old in pairs)
    whole = whole_runs(path)
    assert len(whole) > 15
    return [(row, old) for row, old in pairs if old["run"] in whole]


def test_the_stimuli_export_is_the_same(path):
    assert exported(path, "stimuli") == EXPECTED["stimuli"]


def test_the_summary_is_the_same_but_for_corrected_inferences(path):
    unchanged = 0
    for row, old in paired_rows(path, "summary", "measure"):
        expected = old | ({"verdict": "withheld"} if old["run"] == 28 else {})  # for a low share
        items_recur = old["condition"].endswith(("Ranked", "Reversed")) or old["experiment"] in (
            "premises-controlled",
            "custom",
            "Doses",
        )
        is_ordinary = row["test"] == "t" and 0.25 <= old["mean"] <= 0.75 and not items_recur
        corrected = ["p_holm"] + ([] if is_ordinary else ["ci_low", "ci_high", "t", "df", "p"])
        if old["sd"] == 0 or (items_recur and row["verdict"] == "inconclusive"):
            corrected.append("verdict")
        elif old["p_holm"] and row["p_holm"] < 0.05 <= old["p_holm"]:
            expected["verdict"] = "above"  # a perfect record beside it is no longer untestable
        if old["experiment"] == "arc-paper":  # a task's four control copies were counted as tasks
            expected["n"] = old["n"] - 4
        kept = [name for name in old if name not in corrected]
        assert [row[name] for name in kept] == pytest.approx([expected[name] for name in kept])
        unchanged += is_ordinary
    assert unchanged > 10


def test_the_audit_is_the_same_but_for_corrected_verdicts(path):
    for row, old in paired_rows(path, "audit", "strategy"):
        expected = old | ({"verdict": "withheld", "p": None} if old["run"] == 28 else {})
        if expected["p"]:  # Holm's correction now covers one more shortcut
            assert expected["p"] * 0.999 <= row["p"] <= 2.001 * expected["p"]
            expected["p"] = row["p"]
        if (old["verdict"], row["verdict"]) == ("consistent", "cannot_tell"):
            assert old["agreement"] is None or old["agreement"] < 0.7  # it hardly chose alike
            expected["verdict"] = "cannot_tell"
        assert row == pytest.approx(expected)


def test_its_runs_go_on_as_they_began_and_its_experiments_take_the_new_defaults(path):
    with Project(path) as project:
        begun = [run.design.responding for run in runs.all_runs(project)]
        saved = [one.design.responding for one in experiments.all_experiments(project)]
    assert {(how.thinking, how.edition) for how in begun} == {("model", 1)}
    assert {(how.thinking, how.edition) for how in saved} == {("automatic", 2)}


def test_the_codebook_and_trial_view_have_lost_nothing(path):
    described = {row["column"] for row in exported(path, "codebook")}
    assert described >= {row["column"] for row in EXPECTED["codebook"]}
    with Project(path) as project:
        rows = project.query("select * from trial_view order by id")
    now, then = in_old_columns(rows, EXPECTED["trial_view"])
    assert now == then


def test_old_trials_gain_the_new_columns(path):
    rows = exported(path)
    choices = [row for row in rows if row["option_1"]]
    assert all(row["options"][:2] == [row["option_1"], row["option_2"]] for row in choices)
    assert all(row["chosen_role"] == row["choice"] for row in choices)
    assert {row["condition_operator"] for row in rows if row["run"] == 3} == {"bigger than", ">"}
    assert all(
        row["reinforced"] == row["correct"] for row in rows if row["run"] == 7 and row["feedback"]
    )


def test_the_kept_figure_has_the_same_values(path, tmp_path):
    with Project(path) as project:
        [recipe] = kept_figures(project).values()
        drawn = [part.content.chart.data for part in compose(project, recipe).parts.values()]
    pairs = [
        pair
        for now, then in zip(json.loads(json.dumps(drawn)), EXPECTED["figure"], strict=True)
        for pair in zip(now, then, strict=True)
    ]
    for row, old in pairs:
        lost_a_session = (
            old["subject"].startswith("Subject 5") and row["n_sessions"] == 1
        )  # unfinished
        corrected = ["ci_low", "ci_high"] + ["mean", "n_sessions", "dots"] * lost_a_session
        kept = [name for name in old if name not in corrected]
        assert {name: row[name] for name in kept} == {**{name: old[name] for name in kept}} | (
            {} if lost_a_session else {"mean": pytest.approx(old["mean"])}
        )
    cli("figure", path, "Kept", tmp_path / "kept.svg")
    assert ">Accuracy</text>" in (tmp_path / "kept.svg").read_text("utf-8")


def test_its_paused_runs_resume_with_the_same_trials(path, server):
    server.usual = thinker
    addresses.allow(server.address)
    with Project(path) as project, project.writing():
        [served] = [run for run in runs.all_runs(project) if run.subject_kind == "endpoint"]
        project.query(
            "update runs set subject_settings = replace(subject_settings, ?1, ?2), "
            "subject_identity = replace(subject_identity, ?1, ?2)",
            served.spec.address,
            server.address,
        )
    cli("resume", path)
    now, then = in_old_columns(exported(path), EXPECTED["resumed"], ("seconds", "finished_at"))
    assert now == then


def test_a_person_carries_on_where_they_left_off(path):
    with Project(path) as project:
        [run] = [run for run in runs.all_runs(project) if run.by_person]
        sitting = Sitting(project, run.id, "P1", takes_uncoded=True)
        assert len(sitting.request.history) == 3
        assert sitting.request.prompt == lab.played(run.design)[3][0].prompt
        sitting.close()


def test_reading_the_replies_again_changes_none(path):
    assert cli("rescore", path).stdout.startswith("0 readings differ")


def test_the_backup_is_the_file_as_it_was(path):
    def dump(file):
        with closing(sqlite3.connect(file)) as db:
            return list(db.iterdump())

    before = dump(path)
    assert file.needs_upgrade(path)
    Project(path).close()
    assert not file.needs_upgrade(path)
    assert dump(path.with_name("old.format-1-backup.puzzlebox")) == before


def test_an_upgrade_that_fails_part_way_changes_nothing(path, monkeypatch):
    def full_disk(db):
        raise PuzzleboxError("The disk is full.")

    before = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(format_2, "_give_conditions_ids", full_disk)
        with pytest.raises(PuzzleboxError, match="disk is full"):
            Project(path)
    assert path.read_bytes() == before


def test_a_read_only_study_says_that_it_needs_upgrading(path, monkeypatch):
    monkeypatch.setattr(
        os, "access", lambda *_: False
    )  # as permissions would, which do not bind root
    with pytest.raises(PuzzleboxError, match="has to be upgraded, but it is read-only"):
        Project(path)


def test_its_experiment_file_gives_the_same_trials(project, editor):
    design = import_experiment(editor, DATA / "n-term.experiment").design
    began = [row for row in EXPECTED["resumed"] if row["experiment"] == "API"]
    rows = lab.rows(project, lab.run(project, design))

    def asked(some):
        return sorted(
            (r["condition"], r["session"], r["trial"], r["prompt"], r["seed"]) for r in some
        )

    assert asked(rows) == asked(began)


def test_a_kept_figure_has_all_its_wording_and_its_letters(path):
    """Format 1 could reword a plot's title, a legend's entry and a tick, by their texts."""
    wording = {
        "“>”, Reversed": "My title",
        "Subject (simulated): adjacent pairs": "Taught",
        "Inner pairs": "Critical",
        "a–f: Other pairs": "a–f: New",
        "25ff71a9": "My task",
    }
    part = {"runs": [3], "conditions": [], "published": False, "task_set": "", "task": ""}
    parts = [{**part, "view": "distance"}, {**part, "view": "accuracy", "runs": [7]}]
    parts.append({**part, "view": "", "runs": [], "task_set": "Paper's 50", "task": "25ff71a9"})
    with closing(sqlite3.connect(path)) as db, db:
        old = json.loads(db.execute("select recipe from figures").fetchone()[0])
        old["style"] |= {"width_mm": 170, "columns": 1, "title": "Mine"}
        db.execute(
            "update figures set recipe = ?",
            [json.dumps({**old, "parts": parts, "wording": wording})],
        )
    with Project(path) as project:
        page = Page(project, kept_figures(project)[1])
    assert {
        "My title",
        "Taught",
        "Subject (simulated)",
        "Critical",
        "New",
        "My task",
        "Mine",
        *"abcdefgh",
    } <= set(page.texts())
    assert "n = " in " ".join(page.texts("page"))
    assert page.scene.width == 170
