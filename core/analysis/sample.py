"""The scores that a test is made on, and how sure their mean is.

Sessions that ask about the same items are not independent: a model that likes the word “whale”
likes it in all of them. So the variance of a mean has a part from the sessions and a part from each
kind of recurring item, as in clustering in several ways (Cameron, Gelbach and Miller, 2011).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Scores: TypeAlias = "pd.Series[float]"
# The columns of `Sample.parts`, beside those that are crossed with the unit.
UNIT = "_unit"
SHARE = "_share"  # of its unit's score
DEVIATION = "_deviation"  # that share of its distance from the mean
FEWEST_CLUSTERS = 4  # the variance of fewer items is mostly noise


@dataclass(frozen=True, eq=False)
class Sample:
    scores: Scores  # one for each unit, indexed by it
    unit: str = "session"
    questions: int = 0  # behind a proportion; an item that recurs is one question
    least_error: float = 0  # the standard error that changing one answer would give
    chance: float | None = None  # what a guess would score on its trials
    parts: pd.DataFrame | None = None  # a row for each unit and item, where items recur
    answers: int = 0  # behind a proportion; for items, one each
    few_items: int = 0  # how many items recur, if they are too few to be a sample

    @classmethod
    def of(cls, scores: "ArrayLike | Scores", unit: str = "session") -> "Sample":
        """Of scores about which nothing else is known."""
        return cls(
            scores if isinstance(scores, pd.Series) else pd.Series(np.array(scores, float)), unit
        )

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def values(self) -> np.ndarray:
        return self.scores.to_numpy(float)

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean()) if len(self) else math.nan

    @property
    def crossed(self) -> list[str]:
        columns = () if self.parts is None else self.parts.columns
        return [name for name in columns if name not in (UNIT, SHARE, DEVIATION)]

    @cached_property
    def error(self) -> tuple[float, int]:
        """The standard error of the mean, and Satterthwaite's degrees of freedom. It needs two units."""
        n = len(self)
        of_units = float(self.values.var(ddof=1)) / n
        total = of_units
        spread = of_units**2 / (n - 1)
        fewest = n
        for name in self.crossed:
            of_items, of_both, count = self._variances(name)
            if count < (2 if name == "session" else FEWEST_CLUSTERS):
                continue
            fewest = min(fewest, count)
            if (more := of_items - min(of_both, of_units)) > 0:
                total += more
                spread += of_items**2 / (count - 1)
        if total < 1e-20:
            return 0.0, n - 1
        return math.sqrt(total), max(min(int(total**2 / spread + 1e-6), n - 1), fewest - 1)

    def _variances(self, name: str) -> tuple[float, float, int]:
        """Of the mean by items alone, and by each item in each unit; and the number of items."""
        assert self.parts is not None
        items = pd.factorize(self.parts[name])[0]
        units = pd.factorize(self.parts[UNIT])[0][items >= 0]
        influence = self.parts[DEVIATION].to_numpy()[items >= 0] / len(self)
        shares = self.parts[SHARE].to_numpy()[items >= 0] / self.parts[SHARE].sum()
        items = items[items >= 0]
        count = int(items.max(initial=-1)) + 1
        # As the jackknife has it, since an item that is asked often pulls the mean toward itself.
        by_item = np.bincount(items, influence) / (1 - np.bincount(items, shares)).clip(1e-9)
        by_both = np.bincount(pd.factorize(units * count + items)[0], influence)
        return (
            float(by_item @ by_item) * (count - 1) / max(count, 1),
            float(by_both @ by_both),
            count,
        )


NO_SAMPLE = Sample(pd.Series(dtype=float))


def combine(weighted: Sequence[tuple[float, Sample]]) -> Sample:
    """A weighted sum of samples within each unit that has them all, such as a slope."""
    if not weighted or len({sample.unit for _, sample in weighted}) > 1:
        return NO_SAMPLE
    common = reduce(pd.Index.intersection, (sample.scores.index for _, sample in weighted))
    if common.empty:
        return NO_SAMPLE
    total = np.zeros(len(common))
    parts = []
    for weight, sample in weighted:
        scores = sample.scores.reindex(common).to_numpy()
        total += weight * scores
        if sample.parts is not None:
            own = sample.parts[sample.parts[UNIT].isin(common)]
            centred = own[DEVIATION] - own[SHARE] * (scores.mean() - sample.mean)
            parts.append(own.assign(**{DEVIATION: weight * centred}))
    return Sample(
        pd.Series(total.round(12), common),
        weighted[0][1].unit,
        least_error=max(abs(weight) * sample.least_error for weight, sample in weighted),
        parts=pd.concat(parts) if parts else None,
    )


def difference(one: Sample, other: Sample) -> Sample:
    return combine([(1, one), (-1, other)])


def slope_weights(x: ArrayLike) -> np.ndarray:
    """Those by which values at `x` sum to their least-squares slope."""
    centred = np.asarray(x, float) - np.mean(np.asarray(x, float))
    return np.asarray(centred / (centred @ centred))
