"""Any setting can be varied, and a control says exactly how it differs."""

import pytest
from support import lab
from support.processes import cli, exported

from puzzlebox.core.cli.changes import adjusted
from puzzlebox.core.design.factors import variable_settings
from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.rearranging import rearranged
from puzzlebox.core.publish.report.procedure import procedure_text
from puzzlebox.core.publish.report.responses import responses_text
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.endpoint.spec import EndpointSpec

PHASES = [{"showings": 2}, {"kind": "probe"}]


def short():
    return lab.design(sessions=2, phases=PHASES, length=4)


def methods_of(project, design, subject="random"):
    run = lab.run(project, design, subject)
    cells = lab.cells(project, run)
    return f"{procedure_text(cells[0].frozen)} {responses_text(project, run, cells)}"


def test_a_value_inside_a_phase_is_crossed_with_how_subjects_respond(project):
    design = (
        short()
        .with_levels("temperature", [0, 1])
        .with_levels("phases.1.showings", [2, 4], ["brief", "long"])
    )
    assert [one.name for one in design.conditions()] == [
        "brief, Temperature: 0",
        "brief, Temperature: 1",
        "long, Temperature: 0",
        "long, Temperature: 1",
    ]
    for number, (showings, temperature) in enumerate([(2, 0), (2, 1), (4, 0), (4, 1)]):
        played = lab.played(design, condition=number)
        assert sum(record.trial.phase == "training" for _, record in played) == 3 * showings
        assert {request.responding.temperature for request, _ in played} == {temperature}
    rows = lab.rows(project, lab.run(project, design))
    assert {(row["condition_phases.1.showings"], row["condition_temperature"]) for row in rows} == {
        (2, 0),
        (2, 1),
        (4, 0),
        (4, 1),
    }


def test_naming_a_level_changes_no_seed():
    plain = short().with_levels("length", [4, 5])
    named = plain.with_levels("length", [4, 5], ["short", "long"])
    assert make_plan(lab.frozen(plain)).fingerprint == make_plan(lab.frozen(named)).fingerprint


@pytest.mark.parametrize("name", lab.RUNNABLE)
def test_every_number_and_switch_of_every_template_can_be_varied(name):
    design = lab.design(name)
    first = design.conditions()[0]
    numbers = [one for one in variable_settings(first) if isinstance(one.value, int | float)]
    varied = 0
    for setting in numbers[:40]:
        if isinstance(setting.value, bool):
            other = not setting.value
        else:
            other = (
                setting.value + 1
                if setting.value + 1 <= setting.hints["limits"][1]
                else setting.hints["limits"][0]
            )
        try:
            crossed = design.with_levels(setting.path, [setting.value, other])
        except PuzzleboxError as error:  # such as a criterion above its window
            if "one value only" in str(error):
                raise
            continue
        assert {one.locate(setting.path).value for one in crossed.conditions()} == {
            setting.value,
            other,
        }
        varied += 1
    assert varied >= 5


def test_a_factor_and_a_control_follow_their_phase_and_go_with_it():
    design = (
        short()
        .with_levels("phases.1.showings", [2, 4], ["brief", "long"])
        .with_control("Lean", {"phases.1.feedback_rate": 0.3})
    )
    moved = rearranged(design, "phases", [{"kind": "probe"}, 1, 2])
    assert moved.factors == {"phases.2.showings": [2, 4]}
    assert moved.names_of_levels("phases.2.showings") == ["brief", "long"]
    assert moved.controls[0].changes == {"phases.2.feedback_rate": 0.3}
    assert [one.name for one in rearranged(moved, "phases", [1, 3]).conditions()] == ["Standard"]


def test_a_control_keeps_its_seeds_when_it_is_reopened():
    design = short().with_control("Lean", {"length": 5})
    again = design.with_control("Longer", {"length": 5, "temperature": 1}, design.controls[0])
    assert [(one.id, one.name) for one in again.conditions()][1] == ("Lean", "Longer")
    assert [one.id for one in again.with_control("Lean", {"length": 6}).controls] == [
        "Lean",
        "Lean 2",
    ]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (
            {"phases": [{"showings": 2, "feedback_rate": 0.3}, {"kind": "probe"}]},
            "Phase 1 (Training), Probability of feedback: 0.3 instead of 1.",
        ),
        (
            {"phases.1.criterion": 8, "temperature": 0.5},
            "Stop early at: 8 correct instead of “Never”; Temperature: 0.5 instead of 0.",
        ),
        ({"phases": PHASES[1:]}, "Phase 1 (Training) of the first was left out."),
        (
            {"phases": [PHASES[0], {"order": "blocked"}, PHASES[1]]},
            "Phase 2 (Training) was added (Kind: Training, with feedback",
        ),
        ({"instructions": "x " * 200 + "end"}, "x end” instead of “You are a learner"),
    ],
)
def test_the_methods_says_exactly_how_a_control_differs(project, changes, said):
    assert said in methods_of(project, short().with_control("Mine", changes))


def test_the_methods_gives_each_levels_value_and_each_conditions_sampling(project, server):
    design = short().with_levels("temperature", [0, 0.7], ["cold", "warm"])
    said = methods_of(project, design, EndpointSpec(model="mock", address=server.address))
    assert "“Temperature” had the levels: cold (0); warm (0.7)." in said
    assert "In “warm”, replies were written freely at temperature 0.7" in said
    assert {request["temperature"] for request in server.requests} == {0, 0.7}


def test_a_varied_word_list_follows_its_name():
    design = short().with_levels("word_list", ["Neutral words", "Animals by size"])
    assert design.with_sets_renamed({"Animals by size": "Zoo"}).sets_used() == {
        ("list", "Neutral words"),
        ("list", "Zoo"),
    }


def test_the_command_line_crosses_any_setting(tmp_path):
    path = tmp_path / "study.puzzlebox"
    changes = ["temperature=0,1", "length=4,5", "phases.1.showings=1", "right=Yes, right"]
    cli(
        "run",
        path,
        "--template",
        "n-term-paper",
        "--subject",
        "sim:logical",
        "--sessions",
        "1",
        *(part for change in changes for part in ("--set", change)),
    )
    rows = exported(path, "trials")
    assert {(row["condition_length"], row["condition_temperature"]) for row in rows} == {
        (4, 0),
        (4, 1),
        (5, 0),
        (5, 1),
    }
    assert "Yes, right" in {row["feedback"] for row in rows}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("phases.3.showings=2", "phases has 2 parts"),
        ("phases.1.colour=2", "no setting called"),
        ("phases.1=2", "no setting called"),
        ("thinking=automatic,on", "Automatic cannot"),
        ("max_tokens=1,000", "commas part levels"),
        ("length=4,99", "between 3 and 15"),
    ],
)
def test_a_wrong_change_is_refused_with_its_cause(change, said):
    with pytest.raises(PuzzleboxError, match=said):
        adjusted(short(), [change], {})


def test_two_factors_never_share_a_name():
    design = lab.design("bandit")
    paths = [f"phases.1.trial_types.1.steps.1.outcomes.{n}.probability" for n in (1, 2)]
    for path in paths:
        design = design.with_levels(path, [0.4, 0.6])
    assert len(set(map(design.name_of_factor, paths))) == 2
    design = design.with_factor_named(paths[0], "Richness")
    assert list(map(design.name_of_factor, paths)) == ["Richness", "Probability"]
    with pytest.raises(PuzzleboxError, match="already have a factor"):
        design.with_factor_named(paths[1], "richness")
    assert design.with_value(paths[0], 0.5).factor_names == {}
