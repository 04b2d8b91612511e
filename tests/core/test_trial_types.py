"""Response formats, contingencies, the criterion, variables and conditions."""

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lab
from support.strategies import grids

from puzzlebox.core.design.rehearsal import always_right, always_wrong
from puzzlebox.core.procedures.criterion import Criterion
from puzzlebox.core.trials.contingency import Consequence, Contingency
from puzzlebox.core.trials.formats import FORMATS, Choice, FreeText, GridAnswer, Rating
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.variables import listed_variable
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.content import Picture, Text
from puzzlebox.models.protocol.history import History
from puzzlebox.models.protocol.response import Response


@pytest.mark.parametrize(
    ("reply", "wanted"),
    [
        ("73", 73), ("0", 0), ("**73**.", 73), ("73%", 73), ("７３", 73), ("7.5", 7.5), ("7,5", 7.5),
        ("I would say 73 out of 100.", 73), ("73/100", 73), ("100/100", 100),
        ("On a scale of 0 to 100: 40", 40), ("Rating (0-100): 40", 40), ("For A1, 40", 40),
        ("40. It is not certain. So, 40.", 40),
        ("", None), ("seventy", None), ("60-70", None), ("60 or 70", None), ("101", None),
        ("-5", None), ("−5", None), ("minus 5", None), ("1,000", None), ("Not 100", None),
        ("More than 50", None), ("<50", None), ("50?", None), ("0 to 100", None), ("3/4", None),
        ("1.2.3", None), ("1e2", None),
    ],
)  # fmt: skip
def test_a_rating_is_read_only_where_it_is_plain(reply, wanted):
    assert Rating(0, 100).read(reply, cut_off=False) == wanted


def test_a_rating_that_was_cut_off_may_have_had_more_digits():
    assert Rating(0, 100).read("7", cut_off=True) is None
    assert Rating(0, 100).read("7, because the", cut_off=True) == 7


@given(st.integers(-50, 50), st.integers(1, 1000), st.randoms())
def test_every_point_of_a_scale_is_read_back(low, span, draw):
    scale = Rating(low, low + span)
    guess = scale.guess(draw)
    assert scale.read(f"From {low} to {low + span}, I say {guess}.", False) == int(guess)


@given(st.text() | st.text("0123456789.,-/ e%to"))
def test_any_text_gives_a_number_on_the_scale_or_none(reply):
    number = Rating(-3, 3).read(reply, False)
    assert number is None or -3 <= number <= 3


contents = st.lists(
    st.builds(Text, st.text(max_size=5)) | st.builds(Picture, st.just("ab")), max_size=2
)
options = st.builds(
    Option,
    st.sampled_from(["same", "odd"]),
    st.text(min_size=1, max_size=5),
    contents.map(tuple),
    st.dictionaries(st.just("amount"), st.integers(0, 9)),
)
choices = st.lists(options, min_size=1, max_size=4, unique_by=lambda option: option.label)
formats_and_answers = st.one_of(
    choices.map(lambda some: (Choice(tuple(some)), some[-1])),
    st.tuples(st.just(Rating(-5, 5)), st.integers(-10, 10).map(lambda n: n / 2)),
    st.tuples(st.just(FreeText()), st.text("ab é\n").map(lambda text: f"x{text}x")),
    st.tuples(st.builds(GridAnswer, grids, st.tuples(st.tuples(grids, grids))), grids),
)


@given(formats_and_answers)
def test_a_format_and_its_answer_come_back_from_storage_whole(pair):
    response_format, answer = pair
    details = json.loads(json.dumps(response_format.details))
    restored = FORMATS[response_format.kind].restore(response_format.labels, details)
    assert repr(restored) == repr(response_format)
    assert restored.load(response_format.store(answer)) == answer


def test_free_text_is_right_whatever_its_capitals_and_full_stop():
    assert FreeText().is_right("“paris.”", "Paris")
    assert not FreeText().is_right("Not Paris", "Paris")


def test_probabilities_that_do_not_sum_to_one_are_refused():
    with pytest.raises(PuzzleboxError, match="must sum to 1"):
        Contingency(by_option={"rich": [Consequence("Food", probability=0.8)]})


def test_an_event_follows_whatever_was_predicted():
    for script in (always_right, always_wrong, lambda *_: Response("Hm")):
        played = lab.played(lab.design("conditioning"), script=script)
        said = {(r.trial.variables["cue"], r.outcome.feedback) for _, r in played if r.kept}
        assert said == {("CS+", "Food follows."), ("CS−", "Nothing follows.")}


@given(st.lists(st.booleans(), max_size=30), st.integers(1, 6), st.integers(0, 3))
def test_a_criterion_in_blocks_is_judged_only_at_their_ends(results, correct, slack):
    window = correct + slack
    sliding = Criterion(correct, window).is_met(results)
    assert sliding == (len(results) >= window and results[-window:].count(False) <= slack)
    in_blocks = Criterion(correct, window, in_blocks=True).is_met(results)
    assert in_blocks == (sliding and len(results) % window == 0)


@pytest.mark.parametrize(
    "levels",
    [
        ["0.1", "0.25", "0.5"], ["-10", "−2", "-0.5", "0", ".5", "2", "10"], ["0,1", "0,25", "0,5"],
        ["500", "1,000", "20,000"], ["1e-3", "0.01", "1E2"], ["2.5%", "10%"],
        ["dose 0.25 mg", "Dose 0.5 mg", "dose 10 mg"], ["item-2", "item-10"], ["2", "10", "none"],
    ],
)  # fmt: skip
def test_levels_are_ordered_by_the_numbers_in_them(levels):
    assert list(listed_variable("x", "X", sorted(levels), "").levels) == levels


@given(st.lists(st.text() | st.text("0123456789.,-e "), max_size=6))
def test_any_levels_can_be_ordered(levels):
    assert set(listed_variable("x", "X", levels, "").levels) == set(levels)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), unique=True))
def test_any_numbers_are_ordered_by_size(numbers):
    variable = listed_variable("x", "X", map(repr, numbers), "")
    assert list(map(float, variable.levels)) == sorted(numbers)
    assert variable.kind == "ordered"


def seeds(design, condition):
    return [request.seed for request, _ in lab.played(design, condition=condition)]


def test_renaming_a_control_changes_no_seed():
    before = lab.design("three-term").with_control("First name", {"letters": "random"})
    after = before.changed(controls=[before.controls[0].changed(name="Second name")])
    assert after.conditions()[-1].name == "Second name"
    assert seeds(after, -1) == seeds(before, -1) != seeds(before, 0)


def test_rewording_a_level_changes_no_seed_and_its_paused_run_goes_on(project, monkeypatch):
    design = lab.design("premises-paper", sessions=1, length=3)
    whole = lab.run(project, design, "random")
    run_id = lab.queue(project, design, "random")
    lab.pause_after(project, run_id, 8)
    monkeypatch.setitem(
        design.definition.settings.hints("stimuli")["choices"], "reversed", "Upside down"
    )
    assert design.conditions()[1].name == "“bigger than”, Upside down"
    assert lab.essence(lab.rows(project, lab.finish(project, run_id))) == lab.essence(
        lab.rows(project, whole)
    )


def test_a_long_history_can_be_sent_to_another_process():
    history = History.of(lab.exchange(str(n), "reply") for n in range(50_000))
    assert list(pickle.loads(pickle.dumps(history))) == list(history)


def test_histories_that_branch_leave_each_other_alone():
    trunk = History.of([lab.exchange("a", "")])
    left, right = (trunk.followed_by(lab.exchange(prompt, "")) for prompt in "bc")
    assert [[past.prompt for past in one] for one in (trunk, left, right)] == [
        ["a"],
        ["a", "b"],
        ["a", "c"],
    ]
    assert right.since(trunk) == [lab.exchange("c", "")]
    assert right.since(left) is None
    assert trunk.since(left) is None
