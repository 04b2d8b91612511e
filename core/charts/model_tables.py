"""A chart's analysis as tables, and as one sentence in APA style."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.apa import bare_p, decimal, p_text, signed, test_text
from puzzlebox.core.analysis.explore.contrasts import contrasts
from puzzlebox.core.analysis.explore.dataset import Dataset, Key
from puzzlebox.core.analysis.explore.model import Effect, Model
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.built_chart import title_of
from puzzlebox.core.charts.plotting import n_text
from puzzlebox.core.trials.measures import CHANCE
from puzzlebox.models.base.units import count_text

METHODS = {
    "binomial": "A binomial mixed model of {what}, with random effects for {groups},",
    "linear": "A linear mixed model of {what}, with random effects for {groups},",
    "scores": "An analysis of variance of {what} over {groups}s, corrected for unequal variances,",
}
EPSILON = "p has Greenhouse and Geisser's correction, which multiplies both df by ε."


@dataclass(frozen=True)
class Findings:
    sentence: str  # none if nothing could be tested
    effects: c.Chart
    means: c.Chart
    contrasts: c.Chart


def findings(model: Model) -> Findings:
    return Findings(sentence(model), _effects(model), _means(model), _contrasts(model))


def _number(value: float, data: Dataset, places: int = 2) -> str:
    return decimal(value, places) if data.measure.is_proportion else signed(value, places)


def _listed(parts: list[str], separator: str = ", ") -> str:
    last = " and " if len(parts) == 2 and separator == ", " else f"{separator}and "
    return last.join(filter(None, [separator.join(parts[:-1]), parts[-1]]))


def _f_text(effect: Effect) -> str:
    epsilon = f"ε = {decimal(effect.epsilon)}, " if effect.epsilon < 1 else ""
    return (
        f"F({effect.df:g}, {effect.df_error:g}) = {signed(effect.f)}, {epsilon}{p_text(effect.p)}"
    )


def _clause(effect: Effect, names: str) -> str:
    kind, article = ("interaction", "an") if len(effect.term) > 1 else ("main effect", "a")
    if effect.is_open:
        return f"{article} {kind} of {names} that the trials without an answer could overturn"
    return f"{article if effect.is_reliable else 'no reliable'} {kind} of {names}"


def _verdict(effect: Effect) -> str:
    if effect.is_open:
        return "Withheld"
    return "Reliable" if effect.is_reliable else "Not reliable"


def sentence(model: Model) -> str:
    if not model.effects:
        return ""
    data = model.layout.data
    clauses = []
    for effect in model.effects:
        names = _listed([data.factors[n].phrase for n in effect.term])
        clauses.append(f"{_clause(effect, names)}, {_f_text(effect)}")
    groups = dict.fromkeys(
        "session" if name == "session" else "item" for name in model.layout.groupings
    )
    joined = ("s and " if model.kind == "scores" else " and ").join(groups)
    facts = [f"n = {n_text(data.sampling.unit_name, set(map(len, model.layout.samples)))}"]
    facts += [f"averaged over {data.pooled}"] if data.pooled else []
    if few := data.sampling.few_items:
        facts.append(f"all with the same {count_text(few, 'item')}")
    what = f"{data.measure.quantity} ({', '.join(facts)})"
    opening = METHODS[model.kind].format(what=what, groups=joined)
    return f"{opening} showed {_listed(clauses, '; ')}."


def effect_rows(model: Model) -> list[dict[str, Any]]:
    """For scripts."""
    factors = model.layout.data.factors
    return [
        {
            "term": ":".join(factors[n].name for n in effect.term),
            "statistic": effect.f,
            "df": effect.df,
            "p": effect.p,
            "df_error": effect.df_error,
            "epsilon": effect.epsilon,
            "model": model.kind,
            "withheld": effect.is_open,
        }
        for effect in model.effects
    ]


def _effects(model: Model) -> c.Chart:
    factors = model.layout.data.factors
    is_corrected = any(effect.epsilon < 1 for effect in model.effects)
    rows = [
        {
            "Effect": " × ".join(factors[n].variable.label for n in effect.term),
            "F": signed(effect.f),
            "df": f"{effect.df:g}, {effect.df_error:g}",
            **({"ε": decimal(effect.epsilon)} if is_corrected else {}),
            "p": bare_p(effect.p),
            "Verdict": _verdict(effect),
        }
        for effect in model.effects
    ]
    return c.Chart(
        "Effects",
        [],
        caption=f"{title_of(model.layout.data)}: main effects and interactions.",
        note=" ".join([*model.remarks, *([EPSILON] if is_corrected else [])]),
        data=rows,
    )


def _interval(low: float, high: float, data: Dataset) -> str:
    return f"[{_number(low, data)}, {_number(high, data)}]"


def _estimated(model: Model, key: Key) -> dict[str, str]:
    from scipy.special import expit

    layout = model.layout
    if not model.fits or key not in layout.keys:
        return {}
    weights = np.array([float(one == key) for one in layout.keys])
    estimate, error, df = model.contrast(tuple(layout.varying), weights)
    values = estimate + np.array([0, -1, 1]) * stats.critical_t(df) * error
    middle, low, high = expit(values) if model.kind == "binomial" else values
    return {"Fitted mean": f"{_number(middle, layout.data)} {_interval(low, high, layout.data)}"}


def _means(model: Model) -> c.Chart:
    data = model.layout.data
    against = "Against chance" if data.measure.baseline == CHANCE else "Against the baseline"
    tests = {key: test for key in data.samples if (test := data.test(key))}
    corrected = dict(zip(tests, stats.with_holm(list(tests.values())), strict=True))
    rows = []
    for key, sample in data.samples.items():
        estimate = stats.estimate(sample)
        row: dict[str, Any] = {
            **{
                one.variable.label: one.labels[level]
                for one, level in zip(data.factors, key, strict=True)
            },
            "Mean": _number(estimate.mean, data),
            "95% CI": estimate.interval and _interval(*estimate.interval, data),
            "n": estimate.n,
            **_estimated(model, key),
        }
        if test := tests.get(key):
            is_tested = estimate.n > 1 or test is stats.WITHHELD
            row |= {
                against: test.verdict.capitalize() if is_tested else "No test",
                "Test": test_text(test),
            }
            if (held := corrected[key]).adjusted and held.p is not None:
                row["Holm's p"] = bare_p(held.p)
        rows.append(row)
    note = f"n counts {data.sampling.unit_name}s."
    if model.kind == "binomial":
        note += " The fitted mean is for a typical session, and so is often further from .50."
    if tests:
        note += (
            " Each verdict is for that mean alone. Holm's p allows for the number of means tested."
        )
    if few := data.sampling.few_items:
        note += f" Every session asked about the same {count_text(few, 'item')}."
    return c.Chart("Means", [], caption=f"{title_of(data)}: means.", note=note, data=rows)


def _ratio_text(ratio: float) -> str:
    return f"{ratio:.2f}" if 0.1 <= ratio < 100 else f"{ratio:.3g}"


def _contrasts(model: Model) -> c.Chart:
    data = model.layout.data
    found = contrasts(model)
    rows = []
    for one in found:
        row = {"Factor": data.factors[one.factor].variable.label, "Contrast": one.name}
        if any(other.within for other in found[-1:]):
            row["Where"] = one.within or "On average"
        if model.kind == "binomial":
            ratio, low, high = map(_ratio_text, np.exp([one.estimate, *one.interval]))
            row |= {
                "Difference": _number(one.observed, data, 3),
                "Odds ratio": ratio,
                "95% CI": f"[{low}, {high}]",
            }
        else:
            ends = np.clip(one.interval, -1, 1) if data.measure.is_proportion else one.interval
            low, high = (_number(end, data, 3) for end in ends)
            row |= {"Difference": _number(one.estimate, data, 3), "95% CI": f"[{low}, {high}]"}
        row |= {
            "d": "" if one.d is None else signed(one.d),
            "Test": f"t({one.df}) = {signed(one.t)}, {p_text(one.p)}",
            "Holm's p": "Withheld" if one.is_open else bare_p(one.p_holm),
        }
        rows.append(row)
    note = (
        f"d is the difference over the pooled SD of the {data.sampling.unit_name}s' scores. Holm's p "
        "corrects for the factor's other contrasts, and the intervals do not."
    )
    if model.kind == "binomial":
        note += (
            " The odds ratio and its CI are from the fitted means, and so the ratio is often further "
            "from 1 than that of the observed ones."
        )
    if any(one.d is None for one in found):
        note += " There is no d where the scores do not vary."
    return c.Chart(
        "Contrasts",
        [],
        caption=f"{title_of(data)}: differences between levels.",
        note=note if rows else "",
        data=rows,
    )
