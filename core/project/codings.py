"""Later readings of replies. The trial itself, and the feedback it got, never change."""

from importlib import metadata

from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.project.trial_rows import outcome_columns
from puzzlebox.core.project.values import now, user_name
from puzzlebox.core.trials.formats import Answer, FormatKind
from puzzlebox.core.trials.outcome import Outcome, Status, answered, read_response
from puzzlebox.core.trials.recorded import Coder, RecordedTrial
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.protocol.reasoning import parted


def _store(project: Project, recorded: RecordedTrial, source: Coder, outcome: Outcome) -> None:
    is_person = source is Coder.PERSON
    coder = user_name() if is_person else f"Puzzlebox {metadata.version('puzzlebox')}"
    row = {"trial_id": recorded.id, "source": source, "coder": coder, "coded_at": now()}
    project.query("delete from codings where trial_id = ? and source = ?", recorded.id, source)
    project.insert("codings", row | outcome_columns(recorded.trial.response_format, outcome))


def code(project: Project, recorded: RecordedTrial, answer: Answer | None) -> None:
    """A person's reading. None says that the reply gives no answer."""
    if answer is not None:
        outcome = answered(recorded.trial.response_format, recorded.trial.expected, answer)
    else:
        outcome = Outcome(
            Status.CUT_OFF if recorded.response.stop == "length" else Status.UNREADABLE
        )
    with project.writing():
        _store(project, recorded, Coder.PERSON, outcome)


def uncode(project: Project, trial_id: int) -> None:
    with project.writing():
        project.query("delete from codings where trial_id = ? and source = 'person'", trial_id)


def rescore(project: Project, run: Run, on_progress: OnProgress = ignore_progress) -> int:
    """Read every written reply again with this version's reader. Returns how many now differ."""
    if run.by_person:
        return 0
    changed = []
    for done, recorded in enumerate(trials.each_trial(project, run.id)):
        on_progress(Progress("Reading the replies again", done, run.planned_trials))
        trial, response, first = recorded.trial, recorded.response, recorded.record.outcome
        was_observed = not run.can_go_on and trial.response_format.kind is FormatKind.CHOICE
        if response.probabilities or response.details.get("constrained") or was_observed:
            continue  # an option was chosen, so nothing was read
        again = parted(response.reply, response.stop)
        outcome = read_response(trial.response_format, trial.expected, again, trial.prompt)
        if (outcome.status, outcome.answer) != (first.status, first.answer):
            changed.append((recorded, outcome))
    with project.writing():
        project.query(
            "delete from codings where source = 'reader' and trial_id in (select id from trials "
            "where run_id = ?)",
            run.id,
        )
        for recorded, outcome in changed:
            _store(project, recorded, Coder.READER, outcome)
    return len(changed)


def counts(project: Project, run_id: int) -> dict[Coder, int]:
    """How many of a run's trials each source has re-read."""
    sql = (
        "select source, count(*) from codings join trials on id = trial_id where run_id = ? "
        "group by source"
    )
    return {Coder(source): count for source, count in project.tuples(sql, run_id)}
