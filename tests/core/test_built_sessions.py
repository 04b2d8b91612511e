"""What the blocks of a built design do, and what follows for forecasts, checks and results."""

from itertools import groupby

import pytest
from support import built, lab
from support.built import choice, discrimination, phase, show, trial_type

from puzzlebox.core.analysis.audit.benchmarks import benchmarks
from puzzlebox.core.design.applicability import only_guessing
from puzzlebox.core.design.plan import make_plan
from puzzlebox.core.design.preview import preview
from puzzlebox.core.design.rehearsal import always_wrong
from puzzlebox.core.project import trials
from puzzlebox.models.endpoint.spec import EndpointSpec


def variable(played, name):
    return [record.trial.variables[name] for _, record in played]


def test_a_criterion_ends_a_phase_and_failing_it_can_end_the_session():
    training = phase(
        "Train",
        discrimination(),
        blocks=3,
        criterion="recent",
        needed=4,
        window=5,
        on_failure="end",
    )
    design = built.design(training, phase("Test", discrimination(count=2)))
    assert variable(lab.played(design), "phase_name") == ["Train"] * 5 + ["Test"] * 2
    assert variable(lab.played(design, script=always_wrong), "phase_name") == ["Train"] * 30


def test_corrections_repeat_the_display_and_no_measure_counts_them(project):
    design = built.design(phase("Train", discrimination(count=12), corrections=2))
    found, rows = built.scores(project, design, "first-option")
    assert found == {"All trials": 0.5}
    attempts = [
        [row["prompt"] for row in trial]
        for _, trial in groupby(
            sorted(rows, key=lambda row: (row["session"], row["trial"])),
            lambda row: row["trial_in_session"],
        )
    ]
    assert {(len(one), len(set(one))) for one in attempts} == {(1, 1), (3, 1)}


def test_a_repeat_swaps_or_redraws_roles():
    def winners(between):
        design = built.design(
            phase(
                "P",
                discrimination(count=1),
                back_to="P",
                times=3,
                between=between,
                roles=["A", "B"],
            )
        )
        return [record.trial.expected.label for _, record in lab.played(design)]

    assert len(set(winners("keep"))) == 1
    assert len(set(winners("redraw"))) == 3
    first, second, third = winners("swap")
    assert first == third != second


def test_rotated_roles_take_every_word_in_turn():
    roles = [
        {"name": name, "source": "typed-rotated", "word": word}
        for name, word in [("A", "red"), ("B", "blue")]
    ]
    design = built.design(phase("P", discrimination(count=1)), roles=roles)
    assert [lab.played(design, n)[0][1].trial.expected.label for n in (1, 2, 3)] == [
        "red",
        "blue",
        "red",
    ]


def test_a_branch_sees_its_own_steps_and_no_other_branch(project):
    steps = choice("{A}", "{B}", text="First?"), {"response": "rating", "text": "How sure?"}
    design = built.design(
        phase("Study", trial_type("List", show("Learn {A}."), count=1)),
        phase("Test", trial_type("T", *steps, count=2), memory="branches", feedback=False),
    )
    requests = [request for request, _ in lab.played(design)]
    assert [len(request.history) for request in requests] == [0, 1, 0, 1]
    assert all(request.messages()[1]["content"].startswith("Learn ") for request in requests)
    rows = lab.rows(project, lab.run(project, design, "random"))
    *_, in_view = trials.conversation(project, rows[-1]["id"])
    assert [record.number for record in in_view] == [3, 4]


def test_a_probe_among_training_gets_no_feedback_and_is_forgotten():
    probe = trial_type("Probe", choice("{A}", "{C}", right="A"), count=3, probe=True)
    played = lab.played(built.design(phase("P", discrimination(count=9), probe), roles="ABC"))
    kept = 0
    for request, record in played:
        assert len(request.history) == kept
        is_a_probe = record.trial.variables["trial_type"] == "Probe"
        assert bool(record.outcome.feedback) != is_a_probe
        kept += not is_a_probe


def test_the_preview_follows_any_answer():
    frozen = lab.frozen(lab.design("opt-out"))
    plain = preview(frozen, "Standard", 1)
    number = next(n for n in range(1, 9) if "decline" in plain.possible_answers(n))
    declined, taken = (preview(frozen, "Standard", 1, {number: one}) for one in ("decline", "test"))
    assert declined.records[number - 1].outcome.points == 1
    assert declined.requests[number].prompt.startswith("Sample:")
    assert taken.requests[number].prompt.startswith("Which was the sample?")


@pytest.mark.parametrize(
    ("name", "fewest", "most"), [("opt-out", 36, 60), ("ephemeral-reward", 30, 60)]
)
def test_the_forecast_covers_every_way_through_a_trial(name, fewest, most):
    [planned] = make_plan(lab.frozen(lab.design(name))).conditions.values()
    assert (planned.fewest_trials, planned.trials) == (fewest, most)


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        ("blocking", {"random", "rescorla-wagner"}),
        ("custom", {"random", "first-option", "win-stay-item", "rescorla-wagner"}),
        ("bandit", {"random", "first-option", "win-stay-item", "rescorla-wagner"}),
        ("n-term-paper", {"random", "logical", "first-option", "win-stay-item", "rescorla-wagner"}),
    ],
)
def test_a_simulated_subject_that_could_only_guess_is_known(name, offered):
    tried = {"random", "logical", "first-option", "win-stay-item", "rescorla-wagner"}
    assert tried - only_guessing(lab.frozen(lab.design(name)), tried) == offered


def test_simple_strategies_are_scored_where_nothing_is_right():
    [found] = benchmarks(lab.frozen(lab.design("bandit"))).scores.values()
    assert found["First option"] == 0.5
    assert found["Win-stay, by item"] == pytest.approx(0.75, abs=0.03)


def test_sessions_that_repeat_another_are_copies_and_others_are_not(project, server):
    def sessions_counted(roles):
        design = built.design(
            phase("P", trial_type("T", choice("{A}", "{B}", right="A", order="fixed"))),
            roles=roles,
            sessions=5,
        )
        [cell] = lab.cells(
            project, lab.run(project, design, EndpointSpec(address=server.address, model="mock"))
        )
        return len(cell.scores(cell.description.measures[0]))

    assert sessions_counted("AB") == 5
    assert sessions_counted([{"name": name, "drawn": "experiment"} for name in "AB"]) == 1
    assert sessions_counted([{"name": name, "drawn": "rotated"} for name in "AB"]) == 2
