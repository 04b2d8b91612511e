"""Galanti and Baron's study: ARC tasks written as text, zero-shot or after a worked example.

A session is one pass through the tasks. Every attempt is a conversation of its own.
"""

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import replace

from puzzlebox.core.paradigms.arc.failures import assess_attempt
from puzzlebox.core.paradigms.arc.measures import FAILURE, SOLVED, TASK, VARIABLES
from puzzlebox.core.paradigms.base import PROMPTS, Balance, Description, Paradigm, ParadigmSettings
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.arc.library import PAPER
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.formats import GridAnswer
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, Grid
from puzzlebox.core.trials.outcome import Outcome
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial
from puzzlebox.core.trials.variables import Value
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Settings, fill, setting
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.content import text_content

COLOURS = dict.fromkeys(COLOUR_NAMES, False)


class WorkedExample(Settings):
    task_set: str = setting(PAPER, "From the set", source="arc")
    task: str = setting("05f2a901", "Task", "Its name, as the Stimuli tab shows it.")
    reasoning: str = setting(
        "Each input has two objects on a background of {black}: a shape made of {red} and a square "
        "made of {cyan}. In each output the square has stayed where it was. The shape has kept its "
        "form and has slid in a straight line toward the square, stopping where the two touch. So "
        "in the test input I slide the shape of {red} toward the square of {cyan} until they "
        "touch, and leave everything else as it is.",
        "Reasoning",
        "A colour in braces is written as the encoding writes that colour.",
        placeholders=COLOURS,
        lines=6,
        ours=True,
    )

    def card(self) -> tuple[str, str]:
        return self.task, self.task_set


class Arc(ParadigmSettings):
    task_set: str = setting(PAPER, "Tasks", source="arc")
    smallest: int = setting(
        0,
        "Use only the smallest",
        "For a quick look at a slow subject.",
        limits=(0, 10_000),
        unit="tasks",
        zero="Use all",
    )
    prompting: str = setting(
        "zero-shot",
        "Prompting",
        "Chain of thought starts with a worked example, which is then not tested.",
        choices={"zero-shot": "Zero-shot", "chain-of-thought": "Chain of thought"},
        factor=True,
    )
    encoding: str = setting(
        "digits", "Encoding", choices={name: e.title for name, e in ENCODINGS.items()}, factor=True
    )
    attempts: int = setting(
        3, "Attempts", "A test is solved if any attempt is exactly right.", limits=(1, 100)
    )
    tests: str = setting(
        "first",
        "Test pairs",
        choices={"first": "The first only, as in the paper", "all": "All must be solved"},
        advanced=True,
    )
    stop_when_solved: bool = setting(False, "Stop at the first success", advanced=True)
    size_limit: bool = setting(
        False,
        "Size the reply limit to the task",
        "Allows three times the task's largest grid and 500 tokens of reasoning, which stops a "
        "rambling model sooner.",
        advanced=True,
        ours=True,
    )
    examples: tuple[WorkedExample, ...] = setting((WorkedExample(),), "Examples", page="Examples")
    instructions: str = setting(
        "You solve grid puzzles. Each example shows an input grid and the output grid that one "
        "hidden rule makes from it. Find the rule and apply it to the test input. End your reply "
        "with the output grid, written in the same way as the others.",
        "Instructions",
        lines=5,
        page=PROMPTS,
    )
    prompt: str = setting(
        "{examples}\n\nTest input:\n{test}\n\nWhat is the test output?",
        "Task",
        placeholders={"examples": True, "test": True, **COLOURS},
        lines=6,
        page=PROMPTS,
    )


def write_task(settings: Arc, task: Task, test: Grid) -> str:
    """The task as the subject reads it."""
    encoding = ENCODINGS[settings.encoding]
    examples = "\n\n".join(
        f"Example {n} input:\n{encoding.write(pair.input)}\n"
        f"Example {n} output:\n{encoding.write(pair.output) if pair.output else ''}"
        for n, pair in enumerate(task.train, 1)
    )
    return fill(settings.prompt, examples=examples, test=encoding.write(test), **_colours(settings))


def _colours(settings: Arc) -> dict[str, str]:
    return dict(zip(COLOUR_NAMES, ENCODINGS[settings.encoding].symbols, strict=True))


def worked_examples(settings: Arc, stimuli: Stimuli) -> list[tuple[Task, str]]:
    if settings.prompting == "zero-shot":
        return []
    if not settings.examples:
        raise PuzzleboxError("Chain of thought needs a worked example. Add one under Examples.")
    worked = []
    for example in settings.examples:
        tasks = stimuli.tasks[example.task_set]
        task = next((t for t in tasks if t.name == example.task.strip() and t.can_be_scored), None)
        if task is None:
            raise PuzzleboxError(
                f"The set “{example.task_set}” has no complete task called “{example.task}” to use "
                "as a worked example."
            )
        answer = ENCODINGS[settings.encoding].write(task.test[0].output or ())
        text = (
            f"Here is a solved puzzle.\n\n{write_task(settings, task, task.test[0].input)}\n\n"
            f"{fill(example.reasoning, **_colours(settings))}\n\nTest output:\n{answer}\n\n"
        )
        worked.append((task, text))
    return worked


def chosen_tasks(settings: Arc, stimuli: Stimuli) -> list[Task]:
    tasks = [task for task in stimuli.tasks[settings.task_set] if task.can_be_scored]
    if settings.smallest:
        tasks = sorted(tasks, key=lambda task: task.cells)[: settings.smallest]
    return tasks


def session(settings: Arc, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    worked = worked_examples(settings, stimuli)
    preface = "".join(text for _, text in worked)
    if preface:
        preface += "Now solve a new puzzle, which has a rule of its own. Reason step by step.\n\n"
    given_away = {example.name for example, _ in worked}
    tasks = [t for t in chosen_tasks(settings, stimuli) if not given_away & {t.name, t.original}]
    if not tasks:
        raise PuzzleboxError(
            f"The set “{settings.task_set}” has no task to run. A task needs a training pair and a "
            "test pair, each with its output."
        )
    for task in tasks:
        for number, pair in enumerate(task.test[: 1 if settings.tests == "first" else None]):
            trial = trial_for(task, number, preface + write_task(settings, task, pair.input))
            limit = reply_limit(task, pair.input) if settings.size_limit else None
            yield from attempt(replace(trial, max_tokens=limit), settings)


def trial_for(task: Task, test: int, prompt: str = "") -> Trial:
    pair = task.test[test]
    puzzle = GridAnswer(pair.input, task.examples)
    variables: dict[str, Value] = {"task_id": task.name, "test": test}
    return Trial(Phase.TEST, text_content(prompt), puzzle, pair.output, variables)


def attempt(trial: Trial, settings: Arc) -> Generator[Block, list[Outcome], None]:
    numbers = range(1, settings.attempts + 1)
    attempts = [trial.with_variables(attempt=n) for n in numbers]
    if not settings.stop_when_solved:
        yield Block(attempts)
        return
    for one in attempts:
        [outcome] = yield Block([one])
        if outcome.correct:
            return


def reply_limit(task: Task, test: Grid) -> int:
    """From the grids that the subject sees, so that the limit says nothing of the answer."""
    seen = [test, *(grid for pair in task.train for grid in (pair.input, pair.output) if grid)]
    return 500 + 3 * 2 * max(len(grid) * len(grid[0]) for grid in seen)  # two tokens to a cell


def warnings(settings: Arc, stimuli: Stimuli) -> list[str]:
    left_out = [task for task in stimuli.tasks[settings.task_set] if not task.can_be_scored]
    return [f"Task {task.name} is left out. {task.problems()[0]}" for task in left_out] + [
        f"Task {task.name}: {problem}"
        for task in chosen_tasks(settings, stimuli)
        for problem in task.problems()
    ]


def procedure(settings: Arc, stimuli: Stimuli) -> str:
    which = f", limited to the smallest {settings.smallest}" if settings.smallest else ""
    worked = ", ".join(example.task for example in settings.examples)
    prompting = (
        "Prompting was zero-shot."
        if settings.prompting == "zero-shot"
        else f"Each came after worked examples ({worked}), which were not tested, and the "
        "subject was asked to reason step by step."
    )
    tests = "its first test pair" if settings.tests == "first" else "each of its test pairs"
    attempts = count_text(settings.attempts, "attempt")
    if settings.stop_when_solved:
        attempts = f"up to {attempts}"
    sentences = [
        f"The subject was given the tasks of “{settings.task_set}”{which}, with grids written as "
        f"{settings.label('encoding')}.",
        prompting,
        f"It had {attempts} at a test.",
        f"A task was solved if {tests} had an attempt that was exactly right.",
    ]
    if settings.size_limit:
        sentences.append(
            "A reply was also cut off at 500 tokens plus 6 for each cell of the largest grid shown."
        )
    return " ".join(sentences)


def balance(trials: Sequence[Trial]) -> Balance:
    counts = Counter(trial.variables["task_id"] for trial in trials)
    return Balance(["Task", "Trials"], [[task, count] for task, count in counts.items()])


def describe(settings: Arc, stimuli: Stimuli) -> Description:
    tasks = {task.name: task for task in stimuli.tasks[settings.task_set]}

    def derive(recorded: RecordedTrial) -> dict[str, Value | None]:
        task = tasks[str(recorded.trial.variables["task_id"])]
        return {
            **assess_attempt(recorded)._asdict(),
            "original": task.original or task.name,
            "change": task.change or "original",
            "priors": ", ".join(task.priors),
        }

    return Description(
        variables=VARIABLES,
        measures=(SOLVED,),
        items=(TASK,),
        views=(
            "arc-solved",
            "arc-tasks",
            "arc-table",
            "arc-controls",
            "arc-priors",
            "arc-failures",
            "arc-cells",
            "arc-reasoning",
        ),
        balance=balance,
        derive=derive,
        failures=FAILURE,
    )


PARADIGM = Paradigm(Arc, session, describe, procedure, warnings=warnings, must_fit=False)
