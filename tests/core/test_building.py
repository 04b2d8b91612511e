"""Editing a built design: references follow what they name, and the grid takes a paste."""

import pytest
from support import built, lab
from support.built import choice, discrimination, phase, trial_type

from puzzlebox.core.design import building, pasting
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
    assert len(prompts(design)) == len(prompts(original))
    assert prompts(design)[0][0] == prompts(original)[0][0]
    before, after = (lab.description(one).measures for one in (original, design))
    assert [one.where["step_id"] for one in after] == [one.where["step_id"] for one in before]


def test_a_filter_follows_a_tag():
    tagged = discrimination(tags=[{"factor": "cue", "level": "old"}])
    measure = {"restrictions": [{"factor": "cue", "levels": ["old"]}], "by": "cue"}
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
