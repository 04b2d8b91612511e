"""Estimates and tests of a sample's mean.

Trials within a session share their stimuli and history, so pooling them finds effects that are not
there: each score is a session's or an item's. Near ceiling, scores hardly vary and a t test alone
would be too sure, or impossible. So the standard error is at least what one changed answer would
give; no interval ends nearer to 1 than a perfect record's exact one; and near ceiling it reaches at
least as far as the exact binomial interval of the answers. The same goes for the floor. Intervals
and p values come from the same limits, and so always agree.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from puzzlebox.core.analysis.sample import Sample

ALPHA = 0.05
MARGIN = 0.10  # a mean within this of chance counts as equivalent to it
NEAR_AN_END = 0.25  # of the scale, where a proportion's scores are skewed

Verdict = Literal["above", "below", "equivalent", "inconclusive", "withheld"]
Method = Literal["t", "Welch's t", "conservative", "exact binomial", "sign", "sign-flip"]


@dataclass(frozen=True)
class Estimate:
    mean: float
    n: int
    interval: tuple[float, float] | None  # 95%; None where the data give none
    sd: float | None = None
    exact: bool = False  # a binomial interval, and not a t interval
    unit: str = "session"


@dataclass(frozen=True)
class Test:
    verdict: Verdict
    p: float | None = None
    method: Method = "t"
    t: float | None = None  # none if the scores do not vary
    df: int = 0
    p_equivalent: float | None = None
    adjusted: bool = False  # whether p has Holm's correction


WITHHELD = Test("withheld")  # for scores that cannot be interpreted


def exact_interval(successes: int, n: int) -> tuple[float, float]:
    """Clopper and Pearson's."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(successes, n, ALPHA, method="beta")
    return float(low), float(high)


def proportions(scores: ArrayLike, unit: str = "session") -> Sample:
    """Of units that were each asked one question."""
    sample = Sample.of(scores, unit)
    return replace(sample, questions=len(sample), answers=len(sample))


def _is_binomial(sample: Sample) -> bool:
    """Whether each unit is one success or failure. A perfect record of many answers is more than that."""
    values = sample.values
    if not sample.questions or not ((values == 0) | (values == 1)).all():
        return False
    if sample.crossed and (sample.questions < len(sample) or sample.error[1] < len(sample) - 1):
        return False
    return sample.questions == len(sample) or bool(np.ptp(values))


def _error(sample: Sample) -> float:
    return max(sample.error[0], sample.least_error)


def critical_t(df: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - ALPHA / 2))


def p_of_t(t: float, df: float) -> float:
    """One-sided: of a t at least this large."""
    from scipy.special import stdtr

    return float(stdtr(df, -t))


def _lower_limit(sample: Sample, share: float, reach: float) -> float:
    """Of the share of ones, or of zeros."""
    from scipy.special import betaincinv

    limits = [share - reach, (ALPHA / 2) ** (1 / sample.questions)]
    if share > 1 - NEAR_AN_END:
        limits.append(
            betaincinv(share * sample.answers, (1 - share) * sample.answers + 1, ALPHA / 2)
        )
    return max(float(min(limits)), 0.0)


def _p_of_limits(sample: Sample, share: float, value: float) -> float:
    """The one-sided p at which the exact ones of those limits reach `value`."""
    from scipy.special import betainc

    value = min(max(value, 0), 1)
    p = value**sample.questions
    if share > 1 - NEAR_AN_END:
        p = max(p, betainc(share * sample.answers, (1 - share) * sample.answers + 1, value))
    return float(p)


def estimate(sample: Sample) -> Estimate:
    mean, n = sample.mean, len(sample)
    if n < 2:
        return Estimate(mean, n, None, unit=sample.unit)
    sd = float(sample.values.std(ddof=1))
    if _is_binomial(sample):
        return Estimate(mean, n, exact_interval(round(mean * n), n), sd, True, sample.unit)
    if not _error(sample):
        return Estimate(mean, n, None, 0.0, unit=sample.unit)
    reach = critical_t(sample.error[1]) * _error(sample)
    interval = mean - reach, mean + reach
    if sample.questions:
        interval = _lower_limit(sample, mean, reach), 1 - _lower_limit(sample, 1 - mean, reach)
    return Estimate(mean, n, interval, sd, unit=sample.unit)


def _p_beyond(sample: Sample, value: float, side: int) -> float:
    """One-sided: that the mean is above `value` if `side` is 1, or below it if -1."""
    from scipy.stats import binom

    n = len(sample)
    if _is_binomial(sample):
        successes, rate = round(sample.mean * n), min(max(value, 0), 1)
        return float(
            binom.sf(successes - 1, n, rate) if side > 0 else binom.cdf(successes, n, rate)
        )
    distance = side * (sample.mean - value)
    p = p_of_t(distance / _error(sample), sample.error[1])
    if not sample.questions:
        return p
    share, value = (sample.mean, value) if side > 0 else (1 - sample.mean, 1 - value)
    return max(p, _p_of_limits(sample, share, value))


def compare_with(sample: Sample, value: float, margin: float | None = MARGIN) -> Test:
    """A two-sided test against `value`, then two one-sided tests of equivalence to it."""
    n = len(sample)
    if n < 2:
        return Test("inconclusive")
    side = 1 if sample.mean > value else -1
    direction: Verdict = "above" if side > 0 else "below"
    never_differs = bool(np.abs(sample.values - value).max() < 1e-9)
    if not (_error(sample) or _is_binomial(sample)):
        # Of the 2^n ways to flip the signs, only "none" and "all" are this far from the value.
        p = 1.0 if never_differs else 2.0 ** max(1 - n, -1000)
        return Test(
            direction if p < ALPHA else "inconclusive", None if never_differs else p, "sign-flip"
        )
    p = min(2 * _p_beyond(sample, value, side), 1.0)
    test = Test(
        direction if p < ALPHA else "inconclusive", None if never_differs else p, "conservative"
    )
    error, df = sample.error
    if error:
        test = replace(test, t=(sample.mean - value) / error, df=df)
    if _is_binomial(sample):
        test = replace(test, method="exact binomial")
    elif error and math.isclose(p, 2 * p_of_t(abs(sample.mean - value) / error, df), rel_tol=1e-6):
        test = replace(test, method="t")
    if p < ALPHA or margin is None:
        return test
    within = max(_p_beyond(sample, value - margin, 1), _p_beyond(sample, value + margin, -1))
    return replace(
        test, verdict="equivalent" if within < ALPHA else "inconclusive", p_equivalent=within
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """statsmodels' own collects the garbage on every call, which takes a tenth of a second."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    return list(map(float, np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)]))


def with_holm(tests: Sequence[Test]) -> list[Test]:
    """Corrected over those that have a p value."""
    raw = {n: test.p for n, test in enumerate(tests) if test.p is not None}
    corrected = list(tests)
    for n, p in zip(raw, holm(list(raw.values())), strict=True):
        is_lost = p >= ALPHA and tests[n].verdict in ("above", "below")
        verdict = "inconclusive" if is_lost else tests[n].verdict
        corrected[n] = replace(tests[n], p=p, verdict=verdict, adjusted=len(raw) > 1)
    return corrected


def _two_sided_verdict(p: float, effect: float) -> Verdict:
    if p >= ALPHA:
        return "inconclusive"
    return "above" if effect > 0 else "below"


def compare_groups(one: Sample, other: Sample) -> tuple[Estimate, Test]:
    """Welch's test, for samples whose units cannot be paired."""
    mean, n = one.mean - other.mean, len(one) + len(other)
    if min(len(one), len(other)) < 2 or not (_error(one) or _error(other)):
        return Estimate(mean, n, None, unit=one.unit), Test("inconclusive")
    variances = np.array([_error(one), _error(other)]) ** 2
    df = variances.sum() ** 2 / (variances**2 / [one.error[1], other.error[1]]).sum()
    error = math.sqrt(variances.sum())
    t, reach = mean / error, critical_t(df) * error
    p = 2 * p_of_t(abs(t), df)
    verdict = _two_sided_verdict(p, t)
    found = Estimate(mean, n, (mean - reach, mean + reach), unit=one.unit)
    return found, Test(verdict, p, "Welch's t", t, round(df))


def sign_test(differences: Sample) -> tuple[Estimate, Test]:
    """McNemar's exact test, for items that each subject either got right or did not.

    The interval is the exact one for the items on which they differ, and so agrees with the test.
    """
    from scipy.special import bdtr

    n = len(differences)
    up, down = int((differences.values > 0).sum()), int((differences.values < 0).sum())
    if not up + down:
        return Estimate(0.0, n, None, 0.0, unit=differences.unit), Test("inconclusive", 1.0, "sign")
    low, high = ((2 * share - 1) * (up + down) / n for share in exact_interval(up, up + down))
    p = min(2 * float(bdtr(min(up, down), up + down, 0.5)), 1.0)
    verdict = _two_sided_verdict(p, up - down)
    found = Estimate(differences.mean, n, (low, high), exact=True, unit=differences.unit)
    return found, Test(verdict, p, "sign")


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
