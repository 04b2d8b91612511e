"""Later readings and ratings of replies. The trial itself, and the feedback it got, never change."""

from importlib import metadata

from puzzlebox.core.design.session import read_response
from puzzlebox.core.paradigms.arc.paradigm import trial_for
from puzzlebox.core.paradigms.base import Answer, Outcome, Trial
from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.project.values import answer_text, now, user_name
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.protocol.subject import Response

RATINGS = {"sound": "Sound", "partly": "Partly sound", "wrong": "Wrong"}


def _store(project: Project, trial_id: int, source: str, coder: str, outcome: Outcome) -> None:
    values = outcome.status, answer_text(outcome.choice), outcome.correct
    project.query(
        "insert or replace into codings values (?, ?, ?, ?, ?, ?, ?)",
        trial_id,
        source,
        coder,
        now(),
        *values,
    )


def code(project: Project, trial_id: int, choice: Answer | None) -> None:
    """A person's reading. None says that the reply gives no answer."""
    [row] = trials.get(project, [trial_id])
    no_answer = Outcome("cut_off" if row["stop_reason"] == "length" else "unreadable")
    outcome = Outcome("answered", choice, choice == row["expected"]) if choice else no_answer
    with project.writing():
        _store(project, trial_id, "person", user_name(), outcome)


def uncode(project: Project, trial_id: int) -> None:
    with project.writing():
        project.query("delete from codings where trial_id = ? and source = 'person'", trial_id)


def rate(project: Project, trial_id: int, rating: str | None) -> None:
    with project.writing():
        project.query("delete from reasoning_ratings where trial_id = ?", trial_id)
        if rating:
            row = {"trial_id": trial_id, "coder": user_name(), "coded_at": now(), "rating": rating}
            project.insert("reasoning_ratings", row)


def rescore(project: Project, run: Run, on_progress: OnProgress = ignore_progress) -> int:
    """Read every written reply again with this version's reader. Returns how many now differ."""
    frozen, changed = runs.frozen_design(project, run), {}
    sql = "select status, choice from trials where id = ?"
    for done, row in enumerate(trials.each_trial(project, run.id)):
        on_progress(Progress("Reading the replies again", done, run.planned_trials))
        if row["p_correct"] is not None:
            continue  # chosen by probability, so nothing was read
        task = frozen.task_of(row)
        trial = (
            trial_for(task, row["test"])
            if task
            else Trial(row["phase"], row["prompt"], row["expected"], row["options"])
        )
        outcome = read_response(run.design, trial, Response(row["reply"], row["stop_reason"]))
        if project.tuples(sql, row["id"]) != [(outcome.status, answer_text(outcome.choice))]:
            changed[row["id"]] = outcome
    with project.writing():
        project.query(
            "delete from codings where source = 'reader' and trial_id in (select id from trials "
            "where run_id = ?)",
            run.id,
        )
        for trial_id, outcome in changed.items():
            _store(
                project, trial_id, "reader", f"Puzzlebox {metadata.version('puzzlebox')}", outcome
            )
    return len(changed)


def counts(project: Project, run_id: int) -> dict[str, int]:
    """How many of a run's trials each source has re-read."""
    sql = (
        "select source, count(*) from codings join trials on id = trial_id where run_id = ? "
        "group by source"
    )
    return dict(project.tuples(sql, run_id))
