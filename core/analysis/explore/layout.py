"""The means that an analysis is of, the hypotheses about them, and how sure their scores make them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from puzzlebox.core.analysis.explore.dataset import Dataset, Key
from puzzlebox.core.analysis.sample import DEVIATION, FEWEST_CLUSTERS, UNIT, Sample

Term = tuple[int, ...]  # the places of its factors: one for a main effect


@dataclass(frozen=True)
class _Clustering:
    """The covariance of the means, going by sessions alone or by items alone."""

    covariance: np.ndarray
    shared: np.ndarray  # the part of it that the units have too
    df: int


@dataclass(frozen=True, eq=False)
class Layout:
    data: Dataset
    keys: Sequence[Key]

    @cached_property
    def samples(self) -> list[Sample]:
        return [self.data.samples[key] for key in self.keys]

    @cached_property
    def means(self) -> np.ndarray:
        return np.array([sample.mean for sample in self.samples])

    @cached_property
    def varying(self) -> list[int]:
        return [n for n in range(len(self.data.factors)) if len({key[n] for key in self.keys}) > 1]

    @property
    def terms(self) -> list[Term]:
        sizes = range(1, len(self.varying) + 1)
        return [term for size in sizes for term in combinations(self.varying, size)]

    @cached_property
    def observed(self) -> pd.DataFrame:
        """Those of these means, with the place of each one's mean as `cell`."""
        places = pd.DataFrame(self.keys, columns=self.data.columns).assign(
            cell=range(len(self.keys))
        )
        return self.data.observed.merge(places, on=self.data.columns)

    @property
    def groupings(self) -> list[str]:
        """The columns of what was sampled: the unit, and whatever is crossed with it."""
        sampling = self.data.sampling
        return [sampling.unit.name, *sampling.crossed]

    @cached_property
    def within(self) -> dict[str, list[int]]:
        """A grouping -> the factors that vary within its groups."""
        columns = self.data.columns
        found = {}
        for name in self.groupings:
            counts = self.observed.groupby(name, observed=True)[columns].nunique().max()
            found[name] = [n for n in self.varying if counts[columns[n]] > 1]
        return found

    def _indicators(self, term: Term) -> np.ndarray:
        codes = pd.factorize(pd.Series([tuple(key[n] for n in term) for key in self.keys]))[0]
        return np.eye(codes.max() + 1)[codes]

    def hypothesis(self, term: Term) -> np.ndarray:
        """Orthonormal contrasts, a row each: what the term adds to those that do not contain it.

        With every combination of levels present, this is the Type III test.
        """
        from scipy.linalg import orth

        others = [one for one in [(), *self.terms] if not set(term) <= set(one)]
        known = orth(np.hstack([self._indicators(one) for one in others]))
        own = self._indicators(term)
        directions, sizes, _ = np.linalg.svd(own - known @ (known.T @ own), full_matrices=False)
        return np.asarray(directions[:, sizes > 1e-8].T)

    def least_share(self, contrasts: np.ndarray) -> float:
        """How much of the contrasts' size would remain, whatever the missing answers had been."""
        from scipy.optimize import lsq_linear

        size = float(np.linalg.norm(contrasts @ self.means))
        if not (self.data.bounds and size):
            return 1
        low, high = np.transpose([self.data.bounds[key] for key in self.keys])
        nearest = lsq_linear(contrasts, np.zeros(len(contrasts)), (low, high + 1e-9)).x
        return min(float(np.linalg.norm(contrasts @ nearest)) / size, 1)

    def _df(self, grouping: str) -> int:
        between = [n for n in self.varying if n not in self.within[grouping]]
        groups = len({tuple(key[n] for n in between) for key in self.keys})
        return max(int(self.observed[grouping].nunique()) - groups, 1)

    def _summed(self, groups: Any, cells: Any, influences: Any) -> np.ndarray:
        """The cross-products of the means' influences, summed within each group."""
        from scipy.sparse import coo_array

        codes = pd.factorize(groups)[0]
        table = coo_array((influences, (codes, cells)), (codes.max() + 1, len(self.keys))).tocsr()
        return np.asarray((table.T @ table).toarray())

    @cached_property
    def _clusterings(self) -> list[_Clustering]:
        """The units' comes first."""
        sizes = np.array([len(sample) for sample in self.samples])
        cells = np.repeat(range(len(sizes)), sizes)
        units = np.concatenate([sample.scores.index for sample in self.samples])
        deviations = np.concatenate([sample.values - sample.mean for sample in self.samples])
        covariance = self._summed(units, cells, deviations / np.sqrt(sizes * (sizes - 1))[cells])
        least = np.array([sample.least_error for sample in self.samples]) ** 2
        np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), least))
        unit, *crossed = self.groupings
        found = [_Clustering(covariance, covariance, self._df(unit))]
        for name in crossed:
            parts = pd.concat(
                one.parts.assign(cell=n)
                for n, one in enumerate(self.samples)
                if one.parts is not None
            ).dropna(subset=name)
            if (count := parts[name].nunique()) < FEWEST_CLUSTERS and name != "session":
                continue
            cells = parts["cell"].to_numpy()
            influences = parts[DEVIATION].to_numpy() / sizes[cells]
            by_item = self._summed(parts[name], cells, influences) * count / self._df(name)
            both = parts.groupby([UNIT, name], observed=True).ngroup()
            found.append(
                _Clustering(by_item, self._summed(both, cells, influences), self._df(name))
            )
        return found

    def uncertainty(self, contrasts: np.ndarray) -> tuple[np.ndarray, int]:
        """The covariance of some contrasts of the observed means, and Satterthwaite's df.

        It is worked out much as that of one `Sample` is.
        """
        units, *others = self._clusterings
        covariance = contrasts @ units.covariance @ contrasts.T
        of_units = float(np.trace(covariance))
        spread = of_units**2 / units.df
        for one in others:
            by_item = contrasts @ one.covariance @ contrasts.T
            of_items = float(np.trace(by_item))
            more = of_items - min(float(np.trace(contrasts @ one.shared @ contrasts.T)), of_units)
            if more > 0:
                covariance = covariance + by_item * more / of_items
                spread += of_items**2 / one.df
        fewest = min(one.df for one in self._clusterings)
        df = float(np.trace(covariance)) ** 2 / spread if spread else fewest
        return covariance, max(min(int(df + 1e-6), units.df), fewest)
