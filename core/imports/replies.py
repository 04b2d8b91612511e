"""Models' replies to ARC tasks, collected elsewhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from puzzlebox.core.design.conditions import ONLY_CONDITION
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.imports.columns import (
    UNUSED,
    ask_for_column,
    settle_columns,
    settle_empty_cells,
    settle_spellings,
    usual_columns,
)
from puzzlebox.core.imports.interview import Grid, Interview, Place, Question, Ready, Saved
from puzzlebox.core.imports.source import Source
from puzzlebox.core.imports.store import saved_runs, store_run
from puzzlebox.core.paradigms.arc.paradigm import trial_for
from puzzlebox.core.project import arc_tasks, stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.arc.library import PAPER, PAPER_EXAMPLE
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.stimuli.sheets.cells import tidy, whole_number
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.core.trials.grids.encodings import detect_encoding
from puzzlebox.core.trials.outcome import read_response
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Phase, Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress
from puzzlebox.models.base.units import count_text, some_text
from puzzlebox.models.protocol.reasoning import parted

MEANINGS = {
    "model": "Model",
    "task_id": "Task",
    "attempt": "Attempt",
    "reply": "Reply",
    "test": "Test, from 0",
    "condition": "Condition",
    "prompting": "Prompting",
    "worked_example": "Worked example",
    UNUSED: "Not used",
}
NEEDED = {
    "model": "the model",
    "task_id": "the task",
    "attempt": "the attempt",
    "reply": "the reply",
}
Models = dict[str, dict[tuple[str, int], list[Record]]]  # a model -> its sessions
FALLBACK = (PAPER, "ARC-AGI-1 training", "ARC-AGI-1 evaluation")
SET = "Imported tasks"
NO_EXAMPLE = "none"
CHAINED = re.compile(r"(?<![a-z])(?:cot|chain.?of.?thoughts?)(?![a-z])")
DENIED = re.compile(r"(?<![a-z])(?:no|non|not|without|w.?o|off|false)(?![a-z0-9])")
ZERO_SHOT = re.compile(r"(?<![a-z0-9])(?:zs|zero.?shot|0.?shot)(?![a-z])")


class TaskFinder:
    """Looks in the study's own sets, and then in ARC-AGI-1."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.entries = {
            entry.name.casefold(): entry
            for name in reversed([*stimuli.task_sets(project).values(), *FALLBACK])
            for entry in arc_tasks.task_entries(project, name)
        }
        self.found: dict[str, Task] = {}

    def find(self, text: str) -> Task | None:
        name = tidy(text).casefold()
        # Excel drops the zeros at the start of an id that is all digits.
        spellings = name, name.removesuffix(".json"), name.zfill(8)
        entry = next((self.entries[one] for one in spellings if one in self.entries), None)
        if entry and entry.name not in self.found:
            self.found[entry.name] = arc_tasks.load_task(self.project, entry)
        return self.found[entry.name] if entry else None


def preview(
    project: Project, source: Source, records: Records, interview: Interview
) -> Ready | None:
    """Each model makes a run. Nothing is imported unless every row can be."""
    columns = settle_columns(
        records, MEANINGS, usual_columns("replies", records.headings), interview
    )
    for meaning, what in NEEDED.items():
        if not columns[meaning]:
            ask_for_column(records, what, f"--column NAME={meaning}", interview)
            return None
    records = records.renamed(
        {names[0]: meaning for meaning, names in columns.items() if names and meaning != UNUSED}
    )
    repeated = [name for name in ("model", "task_id", "condition") if columns[name]]
    records = settle_empty_cells(records, repeated, interview)
    finder = TaskFinder(project)
    models = _read(records, _settle_examples(records, interview), finder, interview)
    sessions = [
        (model, condition, listed)
        for model, own in models.items()
        for (condition, _), listed in own.items()
    ]
    rows = [
        (model, condition, len(listed), sum(bool(one.outcome.correct) for one in listed))
        for model, condition, listed in sessions
    ]
    return Ready(
        f"{count_text(len(records.rows), 'reply', 'replies')} of {count_text(len(models), 'model')} "
        f"to {count_text(len(finder.found), 'task')}.",
        Grid(["Model", "Condition", "Replies", "Right"], rows),
        source.stem,
        partial(_save, source, models, tuple(finder.found.values())),
    )


def _settle_examples(records: Records, interview: Interview) -> list[str]:
    conditions = some_text(_in_doubt(records), 4, "; ")
    if interview.is_unattended or not conditions:
        named = list(filter(None, interview.answers.get("worked-example", "").split("\n")))
        if conditions and not named:
            interview.warnings.append(
                f"Task {PAPER_EXAMPLE} is counted in: {conditions}. If it was the worked example "
                f"there, as in the paper, import again with --worked-example {PAPER_EXAMPLE}."
            )
        return named
    question = Question(
        f"{records.file} has replies to task {PAPER_EXAMPLE}, which is the paper's worked example. "
        f"Had the model been shown its solution in: {conditions}?",
        f"--worked-example {PAPER_EXAMPLE}",
    )
    choices = {PAPER_EXAMPLE: "Was shown solved: do not count it", "": "Was not shown: count it"}
    title = f"Task {PAPER_EXAMPLE}"
    answer = interview.settle(Place.TASK, "worked-example", title, choices, None, question)
    return [answer] if answer else []


def _had_an_example(row: Mapping[str, str]) -> bool | None:
    """As far as the name of its condition says. Names such as “zero-shot CoT” leave it open."""
    name = (tidy(row.get("prompting", "")) or tidy(row.get("condition", ""))).casefold()
    if not CHAINED.search(name):
        return False if ZERO_SHOT.search(name) else None
    return None if ZERO_SHOT.search(name) or DENIED.search(name) else True


def _in_doubt(records: Records) -> list[str]:
    """The conditions with replies to the paper's worked example that do not say if it was one."""
    if "worked_example" in records.headings:
        return []
    conditions = (
        tidy(row.get("condition", "")) or ONLY_CONDITION
        for _, row in records.rows
        if PAPER_EXAMPLE in row["task_id"].casefold() and _had_an_example(row) is None
    )
    return list(dict.fromkeys(conditions))


def _examples_shown(row: Mapping[str, str], named: Sequence[str]) -> Sequence[str]:
    """By the row's own column, or else by the user's word, or else as in the paper."""
    if "worked_example" in row:
        return [name for name in re.split(r"[;\n]", row["worked_example"]) if name.strip()]
    if (had_one := _had_an_example(row)) is False:
        return []
    return named or ([PAPER_EXAMPLE] if had_one else [])


def _is_worked_example(trial: Trial, shown: Sequence[str], finder: TaskFinder) -> bool:
    task = finder.found[str(trial.variables["task_id"])]
    for name in shown:
        if tidy(name).casefold() == NO_EXAMPLE:
            continue
        if (example := finder.find(name)) is None:
            raise PuzzleboxError(
                f"There is no task “{name[:40]}” in this study or in ARC-AGI-1 to have been a worked "
                "example."
            )
        if example.name in (task.name, task.original):
            return True
    return False


def _read(
    records: Records, worked_examples: Sequence[str], finder: TaskFinder, interview: Interview
) -> Models:
    """Replies to a worked example are kept, but not counted."""
    names = settle_spellings(records.values("model"), interview)
    models: Models = defaultdict(lambda: defaultdict(list))
    first_rows: dict[tuple[object, ...], str] = {}
    for done, (where, row) in enumerate(records.rows):
        interview.on_progress(Progress("Reading the replies", done, len(records.rows)))
        model = names[done]
        condition = tidy(row.get("condition", "")) or ONLY_CONDITION
        if "\0" in condition:
            raise records.error(where, "the condition's name has a null character in it.")
        if not model:
            raise records.error(where, "the model has no name.")
        trial = _trial(records, where, row, finder)
        first = first_rows.setdefault((model, condition, *trial.variables.values()), where)
        if first is not where:
            raise records.error(
                where,
                f"it is the same model, task and attempt as {first}. Number the attempts, or "
                "add a column called condition.",
            )
        if _is_worked_example(trial, _examples_shown(row, worked_examples), finder):
            trial = replace(trial, phase=Phase.EXAMPLE)
        response = parted(row["reply"])
        outcome = read_response(trial.response_format, trial.expected, response)
        listed = models[model][condition, 1]
        listed.append(Record(len(listed) + 1, trial, 0, response, outcome, kept=False))
    return models


def _save(
    source: Source,
    models: Models,
    tasks: Sequence[Task],
    editor: Editor,
    name: str,
    on_progress: OnProgress,
) -> Saved:
    project = editor.project
    design = Design(paradigm="arc", settings={"task_set": SET})
    run_ids = []
    with project.writing():
        for model, sessions in models.items():
            names = {r.trial.variables["task_id"] for listed in sessions.values() for r in listed}
            own = tuple(task for task in tasks if task.name in names)
            frozen = FrozenDesign(design, Stimuli(tasks={SET: own}))
            labelled = {key: _with_encoding(listed) for key, listed in sessions.items()}
            run_ids.append(store_run(project, source.name, name, model, frozen, labelled))
            on_progress(Progress("Saving"))  # Cancel can still take it all back
    return saved_runs(project, run_ids)


def _trial(records: Records, where: str, row: Mapping[str, str], finder: TaskFinder) -> Trial:
    task = finder.find(row["task_id"])
    attempt, test = whole_number(row["attempt"]), whole_number(row.get("test", "").strip() or "0")
    if task is None:
        raise records.error(
            where,
            f"there is no task “{row['task_id'][:40]}” in this study or in ARC-AGI-1. Import the "
            "task first.",
        )
    if attempt is None:
        raise records.error(where, f"the attempt “{row['attempt'][:20]}” is not a whole number.")
    if test is None or test >= len(task.test):
        raise records.error(
            where, f"task {task.name} has no test “{row['test'][:20]}”. Tests are counted from 0."
        )
    if task.test[test].output is None:
        raise records.error(where, f"task {task.name} has no output to score the reply against.")
    return trial_for(task, test).with_variables(attempt=attempt)


def _with_encoding(listed: Sequence[Record]) -> list[Record]:
    """A condition's encoding is the one that most of its replies are written in."""
    grids = [(r.response.reply, r.outcome.answer) for r in listed]
    found = Counter(detect_encoding(text, grid) for text, grid in grids if isinstance(grid, tuple))
    encoding = next((name for name, _ in found.most_common() if name), "unknown")
    return [r._replace(trial=r.trial.with_variables(encoding=encoding)) for r in listed]
