"""In each paradigm the rule passes, and the shortcut passes training but fails the control."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lab
from support.importing import read_trials

from puzzlebox.core.analysis.audit.design_check import play
from puzzlebox.core.analysis.wording import main_sentence
from puzzlebox.core.charts import views
from puzzlebox.core.design.rehearsal import always_wrong
from puzzlebox.core.paradigms.numerosity import in_text as numerosity
from puzzlebox.core.procedures.schedules import longest_run
from puzzlebox.core.project import stimuli
from puzzlebox.core.strategies.shortcuts import SHORTCUTS
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import ignore_progress

NAMES = ("match-to-sample", "numerosity", "reversal", "conditioning", "clever-hans")


def near(value):
    return pytest.approx(value, abs=0.1)


def test_matching_to_sample(project):
    design = lab.design("match-to-sample", sessions=8, last_size=6)
    rule, copying, memory = (
        lab.outcome(project, design, s) for s in ("logical", "copying", "pair-memory")
    )
    assert {condition["new_items"] for condition in rule.values()} == {1}
    assert (copying["Matching"]["new_items"], copying["Non-matching"]["new_items"]) == (1, 0)
    assert (memory["Matching"]["trained_displays"], memory["Matching"]["new_items"]) == (
        1,
        near(0.5),
    )
    assert memory["Displays withheld"]["withheld_displays"] == near(0.5)
    arbitrary = lab.outcome(project, design.with_value("rule", "arbitrary"), "logical")["Standard"]
    assert (arbitrary["trained_displays"], arbitrary["new_items"]) == (1, near(0.5))


def test_the_set_doubles_and_new_items_are_new():
    trials = [record.trial for _, record in lab.played(lab.design("match-to-sample"))]
    assert list(dict.fromkeys(t.variables["set_size"] for t in trials)) == [3, 6, 12, 24, 48]
    trained = {
        option for t in trials if t.phase == "training" for option in t.response_format.labels
    }
    assert not trained & {
        o for t in trials if t.variables.get("display") == "new" for o in t.response_format.labels
    }
    assert trials[-1].variables["items_shown"] == len(trained)
    assert len({t.prompt for t in trials[:24]}) <= 12


def test_numerosity(project):
    design = lab.design("numerosity", sessions=8)
    rule, length, memory = (
        lab.outcome(project, design, s) for s in ("logical", "line-length", "number-memory")
    )
    assert rule["Standard"]["new_pairs"] == rule["Lines padded"]["new_pairs"] == 1
    assert length["Standard"]["training"] > 0.75
    assert (length["Standard"]["length_opposed"], length["Lines padded"]["new_pairs"]) == (
        0,
        near(0.5),
    )
    assert (memory["Standard"]["familiar_pairs"], memory["Standard"]["new_pairs"]) == (1, near(0.5))


@given(st.sampled_from(list(numerosity.CLASSES)), st.permutations(range(1, 10)), st.integers())
def test_arrays_have_their_number_of_elements_and_no_digits(kind, numbers, seed):
    arrays = numerosity.elements(kind, tuple(numbers[:2]), Random(seed))
    assert list(map(len, arrays)) == numbers[:2]
    assert all(element.isalpha() for array in arrays for element in array)
    assert kind != "equal-area" or len(" ".join(arrays[0])) == len(" ".join(arrays[1]))


def test_reversal(project):
    design = lab.design("reversal", sessions=8)
    [rule], [habit] = (
        lab.cells(project, lab.run(project, design, s)) for s in ("logical", "reward-count")
    )
    assert (lab.means(rule)["second_trial"], lab.means(rule)["random_pair"]) == (1, near(0.5))
    assert (lab.means(habit)["first_learning"], lab.means(habit)["second_trial"]) == (near(0.95), 0)
    errors = rule.split("reversal", rule.description.breakdowns[0].measure)
    assert {stage: set(counts.values) for stage, counts in errors.items()} == {
        stage: {1} for stage in (1, 2, 3, 4)
    }


def test_a_linked_pair_is_probed_before_it_is_seen_again():
    trials = [record.trial for _, record in lab.played(lab.design("reversal", linked=True))]
    for stage in (1, 2, 3, 4):
        roles = [t.variables["role"] for t in trials if t.variables["reversal"] == stage]
        assert "linked" not in roles[: roles.index("inferred")]


def test_conditioning(project):
    design = lab.design("conditioning", sessions=40)
    rule, sensitised = (lab.outcome(project, design, s) for s in ("logical", "sensitisation"))
    assert (rule["Paired"]["discrimination"], rule["Unpaired"]["discrimination"]) == (1, near(0.5))
    assert (sensitised["Paired"]["cs_plus"], sensitised["Paired"]["cs_minus"]) == (1, 0)
    assert sensitised["Unpaired"]["cs_plus"] == 1


@pytest.mark.parametrize("cue", ["punctuation", "capitals", "remark"])
def test_clever_hans(project, cue):
    design = lab.design("clever-hans", sessions=10, cue=cue)
    rule, horse = (lab.outcome(project, design, s) for s in ("logical", "marker-cue"))
    assert set(rule["Solvable"].values()) == {1}
    assert rule["Unsolvable twin"]["cue_absent"] == near(0.5)
    for task in horse.values():
        assert (task["training"], task["cue_misleading"], task["cue_absent"]) == (1, 0, near(0.5))


def test_the_unsolvable_twin_leaks_to_no_strategy():
    twin = lab.frozen(lab.design("clever-hans", trials=4))
    assert play(twin, "Unsolvable twin", list(SHORTCUTS), ignore_progress).passing == {}


@pytest.mark.parametrize("name", [*NAMES, "custom"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_sides_are_balanced_and_runs_are_short(name, seed):
    trials = [
        record.trial for _, record in lab.played(lab.design(name, seed=seed), script=always_wrong)
    ]
    for phase in {trial.phase for trial in trials}:
        sides = [t.right_position for t in trials if t.phase == phase]
        assert sides.count(0) == sides.count(1)
    first_block = [t.right_position for t in trials[:16]]
    assert longest_run(first_block) <= 3


@pytest.mark.parametrize("name", lab.RUNNABLE)
def test_every_ready_control_can_be_run(name):
    design = lab.design(name)
    for control, changes in design.ready_controls().items():
        assert lab.played(design.with_control(control, changes), condition=-1)
    assert set(lab.description(design).shortcuts) <= set(SHORTCUTS)
    assert set(lab.description(design).views) <= set(views.VIEWS)


TABLE = """Phase,Question,Option 1,Option 2,Option 3,Correct answer,Session
Training,Is {this} a bird?,yes,no,,YES,a
Test,"=Pick one,
please",007,1E5,NA,1E5,b
"""


def test_a_labs_own_trials_run_and_are_analysed_by_factor(project, editor, tmp_path):
    (tmp_path / "mine.csv").write_text(TABLE)
    stimuli.add_table(editor, "Mine", read_trials(tmp_path / "mine.csv"))
    run = lab.run(project, lab.design("custom", table="Mine", sessions=6), "first-option")
    rows = lab.rows(project, run)[:7]
    assert [(r["phase"], r["factor_session"], bool(r["feedback"])) for r in rows] == [
        ("training", "a", True)
    ] * 4 + [("probe", "b", False)] * 3
    assert {r["prompt"].rpartition("\n")[0] for r in rows} == {
        "Is {this} a bird?",
        "=Pick one,\nplease",
    }
    assert {r["option_1"] for r in rows[4:]} == {"007", "1E5", "NA"}
    [cell] = lab.cells(project, run)
    assert "n = 6 sessions: exactly at chance" in main_sentence(cell)
    assert views.draw("factors", [cell]).panels


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("prompt,correct\nq,a\n", "Which column of mine.csv holds the options"),
        ("prompt,options,correct\nq,a|b,c\n", "row 2: the correct answer “c” is not one of"),
        ("prompt,options,correct\nq,a|A,a\n", "2 to 26 different options"),
        ("prompt,options,correct\n,a|b,a\n", "prompt is empty"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, content, said):
    (tmp_path / "mine.csv").write_text(content)
    with pytest.raises(PuzzleboxError, match=said):
        read_trials(tmp_path / "mine.csv")


def test_a_withheld_display_was_never_trained():
    trials = [
        record.trial for _, record in lab.played(lab.design("match-to-sample", withheld=True))
    ]
    trained, withheld = (
        {
            (t.display.cues, frozenset(t.response_format.labels))
            for t in trials
            if t.variables.get("display", "training") == kind
        }
        for kind in ("training", "withheld")
    )
    assert withheld
    assert not trained & withheld
