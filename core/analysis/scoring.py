"""From trials to observations, and from observations to samples.

An observation is what one session scored on one item at one level of the factors in question.
Charts, tests and mixed models all start from these.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from puzzlebox.core.analysis.sample import DEVIATION, SHARE, UNIT, Sample, Scores
from puzzlebox.core.project.packed import CHANCE_LEVEL
from puzzlebox.core.trials.columns import SESSION
from puzzlebox.core.trials.measures import Measure, Reducer
from puzzlebox.core.trials.variables import Role, Variable

# The columns of observations, beside the factors, the session, the items and chance.
SCORE = "_score"
COUNT = "_count"  # of the values that the score is the mean of
FEWEST_ITEMS = 6  # fewer are no sample of items: even a perfect record could not reach p < .05
HIT, MISS, FALSE_ALARM, REJECTION = range(4)  # what d-prime is reduced from


@dataclass(frozen=True)
class Sampling:
    """What the observations are a sample of."""

    unit: Variable
    crossed: tuple[str, ...] = ()  # the columns of whatever else recurs
    is_proportion: bool = False
    is_whole: bool = False  # whether answers are whole numbers, and so change by at least 1
    few_items: int = 0

    @property
    def unit_name(self) -> str:
        return self.unit.label.lower()


def trial_scores(values: "pd.Series[Any]", measure: Measure) -> np.ndarray:
    """From the values of the measure's variable. A trial that has none is NaN."""
    if measure.equals is None:
        scores = values.to_numpy(float, na_value=np.nan)
    else:
        scores = np.where(values.isna(), np.nan, values.isin([measure.equals]).to_numpy(float))
    return scores if measure.unanswered is None else np.nan_to_num(scores, nan=measure.unanswered)


def observations(
    scored: pd.DataFrame, measure: Measure, by: Sequence[str], items: Sequence[str]
) -> pd.DataFrame:
    """`scored` has a row for each trial that counts, with its score."""
    units = list(dict.fromkeys([*by, measure.unit.name]))
    if measure.is_plain_mean:
        return _means(scored, units, [name for name in (SESSION.name, *items) if name not in units])
    rows = scored.dropna(subset=units)
    for step in measure.steps:
        keys = list(dict.fromkeys([*units, *(variable.name for variable in step.by)]))
        rows = rows.groupby(keys, observed=True)[SCORE].agg(step.reducer.value).reset_index()
    if measure.reducer is Reducer.MEAN:
        keys = list(
            dict.fromkeys([*units, *(name for name in (SESSION.name, *items) if name in rows)])
        )
        found = rows.groupby(keys, observed=True)[SCORE].agg(["mean", "size"])
        return found.set_axis([SCORE, COUNT], axis=1).reset_index()
    if measure.reducer in (Reducer.D_PRIME, Reducer.D_PRIME_FORCED):
        scores = _d_prime(rows, units) / (1 if measure.reducer is Reducer.D_PRIME else np.sqrt(2))
    else:
        scores = rows.groupby(units, observed=True)[SCORE].agg(measure.reducer.value)
    return scores.rename(SCORE).reset_index().assign(**{COUNT: 1})


def _means(rows: pd.DataFrame, keys: Sequence[str], optional: Sequence[str]) -> pd.DataFrame:
    """For each combination of the keys. It is called thousands of times, and `groupby` starts slowly."""
    groups = np.zeros(len(rows), np.int64)
    is_complete = np.ones(len(rows), bool)
    for name in (*keys, *optional):
        codes, levels = rows[name].array.factorize()
        groups = pd.factorize(groups * (len(levels) + 1) + codes + 1)[0]
        if name in keys:
            is_complete &= codes >= 0
    counts = np.bincount(groups)
    examples = np.empty(len(counts), np.int64)
    examples[groups] = np.arange(len(rows))
    kept = is_complete[examples]
    columns: dict[str, Any] = {
        name: rows[name].array.take(examples[kept]) for name in (*keys, *optional)
    }
    for name in (SCORE, CHANCE_LEVEL):
        columns[name] = (np.bincount(groups, rows[name].to_numpy(float)) / counts)[kept]
    return pd.DataFrame({**columns, COUNT: counts[kept]}, copy=False)


def _d_prime(rows: pd.DataFrame, units: list[str]) -> Scores:
    """Half a trial is added to each count, so that a perfect session has a value (Hautus, 1995)."""
    from scipy.special import ndtri

    counts = rows.groupby([*units, SCORE], observed=True).size().unstack(fill_value=0)
    counts = counts.reindex(columns=[HIT, MISS, FALSE_ALARM, REJECTION], fill_value=0)
    signal = counts[HIT] + counts[MISS]
    noise = counts[FALSE_ALARM] + counts[REJECTION]
    hits = (counts[HIT] + 0.5) / (signal + 1)
    false_alarms = (counts[FALSE_ALARM] + 0.5) / (noise + 1)
    return pd.Series(ndtri(hits) - ndtri(false_alarms), counts.index)[(signal > 0) & (noise > 0)]


def sampling_of(
    observed: pd.DataFrame, measure: Measure, items: Sequence[Variable], sessions_vary: bool
) -> Sampling:
    """Items count as sampled if there are enough. With one session they are all there is to test on."""
    totals = observed[SCORE].to_numpy(float) * observed[COUNT].to_numpy(float)
    kind = measure.is_proportion, bool(np.allclose(totals, totals.round(), rtol=0, atol=1e-6))
    sessions = observed[SESSION.name].nunique() if SESSION.name in observed else 1
    names = [
        item.name for item in items if item.name in observed and observed[item.name].notna().any()
    ]
    if measure.over_items:
        others = [name for name in (SESSION.name, *names) if name != measure.unit.name]
        return Sampling(
            measure.unit, tuple(others) if sessions_vary and sessions > 1 else (), *kind
        )
    count = len(observed[names].dropna().drop_duplicates()) if names else 0
    if count < FEWEST_ITEMS:
        return Sampling(measure.unit, (), *kind, few_items=count)
    if sessions == 1 and len(items) == 1 and observed[names[0]].notna().all():
        return Sampling(items[0], (), *kind)
    return Sampling(measure.unit, tuple(names), *kind)


def samples(
    observed: pd.DataFrame, by: Sequence[str], sampling: Sampling
) -> dict[tuple[Any, ...], Sample]:
    """For each combination of the levels of `by`, in order."""
    if not by:
        return {(): _sample(observed, sampling)}
    return {
        tuple(map(plain, key)): _sample(rows, sampling)
        for key, rows in observed.groupby(list(by), observed=True)
    }


def _sample(rows: pd.DataFrame, sampling: Sampling) -> Sample:
    codes, units = pd.factorize(rows[sampling.unit.name], sort=True)
    counts = rows[COUNT].to_numpy(float)
    values = rows[SCORE].to_numpy(float)
    sizes = np.bincount(codes, counts)
    shares = counts / sizes[codes]
    scores = np.bincount(codes, values * counts) / sizes
    scores = scores.round(14) if sampling.is_proportion else scores
    index = pd.Index(np.asarray(units))
    chances = rows[CHANCE_LEVEL].to_numpy(float) if CHANCE_LEVEL in rows else np.nan
    chance = float(np.sum(shares * chances) / len(scores))
    parts = None
    if sampling.crossed:
        parts = rows[list(sampling.crossed)].assign(
            **{UNIT: index[codes], SHARE: shares, DEVIATION: shares * (values - scores.mean())}
        )
    questions = _questions(rows, sampling, len(scores))
    answers = questions if sampling.unit.role is Role.ITEM else int(counts.sum())
    return Sample(
        pd.Series(scores, index),
        sampling.unit_name,
        questions if sampling.is_proportion else 0,
        1 / answers if sampling.is_whole else 0,
        None if np.isnan(chance) else round(chance, 12),
        parts,
        answers,
        sampling.few_items,
    )


def _questions(rows: pd.DataFrame, sampling: Sampling, units: int) -> int:
    if sampling.unit.role is Role.ITEM:
        return units
    if not sampling.crossed:
        return int(rows[COUNT].sum())
    items = rows[list(sampling.crossed)]
    recurs = items.notna().all(axis=1)
    return len(items[recurs].drop_duplicates()) + int(rows[COUNT][~recurs].sum())


def plain(value: Any) -> Any:
    """Python's own number in place of numpy's."""
    return value.item() if isinstance(value, np.generic) else value
