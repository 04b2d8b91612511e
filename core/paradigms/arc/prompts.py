"""ARC tasks and worked examples as the subject reads them."""

from typing import NamedTuple

from puzzlebox.core.paradigms.arc.settings import CHAIN, Arc, WorkedExample
from puzzlebox.core.stimuli.arc.task import PRIORS, Pair, Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.trials.grids.encodings import ENCODINGS, answer_encoding
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, Grid, unpacked
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import fill
from puzzlebox.models.protocol.content import Content, Piece, fill_content, joined
from puzzlebox.resources import read_toml


class Worked(NamedTuple):
    task: Task
    reasoning: str


def colours(settings: Arc) -> dict[str, str]:
    """Each colour's placeholder -> the encoding's symbol for it."""
    return dict(zip(COLOUR_NAMES, ENCODINGS[settings.encoding].symbols, strict=True))


def write_pair(settings: Arc, pair: Pair, number: int) -> Content:
    show = ENCODINGS[settings.encoding].show
    given = f"Example {number} input:\n", show(pair.input)
    return joined(
        [*given, f"\nExample {number} output:\n", show(pair.output) if pair.output else ""]
    )


def write_examples(settings: Arc, task: Task) -> Content:
    return joined((write_pair(settings, pair, n) for n, pair in enumerate(task.train, 1)), "\n\n")


def write_task(settings: Arc, task: Task, test: Grid) -> Content:
    written = ENCODINGS[settings.encoding].show(test)
    examples = write_examples(settings, task)
    return fill_content(settings.prompt, examples=examples, test=written, **colours(settings))


def encoding_note(settings: Arc) -> str:
    """What a prompt opens with, if its grids are not written as the answer is to be."""
    notes = {"objects": settings.objects_note, "picture": settings.picture_note}
    note = notes.get(settings.encoding, "").strip()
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


def preface(settings: Arc, stimuli: Stimuli) -> Content:
    """All that comes before a task."""
    parts: list[Piece] = [encoding_note(settings)]
    if settings.prompting != CHAIN:
        return joined(parts)
    ours = [example_of(prior) for prior in PRIORS if prior in settings.prior_examples]
    if not (worked := ours + [_from_a_set(one, stimuli) for one in settings.examples]):
        raise PuzzleboxError("Chain of thought needs a worked example. Add one under Examples.")
    for task, reasoning in worked:
        test = task.test[0]
        answer = answer_encoding(settings.encoding).write(test.output or ())
        parts += [
            "Here is a solved puzzle.\n\n",
            write_task(settings, task, test.input),
            f"\n\n{fill(reasoning, **colours(settings))}\n\nTest output:\n{answer}\n\n",
        ]
    parts.append("Now solve a new puzzle, which has a rule of its own. Reason step by step.\n\n")
    return joined(parts)
