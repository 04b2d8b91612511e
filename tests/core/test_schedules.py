"""Every constraint on the order of trials, over many seeds."""

from collections import Counter
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lab

from puzzlebox.core.design.rehearsal import always_right, always_wrong
from puzzlebox.core.procedures.schedules import balanced_sides, longest_run, mixed_order
from puzzlebox.models.base.errors import PuzzleboxError

seeds = st.integers(0, 2**31 - 1)
counts = st.lists(st.integers(1, 25), min_size=1, max_size=8)


def trials_of(counts):
    return [kind for kind, count in enumerate(counts) for _ in range(count)]


def training(a_design, script=always_right, session=1):
    played = lab.played(a_design, session, script)
    return [record for _, record in played if record.trial.phase != "probe"]


def pairs_of(records):
    return [record.trial.variables["pair"] for record in records]


@given(counts, st.integers(1, 4), seeds)
def test_an_order_keeps_the_run_limit_or_is_impossible(counts, limit, seed):
    trials = trials_of(counts)
    if max(counts) > limit * (len(trials) - max(counts) + 1):
        with pytest.raises(PuzzleboxError, match="cannot be ordered"):
            mixed_order(trials, limit, Random(seed))
    else:
        order = mixed_order(trials, limit, Random(seed))
        assert sorted(order) == trials
        assert longest_run(order) <= limit


@given(counts, st.sampled_from([0, 2, 3, 5]), seeds)
def test_sides_are_balanced_for_each_pair_and_overall(counts, limit, seed):
    order = mixed_order(trials_of(counts), 0, Random(seed))
    sides = balanced_sides(order, limit, Random(seed))
    tally = Counter(zip(order, sides, strict=True))
    assert all(abs(tally[kind, 0] - tally[kind, 1]) <= 1 for kind in order)
    assert abs(sides.count(0) - sides.count(1)) <= 1
    assert not limit or longest_run(sides) <= limit


def test_the_papers_schedule_holds_in_200_sessions():
    paper, orders = lab.design(), set()
    for session in range(1, 201):
        records = training(paper, session=session)
        orders.add(order := tuple(pairs_of(records)))
        assert longest_run(order) <= 3
        sides = Counter((r.trial.variables["pair"], r.trial.right_position) for r in records)
        assert sides == {
            (p, side): 5 for p in ("AB", "BC", "CD", "DE", "EF", "FG") for side in (0, 1)
        }
    assert len(orders) == 200


def test_one_pair_cannot_be_mixed():
    with pytest.raises(PuzzleboxError, match="10 trials of one pair cannot be ordered"):
        lab.played(lab.design(phases=[{"pairs": "listed", "listed": "FG"}]))


@given(st.integers(3, 15), st.integers(1, 6), seeds)
def test_blocked_training_takes_the_pairs_in_turn(length, showings, seed):
    phases = [{"order": "blocked", "showings": showings}]
    order = pairs_of(
        training(lab.design(stimuli="pseudowords", length=length, phases=phases, seed=seed))
    )
    assert order == sorted(order)
    assert Counter(Counter(order).values()) == {showings: length - 1}


@given(st.integers(1, 12), st.integers(0, 5), seeds)
def test_training_ends_at_the_criterion_or_at_the_cap(criterion, slack, seed):
    window = criterion + slack
    a_design = lab.design(phases=[{"criterion": criterion, "window": window}], seed=seed)

    def coin(number, trial):
        return (always_right if Random(seed + number).random() < 0.7 else always_wrong)(
            number, trial
        )

    results = [record.outcome.correct for record in training(a_design, coin)]
    met = [n for n in range(window, len(results) + 1) if sum(results[n - window : n]) >= criterion]
    assert met == [len(results)] or (not met and len(results) == 60)


@given(st.integers(0, 4), seeds)
def test_a_correction_repeats_the_trial_until_it_is_right(most, seed):
    a_design = lab.design(phases=[{"showings": 2, "corrections": most}], seed=seed)
    records = training(a_design, always_wrong)
    assert [r.trial.phase for r in records] == (["training"] + ["correction"] * most) * 12
    assert all(
        b.trial.prompt == a.trial.prompt
        for a, b in pairwise(records)
        if b.trial.phase == "correction"
    )
    assert len(training(a_design)) == 12


@pytest.mark.parametrize("rate", [0, 0.25, 1])
def test_feedback_is_given_at_its_rate(rate):
    records = training(lab.design(phases=[{"showings": 200, "feedback_rate": rate}]))
    assert sum(bool(r.outcome.feedback) for r in records) / 1200 == pytest.approx(rate, abs=0.04)


@pytest.mark.parametrize(
    ("phase", "said"),
    [
        ({"criterion": 11}, "can never happen"),
        ({"side_run": 1}, "give the answer away"),
        ({"pairs": "listed", "listed": "AB, AA"}, "“AA” is not a pair"),
        ({"pairs": "listed", "listed": "AB, GH"}, "series ends at G"),
    ],
)
def test_an_impossible_phase_is_explained(phase, said):
    with pytest.raises(PuzzleboxError, match=said):
        lab.played(lab.design(phases=[phase]))


def test_limiting_side_runs_does_not_make_every_second_side_predictable():
    order = mixed_order(trials_of([100] * 6), 3, Random(1))
    sides = balanced_sides(order, 3, Random(1))
    assert sum(a != b for a, b in zip(sides[::2], sides[1::2], strict=True)) / 300 < 0.7
