"""A guesser is never found to differ from chance because chance was worked out wrongly."""

from dataclasses import replace

import pytest
from paradigms.association import Association
from support import lab
from support.figures import Page, figure, view

from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts import views
from puzzlebox.core.design.design import Design
from puzzlebox.core.paradigms.base import Description, Paradigm
from puzzlebox.core.paradigms.registry import PARADIGMS
from puzzlebox.core.publish.tables import TABLES
from puzzlebox.core.trials.columns import CHOSEN_ROLE, RESPONSE_VALUE, STATUS
from puzzlebox.core.trials.formats import Choice, FreeText, Rating, choice_among
from puzzlebox.core.trials.measures import Measure, Reducer
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.trial import Block, Phase, Trial
from puzzlebox.core.trials.variables import Variable, VariableKind
from puzzlebox.models.protocol.content import text_content

TWO, FOUR = choice_among(*"ab"), choice_among(*"abcd")
ALL = Measure("all", "All trials", {})
RATING = Measure("rating", "Rating", {}, RESPONSE_VALUE, baseline=4)
SIZE = Variable("size", "Set size", VariableKind.CATEGORY, level_labels={"s": "Small"})


def trial(response_format, expected=None, **variables):
    return Trial(Phase.PROBE, text_content("Which?"), response_format, expected, variables)


@pytest.fixture
def guessed(project, monkeypatch):
    def cell_of(trials, subject="random", **description):
        def session(*_):
            for one in trials:
                yield Block([one], kept=True)

        paradigm = Paradigm(Association, session, lambda *_: Description(**description))
        monkeypatch.setitem(PARADIGMS, "own", paradigm)
        return lab.cells(project, lab.run(project, Design(paradigm="own", sessions=3), subject))[0]

    return cell_of


def test_trials_without_a_score_do_not_move_chance(guessed):
    cell = guessed([trial(TWO, TWO.options[0]), trial(Rating(0, 100))], measures=(ALL,))
    assert cell.baseline(ALL) == 0.5


def test_there_is_no_chance_where_it_is_not_one_in_n(guessed):
    cell = guessed([trial(TWO, TWO.options[0]), trial(FreeText(), "cat")], measures=(ALL,))
    assert cell.baseline(ALL) is None
    cell = guessed([trial(TWO, TWO.options[0])] * 6, measures=(ALL,))
    assert cell.baseline(replace(ALL, reducer=Reducer.MAX)) is None
    assert cell.baseline(replace(ALL, variable=STATUS, equals="answered")) is None


def test_chance_of_a_role_is_its_share_of_the_options(guessed):
    options = Option("old", "a"), *(Option("new", label) for label in "bcd")
    new = Measure("new", "Choice of a new item", {}, CHOSEN_ROLE, equals="new")
    assert guessed([trial(Choice(options))] * 2, measures=(new,)).baseline(new) == 0.75


def test_each_level_has_its_own_chance_line(project, guessed):
    trials = [trial(TWO, TWO.options[0], size="s"), trial(FOUR, FOUR.options[0], size="t")]
    cell = guessed([*trials, trial(TWO, TWO.options[0])], variables=(SIZE,), measures=(ALL,))
    chart = views.draw("factors", [cell])
    [panel] = chart.panels
    rules = [mark for mark in panel.marks if isinstance(mark, c.Rule)]
    assert rules == [c.Rule(0.5, (-0.3, 0.3)), c.Rule(0.25, (0.7, 1.3))]
    assert [name for _, name in panel.x.ticks] == ["Small", "t"]
    assert "Trials with no level of “Set size” are left out" in chart.caption
    [plot] = Page(project, figure(view("factors", cell.run))).plots()
    assert [mark for mark in plot.marks() if isinstance(mark, c.Rule)] == rules


def test_every_level_is_drawn(guessed):
    trials = [trial(TWO, TWO.options[0], size=f"n{n}") for n in range(70)]
    chart = views.draw("factors", [guessed(trials, variables=(SIZE,), measures=(ALL,))])
    assert len(chart.data) == len(chart.panels[0].targets) == 70


def test_one_wider_choice_does_not_hide_a_side_bias(guessed):
    trials = [*[trial(TWO, TWO.options[1])] * 10, trial(FOUR, FOUR.options[0])]
    assert "a side bias" in main_sentence(guessed(trials, "first-option", measures=(ALL,)))


def test_a_variable_named_repeat_is_not_taken_for_an_imports(guessed):
    repeat = Variable("repeat", "Repeat", VariableKind.NUMBER)
    trials = [trial(Rating(1, 7), repeat=n) for n in (1, 2)]
    assert "first showing" not in main_sentence(
        guessed(trials, variables=(repeat,), measures=(RATING,))
    )


def test_a_variable_derived_only_on_later_trials_is_exported(project, guessed):
    late = Variable("late", "Late", VariableKind.NUMBER)
    cell = guessed(
        [trial(TWO)] * 2,
        variables=(late,),
        derive=lambda recorded: {"late": 1} if recorded.record.number > 1 else {},
    )
    assert "late" in TABLES["trials"](project, [cell.run]).columns


@pytest.mark.parametrize(
    ("reply", "wanted"),
    [
        ("–2", -2),
        ("- 2", None),
        ("On a 7-point scale, it is middling", None),
        ("On a 7-point scale: 1", 1),
        ("Sorry, I cannot rate it 3.", None),
        ("Cue 2 is very likely", None),
        ("Cue 2 gets 3", 3),
        ("I think 2 is right", 2),
    ],
)
def test_a_rating_is_not_read_from_another_number(reply, wanted):
    assert Rating(-3, 3).read(reply, cut_off=False) == wanted
