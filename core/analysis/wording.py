"""Results as sentences, with statistics in APA style."""

import re
from typing import Any

import numpy as np
import pandas as pd

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.cells import FIRST_OPTION, Cell, Scores, passing
from puzzlebox.core.analysis.stats import Estimate, Test
from puzzlebox.core.analysis.summary import baseline_test
from puzzlebox.core.paradigms.series import ALL_PAIRS, INNER_PAIRS
from puzzlebox.core.project.packed import CHANCE_LEVEL, FORMAT
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.trials.columns import REPEAT, STATUS
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.measures import CHANCE, Measure
from puzzlebox.core.trials.outcome import Status
from puzzlebox.models.base.units import count_text, share_text

ONE_SIDED = 0.85
VERDICTS = {
    "above": "above {}",
    "below": "below {}",
    "equivalent": "equivalent to {}",
    "inconclusive": "neither different from {} nor equivalent to it",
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


def against_baseline(cell: Cell, measure: Measure, scores: Scores, what: str = "") -> str:
    """`what` names the scores, if they are not the measure's own."""
    what = what or measure.quantity
    if scores.empty:
        return f"{cell_name(cell)}: there are no answered trials yet to give {what}."
    estimate = stats.estimate(scores, measure.is_proportion)
    opening = f"{cell_name(cell)}: {what} was {estimate_text(estimate, measure.unit_name)}"
    test = baseline_test(cell, measure, scores)
    if cell.is_withheld(measure):
        return f"{opening}. {withheld_sentence(cell, measure)}"
    if test is None:
        return f"{opening}."
    if estimate.n == 1:
        were_copies = cell.copies and not measure.over_items
        why = "the sessions were copies, and one" if were_copies else f"one {measure.unit_name}"
        return f"{opening}; {why} allows no test."
    baseline = "chance" if measure.baseline == CHANCE else f"{measure.baseline:g}"
    if test.p is None:
        also = ", which a side bias also produces" if measure.is_accuracy else ""
        return f"{opening}: exactly at {baseline} in every {measure.unit_name}{also}."
    return f"{opening}: {_verdict(test, baseline, measure.is_proportion)}, {test_text(test)}."


def withheld_sentence(cell: Cell, measure: Measure) -> str:
    text = (
        "The verdict is withheld: the options held little of the model's probability (median "
        f"{share_text(cell.option_share(measure) or 0)}), so it would usually have written something "
        "else."
    )
    how = cell.responding
    if how.practice or how.answer_prefix.strip():
        return text
    return f"{text} Practice turns or a start for the answer may raise that share."


def _verdict(test: Test, baseline: str, has_margin: bool) -> str:
    if test.verdict == "inconclusive" and not has_margin:
        return f"not reliably different from {baseline}"
    return VERDICTS[test.verdict].format(baseline)


def against_zero(
    what: str,
    differences: Scores,
    withheld: bool,
    margin: float | None = None,
    unit: str = "session",
) -> str:
    estimate = stats.estimate(differences, proportions=False)
    if withheld:
        return f"{what} was {estimate_text(estimate, unit)}; the verdict is withheld."
    test = stats.compare_with(differences, 0, margin)
    if test.p is not None:
        ending = f": {_verdict(test, 'zero', margin is not None)}, {test_text(test)}"
    else:
        ending = f", in every {unit}" if estimate.n > 1 else ""
    return f"{what} was {estimate_text(estimate, unit)}{ending}."


def measure_sentence(cell: Cell) -> str:
    measure = cell.measure
    if measure.over_items and measure.is_accuracy and measure.baseline is None:
        return _solved_sentence(cell, measure)
    parts = [against_baseline(cell, measure, cell.scores(measure))]
    first = cell.scores(measure.narrowed(**{REPEAT.name: 1}))
    if cell.variables[REPEAT.name] == REPEAT and len(first) and cell.trials[REPEAT.name].max() > 1:
        parts.append(f"On each pair's first showing it was {estimate_text(stats.estimate(first))}.")
    for one, other in cell.description.contrasts:
        if len(differences := (cell.scores(one) - cell.scores(other)).dropna()):
            margin = stats.MARGIN if one.is_proportion else None
            withheld = cell.is_withheld(one) or cell.is_withheld(other)
            what = f"{one.title} minus {other.phrase}"
            parts.append(against_zero(what, differences, withheld, margin, one.unit_name))
    return " ".join(parts)


def _slope(cell: Cell, pairs: Measure) -> str:
    table = pd.DataFrame(cell.split("distance", pairs)).dropna()
    if table.shape[1] < 2 or table.empty:
        return f"a distance effect needs {pairs.phrase} at two or more distances."
    slopes = np.polyfit(table.columns.to_numpy(float), table.to_numpy().T, 1)[0].round(12)
    return against_zero(
        f"{pairs.when}, the gain in accuracy for each step of distance",
        pd.Series(slopes),
        cell.is_withheld(pairs),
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
    return against_baseline(cell, FIRST_OPTION, cell.scores(FIRST_OPTION))


def _solved_sentence(cell: Cell, measure: Measure) -> str:
    scores = cell.scores(measure)
    passes = cell.trials["session"].nunique()
    text = f"{cell_name(cell)}: solved {scores.sum():.4g} of {count_text(len(scores), measure.unit_name)}"
    if passes > 1:
        text += f" on average over {passes} sessions"
    if interval := stats.estimate(scores).interval:
        text += f", 95% CI [{interval[0]:.0%}, {interval[1]:.0%}]"
    missing = cell.run.plan[cell.condition].items - len(scores)
    return f"{text}; {missing:,} not run." if missing > 0 else f"{text}."


def _unanswered(cell: Cell) -> list[str]:
    table = cell.trials
    counts = table["status"].value_counts()
    missing = {
        Status(str(status)): int(n)
        for status, n in counts.items()
        if n and status != Status.ANSWERED
    }
    if not missing:
        return []
    kinds = ", ".join(f"{count:,} {status.label.lower()}" for status, count in missing.items())
    text = f"{sum(missing.values()):,} of {len(table):,} trials gave no answer ({kinds})"
    measure = cell.measure
    if measure.variable == STATUS:
        return [f"{text}."]
    if measure.unanswered is not None:
        counted = (
            "not solved"
            if measure.is_accuracy and not measure.unanswered
            else f"{measure.unanswered:g}"
        )
        return [f"{text}, and count as {counted}."]
    has_no_right_answer = table["status"].eq(Status.ANSWERED) & table["correct"].isna()
    if not measure.is_accuracy or has_no_right_answer.any():
        return [f"{text}, and are left out."]
    low = table["correct"].sum() / len(table)
    high = low + sum(missing.values()) / len(table)
    return [
        f"{text}, and are left out. Counting them as wrong or as right puts accuracy over "
        f"all trials between {decimal(low)} and {decimal(high)}."
    ]


def cautions(cell: Cell) -> list[str]:
    """Limits of the apparatus that a reader of the result should know."""
    table = cell.trials
    found = _unanswered(cell)
    sessions = table["session"].nunique()
    if not cell.measure.over_items and 0 < len(cell.copies) < sessions - 1:
        found.append(
            f"{len(cell.copies):,} of {sessions:,} sessions only repeated another's prompts and "
            "replies, and are left out."
        )
    reached = cell.where(cell.measure.where)["session"].nunique()
    if (
        cell.run.state is RunState.FINISHED
        and 0 < reached < sessions
        and not cell.measure.over_items
    ):
        found.append(
            f"{sessions - reached:,} of {sessions:,} sessions never reached the trials of the main "
            "measure, and are left out of it."
        )
    if at_limit := passing(table, {FORMAT: FormatKind.GRID, "stop_reason": "length"}).sum():
        found.append(
            f"{at_limit:,} of {count_text(len(table), 'reply', 'replies')} reached the length limit, so a "
            "grid read from one may not be its final answer."
        )
    return found


def _side_warning(cell: Cell) -> list[str]:
    choices = cell.where({CHANCE_LEVEL: 1 / 2, **cell.description.balanced})
    first = choices["chose_first"].dropna().astype(float)
    share = max(first.mean(), 1 - first.mean())
    if (
        cell.is_withheld(FIRST_OPTION)
        or len(first) < (10 if share == 1 else 20)
        or share < ONE_SIDED
        or not cell.sides_known
        or choices["correct"].astype(float).mean() >= ONE_SIDED  # that side was the right one
    ):
        return []
    side = "first" if first.mean() > 0.5 else "second"
    return [f"It chose the {side} option on {share:.0%} of trials: a side bias."]


def main_sentence(cell: Cell) -> str:
    return " ".join([measure_sentence(cell), *_side_warning(cell), *cautions(cell)])


def replies_sentence(cell: Cell) -> str:
    found = cautions(cell)
    if cell.is_withheld(cell.measure):
        found.append(withheld_sentence(cell, cell.measure))
    return f"{cell_name(cell)}: {' '.join(found) or 'Every trial was answered.'}"
