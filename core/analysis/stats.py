"""Estimates and tests. Each value passed in is one session's score, never one trial's.

Trials within a session share their stimuli and history, so pooling them finds effects that are not
there. statsmodels gives NaN, p = 0 or p = 1 when every score is the same, so that case is met first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

ALPHA = 0.05
MARGIN = 0.10  # a mean within this of chance counts as equivalent to it
FEWEST_IDENTICAL = 6  # the sign-flip test cannot reach .05 with fewer sessions

Verdict = Literal["above", "below", "equivalent", "inconclusive", "withheld"]


@dataclass(frozen=True)
class Estimate:
    mean: float
    n: int
    interval: tuple[float, float] | None  # 95%; None where the data give none
    sd: float | None = None
    exact: bool = False  # a binomial interval, and not a t interval


@dataclass(frozen=True)
class Test:
    verdict: Verdict
    p: float | None = None
    t: float | None = None  # None for the sign-flip test, used when every score is the same
    df: int = 0
    p_equivalent: float | None = None


WITHHELD = Test("withheld")  # for scores that cannot be interpreted


def _all_same(values: np.ndarray) -> bool:
    return bool(np.ptp(values) < 1e-9)


def exact_interval(successes: int, n: int) -> tuple[float, float]:
    """Clopper and Pearson's."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(successes, n, ALPHA, method="beta")
    return float(low), float(high)


def estimate(scores: ArrayLike, proportions: bool = True) -> Estimate:
    """The mean with a t interval. Scores that are all 0 or 1 get an exact binomial interval."""
    from statsmodels.stats.weightstats import DescrStatsW

    values = np.asarray(scores, dtype=float)
    mean, n = float(values.mean()), len(values)
    if n < 2:
        return Estimate(mean, n, None)
    sd = float(values.std(ddof=1))
    if proportions and ((values == 0) | (values == 1)).all():
        return Estimate(mean, n, exact_interval(int(values.sum()), n), sd, exact=True)
    if _all_same(values):
        return Estimate(mean, n, None, 0.0)
    low, high = map(float, DescrStatsW(values).tconfint_mean(ALPHA))
    return Estimate(mean, n, (max(low, 0.0), min(high, 1.0)) if proportions else (low, high), sd)


def compare_with(scores: ArrayLike, value: float, margin: float | None = MARGIN) -> Test:
    """A two-sided t test against `value`, then two one-sided tests of equivalence to it."""
    from statsmodels.stats.weightstats import DescrStatsW

    values = np.asarray(scores, dtype=float)
    n = len(values)
    if n < 2:
        return Test("inconclusive")
    side: Verdict = "above" if values.mean() > value else "below"
    if _all_same(values):
        if abs(values[0] - value) < 1e-9:
            return Test("equivalent" if margin and n >= FEWEST_IDENTICAL else "inconclusive")
        # Of the 2^n ways to flip the signs, only "none" and "all" are this far from the value.
        p = 2.0 ** max(1 - n, -1000)
        return Test(side if p < ALPHA else "inconclusive", p)
    sample = DescrStatsW(values)
    t, p, _ = map(float, sample.ttest_mean(value))
    if p < ALPHA or margin is None:
        return Test(side if p < ALPHA else "inconclusive", p, t, n - 1)
    p_equivalent = float(sample.ttost_mean(value - margin, value + margin)[0])
    return Test("equivalent" if p_equivalent < ALPHA else "inconclusive", p, t, n - 1, p_equivalent)


def holm(p_values: Sequence[float]) -> list[float]:
    from statsmodels.stats.multitest import multipletests

    return [float(p) for p in multipletests(p_values, method="holm")[1]] if p_values else []


def fitted_line(
    x: ArrayLike, y: ArrayLike, sessions: ArrayLike, at: ArrayLike
) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray] | None]:
    """A Gaussian GLM's line at `at`, and its 95% band with errors clustered by session."""
    from scipy.stats import t as t_distribution
    from statsmodels.genmod.generalized_linear_model import GLM

    design, outcome = np.vander(np.asarray(x, dtype=float), 2), np.asarray(y, dtype=float)
    grid = np.vander(np.asarray(at, dtype=float), 2)
    groups = np.unique(np.asarray(sessions), return_inverse=True)[1]
    coefficients = np.linalg.lstsq(design, outcome)[0]
    line = grid @ coefficients
    if groups.max() < 1 or _all_same(outcome - design @ coefficients):
        return line, None
    fit = GLM(outcome, design).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    variance = np.einsum("ij,jk,ik->i", grid, fit.cov_params(), grid).clip(0)
    reach = t_distribution.ppf(1 - ALPHA / 2, groups.max()) * np.sqrt(variance)
    return line, (line - reach, line + reach)


def compare_groups(one: ArrayLike, other: ArrayLike) -> Test:
    """Welch's test, for sessions that cannot be paired."""
    from statsmodels.stats.weightstats import ttest_ind

    a, b = np.asarray(one, dtype=float), np.asarray(other, dtype=float)
    if min(len(a), len(b)) < 2 or (_all_same(a) and _all_same(b)):
        return Test("inconclusive")
    t, p, df = map(float, ttest_ind(a, b, usevar="unequal"))
    return Test("inconclusive" if p >= ALPHA else "above" if t > 0 else "below", p, t, round(df))


def sign_test(differences: ArrayLike) -> Test:
    """McNemar's exact test, for tasks that each subject either solved or did not."""
    from scipy.stats import binomtest

    signs = np.sign(np.asarray(differences, dtype=float))
    up, down = int((signs > 0).sum()), int((signs < 0).sum())
    p = float(binomtest(up, up + down).pvalue) if up + down else 1.0
    return Test("inconclusive" if p >= ALPHA else "above" if up > down else "below", p)


def p_above_zero(scores: ArrayLike, least_sd: float) -> float:
    """A one-sided t test that takes sessions to vary by at least `least_sd`, as sampling would."""
    from scipy.stats import t as t_distribution

    values = np.asarray(scores, dtype=float)
    error = max(float(values.std(ddof=1)), least_sd) / np.sqrt(len(values))
    return float(t_distribution.sf(values.mean() / error, len(values) - 1))


def power(accuracy: float, sessions: int, trials: float, chance: float = 0.5) -> float:
    """Of the test against chance, if sessions differ with a standard deviation of one logit."""
    from scipy.optimize import brentq
    from scipy.special import expit
    from statsmodels.stats.power import TTestPower

    if sessions < 2:
        return 0.0
    spread, weights = np.polynomial.hermite_e.hermegauss(31)
    weights = weights / weights.sum()
    rates = expit(spread + brentq(lambda logit: weights @ expit(logit + spread) - accuracy, -9, 9))
    variance = weights @ ((rates - accuracy) ** 2 + rates * (1 - rates) / trials)
    found = TTestPower().power((accuracy - chance) / np.sqrt(variance), sessions, ALPHA)
    return float(np.nan_to_num(found, nan=1.0))  # the far tail underflows when power is nearly 1
