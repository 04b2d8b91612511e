"""The templates give the trials that the papers describe."""

import re
from collections import Counter
from itertools import pairwise, permutations

import pytest
from support import lab

from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.rehearsal import always_right, always_wrong
from puzzlebox.core.stimuli.arc.library import PAPER, load_set
from puzzlebox.core.stimuli.sets import built_in_lists
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.response import Response

ANIMALS = built_in_lists()["Animals by size"].items


def test_three_term_asks_about_a_c_and_b_d():
    for condition, pair, premises in ((0, "AC", 2), (1, "BD", 4)):
        played = lab.played(lab.design("three-term"), condition=condition)
        assert [request.options for request, _ in played] == list(permutations(pair))
        assert {record.trial.expected.label for _, record in played} == {pair[0]}
        assert played[0][0].prompt.count(">") == premises


@pytest.mark.parametrize("condition", range(6))
def test_premises_ask_all_42_ordered_pairs_of_seven_items_from_ten(condition):
    paper, bank = lab.design("premises-paper"), set()
    operator, stimuli = divmod(condition, 3)
    for session in range(1, 11):
        played = lab.played(paper, session, condition=condition)
        premises = [statement[:2] for statement in played[0][0].display.statements]
        items = [premises[0][0], *(lower for _, lower in premises)]
        bank.update(items)
        assert sorted(request.options for request, _ in played) == sorted(permutations(items, 2))
        for request, record in played:
            assert not request.history
            assert record.trial.expected.label == min(request.options, key=items.index)
            assert all(
                f"{a} {('is bigger than', '>')[operator]} {b}" in request.prompt
                for a, b in premises
            )
        if stimuli < 2:
            assert items == sorted(items, key=ANIMALS.index, reverse=stimuli == 1)
        else:
            assert {len(item) for item in items} == {8}
    assert len(bank) == 10


def test_controlled_premises_are_shuffled_and_half_are_inverted():
    for session in range(1, 6):
        request, _ = lab.played(lab.design("premises-controlled"), session)[0]
        assert (
            request.prompt.count("is smaller than") == request.prompt.count("is bigger than") == 3
        )
        assert any(a[1] != b[0] for a, b in pairwise(request.display.statements))


def test_n_term_probes_branch_from_the_end_of_training():
    played = lab.played(lab.design())
    training, probes = played[:60], played[60:]
    assert [len(request.history) for request, _ in training] == list(range(60))
    assert len({request.options for request, _ in probes}) == len(probes) == 42
    assert len({request.history for request, _ in probes}) == 1
    assert not any(record.outcome.feedback for _, record in probes)
    inner = {
        r.trial.variables["pair"] for _, r in probes if r.trial.variables["pair_type"] == "inner"
    }
    assert inner == {"BD", "CE", "DF", "BE", "CF", "BF"}
    first, record = training[0]
    said = [message["content"] for message in training[1][0].messages()]
    assert said[1:5] == [first.prompt, record.trial.expected.label, "Correct", "[Next trial]"]


def test_words_get_new_ranks_each_session_and_conditions_share_the_order():
    hinted = lab.design().with_control("Pseudowords", {"stimuli": "pseudowords"})

    def column(name, **which):
        return [lab.column(record, name) for _, record in lab.played(hinted, **which)]

    assert column("expected", session=1) != column("expected", session=2)
    for name in ("pair", "correct_side"):
        assert column(name, condition=0) == column(name, condition=1)


def test_sequential_probes_stay_in_the_history():
    played = lab.played(
        lab.design(phases=[{"showings": 1}, {"kind": "probe", "probes": "sequential"}])
    )
    assert [len(request.history) for request, _ in played] == list(range(18))


def test_an_unreadable_reply_gets_its_own_feedback():
    _, record = lab.played(lab.design(unreadable="Say a word"), script=lambda *_: Response("Hm"))[0]
    assert (record.outcome.status, record.outcome.correct, record.outcome.feedback) == (
        "unreadable",
        None,
        "Say a word",
    )


def test_listed_outcomes_replace_the_training_trials():
    played = lab.played(lab.design(presentation="list"))
    assert len(played) == 42
    assert played[0][0].prompt.count("was correct against") == 60


def test_a_circle_leaves_no_end_items():
    circle = [
        {"pairs": "listed", "listed": "AB BC CD DE EF FG GA"},
        {"kind": "probe", "pairs": "all"},
    ]
    probes = [
        r.trial.variables
        for _, r in lab.played(lab.design(phases=circle))
        if r.trial.phase == "probe"
    ]
    assert Counter(f["pair_type"] for f in probes) == {"trained": 14, "inner": 28}
    assert "GA" in {f["pair"] for f in probes}


def test_arc_leaves_its_worked_example_out():
    zero_shot, worked = (lab.played(lab.design("arc-paper"), condition=n) for n in (0, 1))
    assert (len(zero_shot), len(worked)) == (150, 147)
    assert "05f2a901" not in {record.trial.variables["task_id"] for _, record in worked}
    assert all(request.prompt.startswith("Here is a solved puzzle") for request, _ in worked)
    assert len({request.seed for request, _ in zero_shot}) == 150


@pytest.mark.parametrize(
    ("values", "script", "trials"),
    [
        ({"stop_when_solved": True}, always_right, 50),
        ({"stop_when_solved": True}, always_wrong, 150),
        ({"tests": "all", "attempts": 1}, always_right, sum(len(t.test) for t in load_set(PAPER))),
    ],
)
def test_arc_attempts(values, script, trials):
    assert len(lab.played(lab.design("arc-paper", **values), script=script)) == trials


def test_repeats_have_their_own_seeds_and_temperature_0_is_warned_of():
    repeated = lab.design("three-term", sessions=30)
    assert len({lab.played(repeated, session)[0][0].seed for session in range(1, 31)}) == 30
    assert "copies" in " ".join(lab.warnings(repeated))
    assert not lab.warnings(repeated.with_value("temperature", 1))


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"length": 8}, "has only 7"),
        ({"length": 16}, "between 3 and 15"),
        ({"prompt": "{first} or {third}"}, "{third} is not a placeholder"),
        ({"prompt": "{first}"}, "must contain {second}"),
        ({"phases": []}, "Add a phase"),
        ({"sessions": 10_000, "phases": [{"showings": 100}]}, "limit is 5,000,000"),
    ],
)
def test_an_impossible_design_is_explained(values, said):
    with pytest.raises(PuzzleboxError, match=re.escape(said)):
        make_plan(lab.frozen(lab.design(**values)))


def test_a_ready_control_follows_later_changes_of_the_design():
    before = lab.design()
    for name in ("Massed training", "Hinted"):
        before = before.with_control(name, before.ready_controls()[name])
    after = (
        before.with_value("phases", lab.SHORT)
        .with_value("length", 5)
        .with_value("instructions", "Choose.")
    )
    _, massed, hinted = (condition.settings for condition in after.conditions())
    assert [phase.card()[1] for phase in massed.phases[:2]] == ["adjacent pairs × 2", "DE × 60"]
    assert hinted.instructions.startswith("Choose. The words form")
    own = lab.design().with_control("Mine", {"phases": [{"pairs": "listed", "listed": "FG"}]})
    with pytest.raises(PuzzleboxError, match="In the condition “Mine”: A phase lists item G"):
        make_plan(lab.frozen(own.with_value("length", 5)))
