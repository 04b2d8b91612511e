import math

import pytest
from support import lab

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.audit import claims, design_check, fitting
from puzzlebox.core.analysis.audit.verdicts import Tally, _is_unlike, _p_worse, audit
from puzzlebox.core.strategies.rules import either
from puzzlebox.core.strategies.shortcuts import SHORTCUTS, Shortcut
from puzzlebox.core.strategies.spec import SimulatedSpec


def verdicts(project, design, subject):
    [cell] = lab.cells(project, lab.run(project, design, subject))
    return {finding.strategy: finding.verdict for finding in audit(cell)}, claims.claim(cell)


def passing(project, design):
    return {found.strategy: found for found in design_check.check(project, design).passes}


def test_the_design_check_flags_premise_order_in_the_papers_design_only(project):
    paper = lab.design("premises-paper")
    found = passing(project, paper)["first-mentioned"]
    assert (found.accuracy, len(found.conditions), found.control) == (1, 6, "Shuffled premises")
    mended = paper.with_control(found.control, paper.ready_controls()[found.control])
    assert passing(project, mended)["first-mentioned"].defeated_by == ["Shuffled premises"]
    controlled = passing(project, lab.design("premises-controlled"))
    assert list(controlled) == ["length", "prior-knowledge"]  # large animals have long names
    assert all(found.defeated_by for found in controlled.values())


@pytest.mark.parametrize(
    ("name", "shortcut"),
    [("three-term", "alphabet"), ("match-to-sample", "copying"), ("numerosity", "line-length")],
)
def test_a_shortcut_that_would_pass_has_a_control(project, name, shortcut):
    found = passing(project, lab.design(name))[shortcut]
    assert found.control or found.defeated_by


@pytest.mark.parametrize(
    ("sessions", "wanted"), [(10, (0.23, 0.70)), (30, (0.59, 1.0)), (80, (0.95, 1.0))]
)
def test_power_agrees_with_simulation(sessions, wanted):
    assert [stats.power(accuracy, sessions, 12) for accuracy in (0.6, 0.7)] == pytest.approx(
        wanted, abs=0.04
    )


N_TERM = lab.design("n-term-controlled", sessions=12)
PREMISES = lab.design("premises-controlled", sessions=12, operator=">", stimuli="reversed")


@pytest.mark.parametrize(
    ("design", "shortcut"),
    [(design, name) for design in (N_TERM, PREMISES) for name in lab.description(design).shortcuts],
    ids=lambda value: getattr(value, "paradigm", value),
)
def test_each_shortcut_is_consistent_with_itself(project, design, shortcut):
    found, _ = verdicts(project, design, SimulatedSpec(strategy=shortcut, lapse=0.05))
    # With one list, position within it is the ranking itself.
    assert found.get(shortcut) == (None if shortcut == "list-position" else "consistent")


@pytest.mark.parametrize("design", [N_TERM, PREMISES])
def test_the_rule_rules_the_shortcuts_out(project, design):
    found, claim = verdicts(project, design, "logical")
    assert found["end-anchor"] == found["first-option"] == "ruled_out"
    assert set(found.values()) == {"ruled_out"}
    assert "may be called functional" in claim


def test_list_position_shows_only_after_linking(project):
    phases = [
        {"pairs": "listed", "listed": "AB BC CD DE FG GH HI IJ"},
        {"pairs": "listed", "listed": "EF", "order": "blocked", "showings": 20},
        {"kind": "probe", "pairs": "listed", "listed": "CG DG DH BH BI CI"},
    ]
    linking = N_TERM.with_value("length", 10).with_value("phases", phases)
    assert verdicts(project, linking, "list-position")[0]["list-position"] == "consistent"
    assert verdicts(project, linking, "logical")[0]["list-position"] == "ruled_out"


def test_a_subject_at_chance_is_never_said_to_reason(project):
    found, claim = verdicts(project, N_TERM, "random")
    assert found["first-option"] == "ruled_out"
    assert "no evidence of the ability" in claim


def test_too_little_evidence_cannot_tell(project):
    assert set(verdicts(project, N_TERM.changed(sessions=2), "logical")[0].values()) == {
        "cannot_tell"
    }
    found, claim = verdicts(project, PREMISES.with_value("order", "rank"), "logical")
    assert found["first-mentioned"] == "cannot_tell"
    assert "cannot tell it from: first mentioned" in claim


def test_fitting_recovers_a_learner_and_its_setting(project):
    subject = SimulatedSpec(strategy="elo", parameters={"rate": 2.0})
    [cell] = lab.cells(project, lab.run(project, N_TERM, subject))
    found = {one.strategy: one for one in fitting.fits(cell)}
    assert (found["elo"].as_good, found["random"].as_good, found["pair-memory"].as_good) == (
        True,
        False,
        False,
    )
    assert found["elo"].settings["rate"] == pytest.approx(2, rel=0.3)
    assert found["random"].probes == pytest.approx(math.log(0.5), abs=0.001)


def test_memory_plus_a_shortcut_is_not_taken_for_the_ability(project, monkeypatch):
    both = either(SHORTCUTS["number-memory"].rule, SHORTCUTS["line-length"].rule)
    monkeypatch.setitem(SHORTCUTS, "random", Shortcut("Both", "", both))
    found, claim = verdicts(
        project, lab.design("numerosity", trials=12, sessions=90).changed(controls=[]), "random"
    )
    assert (found["line-length"], "functional" in claim) == ("consistent", False)


def test_guessing_does_not_explain_a_subject_that_is_below_chance():
    sessions = [Tally(guesses=20, right=7, allowed=10, safe=20, safe_excess=-3)] * 12
    total = Tally(guesses=240, right=84, allowed=120, safe=240, safe_excess=-36)
    assert _is_unlike(total, _p_worse(sessions))
