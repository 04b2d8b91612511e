"""The order of sides gives nothing away."""

import json
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from support import lab
from support.importing import import_experiment

from puzzlebox.core.analysis.audit.claims import claim
from puzzlebox.core.analysis.audit.verdicts import audit
from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.rehearsal import always_right, improving
from puzzlebox.core.procedures.fair_sides import fair_sides
from puzzlebox.core.procedures.schedules import longest_run

TRAINED = [
    "reversal",
    "match-to-sample",
    "numerosity",
    "conditioning",
    "clever-hans",
    "custom",
    "n-term-controlled",
]


def training_sides(design, session):
    script = improving if session % 2 else always_right
    trials = (record.trial for _, record in lab.played(design, session, script))
    return [trial.right_position for trial in trials if trial.phase == "training"]


def share_of_changes(sessions):
    changes = [one != other for sides in sessions for one, other in pairwise(sides)]
    return sum(changes) / len(changes)


@pytest.mark.parametrize(
    "design",
    [
        *map(lab.design, TRAINED),
        lab.design("reversal", linked=True),
        lab.design(
            "n-term-paper",
            phases=[{"order": "blocked", "side_run": 3, "criterion": 4, "window": 5}],
        ),
    ],
)
def test_the_side_changes_half_of_the_time_and_keeps_its_limit_across_stages(design):
    sessions = [training_sides(design, number) for number in range(1, 31)]
    assert share_of_changes(sessions) == pytest.approx(0.5, abs=0.04)
    assert max(map(longest_run, sessions)) == 3


@pytest.mark.parametrize("seed", range(60))
def test_any_kinds_are_balanced_within_the_limit(seed):
    draw = Random(seed)
    options, limit = draw.choice([2, 2, 3, 4, 26]), draw.choice([0, 3, 4])
    kinds = [(draw.randrange(3), draw.randrange(4)) for _ in range(draw.randint(1, 150))]
    sides = fair_sides(kinds, options, limit, len(kinds) / options, [0, 0, 0], draw)
    assert not limit or longest_run([0, 0, 0, *sides]) <= limit
    for depth in range(3):
        counts = Counter((kind[:depth], side) for kind, side in zip(kinds, sides, strict=True))
        for kind in {kind[:depth] for kind in kinds}:
            taken = [counts[kind, side] for side in range(options)]
            # What is left over of a kind can fall into two groups, unless it is a single trial.
            uneven = (
                0 if sum(taken) % options == 0 else 1 if options == 2 or not depth else depth + 1
            )
            assert max(taken) - min(taken) <= uneven


def test_a_subject_that_reads_no_word_gains_nothing(project):
    scores = lab.outcome(project, lab.design("reversal", sessions=12), "win-shift-side")["Standard"]
    assert scores["first_learning"] == pytest.approx(0.5, abs=0.06)
    assert scores["unreversed_pair"] == pytest.approx(0.5, abs=0.06)


def test_the_audit_names_it_on_the_earlier_order(project):
    design = lab.design("reversal", sessions=12).changed(earlier_sides=True)
    [cell] = lab.cells(project, lab.run(project, design, "win-shift-side"))
    verdicts = {found.strategy: found.verdict for found in audit(cell)}
    assert verdicts["win-shift-side"] == "consistent"
    assert "functional" not in claim(cell)


@pytest.mark.parametrize(
    ("name", "is_marked"),
    [("reversal", True), ("n-term-controlled", True), ("n-term-paper", False)],
)
def test_a_saved_experiment_keeps_its_sessions_with_a_warning(editor, tmp_path, name, is_marked):
    saved = lab.design(name).model_dump(mode="json", exclude={"earlier_sides"})
    path = tmp_path / "old.experiment"
    parts = {"name": name, "question": "", "lists": {}, "tasks": {}, "tables": {}}
    path.write_text(json.dumps({"format": "puzzlebox experiment 1", "design": saved, **parts}))
    design = import_experiment(editor, path).design
    pinned = json.loads((Path(__file__).parents[1] / "data" / "fingerprints.json").read_text())
    assert make_plan(lab.frozen(design)).fingerprint.startswith(pinned[name])
    assert any("earlier order of sides" in text for text in lab.warnings(design)) == is_marked
