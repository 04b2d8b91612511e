"""Models' replies to ARC tasks, collected elsewhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from puzzlebox.core.design.conditions import ONLY_CONDITION
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.imports.store import store_run
from puzzlebox.core.paradigms.arc.paradigm import trial_for
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.arc.library import PAPER, PAPER_EXAMPLE
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.list_import import tidy
from puzzlebox.core.stimuli.records import Records, read_records, whole_number
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.grids.encodings import detect_encoding
from puzzlebox.core.trials.outcome import read_response
from puzzlebox.core.trials.recorded import Record
from puzzlebox.core.trials.trial import Phase, Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.protocol.reasoning import parted

ALIASES = {
    "model_name": "model", "subject": "model", "task": "task_id", "task_name": "task_id",
    "response": "reply", "completion": "reply", "test_index": "test", "attempt_number": "attempt",
}  # fmt: skip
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
            for entry in stimuli.task_entries(project, name)
        }
        self.found: dict[str, Task] = {}

    def find(self, text: str) -> Task | None:
        name = tidy(text).casefold()
        # Excel drops the zeros at the start of an id that is all digits.
        spellings = name, name.removesuffix(".json"), name.zfill(8)
        entry = next((self.entries[one] for one in spellings if one in self.entries), None)
        if entry and entry.name not in self.found:
            self.found[entry.name] = stimuli.load_task(self.project, entry)
        return self.found[entry.name] if entry else None


def read_replies(path: Path) -> Records:
    records = read_records(path, ALIASES)
    records.require("model", "task_id", "attempt", "reply")
    return records


def _had_an_example(row: Mapping[str, str]) -> bool | None:
    """As far as the name of its condition says. Names such as “zero-shot CoT” leave it open."""
    name = (tidy(row.get("prompting", "")) or tidy(row.get("condition", ""))).casefold()
    if not CHAINED.search(name):
        return False if ZERO_SHOT.search(name) else None
    return None if ZERO_SHOT.search(name) or DENIED.search(name) else True


def in_doubt(records: Records) -> list[str]:
    """The conditions with replies to the paper's worked example that do not say if it was one."""
    if "worked_example" in records.columns:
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


def import_replies(
    project: Project,
    path: Path,
    on_progress: OnProgress = ignore_progress,
    worked_examples: Sequence[str] = (),
    records: Records | None = None,
) -> list[int]:
    """One run for each model. Nothing is imported unless every row can be.

    Replies to a worked example are kept, but not counted. `records` saves reading the file again.
    """
    records = records or read_replies(path)
    finder = TaskFinder(project)
    design = Design(paradigm="arc", settings={"task_set": SET})
    models: dict[str, dict[tuple[str, int], list[Record]]] = defaultdict(lambda: defaultdict(list))
    first_rows: dict[tuple[object, ...], int] = {}
    for done, (number, row) in enumerate(records.rows):
        on_progress(Progress("Reading the replies", done, len(records.rows)))
        model, condition = tidy(row["model"]), tidy(row.get("condition", "")) or ONLY_CONDITION
        if "\0" in condition:
            raise records.error(number, "the condition's name has a null character in it.")
        if not model:
            raise records.error(number, "the model has no name.")
        trial = _trial(records, number, row, finder)
        first = first_rows.setdefault((model, condition, *trial.variables.values()), number)
        if first != number:
            raise records.error(
                number,
                f"it is the same model, task and attempt as row {first}. Number the attempts, or "
                "add a column called condition.",
            )
        if _is_worked_example(trial, _examples_shown(row, worked_examples), finder):
            trial = replace(trial, phase=Phase.EXAMPLE)
        response = parted(row["reply"])
        outcome = read_response(trial.response_format, trial.expected, response)
        listed = models[model][condition, 1]
        listed.append(Record(len(listed) + 1, trial, 0, response, outcome, kept=False))
    run_ids = []
    with project.writing():
        for model, sessions in models.items():
            names = {r.trial.variables["task_id"] for listed in sessions.values() for r in listed}
            tasks = tuple(task for task in finder.found.values() if task.name in names)
            frozen = FrozenDesign(design, Stimuli(tasks={SET: tasks}))
            labelled = {key: _with_encoding(listed) for key, listed in sessions.items()}
            run_ids.append(store_run(project, path, model, frozen, labelled))
            on_progress(Progress("Saving"))  # Cancel can still take it all back
    return run_ids


def _trial(records: Records, number: int, row: Mapping[str, str], finder: TaskFinder) -> Trial:
    task = finder.find(row["task_id"])
    attempt, test = whole_number(row["attempt"]), whole_number(row.get("test", "").strip() or "0")
    if task is None:
        raise records.error(
            number,
            f"there is no task “{row['task_id'][:40]}” in this study or in ARC-AGI-1. Import the "
            "task first.",
        )
    if attempt is None:
        raise records.error(number, f"the attempt “{row['attempt'][:20]}” is not a whole number.")
    if test is None or test >= len(task.test):
        raise records.error(
            number, f"task {task.name} has no test “{row['test'][:20]}”. Tests are counted from 0."
        )
    if task.test[test].output is None:
        raise records.error(number, f"task {task.name} has no output to score the reply against.")
    return trial_for(task, test).with_variables(attempt=attempt)


def _with_encoding(listed: Sequence[Record]) -> list[Record]:
    """A condition's encoding is the one that most of its replies are written in."""
    grids = [(r.response.reply, r.outcome.answer) for r in listed]
    found = Counter(detect_encoding(text, grid) for text, grid in grids if isinstance(grid, tuple))
    encoding = next((name for name, _ in found.most_common() if name), "unknown")
    return [r._replace(trial=r.trial.with_variables(encoding=encoding)) for r in listed]
