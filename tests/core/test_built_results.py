"""What is said of a built design's results is true of it."""

import pytest
from support import built, lab
from support.built import choice, discrimination, phase, trial_type

from puzzlebox.core.analysis.audit import design_check
from puzzlebox.core.analysis.audit.benchmarks import benchmarks
from puzzlebox.core.analysis.audit.principles import findings
from puzzlebox.core.analysis.comparisons import compare
from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import curves, views
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.core.design.storyboard import storyboard
from puzzlebox.core.project import runs, stimuli
from puzzlebox.core.running.study import rehearsed
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.models.endpoint.spec import EndpointSpec

RATING = trial_type("Rate", {"response": "rating", "text": "How good is {A}?"})


def cells_of(project, design, subject="pair-memory", name="Experiment"):
    return lab.cells(project, lab.run(project, design, subject, name))


def methods(design):
    return design.definition.procedure(design.first.settings, lab.frozen(design).stimuli)


def test_names_that_differ_only_in_a_sign_stay_apart(project):
    tags = [{"factor": "CS+", "level": "a"}, {"factor": "CS-", "level": "b"}]
    design = built.design(
        phase("P", trial_type("T", choice("S+", "S-", right="S+"), tags=tags)),
        measures=[{"kind": "probability", "option": option} for option in ("S+", "S-")],
    )
    found, rows = built.scores(project, design, "pair-memory")
    assert found == pytest.approx({"Probability of S+": 0.95, "Probability of S-": 0.05})
    assert {(row["cs_plus"], row["cs_minus"]) for row in rows} == {("a", "b")}


def test_a_control_without_training_is_compared_on_the_test(project):
    test = phase("Test", discrimination(), feedback=False, memory="branches")
    design = built.design(phase("Train", discrimination()), test, sessions=8)
    design = design.with_control("Untrained", {"phases.1.skipped": True})
    cells = cells_of(project, design)
    [comparison] = compare(cells)
    assert comparison.test.verdict == "above"
    assert "1 pair of conditions differed" in findings(cells)["2. Robustness"][0]
    found = next(
        one for one in design_check.check(project, design).passes if one.strategy == "pair-memory"
    )
    assert found.verdict == "fails in some conditions"


def test_scores_on_different_scales_are_never_compared(project):
    design = built.design(phase("Train", discrimination()), phase("Test", RATING))
    design = design.with_control("No rating", {"phases.2.skipped": True})
    cells = cells_of(project, design, "rescorla-wagner")
    assert compare(cells) == []
    assert "Only one condition" in findings(cells)["2. Robustness"][0]
    assert list(benchmarks(lab.frozen(design)).scores) == ["Standard"]


def test_two_built_experiments_are_not_tested_against_each_other(project):
    for name, count in (("One", 10), ("Another", 12)):
        lab.run(project, built.design(phase("Test", discrimination(count=count))), "random", name)
    assert compare(lab.cells(project, *runs.all_runs(project))) == []


def test_a_trial_that_never_reaches_a_paying_step_earns_nothing(project):
    steps = (
        choice("play", "pass", outcomes=[{"after": "pass", "then": "End"}]),
        choice("take", outcomes=[{"feedback": "Won", "points": 1}]),
    )
    design = built.design(
        phase("P", trial_type("T", *steps, count=24)),
        measures=[{"kind": "points"}, {"kind": "total"}],
    )
    found, _ = built.scores(project, design, "first-option")
    assert found == {"Points a trial": 0.5, "Points in all": 12}
    assert benchmarks(lab.frozen(design)).scores["Standard"]["First option"] == 0.5


def test_sessions_that_are_alike_by_luck_all_count(project, server):
    step = choice(
        "a", "b", order="fixed", outcomes=[{"probability": 0.9, "feedback": "Won", "points": 1}]
    )
    design = built.design(
        phase("P", trial_type("T", step, count=1)), sessions=12, measures=[{"kind": "points"}]
    )
    [cell] = cells_of(project, design, EndpointSpec(address=server.address, model="mock"))
    assert len(cell.scores(cell.measure)) == 12


def test_the_design_check_reaches_a_test_behind_a_free_choice(project):
    gate = choice("skip", "try", order="fixed", outcomes=[{"after": "skip", "then": "End"}])
    design = built.design(phase("P", trial_type("T", gate, choice("{A}", "{B}", right="A"))))
    assert "reward-count" in [one.strategy for one in design_check.check(project, design).passes]


@pytest.mark.parametrize(
    ("order", "right", "is_biased"),
    [("fixed", "A", False), ("fixed", "", False), ("balanced", "A", True)],
)
def test_a_side_bias_is_named_only_where_sides_are_balanced(project, order, right, is_biased):
    design = built.design(
        phase("P", trial_type("T", choice("{A}", "{B}", right=right, order=order), count=20))
    )
    [cell] = cells_of(project, design, "first-option")
    assert ("a side bias." in main_sentence(cell)) == is_biased


def test_sessions_that_fail_the_criterion_are_said_to_be_missing(project):
    training = phase("Train", discrimination(count=2), criterion="block", on_failure="end")
    [cell] = cells_of(
        project, built.design(training, phase("Test", discrimination()), sessions=20), "random"
    )
    missing = 20 - len(cell.scores(cell.measure))
    assert f"{missing} of 20 sessions never reached" in main_sentence(cell)


def test_an_unfinished_session_has_no_trials_to_criterion(project):
    training = phase("Train", discrimination(count=400), criterion="recent", needed=400, window=400)
    run_id = lab.queue(project, built.design(training, measures=[{"kind": "trials"}]), "random")
    lab.pause_after(project, run_id, 3)
    [cell] = lab.cells(project, runs.get(project, run_id))
    assert set(cell.scores(cell.measure)) <= {400}
    [cell] = lab.cells(project, lab.finish(project, run_id))
    assert list(cell.scores(cell.measure)) == [400, 400]


def test_a_baseline_off_the_scale_is_a_mistake():
    design = built.design(
        phase("P", discrimination()), measures=[{"baseline": "number", "value": 50}]
    )
    assert "from 0 to 1" in built.mistakes(design)["measures.1.value"]


def test_the_feedback_that_the_methods_states_is_what_was_given():
    step = choice(
        "{A}", "{B}", right="B", outcomes=[{"after": "A", "feedback": "Buzz"}], otherwise="Silence"
    )
    design = built.design(
        phase("P", trial_type("T", step)),
        phase("Again", discrimination(), skipped=True, back_to="Again"),
    )
    assert {record.outcome.feedback for _, record in lab.played(design)} == {"Silence"}
    assert "Otherwise the feedback was “Silence”" in methods(design)
    assert "Correct" not in methods(design)
    assert "Again" not in methods(design)


def test_the_opening_of_a_branching_phase_leaves_no_trace():
    design = built.design(
        phase("Pre", discrimination(count=2), memory="branches", opening="Pretest."),
        phase("Train", discrimination(count=1)),
    )
    assert ["Pretest." in request.prompt for request, _ in lab.played(design)] == [
        True,
        True,
        False,
    ]


def test_a_factor_that_is_not_in_use_is_warned_of():
    design = built.design(phase("P", discrimination())).with_levels("phases.1.share", [80, 90])
    assert "not in use" in lab.warnings(design)[0]


OFFERS = ItemTable(("delay", "later"), tuple((str(n), f"${10**n:,} later") for n in range(1, 6)))


def offers_design(sessions):
    step = choice("now", "{later}")
    return built.design(
        phase("P", trial_type("T", step, count=1, table="Offers"), memory="branches"),
        sessions=sessions,
    )


def test_a_side_bias_cannot_pass_for_an_effect_of_the_items(project, editor):
    stimuli.add_table(editor, "Offers", OFFERS)
    [cell] = cells_of(project, offers_design(sessions=2), "first-option")
    assert list(cell.scores(cell.measure)) == [0.5] * 5


def test_every_row_is_laid_out_alike_and_no_feedback_is_claimed():
    frozen = lab.frozen(offers_design(1), tables={"Offers": OFFERS})
    trials = [record.trial for _, record in rehearse(frozen, "Standard", 1, always_right)]
    assert {trial.prompt.count("\n") for trial in trials} == {2}
    assert {trial.phase for trial in trials} == {"probe"}
    assert "without feedback" in frozen.design.definition.procedure(
        frozen.design.first.settings, frozen.stimuli
    )


def test_a_phase_with_a_criterion_is_summed_up_by_it(project):
    training = phase("Train", discrimination(count=30), criterion="recent", back_to="Train")
    cells = cells_of(project, built.design(training, sessions=3))
    assert (
        "given 6 times, and in 6 of them the criterion ended it before its cap of 30"
        in curves.sentence(cells[0])
    )
    assert "chance" not in main_sentence(cells[0])


def test_ratings_are_drawn_on_their_scale(project):
    cells = cells_of(project, lab.design("blocking", sessions=2), "rescorla-wagner")
    assert {panel.y.ticks[-1][0] for panel in views.draw("factors", cells).panels} == {100}


def test_a_diagram_of_the_procedure_gives_the_chances_of_reward(project):
    frozen, _ = rehearsed(project, lab.design("bandit"))
    [stage] = storyboard(frozen, next(iter(frozen.conditions)), 1, 2).stages
    assert stage.summary.endswith("Chance of reward: 75% after rich, 25% after poor")
