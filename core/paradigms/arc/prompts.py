"""ARC tasks and worked examples as the subject reads them."""

from typing import NamedTuple

from puzzlebox.core.paradigms.arc.settings import CHAIN, Arc, WorkedExample
from puzzlebox.core.stimuli.arc.task import PRIORS, Pair, Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.grids.encodings import ENCODINGS, IN_ROWS, answer_encoding
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, Grid, unpacked
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import fill
from puzzlebox.resources import read_toml


class Worked(NamedTuple):
    task: Task
    reasoning: str


def colours(settings: Arc) -> dict[str, str]:
    """Each colour's placeholder -> the encoding's symbol for it."""
    return dict(zip(COLOUR_NAMES, ENCODINGS[settings.encoding].symbols, strict=True))


def write_pair(settings: Arc, pair: Pair, number: int) -> str:
    encoding = ENCODINGS[settings.encoding]
    return (
        f"Example {number} input:\n{encoding.write(pair.input)}\n"
        f"Example {number} output:\n{encoding.write(pair.output) if pair.output else ''}"
    )


def write_examples(settings: Arc, task: Task) -> str:
    return "\n\n".join(write_pair(settings, pair, n) for n, pair in enumerate(task.train, 1))


def write_task(settings: Arc, task: Task, test: Grid) -> str:
    written = ENCODINGS[settings.encoding].write(test)
    examples = write_examples(settings, task)
    return fill(settings.prompt, examples=examples, test=written, **colours(settings))


def encoding_note(settings: Arc) -> str:
    """What a prompt opens with, if its grids are not written as the answer is to be."""
    note = "" if settings.encoding in IN_ROWS else settings.objects_note.strip()
    return f"{note}\n\n" if note else ""


def example_of(prior: str) -> Worked:
    entry = read_toml("worked_examples.toml")[prior]
    *train, test = (Pair(unpacked(given), unpacked(output)) for given, output in entry["pairs"])
    return Worked(Task(prior, tuple(train), (test,), priors=(prior,)), entry["reasoning"])


def _from_a_set(example: WorkedExample, stimuli: Stimuli) -> Worked:
    for task in stimuli.tasks[example.task_set]:
        if task.name == example.task.strip() and task.can_be_scored:
            return Worked(task, example.reasoning)
    raise PuzzleboxError(
        f"The set “{example.task_set}” has no complete task called “{example.task}” to use "
        "as a worked example."
    )


def preface(settings: Arc, stimuli: Stimuli) -> str:
    """All that comes before a task."""
    parts = [encoding_note(settings)]
    if settings.prompting != CHAIN:
        return parts[0]
    ours = [example_of(prior) for prior in PRIORS if prior in settings.prior_examples]
    if not (worked := ours + [_from_a_set(one, stimuli) for one in settings.examples]):
        raise PuzzleboxError("Chain of thought needs a worked example. Add one under Examples.")
    for task, reasoning in worked:
        test = task.test[0]
        answer = answer_encoding(settings.encoding).write(test.output or ())
        parts.append(
            f"Here is a solved puzzle.\n\n{write_task(settings, task, test.input)}\n\n"
            f"{fill(reasoning, **colours(settings))}\n\nTest output:\n{answer}\n\n"
        )
    parts.append("Now solve a new puzzle, which has a rule of its own. Reason step by step.\n\n")
    return "".join(parts)
