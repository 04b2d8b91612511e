"""The objects encoding, our worked examples, the tree of thoughts, and two raters' agreement."""

from collections import Counter
from dataclasses import replace

import pytest
from support import lab
from support.processes import cli, exported, halting_cli, wait_until_saved

from puzzlebox.core.analysis.agreement import agreement
from puzzlebox.core.paradigms.arc.prompts import example_of
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.core.trials.grids.grid import as_grid, unpacked
from puzzlebox.core.trials.recorded import Soundness
from puzzlebox.models.protocol.response import Response

SMALL = Task("small", (Pair(((1, 0),), ((2, 0),)),), (Pair(((0, 1),), ((0, 2),)),))


def cells_of(grid):
    return {(r, c): cell for r, row in enumerate(grid) for c, cell in enumerate(row) if cell}


def swap(grid):
    one, other = set(cells_of(grid).values())
    return as_grid([cell and one + other - cell for cell in row] for row in grid)


def join(grid):
    (top, left), (bottom, right) = sorted(cells_of(grid))
    return as_grid(
        [cell or 4 * (top <= r <= bottom and left <= c <= right) for c, cell in enumerate(row)]
        for r, row in enumerate(grid)
    )


def tally(grid):
    [(colour, times)] = Counter(cells_of(grid).values()).most_common(1)
    return ((colour,) * times,)


def reflect(grid):
    return tuple(row[:3] + row[1::-1] for row in grid)


@pytest.mark.parametrize(
    ("prior", "rule"),
    [("objectness", swap), ("goal-directedness", join), ("counting", tally), ("geometry", reflect)],
)
def test_each_worked_example_obeys_the_rule_that_it_states(prior, rule):
    pairs = example_of(prior).task.pairs
    assert [rule(pair.input) for pair in pairs] == [pair.output for pair in pairs]


def tree(**values):
    return lab.design(
        "arc-paper", task_set="Mine", prompting="tree-of-thoughts", attempts=1, **values
    )


def test_a_tree_answers_with_its_best_rule_and_never_sees_the_expected_grid():
    def prompts(task):
        replies = iter(
            [
                "Add one.",
                "Double it.",
                "Rating: 3",
                "Rating: 8",
                "Halve it.",
                "Negate it.",
                "Rating: 8",
                "Unsure",
                "0 2",
            ]
        )
        played = lab.played(
            tree(breadth=2, depth=2),
            script=lambda *_: Response(next(replies)),
            tasks={"Mine": (task,)},
        )
        return [str(request.messages()) for request, _ in played]

    asked = prompts(SMALL)
    assert len(asked) == 9
    assert "The best rule so far is: Double it." in asked[4]
    assert "Use this rule: Double it." in asked[-1]
    assert asked == prompts(replace(SMALL, test=(Pair(((0, 1),), ((9, 9, 9),) * 3),)))


def test_a_real_model_climbs_a_tree_in_both_encodings_and_resumes_in_the_middle(starter, tmp_path):
    path = tmp_path / "study.puzzlebox"
    values = "prompting=tree-of-thoughts encoding=digits,objects smallest=1 attempts=1 breadth=1"
    options = [part for value in values.split() for part in ("--set", value)]
    with halting_cli(
        1, "run", path, "--template", "arc-paper", *options, "--set", "max_tokens=80", "--no-check"
    ):
        wait_until_saved(path, 1)
    [before] = exported(path)
    cli("resume", path)
    after = exported(path)
    assert before["tree_step"] == "propose"
    assert before in after
    for encoding in ("Digits", "Objects"):
        rows = [row for row in after if row["condition"] == encoding]
        rating = ["rate"] if rows[0]["status"] == "answered" else []  # the starter often rambles on
        assert [row["tree_step"] for row in rows] == ["propose", *rating, None]
        assert ("Use this rule:" in rows[-1]["prompt"]) == bool(rating)


def test_agreement_is_cohens_kappa_with_linear_weights():
    low, middle, high = (level.value for level in Soundness)
    found = agreement([(low, low), (low, middle), (middle, middle), (high, high)])
    assert (found.rated, found.agreed) == (4, 3)
    assert found.kappa == pytest.approx(
        1 - (1 / 4) / (14 / 16)
    )  # mean distance, over that by chance
    assert agreement([(low, low), (low, high)]).kappa is None


def test_objects_are_listed_in_reading_order():
    assert ENCODINGS["objects"].write(unpacked("110 002 102")).splitlines() == [
        "Rows: 3. Columns: 3. Background: 0.",
        "Object 1: colour 1, from row 1 and column 1, 2 cells: (1,1) (1,2)",
        "Object 2: colour 2, from row 2 and column 3, 2 cells: (2,3) (3,3)",
        "Object 3: colour 1, from row 3 and column 1, 1 cell: (3,1)",
    ]


@pytest.mark.parametrize("priors", [("counting",), ("objectness", "counting", "geometry")])
def test_the_ticked_worked_examples_come_before_the_task(priors):
    chain = lab.design(
        "arc-paper",
        task_set="Mine",
        prompting="chain-of-thought",
        attempts=1,
        prior_examples=priors,
        examples=[],
    )
    [(request, _)] = lab.played(chain, tasks={"Mine": (SMALL,)})
    prompt = request.messages()[-1]["content"]
    assert prompt.count("Here is a solved puzzle.") == len(priors)
    assert "The rule is to count" in prompt
