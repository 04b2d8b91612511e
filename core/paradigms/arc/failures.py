"""How an attempt at an ARC test failed: the first paper's third principle."""

from typing import NamedTuple

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.trials.formats import GridAnswer
from puzzlebox.core.trials.grids.grid import Grid, shape
from puzzlebox.core.trials.grids.reader import read_grid
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.recorded import RecordedTrial, grids_of

FAILURES = {  # the first that applies, in this order
    "solved": "Solved",
    "too_long": "Too long",
    "refused": "Refused",
    "cut_off": "Cut off",
    "ragged": "Not a proper grid",
    "no_grid": "No grid",
    "copied_input": "Copied the input",
    "copied_example": "Copied an example",
    "wrong_size": "Wrong size",
    "wrong_colours": "Right shape, wrong colours",
    "near_miss": "Near miss",
    "other": "Wrong in another way",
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


def wrong_answer_type(answer: Grid, puzzle: GridAnswer, expected: Grid) -> str:
    if answer == puzzle.given:
        return "copied_input"
    if any(answer == output for _, output in puzzle.examples):
        return "copied_example"
    if (accuracy := cell_accuracy(answer, expected)) is None:
        return "wrong_size"
    if _is_recoloured(answer, expected):
        return "wrong_colours"
    # Most cells of most tasks stay as they are, so a near miss must also beat copying the input.
    return (
        "near_miss"
        if accuracy >= NEAR and accuracy > (cell_accuracy(puzzle.given, expected) or 0)
        else "other"
    )


class Assessment(NamedTuple):
    failure: str
    cell_accuracy: float | None
    copy_accuracy: float | None  # the cell accuracy that copying the input would have


def assess_attempt(recorded: RecordedTrial) -> Assessment:
    puzzle, expected, answer = grids_of(recorded)
    if recorded.outcome.correct:
        failure = "solved"
    elif answer:
        failure = wrong_answer_type(answer, puzzle, expected)
    elif recorded.outcome.status is Status.UNREADABLE:
        failure = (
            read_grid(recorded.response.text, puzzle.given, puzzle.examples).problem or "no_grid"
        )
    else:
        failure = recorded.outcome.status.value
    accuracy = cell_accuracy(answer, expected) if answer else None
    return Assessment(failure, accuracy, cell_accuracy(puzzle.given, expected))
