"""Differences between levels, with effect sizes and intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.explore.dataset import Key
from puzzlebox.core.analysis.explore.factors import Factor
from puzzlebox.core.analysis.explore.layout import Layout, Term
from puzzlebox.core.analysis.explore.model import Model
from puzzlebox.core.analysis.sample import slope_weights

ALL_PAIRINGS = 6  # with more levels than this, each is compared with the first only
MOST_CONTRASTS = 300
TREND = "Linear trend, for a step of 1"


@dataclass(frozen=True)
class Contrast:
    factor: int
    name: str
    within: str  # the levels of the other factors, if it is not averaged over them
    observed: float  # on the measure's own scale
    estimate: float  # on the model's
    interval: tuple[float, float]
    d: float | None
    t: float
    df: int
    p: float
    means: Sequence[Key]  # that it weighs
    p_holm: float = 1
    is_open: bool = False  # whether the trials without an answer could reverse it


@dataclass(frozen=True)
class _Planned:
    factor: int
    name: str
    within: str
    term: Term
    weights: np.ndarray


def _by_level(layout: Layout, factor: int) -> dict[int, dict[tuple[int, ...], int]]:
    """A level -> the other factors' levels -> the place of that mean."""
    found: dict[int, dict[tuple[int, ...], int]] = {}
    for place, key in sorted(enumerate(layout.keys), key=lambda entry: entry[1][factor]):
        others = tuple(key[n] for n in layout.varying if n != factor)
        found.setdefault(key[factor], {})[others] = place
    return found


def _planned(layout: Layout, n: int, simple: bool) -> Iterator[_Planned]:
    """Levels are compared where the other factors are the same: on average, or at each in turn."""
    factor, by_level = layout.data.factors[n], _by_level(layout, n)
    others = [layout.data.factors[one] for one in layout.varying if one != n]
    levels = list(by_level)
    families: list[tuple[str, dict[int, float]]] = []
    if factor.places and len(levels) > 2:
        slope = slope_weights([factor.places[level] for level in levels])
        families.append((TREND, dict(zip(levels, slope, strict=True))))
    if not (families and len(levels) > ALL_PAIRINGS):
        pairs = (
            combinations(levels, 2)
            if len(levels) <= ALL_PAIRINGS
            else ((levels[0], one) for one in levels[1:])
        )
        families += [
            (f"{factor.labels[b]} against {factor.labels[a]}", {b: 1, a: -1}) for a, b in pairs
        ]
    for name, weight_of in families:
        shared = sorted(set.intersection(*(set(by_level[level]) for level in weight_of)))
        for group in [[one] for one in shared] if simple else [shared] if shared else []:
            weights = np.zeros(len(layout.keys))
            for level, weight in weight_of.items():
                weights[[by_level[level][one] for one in group]] = weight / len(group)
            within = ", ".join(map(Factor.title, others, group[0])) if simple else ""
            yield _Planned(n, name, within, tuple(layout.varying) if simple else (n,), weights)


def _tested(model: Model, planned: Sequence[_Planned]) -> list[Contrast]:
    """With Holm's correction over them."""
    layout = model.layout
    variances = np.array([sample.values.var(ddof=1) for sample in layout.samples])
    found = []
    for one in planned:
        estimate, error, df = model.contrast(one.term, one.weights)
        if error < 1e-10:
            continue
        means = [layout.keys[place] for place in np.flatnonzero(one.weights).tolist()]
        observed = float(one.weights @ layout.means)
        sd = float(np.sqrt(variances[one.weights != 0].mean()))
        reach, t = stats.critical_t(df) * error, estimate / error
        d = observed / sd if sd > 1e-10 else None
        interval = estimate - reach, estimate + reach
        p = 2 * stats.p_of_t(abs(t), df)
        contrast = Contrast(
            one.factor, one.name, one.within, observed, estimate, interval, d, t, df, p, means
        )
        is_open = p < stats.ALPHA and layout.least_share(one.weights[None]) < 1e-3
        found.append(replace(contrast, is_open=is_open))
    corrected = stats.holm([one.p for one in found])
    return [replace(one, p_holm=p) for one, p in zip(found, corrected, strict=True)]


def contrasts(model: Model) -> list[Contrast]:
    """For each factor; and where it interacts reliably, at each level of the others too."""
    if model.kind == "none":
        return []
    interacting = {
        n for one in model.effects if len(one.term) > 1 and one.is_reliable for n in one.term
    }
    families = [(n, False) for n in model.layout.varying] + [(n, True) for n in sorted(interacting)]
    return _of_families(model, families)


def between_means(model: Model) -> list[Contrast]:
    """Of any two means that differ in one factor. Each is as `contrasts` has it, if that lists it."""
    varying = () if model.kind == "none" else model.layout.varying
    found = _of_families(model, [(n, len(varying) > 1) for n in varying])
    return [one for one in found if len(one.means) == 2 and one.name != TREND]


def _of_families(model: Model, families: Sequence[tuple[int, bool]]) -> list[Contrast]:
    planned = (
        list(islice(_planned(model.layout, *family), MOST_CONTRASTS + 1)) for family in families
    )
    return [
        one for family in planned if len(family) <= MOST_CONTRASTS for one in _tested(model, family)
    ]
