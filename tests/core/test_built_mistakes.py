"""What is wrong with a half-built design is said at its setting, and nothing else goes wrong."""

import pytest
from support import built, lab
from support.built import choice, discrimination, phase, show, trial_type

from puzzlebox.core.analysis.audit import design_check
from puzzlebox.core.design import building
from puzzlebox.core.design.plan import make_plan
from puzzlebox.models.base.errors import PuzzleboxError

STEP = "phases.1.trial_types.1.steps.1"


def one_trial(*steps, **settings):
    return built.design(phase("P", trial_type("T", *steps), **settings))


@pytest.mark.parametrize(
    ("design", "path", "said"),
    [
        (
            one_trial(choice("{A}", "{B}", outcomes=[{"after": "A", "then": "Step 1"}])),
            f"{STEP}.outcomes.1.then",
            "for ever",
        ),
        (
            one_trial(show("Wait"), choice("{A}", "{B}", then="Step 1")),
            "phases.1.trial_types.1.steps.2.then",
            "for ever",
        ),
        (one_trial(choice("{A}", "{B}"), type_run=3), "phases.1.type_run", "cannot be ordered"),
        (
            one_trial(show("x", showings=1000), choice("{A}", "{B}"), blocks=10_000),
            "phases",
            "limit is 100,000",
        ),
        (
            one_trial(choice("{A}", "{B}"), blocks=10_000, back_to="P", times=1000),
            "phases",
            "limit is 100,000",
        ),
        (one_trial(choice("{a}", "{B}")), f"{STEP}.options.1.text", "Did you mean {A}?"),
        (one_trial(choice("{A}", "{A}")), f"{STEP}.options.2.name", "name of their own"),
        (one_trial(choice("{A}", "{B}", right="C")), f"{STEP}.right", "Choose again"),
        (
            one_trial(choice("{A}", "{B}", outcomes=[{"probability": 0.6}] * 2)),
            f"{STEP}.outcomes.2.probability",
            "add up to 1.2",
        ),
        (one_trial(choice("{A}", "{B}"), criterion="block"), "phases.1.criterion", "right answer"),
        (one_trial(choice("{A}", "{B}"), side_run=1), "phases.1.side_run", "give the answer away"),
        (
            one_trial({"response": "rating", "text": "How?", "high": 0}),
            f"{STEP}.high",
            "above its start",
        ),
        (one_trial(show("Only this")), "phases", "No trial asks"),
        (
            built.design(phase("P", discrimination()), measures=[{"kind": "rating"}]),
            "measures.1.kind",
            "asks for a number",
        ),
    ],
)
def test_a_mistake_is_found_without_playing_a_trial(design, path, said, monkeypatch):
    assert said in built.mistakes(design)[path]
    monkeypatch.setattr("puzzlebox.core.design.plan.rehearse", None)
    with pytest.raises(PuzzleboxError) as refusal:
        make_plan(lab.frozen(design))
    assert said in str(refusal.value)


def test_a_loop_that_chance_ends_is_allowed():
    again = {"probability": 0.5, "feedback": "Again", "then": "Step 1"}
    lengths = {
        len(lab.played(one_trial(choice("{A}", "{B}", outcomes=[again])), n)) for n in range(1, 6)
    }
    assert min(lengths) >= 10
    assert len(lengths) > 1


def test_too_many_parts_are_refused():
    with pytest.raises(PuzzleboxError, match="at most 26 options"):
        one_trial(choice("{A}")).with_value(f"{STEP}.options", [{"text": "x"}] * 27)


def checked(project, design):
    try:
        return design_check.check(project, design)
    except PuzzleboxError as refusal:
        return str(refusal)


def test_the_design_check_of_an_n_term_task_with_training_only(project):
    blank = lab.design("n-term-blank")
    assert "no trials" in checked(project, blank) or "phase" in checked(project, blank)
    result = checked(project, building.with_parts(blank, "phases", [{}]).changed(sessions=5))
    assert "pair-memory" in [one.strategy for one in result.passes]


def test_the_design_check_names_what_is_missing_at_each_stage_of_building(project):
    design = lab.design("blank")
    assert "Add a trial type" in checked(project, design)
    design = building.with_parts(design, "phases.1.trial_types", [{}])
    assert "Write what this option shows" in checked(project, design)
    design = design.with_value(f"{STEP}.options", [{"text": "{A}"}, {"text": "{B}"}])
    assert "Add it under Roles" in checked(project, design)
    design = design.with_value("roles", [{"name": "A"}, {"name": "B"}])
    assert checked(project, design) is None
    result = checked(project, design.with_value(f"{STEP}.right", "A"))
    assert "win-stay-item" in [one.strategy for one in result.passes]


def test_the_methods_follow_the_design():
    design = lab.design("bandit").with_value(f"{STEP}.outcomes.1.probability", 0.6)
    text = design.definition.procedure(design.first.settings, lab.frozen(design).stimuli)
    assert (
        "Choosing rich was followed by “You win 1 point.” and 1 point with probability 0.6." in text
    )
    assert "Otherwise the feedback was “You win nothing.” Unless" in text
    assert text.endswith("The main measure was choice of rich.")
