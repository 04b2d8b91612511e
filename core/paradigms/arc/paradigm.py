"""Galanti and Baron's study: ARC tasks as text or pictures, and the next steps that they propose.

A session is one pass through the tasks. Every attempt is a conversation of its own.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from puzzlebox.core.paradigms.arc.failures import Assessment, assess_attempt
from puzzlebox.core.paradigms.arc.measures import (
    FAILURE,
    SOLVED,
    SOLVED_WITH_VARIANTS,
    TASK,
    VARIABLES,
)
from puzzlebox.core.paradigms.arc.methods import procedure
from puzzlebox.core.paradigms.arc.prompts import (
    encoding_note,
    preface,
    write_examples,
    write_task,
)
from puzzlebox.core.paradigms.arc.settings import TREE, Arc
from puzzlebox.core.paradigms.arc.tasks import (
    choices,
    chosen_tasks,
    mistakes,
    tested_tasks,
    warnings,
)
from puzzlebox.core.paradigms.arc.tree import Rule, Steps, Tree, side_by_side
from puzzlebox.core.paradigms.base import Balance, Description, Paradigm
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.arc.outdated import outdated_among
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.formats import GridAnswer
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.content import Piece, fill_content, joined


def session(settings: Arc, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    opening = preface(settings, stimuli)
    tasks = tested_tasks(settings, stimuli)
    if not tasks:
        raise PuzzleboxError(
            f"The set “{settings.task_set}” has no task to run. A task needs a training pair and a "
            "test pair, each with its output."
        )
    puzzles = (
        (task, attempts) for task in tasks for attempts in _attempts(settings, opening, task)
    )
    if settings.stop_when_solved or settings.prompting == TREE:
        for task, attempts in puzzles:
            yield from _attempt(attempts, task, settings)
    else:  # no trial waits for another, so a model can write many at once
        yield Block([trial for _, attempts in puzzles for trial in attempts])


def _tests(settings: Arc, task: Task) -> Sequence[Pair]:
    return task.test[: 1 if settings.tests == "first" else None]


def _attempts(settings: Arc, opening: Piece, task: Task) -> Iterator[list[Trial]]:
    """For each test of the task."""
    for number, pair in enumerate(_tests(settings, task)):
        trial = trial_for(task, number, joined([opening, write_task(settings, task, pair.input)]))
        if settings.size_limit:
            trial = replace(trial, max_tokens=reply_limit(task, pair.input))
        yield [trial.with_variables(attempt=n) for n in range(1, settings.attempts + 1)]


def trial_for(task: Task, test: int, prompt: Piece = "") -> Trial:
    pair = task.test[test]
    puzzle = GridAnswer(pair.input, task.examples)
    variables: dict[str, Value] = {"task_id": task.name, "test": test}
    return Trial(Phase.TEST, joined([prompt]), puzzle, pair.output, variables)


def _attempt(attempts: list[Trial], task: Task, settings: Arc) -> Steps[None]:
    for together in [[one] for one in attempts] if settings.stop_when_solved else [attempts]:
        if settings.prompting == TREE:
            together = yield from _with_rules(together, task, settings)
        outcomes = yield Block(together)
        if any(outcome.correct for outcome in outcomes):
            return


def _with_rules(attempts: Sequence[Trial], task: Task, settings: Arc) -> Steps[list[Trial]]:
    """Each attempt grows a tree of its own. One that finds no rule is asked without one."""
    opening = encoding_note(settings)
    examples = write_examples(settings, task)
    trees = [Tree(settings, opening, examples, one.variables, one.max_tokens) for one in attempts]
    rules = yield from side_by_side([tree.search() for tree in trees])

    def applying(trial: Trial, rule: Rule) -> Trial:
        content = fill_content(settings.apply_prompt, task=trial.content, rule=rule.text)
        return replace(trial, content=content).with_variables(**rule.place)

    return [applying(one, rule) if rule else one for one, rule in zip(attempts, rules, strict=True)]


def reply_limit(task: Task, test: Grid) -> int:
    """From the grids that the subject sees, so that the limit says nothing of the answer."""
    seen = [test, *(grid for pair in task.train for grid in (pair.input, pair.output) if grid)]
    return 500 + 3 * 2 * max(len(grid) * len(grid[0]) for grid in seen)  # two tokens to a cell


def balance(trials: Sequence[Trial]) -> Balance:
    counts = Counter(trial.variables["task_id"] for trial in trials)
    return Balance(["Task", "Trials"], [[task, count] for task, count in counts.items()])


def describe(settings: Arc, stimuli: Stimuli) -> Description:
    tasks = {task.name: task for task in stimuli.tasks[settings.task_set]}

    outdated = {task.name for task in outdated_among(list(tasks.values()))}
    has_variants = any(task.original for task in chosen_tasks(settings, stimuli))

    attempts = 1 if settings.stop_when_solved else settings.attempts

    def derive(recorded: RecordedTrial) -> dict[str, Value | None]:
        task = tasks[str(recorded.trial.variables["task_id"])]
        is_a_thought = recorded.trial.phase is Phase.THOUGHT
        return {
            **(
                dict.fromkeys(Assessment._fields)
                if is_a_thought
                else assess_attempt(recorded)._asdict()
            ),
            "original": task.original or task.name,
            "change": task.change or "original",
            "priors": ", ".join(tasks.get(task.original, task).priors),
            "outdated": task.name in outdated,
        }

    return Description(
        variables=VARIABLES,
        measures=(SOLVED_WITH_VARIANTS if has_variants else SOLVED,),
        items=(TASK,),
        trials_needed={
            name: len(_tests(settings, task)) * attempts for name, task in tasks.items()
        },
        views=(
            "arc-solved",
            "arc-tasks",
            "arc-table",
            "arc-controls",
            "arc-variants",
            "arc-priors",
            "arc-failures",
            "arc-cells",
            "arc-reasoning",
        ),
        balance=balance,
        derive=derive,
        failures=FAILURE,
    )


PARADIGM = Paradigm(
    Arc,
    session,
    describe,
    procedure,
    warnings=warnings,
    mistakes=mistakes,
    choices=choices,
    must_fit=False,
    for_people={"stop_when_solved": True},
)
