"""The mixed models agree with lme4, keep their level, and say so when they cannot be fitted.

tests/data/lme4 has three simulated data sets, each with the fit of lme4 2.0.6.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy
from support import lab, simulation

from puzzlebox.core.analysis.explore import glmm_fit, model
from puzzlebox.core.analysis.explore.contrasts import contrasts
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.charts import model_tables
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.models.base.errors import CancelledError

DATA = Path(__file__).parent.parent / "data" / "lme4"


@pytest.fixture
def cell(project):
    return simulation.blank_cell(project)


def problem(name):
    data, theirs = pd.read_csv(DATA / f"{name}.csv.xz"), pd.read_csv(DATA / f"{name}.fit.csv")
    columns = {
        name: data[name].astype(str if name in ("s", "item") else float).tolist() for name in data
    }
    return (columns, theirs["f"][0], np.ones(len(data))), theirs


@pytest.mark.parametrize("name", ["ceiling", "singular", "slopes"])
def test_estimates_and_errors_are_lme4s(name):
    ours, theirs = problem(name)
    estimates, covariance, is_singular, _ = glmm_fit.solve(ours)
    assert estimates == pytest.approx(theirs["b"], abs=0.005)
    assert np.sqrt(covariance.diagonal()) == pytest.approx(theirs["se"], rel=0.02)
    assert is_singular == (name == "singular")


def test_a_fit_in_another_process_is_the_same_and_can_be_cancelled():
    def cancel():
        raise CancelledError

    ours, _ = problem("singular")
    [(estimates, *_)] = glmm_fit.solve_elsewhere([ours], lambda: None)
    assert estimates == pytest.approx(glmm_fit.solve(ours)[0])
    with pytest.raises(CancelledError):
        glmm_fit.solve_elsewhere([ours] * 200, cancel)


def test_effects_keep_their_level_and_a_planted_interaction_is_found(cell):
    """The benchmark `effects` does this at length."""
    assert simulation.effects_found(cell, 60).mean() <= 0.07
    assert simulation.effects_found(cell, 10, interaction=1.5)[2] == 1


def test_a_linear_model_of_two_levels_is_the_paired_t_test(cell):
    draw = np.random.default_rng(1)
    scores = draw.normal(size=(10, 1)) * 2 + draw.normal(size=(10, 2)) + [0, 0.8]
    trials = pd.DataFrame(
        {"session": np.repeat(range(10), 2), "a": ["x", "y"] * 10, "response_value": scores.ravel()}
    )
    fitted = model.fit(
        gather([simulation.with_trials(cell, trials)], ChartSpec(measure="response_value", x="a"))
    )
    theirs = scipy.ttest_rel(scores[:, 1], scores[:, 0])
    [effect], [contrast] = fitted.effects, contrasts(fitted)
    assert (fitted.kind, effect.df_error) == ("linear", 9)
    assert (effect.f, effect.p) == pytest.approx((theirs.statistic**2, theirs.pvalue), rel=1e-3)
    assert contrast.interval == pytest.approx(theirs.confidence_interval(), rel=1e-3)
    assert contrast.d == pytest.approx(
        np.diff(scores.mean(axis=0))[0] / np.sqrt(scores.var(axis=0, ddof=1).mean())
    )
    assert model_tables.sentence(fitted).startswith(
        "A linear mixed model of rating (n = 10 sessions), with random effects for session, showed"
    )


def fitted_to(project, subjects, sessions=6, **boxes):
    design = lab.design(sessions=sessions, phases=[{"showings": 4}, lab.SHORT[1]])
    cells = lab.cells(project, *(lab.run(project, design, subject) for subject in subjects))
    return cells, model.fit(gather(cells, ChartSpec(**boxes)))


def test_separation_is_stated_and_the_scores_are_analysed(project):
    cells, fitted = fitted_to(project, ["logical", "random"], x="subject")
    assert fitted.kind == "scores"
    assert "In 1 of 2 means every answer scored the same" in " ".join(fitted.remarks)
    theirs = scipy.ttest_rel(*(cell.scores(cell.measure) for cell in cells))
    assert theirs.pvalue <= fitted.effects[0].p < 0.01
    assert model_tables.sentence(fitted).startswith("An analysis of variance")


def test_scores_that_vary_less_than_chance_do_not_hide_an_effect(project):
    """Alternation takes the first option on exactly half of its trials, in every session."""
    design = lab.design("bandit", sessions=8)
    biased = SimulatedSpec(strategy="alternation", lapse=0.05)
    cells = lab.cells(project, *(lab.run(project, design, one) for one in ("alternation", biased)))
    fitted = model.fit(gather(cells, ChartSpec(measure="chose_first", x="subject")))
    assert (fitted.kind, "underdispersion" in fitted.remarks[0]) == ("scores", True)


def test_a_singular_fit_is_stated(project):
    _, fitted = fitted_to(project, ["random"], measure="all_pairs", x="distance")
    assert (fitted.kind, "A fit was singular" in " ".join(fitted.remarks)) == ("binomial", True)
    rows = model_tables.findings(fitted).contrasts.data
    assert [row["Contrast"] for row in rows[:2]] == ["Linear trend, for a step of 1", "2 against 1"]


def test_too_few_sessions_give_no_test(project):
    _, fitted = fitted_to(project, ["elo", "random"], sessions=2, x="subject")
    assert (fitted.effects, model_tables.sentence(fitted)) == ((), "")
    assert (
        fitted.remarks[0]
        == "The analysis leaves out 2 of 2 means for having fewer than 3 sessions."
    )


def test_effects_that_cannot_be_told_apart_are_not_tested(project):
    _, fitted = fitted_to(project, ["random"], measure="all_pairs", x="pair", colour="distance")
    assert [row["term"] for row in model_tables.effect_rows(fitted)] == ["pair"]
    assert "Some combinations of levels do not occur" in fitted.remarks[0]


def fitted_to_trials(cell, trials, measure="correct", **changes):
    given = simulation.with_trials(cell, trials)
    given = replace(given, trials=given.trials.assign(**changes))
    return model.fit(gather([given], ChartSpec(measure=measure, x="a")))


def crossed(sessions, items):
    return pd.DataFrame(
        product(range(sessions), "xy", range(items)), columns=["session", "a", "_row"]
    )


@pytest.mark.parametrize("sessions", [1, 10])
def test_items_that_are_always_answered_alike_give_no_false_effect(cell, sessions):
    trials = crossed(sessions, 64)
    fitted = fitted_to_trials(
        cell, trials.assign(correct=trials["_row"] < trials["a"].map({"x": 40, "y": 37}))
    )
    assert fitted.kind == "scores"
    assert "always answered in the same way" in fitted.remarks[0]
    assert not fitted.effects[0].is_reliable  # three items differ, which a sign test finds ordinary


def test_a_trend_over_many_levels_is_found_in_few_sessions(cell):
    assert simulation.trend_found(cell, 10, 5, trend=0.35) >= 0.8


def test_an_effect_that_missing_answers_could_overturn_is_withheld(cell):
    trials = crossed(10, 20).rename(columns={"_row": "number"})
    right = trials["number"] < 10 + trials["session"] % 3
    unread = trials["a"].eq("y") & trials["number"].gt(13)
    fitted = fitted_to_trials(
        cell,
        trials.assign(correct=right.astype("boolean").mask(unread)),
        status=np.where(unread, "unreadable", "answered"),
    )
    [effect], [contrast] = fitted.effects, contrasts(fitted)
    assert effect.p < 0.05
    assert effect.is_open
    assert contrast.is_open
    assert "that the trials without an answer could overturn" in model_tables.sentence(fitted)


def test_a_mean_of_ratings_that_were_mostly_unread_is_left_out(cell):
    trials = crossed(10, 10).rename(columns={"_row": "number"})
    unread = trials["a"].eq("y") & trials["number"].gt(1)
    values = pd.Series(np.random.default_rng(1).normal(size=len(trials))).mask(unread)
    status = np.where(unread, "unreadable", "answered")
    fitted = fitted_to_trials(
        cell, trials.assign(response_value=values), "response_value", status=status
    )
    assert "leaves out 1 of 2 means since verdicts on them are withheld" in fitted.remarks[0]


def test_a_sentence_says_when_the_items_are_too_few_to_be_a_sample(cell):
    trials = crossed(10, 3)
    right = np.random.default_rng(1).random(len(trials)) < 0.6
    assert "all with the same 3 items" in model_tables.sentence(
        fitted_to_trials(cell, trials.assign(correct=right))
    )


def test_one_rating_from_each_session_needs_no_mixed_model(cell):
    values = np.random.default_rng(1).normal(size=20)
    trials = pd.DataFrame({"session": range(20), "a": ["x", "y"] * 10, "response_value": values})
    fitted = fitted_to_trials(cell, trials, "response_value")
    assert model_tables.sentence(fitted).startswith("An analysis of variance")
    assert fitted.effects[0].p == pytest.approx(scipy.ttest_ind(values[::2], values[1::2]).pvalue)
