"""Preview a file of choices, as data from whichever task it was."""

from collections.abc import Sequence
from functools import partial

from puzzlebox.core.design.conditions import ONLY_CONDITION
from puzzlebox.core.imports.choices import any_task, own_design, series
from puzzlebox.core.imports.choices import columns as choice_columns
from puzzlebox.core.imports.choices.rows import Row, settle_rows
from puzzlebox.core.imports.choices.sessions import Sessions
from puzzlebox.core.imports.columns import Columns, ask_for_column
from puzzlebox.core.imports.interview import Grid, Interview, Place, Question, Ready, Saved
from puzzlebox.core.imports.source import Source
from puzzlebox.core.imports.store import saved_runs, store_run
from puzzlebox.core.project import experiments, stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.sheets.cells import tidy
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Phase
from puzzlebox.models.base.progress import OnProgress, Progress
from puzzlebox.models.base.units import count_text

TRANSITIVE, OTHER = "transitive", "other"
TASKS = {TRANSITIVE: "Transitive inference", OTHER: "Any other choice task"}
OF_EXPERIMENT = "experiment "


def preview(
    project: Project, source: Source, records: Records, interview: Interview
) -> Ready | None:
    columns = choice_columns.settle(records, interview)
    if not (columns["choice"] or columns["outcome"]):
        ask_for_column(records, "the choice", "--choice COLUMN", interview)
        return None
    rows = settle_rows(records, columns, interview)
    sessions = rows and _settle_task(project, rows, records, columns, interview)
    if not sessions:
        return None
    counts = [(name, *_counts(own)) for name, own in sessions.individuals.items()]
    training, probes, correct = _counts(
        [one for own in sessions.individuals.values() for one in own]
    )
    summary = (
        f"{count_text(len(counts), 'individual')}, with {count_text(training, 'training trial')} and "
        f"{count_text(probes, 'probe')}{f'; {correct} correct' if correct else ''}."
    )
    result = Grid(["Individual", "Training trials", "Probes", "Correct"], counts)
    return Ready(summary, result, source.stem, partial(_save, source, sessions, summary))


def _settle_task(
    project: Project, rows: Sequence[Row], records: Records, columns: Columns, interview: Interview
) -> Sessions | None:
    built = {
        OF_EXPERIMENT + one.name: one
        for one in experiments.all_experiments(project)
        if one.design.paradigm == "built"
    }
    choices = TASKS | {key: f"As in “{one.name}”" for key, one in built.items()}
    guess = {True: TRANSITIVE, False: OTHER, None: None}[series.is_a_series(rows)]
    question = Question(
        f"Are the items in {records.file} the ranks of a transitive-inference task?",
        f"--task {TRANSITIVE}, or --task {OTHER}",
    )
    task = interview.settle(Place.TASK, "task", "The task was", choices, guess, question)
    if task in built:
        frozen = stimuli.freeze(project, built[task].design)
        frozen.check()
        return own_design.read(built[task].name, frozen, rows, records, columns, interview)
    read = series.read if task == TRANSITIVE else any_task.read
    return read(rows, records, columns, interview) if task else None


def _counts(records: Sequence[Record]) -> tuple[int, int, str]:
    """Training trials, probes, and the share correct of those that were scored."""
    probes = sum(record.trial.phase is Phase.PROBE for record in records)
    scores = [record.outcome.correct for record in records if record.outcome.correct is not None]
    return len(records) - probes, probes, f"{sum(scores) / len(scores):.0%}" if scores else ""


def _save(
    source: Source,
    sessions: Sessions,
    summary: str,
    editor: Editor,
    name: str,
    on_progress: OnProgress,
) -> Saved:
    project = editor.project
    numbered = {
        (ONLY_CONDITION, number): own for number, own in enumerate(sessions.individuals.values(), 1)
    }
    experiment, subject = sessions.experiment or source.stem, tidy(name) or source.stem
    with project.writing():
        run_id = store_run(project, source.name, experiment, subject, sessions.frozen, numbered)
        on_progress(Progress("Saving"))  # the last moment at which Cancel can take it back
    saved = saved_runs(project, [run_id])
    return saved._replace(lines=[summary, *saved.lines])
