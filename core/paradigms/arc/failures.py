"""How an attempt at an ARC test failed: the first paper's third principle."""

from collections.abc import Mapping
from typing import Any

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.trials.grids.grid import Grid, shape
from puzzlebox.core.trials.grids.reader import read_grid
from puzzlebox.models.protocol.subject import split_reasoning

FAILURES = {  # the first that applies, in this order
    "solved": "Solved",
    "too_long": "Too long",
    "refused": "Refused",
    "cut_off": "Cut off",
    "ragged": "Ragged",
    "no_grid": "No grid",
    "copied_input": "Copied the input",
    "copied_example": "Copied an example",
    "wrong_size": "Wrong size",
    "wrong_colours": "Right shape, wrong colours",
    "near_miss": "Near miss",
    "other": "Otherwise wrong",
}
NEAR = 0.9


def wrong_cells(answer: Grid, expected: Grid) -> list[tuple[int, int]]:
    """The answer's cells that differ, or lie outside the expected grid."""
    area = edits.whole(expected)
    return [
        (r, c)
        for r, c in edits.whole(answer).cells()
        if (r, c) not in area or answer[r][c] != expected[r][c]
    ]


def cell_accuracy(answer: Grid, expected: Grid) -> float | None:
    """None for grids of different sizes, whose cells do not correspond."""
    if shape(answer) != shape(expected):
        return None
    same = sum(
        a == b for rows in zip(answer, expected, strict=True) for a, b in zip(*rows, strict=True)
    )
    return same / (len(answer) * len(answer[0]))


def _figure(grid: Grid, background: int) -> list[bool]:
    return [cell != background for row in grid for cell in row]


def _is_recoloured(answer: Grid, expected: Grid) -> bool:
    """The same cells stand out from the background, or one colour stands for another throughout."""
    cells = [cell for row in expected for cell in row]
    background = max(set(cells), key=lambda colour: (cells.count(colour), -colour))
    swaps = set(zip((cell for row in answer for cell in row), cells, strict=True))
    one_to_one = len(swaps) == len(dict(swaps)) == len(set(cells))
    return one_to_one or _figure(answer, background) == _figure(expected, background)


def wrong_answer_type(answer: Grid, task: Task, test: int) -> str:
    given, expected = task.test[test].input, task.test[test].output or ()
    if answer == given:
        return "copied_input"
    if any(answer == pair.output for pair in task.train):
        return "copied_example"
    if (accuracy := cell_accuracy(answer, expected)) is None:
        return "wrong_size"
    if _is_recoloured(answer, expected):
        return "wrong_colours"
    # Most cells of most tasks stay as they are, so a near miss must also beat copying the input.
    return (
        "near_miss"
        if accuracy >= NEAR and accuracy > (cell_accuracy(given, expected) or 0)
        else "other"
    )


def describe_attempt(row: Mapping[str, Any], task: Task | None) -> dict[str, Any]:
    """Further columns for a recorded attempt."""
    assert task is not None
    pair, answer, failure = task.test[row["test"]], row["choice"], row["status"]
    if answer:
        failure = "solved" if row["correct"] else wrong_answer_type(answer, task, row["test"])
    elif failure == "unreadable":
        reading = read_grid(split_reasoning(row["reply"])[1], pair.input, task.examples)
        failure = reading.problem or "no_grid"
    return {
        "failure": failure,
        "cell_accuracy": answer and cell_accuracy(answer, row["expected"]),
        "copy_accuracy": cell_accuracy(pair.input, row["expected"]),
        "original": task.original or task.name,
        "change": task.change or "original",
        "priors": ", ".join(task.priors),
    }
