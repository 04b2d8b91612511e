import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.strategies import grids

from puzzlebox.core.paradigms.arc.prompts import write_task
from puzzlebox.core.paradigms.arc.settings import Arc
from puzzlebox.core.stimuli.arc.library import PAPER, load_set
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.trials.grids.encodings import IN_ROWS
from puzzlebox.core.trials.grids.grid import as_grid
from puzzlebox.core.trials.grids.reader import GridReading, read_grid
from puzzlebox.models.protocol.content import plain_text

INPUT, ANSWER = ((1, 0), (0, 1)), ((2, 0), (0, 2))
EXAMPLES = [(((1, 1), (0, 0)), ((2, 2), (0, 0))), (((0, 1), (0, 1)), ((0, 2), (0, 2)))]


@given(
    grids,
    st.sampled_from(list(IN_ROWS.values())),
    st.sampled_from(["{}", "Test output:\n{}", "The answer is:\n```\n{}\n```\nDone."]),
)
def test_every_encoding_round_trips(grid, encoding, frame):
    assert read_grid(frame.format(encoding.write(grid)), INPUT).grid == grid


@pytest.mark.parametrize(
    "reply",
    [
        "Test input:\n1 0\n0 1\nTest output:\n2 0\n0 2",
        "Output:\n2 0\n0 2\n\n[INST] Input:\n3 3\n3 3\nOutput:\n4 4\n4 4",
        "First try:\n1 1\n1 1\nThat is wrong. The final answer:\n2 0\n0 2",
        '{"output": [[2, 0], [0, 2]]}',
        "$\\boxed{[[2,0],[0,2]]}$",
        "\\begin{bmatrix} 2 & 0 \\\\ 0 & 2 \\end{bmatrix}",
        "| 2 | 0 |\n|---|---|\n| 0 | 2 |",
        "Row 1: 2 0\r\nRow 2: 0 2",
        "Red, Black\nBlack, Red",
        "```python\nanswer = [\n  [2, 0],\n  [0, 2],\n]\n```",
        "The output is\n20\n02\nIn example 1 the output was\n22\n00",
    ],
)
def test_the_answer_is_found(reply):
    assert read_grid(reply, INPUT, EXAMPLES).grid == ANSWER


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("I would change 1 to 2.", "no_grid"),
        ("Output:\n2 0\n0 2 2", "ragged"),
        ("Output:\n2 0\n0 12", "ragged"),
        (
            plain_text(write_task(Arc(), Task("t", tuple(Pair(*e) for e in EXAMPLES), ()), INPUT)),
            "no_grid",
        ),
    ],
)
def test_what_offers_no_grid(reply, problem):
    assert read_grid(reply, INPUT, EXAMPLES) == GridReading(None, problem)


def test_an_extra_column_is_a_wrong_answer_and_a_cut_grid_is_none():
    assert read_grid("2 0 0\n0 2 0", INPUT).grid == ((2, 0, 0), (0, 2, 0))
    assert read_grid("Output:\n2 0\n0 2\n0", INPUT, cut_off=True).grid is None


@given(
    st.text()
    | st.text("[]01 ,\n|:ab\\{}İ")
    | st.lists(st.sampled_from(["input", "output 1", ":", "\n", "0 1", "[[", "]", "row 1:"])).map(
        "".join
    ),
    st.booleans(),
)
def test_no_text_makes_it_raise(reply, cut_off):
    reading = read_grid(reply, INPUT, EXAMPLES, cut_off)
    assert bool(reading.problem) != bool(reading.grid)
    assert not reading.grid or len(set(map(len, reading.grid))) == 1


def test_real_replies(reference_data):
    lines = (reference_data / "arc_replies.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if not row["ambiguous"]]
    tasks, same_grid = {task.name: task for task in load_set(PAPER)}, 0
    for row in rows:
        examples = [(pair.input, pair.output) for pair in tasks[row["task_id"]].train]
        grid = read_grid(row["reply"], as_grid(row["test_input"]), examples).grid
        assert (grid == as_grid(row["expected"])) == row["correct"], row["id"]
        same_grid += grid == (row["grid"] and as_grid(row["grid"]))
    assert same_grid / len(rows) >= 0.97


@pytest.mark.parametrize(
    "reply",
    [
        "Each row is reversed. My output for the given puzzle input is:\n[[0,0,6],[0,8,7]]",
        "The answer to the test input:\n0 0 6\n0 8 7",
        "The output is:\n\n[006][087]",
        "Output: [0, 0, 6], [0, 8, 7]",
    ],
)
def test_an_answer_that_mentions_the_input_or_is_on_one_line(reply):
    assert read_grid(reply, ((6, 0, 0), (7, 8, 0))).grid == ((0, 0, 6), (0, 8, 7))
