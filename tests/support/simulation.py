"""Studies whose truth is known, analysed as real ones are. Each function gives a rate."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.explore import model
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.series_effects import gain_line
from puzzlebox.core.analysis.summary import baseline_test
from puzzlebox.core.paradigms.series import ALL_PAIRS
from puzzlebox.core.trials.variables import Variable, VariableKind
from support import lab

FACTORS = {name: Variable(name, name.upper(), VariableKind.CATEGORY) for name in "ab"}
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(41)


def blank_cell(project):
    """Of a design whose items are the rows of a table. Its trials are to be replaced."""
    [cell] = lab.cells(project, lab.run(project, lab.design("custom", sessions=1), "random"))
    return replace(cell, variables={**cell.variables, **FACTORS})


def with_trials(cell, trials):
    usual = {
        "phase": "probe",
        "status": "answered",
        "option_share": np.nan,
        "_chance": 0.5,
        "_finished": True,
    }
    return replace(cell, trials=trials.assign(**usual))


def mean_rate(logit, sd):
    return float(WEIGHTS @ expit(logit + sd * NODES) / WEIGHTS.sum())


def two_by_three(
    cell,
    draw,
    sessions=12,
    items=0,
    base=0.7,
    interaction=0.0,
    rating=False,
    between=False,
    item_spread=1,
):
    """Sessions and items differ, and so does every effect between them. There are 12 trials to a mean."""
    trials = pd.DataFrame(
        product(range(sessions), range(2), range(3), range(12)),
        columns=["session", "a", "b", "item"],
    )
    if between:
        trials["session"] += sessions * trials["a"]
    logit = base + interaction * (trials["a"] - 0.5) * (trials["b"] - 1)
    for grouping in ("session", "item") if items else ("session",):
        for factors, sd in (((), 0.7), (("a",), 0.4), (("b",), 0.4), (("a", "b"), 0.3)):
            groups = trials.groupby([grouping, *factors]).ngroup()
            logit += draw.normal(
                0, sd * (item_spread if grouping == "item" else 1), groups.max() + 1
            )[groups]
    trials = trials.assign(
        a=trials["a"].astype(str),
        b=trials["b"].astype(str),
        correct=draw.random(len(trials)) < expit(logit),
        response_value=logit + draw.normal(size=len(trials)),
    )
    if items:
        trials["_row"] = trials["item"]
    spec = ChartSpec(measure="response_value" if rating else "correct", x="a", colour="b")
    return model.fit(gather([with_trials(cell, trials)], spec))


def effects_found(cell, studies, **design):
    """For A, B and their interaction."""
    draw = np.random.default_rng(1)
    fits = (two_by_three(cell, draw, **design) for _ in range(studies))
    return np.mean([[effect.p < 0.05 for effect in fit.effects] for fit in fits], axis=0)


def word_likers_found(project, studies, sessions, sharpness):
    """They like each animal more or less, whatever its rank, and read no premise."""
    design = lab.design("premises-paper", sessions=sessions).changed(factors={})
    [cell] = lab.cells(project, lab.run(project, design, "random"))
    draw = np.random.default_rng(2)
    right, wrong = (cell.trials[name].astype(str) for name in ("_winner", "_loser"))
    words = sorted({*right, *wrong})
    found = 0
    for _ in range(studies):
        liking = dict(zip(words, draw.normal(size=len(words)), strict=True))
        chances = expit(sharpness * (right.map(liking) - wrong.map(liking)))
        liker = replace(cell, trials=cell.trials.assign(correct=draw.random(len(right)) < chances))
        found += baseline_test(liker, liker.measure, liker.sample(liker.measure)).verdict in (
            "above",
            "below",
        )
    return found / studies


def intervals_cover(cell, studies, sessions, logit, sd=1.0, item_sd=0.0):
    """Of the mean accuracy, with 12 trials in a session."""
    draw = np.random.default_rng(3)
    trials = pd.DataFrame(product(range(sessions), range(12)), columns=["session", "item"])
    truth, covered = mean_rate(logit, np.hypot(sd, item_sd)), 0
    if item_sd:
        trials["_row"] = trials["item"]
    for _ in range(studies):
        logits = (
            logit
            + draw.normal(0, sd, sessions)[trials["session"]]
            + draw.normal(0, item_sd, 12)[trials["item"]]
        )
        study = with_trials(cell, trials.assign(correct=draw.random(len(trials)) < expit(logits)))
        low, high = stats.estimate(study.sample(ALL_PAIRS)).interval
        covered += low <= truth <= high
    return covered / studies


def bands_cover(cell, studies, sessions):
    """Figure 2B's, at the least well covered of distances 2, 4 and 6 in a series of seven."""
    draw = np.random.default_rng(4)
    distances = [distance for distance in range(1, 7) for _ in range(2 * (7 - distance))]
    trials = pd.DataFrame(product(range(sessions), distances), columns=["session", "distance"])
    rates = np.array([mean_rate(0.25 * distance, 0.7) for distance in range(1, 7)])
    truth = np.polyval(np.polyfit(range(2, 7), rates[1:] - rates[0], 1), [2, 4, 6])
    covered = np.zeros(3)
    for _ in range(studies):
        logits = 0.25 * trials["distance"] + draw.normal(0, 0.7, sessions)[trials["session"]]
        study = with_trials(cell, trials.assign(correct=draw.random(len(trials)) < expit(logits)))
        lines = gain_line(study.split("distance", ALL_PAIRS), [2, 4, 6])
        low, high = np.transpose([stats.estimate(line).interval for line in lines])
        covered += (low <= truth) & (truth <= high)
    return covered.min() / studies


def trend_found(cell, studies, sessions, trend=0.0):
    """Over 12 levels within each session. Sessions differ in their slopes."""
    draw = np.random.default_rng(5)
    trials = pd.DataFrame(
        product(range(sessions), range(12), range(6)), columns=["session", "a", "_"]
    )
    found = 0
    for _ in range(studies):
        slopes = draw.normal(trend, 0.08, sessions)[trials["session"]]
        logits = draw.normal(0, 0.7, sessions)[trials["session"]] + slopes * (trials["a"] - 5.5)
        own = trials.assign(
            a=trials["a"].astype(str), correct=draw.random(len(trials)) < expit(logits)
        )
        fitted = model.fit(gather([with_trials(cell, own)], ChartSpec(measure="correct", x="a")))
        found += fitted.effects[0].is_reliable
    return found / studies
