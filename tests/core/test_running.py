"""Runs survive being killed, and never quietly become something else."""

import os
import shutil
import signal
from dataclasses import replace

import pytest
from support import lab
from support.mock_openai import completion
from support.processes import cli, exported, halting_cli, wait_for, wait_until_saved

from puzzlebox.core.paradigms.n_term.phases import PhaseSettings
from puzzlebox.core.project import claims, runs, stimuli, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.subjects import all_subjects
from puzzlebox.core.running.forecast import forecast
from puzzlebox.core.running.runner import run_queue
from puzzlebox.models import registry
from puzzlebox.models.base.progress import ignore_progress
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.registry import open_model


def test_killed_twice_a_run_equals_an_unbroken_one(tmp_path):
    """The worker is killed in the middle of a session, and again while it resumes."""
    options = ["--template", "n-term-paper", "--subject", "sim:end-anchor", "--sessions", 4]
    options += ["--set", 'phases=[{"showings": 150}, {"kind": "probe", "pairs": "all"}]']
    broken, whole = tmp_path / "broken.puzzlebox", tmp_path / "whole.puzzlebox"
    cli("run", whole, *options)
    with halting_cli(1000, "run", broken, *options):  # in the second session's training
        wait_until_saved(broken, 1000)
    with halting_cli(860, "resume", broken):  # among its probes
        wait_until_saved(broken, 1860)
    cli("resume", broken)
    assert lab.essence(exported(broken)) == lab.essence(exported(whole))


def test_after_trial_37_the_next_request_is_an_unbroken_runs(project, server):
    spec = EndpointSpec(address=server.address, model="m", concurrency=1)
    a_design = lab.design(sessions=1, phases=[{}], next_trial="asked")
    whole = lab.run(project, a_design, spec)
    unbroken = [body["messages"] for body in server.requests]
    run_id = lab.queue(project, a_design, spec)
    lab.pause_after(project, run_id, 37)
    assert trials.count(project, run_id) == 37
    resumed = lab.finish(project, run_id)
    assert [body["messages"] for body in server.requests][-46:] == unbroken[-46:]
    assert lab.essence(lab.rows(project, resumed)) == lab.essence(lab.rows(project, whole))
    assert len(runs.launches(project, run_id)) == 2
    assert all(row["seconds"] > 0 and row["prompt_tokens"] for row in lab.rows(project, resumed))


def test_a_real_model_killed_mid_session_loses_and_repeats_nothing(starter, tmp_path):
    path = tmp_path / "study.puzzlebox"
    options = ["--template", "n-term-paper", "--sessions", 1, "--set", "length=3"]
    options += ["--set", 'phases=[{"showings": 6}, {"kind": "probe", "pairs": "all"}]']
    with halting_cli(5, "run", path, *options):
        wait_until_saved(path, 5)
    before = exported(path)
    assert len(before) == 5
    cli("resume", path)
    after = exported(path)
    assert after[: len(before)] == before
    assert [row["trial"] for row in after] == list(range(1, 19))


def test_a_run_cannot_be_started_twice(project):
    run_id = lab.queue(project, lab.design())
    assert claims.claim_next(project, {}).run.id == run_id
    with Project(project.path) as second:
        assert claims.claim_next(second, {}, run_id) is None
    assert "already being run" in cli("resume", project.path, ok=False).stderr


def test_slurms_signal_pauses_the_run(tmp_path):
    path = tmp_path / "study.puzzlebox"
    options = ["--template", "n-term-paper", "--subject", "sim:random"]
    with halting_cli(10, "run", path, *options) as process:
        wait_until_saved(path, 10)
        os.kill(process.pid, signal.SIGTERM)
        assert process.wait() == 1
    with Project(path) as project:
        assert runs.get(project, 1).state == "paused"


def test_added_sessions_are_those_of_a_longer_run(project):
    short, long = (lab.run(project, lab.design(sessions=n), "random") for n in (2, 3))
    runs.add_sessions(project, short.id, 1)
    assert lab.essence(lab.rows(project, lab.finish(project, short.id))) == lab.essence(
        lab.rows(project, long)
    )


def test_editing_a_stimulus_changes_no_run_that_has_begun(project, editor):
    run_id = lab.queue(project, lab.design(sessions=1))
    for set_id, words in stimuli.word_lists(project).items():
        stimuli.save_list(editor, set_id, replace(words, items=tuple("abcdefg")))
    assert "house" in {row["option_1"] for row in lab.rows(project, lab.finish(project, run_id))}


def test_swapped_weights_are_caught_on_resume(project, starter, f16, tmp_path):
    shutil.copy(starter, tmp_path / "model.gguf")
    run = lab.run(project, lab.design("three-term"), LocalSpec(file=str(tmp_path / "model.gguf")))
    shutil.copy(f16, tmp_path / "model.gguf")
    runs.add_sessions(project, run.id, 1)
    run = lab.finish(project, run.id)
    assert (run.state, trials.count(project, run.id)) == ("failed", 4)
    assert "change in its weights" in run.message


def test_a_changed_procedure_is_caught_on_resume(project, monkeypatch):
    run_id = lab.queue(project, lab.design(phases=[{"criterion": 9}]))
    monkeypatch.setattr(PhaseSettings, "ends_after", lambda self, results: sum(results[-10:]) >= 8)
    assert "Start a new run" in lab.finish(project, run_id).message


def test_a_history_is_never_cut_to_fit(project, starter):
    run = lab.run(project, lab.design(), LocalSpec(weights="starter", context=512))
    assert (run.state, trials.count(project, run.id)) == ("failed", 0)
    assert "context holds 512" in run.message
    expected = forecast(
        project, runs.frozen_design(project, run), all_subjects(project)[-1:], ignore_progress
    )
    assert "has a context of 512" in expected.obstacles[0]


def test_an_arc_task_too_long_for_the_context_is_counted_as_such(project, starter):
    a_design = lab.design("arc-paper", prompting="zero-shot", attempts=1, smallest=3)
    run = lab.run(project, a_design, LocalSpec(weights="starter", context=128))
    assert (run.state, [row["status"] for row in lab.rows(project, run)]) == (
        "finished",
        ["too_long"] * 3,
    )


def test_a_broken_model_file_fails_the_run_with_its_name(project, tmp_path):
    (tmp_path / "half.gguf").write_bytes(b"GGUF\3\0\0\0" + b"\xff" * 50)
    run = lab.run(project, lab.design(), LocalSpec(file=str(tmp_path / "half.gguf")))
    assert (run.state, run.message[:20]) == ("failed", "half.gguf is damaged")


@pytest.mark.parametrize(
    ("name", "values", "count"),
    [
        ("three-term", {}, 4),
        ("premises-paper", {"sessions": 1, "length": 3}, 36),
        (
            "n-term-paper",
            {"sessions": 1, "length": 4, "phases": lab.SHORT, "responses": "free", "max_tokens": 6},
            18,
        ),
        ("arc-paper", {"smallest": 2, "max_tokens": 8, "prompting": "zero-shot"}, 6),
    ],
)
def test_the_papers_templates_run_on_the_starter(project, starter, name, values, count):
    run = lab.run(project, lab.design(name, **values), LocalSpec(weights="starter"))
    rows = lab.rows(project, run)
    assert (run.state, len(rows)) == ("finished", count)
    assert all(row["reply"] and row["prompt_tokens"] for row in rows)
    assert all((row["p_correct"] > 0.5) == row["correct"] for row in rows if row["p_correct"])
    assert run.identity["quantization"] == "Q8_0"
    assert len(run.identity["sha256"][0]) == 64


def test_a_queue_loads_its_model_once(project, starter, monkeypatch):
    opened = []
    monkeypatch.setattr(
        registry, "open_model", lambda *given: opened.append(1) or open_model(*given)
    )
    for _ in range(2):
        lab.queue(project, lab.design("three-term"), LocalSpec(weights="starter"))
    run_queue(project)
    first, second = (lab.essence(lab.rows(project, run)) for run in runs.all_runs(project))
    assert (opened, len(first), first) == ([1], 4, second)


def test_a_slow_reply_holds_up_no_other_session(project, server):
    def after_the_other_session(exchange):
        wait_for(lambda: len(server.requests) == 1 + 1 + 10, 30)
        exchange.send(completion())

    server.script = [completion(), after_the_other_session]
    run = lab.run(
        project,
        lab.design(sessions=2, length=3, phases=lab.SHORT),
        EndpointSpec(address=server.address, concurrency=2),
    )
    assert len({row["session"] for row in lab.rows(project, run)[:9]}) == 1
