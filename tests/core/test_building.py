"""Editing a built design: references follow what they name, and the grid takes a paste."""

import pytest
from support import built, lab
from support.built import choice, discrimination, phase, trial_type

from puzzlebox.core.design import building, pasting
from puzzlebox.core.design.differences import changes_between
from puzzlebox.core.design.paths import each_setting
from puzzlebox.core.paradigms.built import grid_rows
from puzzlebox.core.stimuli.item_import import pasted_table
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.errors import PuzzleboxError

TYPES = "phases.1.trial_types"
STEP = f"{TYPES}.1.steps.1"


def prompts(design):
    return [(record.trial.prompt, record.outcome.feedback) for _, record in lab.played(design)]


@pytest.mark.parametrize("name", ["bandit", "blocking", "equivalence", "opt-out", "false-belief"])
def test_renaming_everything_changes_nothing_that_a_subject_reads(name):
    design = original = lab.design(name)
    for number, setting in enumerate(each_setting(original.first.settings)):
        if setting.name == "name":
            design = building.with_setting(design, setting.path, f"Name {number}")
            assert not built.mistakes(design), setting.path
    assert prompts(design) == prompts(original)
    before, after = (lab.description(one).measures for one in (original, design))
    assert [one.where["step_id"] for one in after] == [one.where["step_id"] for one in before]


def test_a_filter_follows_a_tag():
    tagged = discrimination(tags=[{"factor": "age", "level": "old"}])
    measure = {"restrictions": [{"factor": "age", "levels": ["old"]}], "by": "age"}
    design = built.design(phase("P", tagged), measures=[measure])
    design = building.with_setting(design, f"{TYPES}.1.tags.1.factor", "Kind of cue")
    design = building.with_setting(design, f"{TYPES}.1.tags.1.level", "new")
    assert design.settings["measures"][0]["restrictions"] == [
        {"factor": "kind_of_cue", "levels": ["new"]}
    ]
    assert not built.mistakes(design)


def test_a_renamed_role_is_followed_into_factors_and_controls():
    design = lab.design("bandit").with_levels(f"{STEP}.text", ["{rich}?", "Or {poor}?"])
    design = design.with_control("Other", {f"{STEP}.otherwise": "Not {rich}"})
    renamed = building.with_setting(design, "roles.1.name", "{good}")
    assert renamed.factors[f"{STEP}.text"] == ["{good}?", "Or {poor}?"]
    assert renamed.controls[0].changes == {f"{STEP}.otherwise": "Not {good}"}
    assert renamed.first.settings.measures[0].option == "good"


@pytest.mark.parametrize(
    ("name", "said"), [("poor", "called “poor” already"), (" ", "needs a name")]
)
def test_a_name_that_would_merge_two_things_is_refused(name, said):
    with pytest.raises(PuzzleboxError, match=said):
        building.with_setting(lab.design("bandit"), "roles.1.name", name)


def test_emptying_an_option_does_not_give_its_outcome_to_every_response():
    design = building.with_setting(lab.design("bandit"), f"{STEP}.options.1.text", "")
    assert "Choose again" in built.mistakes(design)[f"{STEP}.outcomes.1.after"]


def test_a_jump_and_a_measure_follow_their_step():
    steps = [
        choice("a", "b", outcomes=[{"after": "a", "then": "Step 3"}]),
        choice("c", "d"),
        choice("e", "f", right="e"),
    ]
    design = built.design(phase("P", trial_type("T", *steps)), measures=[{"step": 3}])
    moved = building.with_parts(design, f"{TYPES}.1.steps", [1, 3, 2])
    assert moved.locate(f"{STEP}.outcomes.1.then").value == "Step 2"
    assert moved.locate("measures.1.step").value == 2
    without = building.with_parts(design, f"{TYPES}.1.steps", [1, 2, choice("g", "h")])
    assert "was removed" in built.mistakes(without)[f"{STEP}.outcomes.1.then"]


def test_trial_types_are_pasted_with_their_headings():
    text = (
        "n\ttrial type\tShows\tResponse\tCorrect\tOutcome\tRelation\n"
        "8\tTrain\t{A}?\tB | neither\tb\t\ttrained\n"
        "1\tRate\t{B}\t1 to 7\t\tThanks.\t\n"
    )
    design = pasting.with_trial_types(
        built.design(phase("P")), Stimuli(), TYPES, pasted_table(text)
    )
    assert not built.mistakes(design)
    assert [list(grid_rows.cells(one).values()) for one in design.locate(TYPES).value] == [
        ["Train", "{A}?", "B | neither", "none", "B", "8", "Relation: trained"],
        ["Rate", "{B}", "1 to 7", "“Thanks.”", "none", "1", ""],
    ]
    assert design.locate(f"{STEP}.options.1.text").value == "{B}"


@pytest.mark.parametrize(("name", "number"), [("equivalence", 3), ("blocking", 1)])
def test_rows_that_are_copied_are_pasted_back(name, number):
    source = lab.design(name)
    rows = [
        list(grid_rows.cells(one).values())
        for one in source.locate(f"phases.{number}.trial_types").value
    ]
    blank = built.design(phase("P"), roles=source.settings["roles"])
    pasted = pasting.with_cells(blank, Stimuli(), TYPES, 0, 0, rows)
    assert [list(grid_rows.cells(one).values()) for one in pasted.locate(TYPES).value] == rows


@pytest.mark.parametrize(
    ("left", "text", "said"),
    [
        (5, "many", "not a whole number"),
        (5, "20000", "between 0 and 10,000"),
        (2, "maybe", "not a response"),
        (4, "C", "not one of the options"),
        (6, "trained", "not a tag"),
        (3, "A: 75% +1", "below the grid"),
    ],
)
def test_a_cell_that_cannot_be_read_is_refused(left, text, said):
    with pytest.raises(PuzzleboxError, match=said):
        pasting.with_cells(lab.design("mid-session-reversal"), Stimuli(), TYPES, 0, left, [[text]])


def test_options_pasted_in_another_order_keep_their_right_answer():
    design = pasting.with_cells(
        built.design(phase("P", discrimination())), Stimuli(), TYPES, 0, 2, [["B | A"]]
    )
    assert design.locate(f"{STEP}.right").value == "A"


def test_a_repeated_show_step_is_edited_in_its_cell():
    design = built.design(phase("P", trial_type("T", built.show("See {A}", showings=3))))
    [step] = (
        pasting.with_cells(design, Stimuli(), TYPES, 0, 1, [["Look {A} × 4"]])
        .locate(f"{TYPES}.1.steps")
        .value
    )
    assert step.text == "Look {A}"
    assert step.showings == 4


def test_a_measure_follows_a_trial_type_that_has_a_namesake():
    measures = [{"phases": ["Test"], "trial_types": ["A wins"]}, {"trial_types": ["A wins"]}]
    design = built.design(
        phase("Train", discrimination()), phase("Test", discrimination()), measures=measures
    )
    renamed = building.with_setting(design, "phases.2.trial_types.1.name", "Probe")
    assert [one.trial_types for one in renamed.first.settings.measures] == [
        ("Probe",),
        ("A wins", "Probe"),
    ]


def test_a_measure_of_a_step_that_is_removed_is_a_mistake():
    design = built.design(
        phase("P", trial_type("T", *[choice("a", "b", right="a")] * 3)), measures=[{"step": 2}]
    )
    assert "measures.1.kind" in built.mistakes(
        building.with_parts(design, f"{TYPES}.1.steps", [1, 3])
    )


def with_control(design, edited):
    return design.with_control("Control", changes_between(design.first, edited.first))


def test_a_control_that_reorders_phases_keeps_each_with_its_own_settings():
    design = built.design(
        phase("Easy", discrimination()),
        phase("Hard", discrimination()),
        measures=[{"phases": ["Hard"]}],
    )
    design = with_control(design, building.with_parts(design, "phases", [2, 1]))
    design = building.with_setting(design, "phases.1.blocks", 5)
    design = building.with_setting(design, "phases.2.name", "Harder")
    assert [(one.name, one.blocks) for one in design.conditions()[1].settings.phases] == [
        ("Harder", 1),
        ("Easy", 1),
    ]
    assert not lab.frozen(design).mistake


def test_a_controls_own_steps_keep_their_jumps():
    steps = [choice("a", "b", then="Step 3"), choice("c", "d"), choice("e", "f")]
    design = built.design(phase("P", trial_type("T", *steps)))
    path = f"{TYPES}.1.steps"
    design = with_control(design, building.with_parts(design, path, [1, 2, 3, choice("g", "h")]))
    design = building.with_parts(design, path, [1, choice("i", "j"), 2, 3])
    assert [one.locate(f"{STEP}.then").value for one in design.conditions()] == ["Step 4", "Step 3"]
