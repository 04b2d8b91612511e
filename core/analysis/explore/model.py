"""Main effects and interactions, from a mixed model wherever one can be fitted.

The fixed effects are a mean for each combination of levels. Sessions and recurring items have random
intercepts. A term is tested in a model that also lets that very effect differ between sessions and
between items, without which its test finds effects that are not there (Barr, 2013).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from puzzlebox.core.analysis.explore import glmm_fit
from puzzlebox.core.analysis.explore.dataset import Dataset
from puzzlebox.core.analysis.explore.layout import Layout, Term
from puzzlebox.core.analysis.scoring import COUNT, SCORE
from puzzlebox.core.analysis.stats import ALPHA
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.base.units import count_text

FEWEST_UNITS = 3  # behind a mean
FEW_UNITS = 6
MOST_MEANS = 600
# A fit cannot be interrupted, and a result must not depend on the clock. So its work is foreseen
# from its size, in units of roughly a second on a slow processor.
MOST_WORK = 3.0
UNNOTICED_WORK = 0.05
# In log odds. Beyond it most sessions or items are all right or all wrong, and the fit runs away.
WIDEST_SPREAD = 3.0
TOO_ALIKE = 0.01  # the p below which scores are taken to vary less than binomial ones would

Kind = Literal["binomial", "linear", "scores", "none"]
NAMES = {
    "binomial": "a binomial mixed model",
    "linear": "a linear mixed model",
    "scores": "an analysis of variance",
}


@dataclass(frozen=True)
class Effect:
    term: Term
    f: float
    df: float
    df_error: float
    p: float
    epsilon: float = 1  # Greenhouse and Geisser's, by which both df were multiplied for p
    is_open: bool = False  # whether the trials without an answer could overturn it

    @property
    def is_reliable(self) -> bool:
        return self.p < ALPHA and not self.is_open


@dataclass(frozen=True)
class Fit:
    estimates: np.ndarray  # of the means; in log odds if the model is binomial
    covariance: np.ndarray


@dataclass(frozen=True)
class Model:
    layout: Layout
    kind: Kind  # "scores" is an analysis of variance on the units' scores
    remarks: Sequence[str]
    effects: Sequence[Effect] = ()
    fits: Mapping[Term, Fit] = field(default_factory=dict)

    def contrast(self, term: Term, weights: np.ndarray) -> tuple[float, float, int]:
        """The estimate, its standard error and its df, from the fit for that term."""
        covariance, df = self.layout.uncertainty(weights[None])
        if not self.fits:
            return float(weights @ self.layout.means), float(np.sqrt(covariance[0, 0])), df
        fit = self.fits.get(term) or list(self.fits.values())[-1]
        return (
            float(weights @ fit.estimates),
            float(np.sqrt(weights @ fit.covariance @ weights)),
            df,
        )


def fit(data: Dataset, on_progress: OnProgress = ignore_progress, apart: bool = False) -> Model:
    """`apart` leaves the slow fits to another process."""
    layout, remarks = _layout(data)
    if not layout.varying:
        return Model(layout, "none", [*remarks, *_why_nothing(data, remarks)])
    if len(layout.keys) > MOST_MEANS:
        too_many = f"There are {len(layout.keys):,} means, and an analysis can have {MOST_MEANS}."
        return Model(layout, "none", [too_many])
    if np.ptp(np.concatenate([sample.values for sample in layout.samples])) < 1e-12:
        return Model(
            layout, "none", [*remarks, "Every score is the same, so there is nothing to test."]
        )
    hypotheses = {term: layout.hypothesis(term) for term in layout.terms}
    terms = [term for term, contrasts in hypotheses.items() if len(contrasts)]
    if len(terms) < len(hypotheses):
        remarks.append(
            "Some combinations of levels do not occur, so effects that cannot be told apart from "
            "the others are not listed."
        )
    if min(map(len, layout.samples)) < FEW_UNITS:
        remarks.append(
            f"With fewer than {FEW_UNITS} {data.sampling.unit_name}s, only large effects can be found."
        )
    if data.sampling.crossed:
        remarks.append(
            "Items recur between sessions, so the error df lie between the numbers of sessions and "
            "of items, by Satterthwaite's rule."
        )
    if few := data.sampling.few_items:
        remarks.append(
            f"Every session asked about the same {count_text(few, 'item')}, so the tests may not "
            "hold for other items."
        )
    is_binomial = data.sampling.is_proportion and data.sampling.is_whole
    fits, obstacle = _fits(layout, terms, is_binomial, on_progress, apart, remarks)
    if obstacle:
        remarks.insert(0, f"{obstacle} The tests are an analysis of variance on the scores.")
        effects = [found for term in terms if (found := _on_scores(layout, term, hypotheses[term]))]
        if not effects:
            return Model(
                layout, "none", ["The scores do not vary within any mean, so no test is possible."]
            )
        kind: Kind = "scores"
    else:
        effects = [_wald(layout, term, hypotheses[term], fits[term]) for term in terms]
        kind = "binomial" if is_binomial else "linear"
    effects = [_with_bounds(layout, effect, hypotheses[effect.term]) for effect in effects]
    return Model(layout, kind, remarks, effects, fits)


def _layout(data: Dataset) -> tuple[Layout, list[str]]:
    scant = {key for key, sample in data.samples.items() if len(sample) < FEWEST_UNITS}
    reasons = {
        f"for having fewer than {FEWEST_UNITS} {data.sampling.unit_name}s": scant,
        "since verdicts on them are withheld": data.withheld - scant,
    }
    remarks = [
        f"The analysis leaves out {len(keys):,} of {count_text(len(data.samples), 'mean')} {why}."
        for why, keys in reasons.items()
        if keys and len(data.samples) > 1
    ]
    return Layout(data, [key for key in data.samples if key not in scant | data.withheld]), remarks


def _why_nothing(data: Dataset, remarks: Sequence[str]) -> list[str]:
    if remarks:
        return ["That leaves nothing to compare."]
    return ["There is one mean, and so nothing to compare it with but its baseline."]


def _fits(
    layout: Layout,
    terms: Sequence[Term],
    is_binomial: bool,
    on_progress: OnProgress,
    apart: bool,
    remarks: list[str],
) -> tuple[dict[Term, Fit], str]:
    """Or else what stands in their way. It may add to the remarks."""
    if is_binomial and (flat := int(np.isin(layout.means, (0, 1)).sum())):
        return {}, (
            f"In {flat:,} of {count_text(len(layout.keys), 'mean')} every answer scored the same, so "
            "the log odds are infinite (separation) and no binomial model can be fitted."
        )
    if not is_binomial and any(np.ptp(sample.values) < 1e-12 for sample in layout.samples):
        return (
            {},
            "Some means' scores do not vary at all, whereas a linear model takes all to vary alike.",
        )
    spreads = (np.trace(layout.uncertainty(layout.hypothesis(term))[0]) for term in terms)
    if not is_binomial and min(spreads) < 1e-20:
        return {}, "An effect is exactly the same throughout, so it has no error to be tested by."
    rows = _rows(layout)
    if is_binomial and _is_underdispersed(layout, rows):
        return {}, (
            "The scores vary less than they would if each answer were independent of the others "
            "(underdispersion), so a binomial model would miss real effects."
        )
    planned = [_problem(layout, rows, term, is_binomial) for term in terms]
    problems, work = [problem for problem, _ in planned], sum(work for _, work in planned)
    if not all("|" in formula for _, formula, _ in problems):
        return (
            {},
            f"Each {layout.data.sampling.unit_name} gives one value, so none needs a random effect.",
        )
    if work > MOST_WORK:
        return (
            {},
            "With this many sessions, items and levels, no mixed model is fitted.",
        )
    if apart and work > UNNOTICED_WORK:
        solutions = glmm_fit.solve_elsewhere(
            problems, lambda: on_progress(Progress("Fitting the model"))
        )
    else:
        solutions = list(map(glmm_fit.solve, problems))
    found = [solution for solution in solutions if solution is not None]
    if len(found) < len(terms) or any(
        len(estimates) != len(layout.keys) for estimates, *_ in found
    ):
        return {}, "The mixed model did not converge."
    if is_binomial and max(spread for *_, spread in found) > WIDEST_SPREAD:
        return {}, (
            "Many sessions or items were always answered in the same way, so their log odds are "
            "infinite (separation) and a binomial model cannot be trusted."
        )
    if any(is_singular for _, _, is_singular, _ in found):
        remarks.append(
            "A fit was singular, which means that it found no variation in one of its random "
            "effects. That is common with few sessions, and the tests can still be used."
        )
    return {term: Fit(*solution[:2]) for term, solution in zip(terms, found, strict=True)}, ""


def _rows(layout: Layout) -> pd.DataFrame:
    """One for each mean, session and item."""
    observed = layout.observed.assign(total=layout.observed[SCORE] * layout.observed[COUNT])
    keys = ["cell", *layout.data.columns, *layout.groupings]
    rows = observed.groupby(keys, observed=True, dropna=False)[["total", COUNT]].sum().reset_index()
    return rows.assign(y=(rows["total"].round(9) / rows[COUNT]))


def _is_underdispersed(layout: Layout, rows: pd.DataFrame) -> bool:
    """As with a subject that alternates, or that corrects itself. Random effects can only add to
    the binomial variance, so Pearson's chi-square is tested for being too small."""
    from scipy.special import chdtr

    by_mean = rows.groupby("cell")
    expected = by_mean["total"].transform("sum") / by_mean[COUNT].transform("sum")
    squares = rows[COUNT] * (rows["y"] - expected) ** 2 / (expected * (1 - expected))
    return bool(chdtr(len(rows) - len(layout.keys), squares.sum()) < TOO_ALIKE)


def _problem(
    layout: Layout, rows: pd.DataFrame, term: Term, is_binomial: bool
) -> tuple[glmm_fit.Problem, float]:
    """With the work that it will take."""
    has_repeats = is_binomial and rows[COUNT].max() > 1
    chains = []  # for each grouping its random effects, of which each is nested in the next
    for name in layout.groupings:
        within = layout.within[name]
        by_size = {}
        for factors in (within, [n for n in term if n in within], []):
            keys = [name, *(layout.data.columns[n] for n in factors)]
            groups = rows.groupby(keys, observed=True, dropna=False).ngroup().to_numpy()
            size = int(groups.max()) + 1
            if 1 < size < len(rows) + has_repeats:  # or it would be the residual over again
                by_size[size] = groups
        chains.append(by_size)
    chains.sort(key=sum, reverse=True)  # glmm is far faster with the finest grouping first
    effects = [groups for chain in chains for groups in chain.values()]
    columns = {f"g{n}": np.char.mod("%d", groups).tolist() for n, groups in enumerate(effects)}
    formula = " + ".join(["y ~ 0 + cell", *(f"(1 | {name})" for name in columns)])
    fixed = {
        "y": rows["y"].to_numpy(float),
        "cell": np.char.mod("%04d", rows["cell"].to_numpy()).tolist(),
    }
    crossed = sum(map(sum, chains[1:]))
    work = len(rows) * (1.5e-4 + 1e-7 * len(layout.keys) ** 2 + 1e-8 * crossed**2)
    trials = rows[COUNT].to_numpy(float) if is_binomial else None
    return (columns | fixed, formula, trials), work if is_binomial else work / 4


def _effect(term: Term, f: float, df: float, df_error: float, epsilon: float = 1) -> Effect:
    from scipy.special import fdtrc

    return Effect(term, f, df, df_error, float(fdtrc(df * epsilon, df_error * epsilon, f)), epsilon)


def _box_df(covariance: np.ndarray) -> float:
    """Box's: how many of the contrasts' df are left when their variances are unequal."""
    return float(np.trace(covariance)) ** 2 / float((covariance**2).sum())


def _is_repeated(layout: Layout, term: Term) -> bool:
    return all(set(term) <= set(within) for within in layout.within.values())


def _repeated(term: Term, f: float, covariance: np.ndarray, df_error: int) -> Effect:
    df = len(covariance)
    # The floor under each mean's error must not lend it more df than the scores can have.
    epsilon = round(min(_box_df(covariance), df_error) / df, 3) if covariance.any() else 1 / df
    return _effect(term, f, df, df * df_error, epsilon)


def _wald(layout: Layout, term: Term, contrasts: np.ndarray, fitted: Fit) -> Effect:
    values = contrasts @ fitted.estimates
    df = len(values)
    f = float(values @ np.linalg.solve(contrasts @ fitted.covariance @ contrasts.T, values)) / df
    covariance, df_error = layout.uncertainty(contrasts)
    if _is_repeated(layout, term):
        return _repeated(term, f, covariance, df_error)
    return _effect(term, f, df, df_error)


def _on_scores(layout: Layout, term: Term, contrasts: np.ndarray) -> Effect | None:
    """Box's approximation, which is Greenhouse and Geisser's for repeated measures."""
    covariance, df_error = layout.uncertainty(contrasts)
    if (total := float(np.trace(covariance))) < 1e-20:
        return None
    f = float(((contrasts @ layout.means) ** 2).sum()) / total
    if _is_repeated(layout, term):
        return _repeated(term, f, covariance, df_error)
    return _effect(term, f, round(_box_df(covariance), 2), df_error)


def _with_bounds(layout: Layout, effect: Effect, contrasts: np.ndarray) -> Effect:
    """It is open if the missing answers could have made it too small to be reliable."""
    if not (effect.is_reliable and layout.data.bounds):
        return effect
    f = effect.f * layout.least_share(contrasts) ** 2
    least = _effect(effect.term, f, effect.df, effect.df_error, effect.epsilon)
    return replace(effect, is_open=not least.is_reliable)
