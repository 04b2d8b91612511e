"""Results as sentences, with statistics in APA style."""

import re
from typing import Any

import numpy as np
import pandas as pd

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.data import Cell, Scores
from puzzlebox.core.analysis.stats import Estimate, Test
from puzzlebox.core.paradigms.base import Measure
from puzzlebox.core.paradigms.series import ALL_PAIRS, INNER_PAIRS
from puzzlebox.models.base.units import count_text

CHANCE = 0.5
LOW_SHARE = 0.5
ONE_SIDED = 0.85
VERDICTS = {
    "above": "above chance",
    "below": "below chance",
    "equivalent": "equivalent to chance",
    "inconclusive": "neither different from chance nor equivalent to it",
}
STATUSES = {
    "answered": "Answered",
    "unreadable": "Unreadable",
    "cut_off": "Cut off",
    "refused": "Refused",
    "too_long": "Too long",
}


def decimal(value: float, places: int = 2) -> str:
    """Without the leading zero, as APA writes what cannot exceed 1."""
    text = f"{round(value, places) + 0:.{places}f}".replace("-", "−")
    return text.replace("0.", ".", 1) if abs(round(value, places)) < 1 else text


def p_text(p: float) -> str:
    return "p < .001" if p < 0.001 else "p > .999" if p > 0.999 else f"p = {decimal(p, 3)}"


def unbroken(text: str) -> str:
    """With no-break spaces inside statistics, such as p = .443 and CI [.41, .59]."""
    return re.sub(r"\S+ [=<>] (?=\S)|CI \[\S+ ", lambda match: match[0].replace(" ", "\xa0"), text)


def estimate_text(estimate: Estimate, unit: str = "session") -> str:
    interval = estimate.interval
    between = f"95% CI [{decimal(interval[0])}, {decimal(interval[1])}], " if interval else ""
    return f"{decimal(estimate.mean)}, {between}n = {count_text(estimate.n, unit)}"


def test_text(test: Test) -> str:
    if test.p is None:
        return ""
    if test.t is None:
        return f"sign-flip test, {p_text(test.p)}"
    text = f"t({test.df}) = {round(test.t, 2) + 0:.2f}, {p_text(test.p)}".replace("-", "−")
    if test.verdict == "equivalent" and test.p_equivalent is not None:
        text += f"; within ±{decimal(stats.MARGIN)}, {p_text(test.p_equivalent)}"
    return text


def cell_name(cell: Cell) -> str:
    return f"{cell.subject}, {cell.title}" if cell.title else cell.subject


def estimate_columns(estimate: Estimate) -> dict[str, Any]:
    low_high = estimate.interval and "[{}, {}]".format(*map(decimal, estimate.interval))
    return {"Mean": estimate.mean, "SD": estimate.sd, "95% CI": low_high, "n": estimate.n}


def against_chance(cell: Cell, what: str, scores: Scores) -> str:
    if scores.empty:
        return f"{cell_name(cell)}: there are no answered trials yet to give {what}."
    estimate, test = stats.estimate(scores), stats.compare_with(scores, cell.chance)
    opening = f"{cell_name(cell)}: {what} was {estimate_text(estimate)}"
    if estimate.n == 1:
        why = "the sessions were copies, and one" if cell.copies else "one session"
        return f"{opening}; {why} allows no test."
    if test.p is None:
        return (
            f"{opening}: exactly at chance in every "
            f"session{', which a side bias also produces' * what.startswith('accuracy')}."
        )
    return f"{opening}: {VERDICTS[test.verdict]}, {test_text(test)}."


def against_zero(what: str, differences: Scores, margin: float | None = None) -> str:
    estimate = stats.estimate(differences, proportions=False)
    test = stats.compare_with(differences, 0, margin)
    verdict = (
        VERDICTS[test.verdict].replace("chance", "zero")
        if margin or test.verdict != "inconclusive"
        else "not reliably different from zero"
    )
    ending = (
        f": {verdict}, {test_text(test)}"
        if test.p is not None
        else ", in every session" * (estimate.n > 1)
    )
    return f"{what} was {estimate_text(estimate)}{ending}."


def accuracy_sentence(cell: Cell) -> str:
    measure = cell.measure
    if measure.unit == "task":
        return _solved_sentence(cell, measure)
    parts = [against_chance(cell, f"accuracy {measure.when}", cell.scores(measure))]
    if len(first := cell.scores(measure, repeat=1)) and cell.trials["repeat"].max() > 1:
        parts.append(f"On each pair's first showing it was {estimate_text(stats.estimate(first))}.")
    for one, other in cell.kind.contrasts:
        if len(differences := (cell.scores(one) - cell.scores(other)).dropna()):
            parts.append(
                against_zero(f"{one.title} minus {other.phrase}", differences, stats.MARGIN)
            )
    return " ".join(parts)


def _slope(cell: Cell, pairs: Measure) -> str:
    table = pd.DataFrame(cell.split("distance", pairs.where)).dropna()
    if table.shape[1] < 2 or table.empty:
        return f"a distance effect needs {pairs.phrase} at two or more distances."
    slopes = np.polyfit(table.columns.to_numpy(float), table.to_numpy().T, 1)[0].round(12)
    return against_zero(
        f"{pairs.when}, the gain in accuracy for each step of distance", pd.Series(slopes)
    )


def slope_sentence(cell: Cell) -> str:
    return f"{cell_name(cell)}: {_slope(cell, INNER_PAIRS)}"


def both_slopes_sentence(cell: Cell) -> str:
    return (
        f"{cell_name(cell)}: {_slope(cell, ALL_PAIRS)} Without the end items, "
        f"{_slope(cell, INNER_PAIRS)}"
    )


def side_sentence(cell: Cell) -> str:
    if not cell.sides_known:
        return f"{cell_name(cell)}: the file did not say which side each item was on."
    return against_chance(
        cell,
        "the share of choices of the first option",
        cell.by_session(cell.trials["chose_first"]),
    )


def _solved_sentence(cell: Cell, measure: Measure) -> str:
    scores = cell.scores(measure)
    passes = cell.trials["session"].nunique()
    text = f"{cell_name(cell)}: solved {scores.sum():.4g} of {count_text(len(scores), 'task')}"
    if passes > 1:
        text += f" on average over {passes} sessions"
    if interval := stats.estimate(scores).interval:
        text += f", 95% CI [{interval[0]:.0%}, {interval[1]:.0%}]"
    missing = cell.run.plan[cell.condition].tasks - len(scores)
    return f"{text}; {missing:,} not run." if missing > 0 else f"{text}."


def cautions(cell: Cell) -> list[str]:
    """Limits of the apparatus that a reader of the accuracy should know."""
    found, table = [], cell.trials
    counts = table["status"].value_counts()
    others = {STATUSES[str(s)].lower(): int(n) for s, n in counts.items() if s != "answered" and n}
    if others:
        kinds = ", ".join(f"{count:,} {status}" for status, count in others.items())
        text = f"{sum(others.values()):,} of {len(table):,} trials gave no answer ({kinds})"
        if cell.run.design.kind.measures[0].unit == "task":
            found.append(f"{text}, and count as not solved.")
        else:
            low = table["correct"].sum() / len(table)
            high = low + sum(others.values()) / len(table)
            found.append(
                f"{text}, and are left out. Counting them as wrong or as right puts accuracy over "
                f"all trials between {decimal(low)} and {decimal(high)}."
            )
    if cell.measure.unit == "task" and (at_limit := table["stop_reason"].eq("length").sum()):
        found.append(
            f"{at_limit:,} of {count_text(len(table), 'reply', 'replies')} reached the length limit, so a "
            "grid read from one may not be its final answer."
        )
    shares = table["option_share"].dropna()
    if len(shares) and shares.median() < LOW_SHARE:
        share = f"{shares.median():.0%}" if shares.median() >= 0.01 else "under 1%"
        found.append(
            f"The options held little of the model's probability (median {share}), so it would "
            "usually have written something else. Try a start for the answer, or free replies."
        )
    return found


def _side_warning(cell: Cell) -> list[str]:
    first = cell.trials["chose_first"].dropna()
    share = max(first.mean(), 1 - first.mean())
    if len(first) < 20 or share < ONE_SIDED or not cell.sides_known or cell.chance != CHANCE:
        return []
    side = "first" if first.mean() > 0.5 else "second"
    return [f"It chose the {side} option on {share:.0%} of trials: a side bias."]


def main_sentence(cell: Cell) -> str:
    return " ".join([accuracy_sentence(cell), *_side_warning(cell), *cautions(cell)])


def replies_sentence(cell: Cell) -> str:
    return f"{cell_name(cell)}: {' '.join(cautions(cell)) or 'Every trial was answered.'}"
