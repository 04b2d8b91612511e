"""Results as sentences, with statistics in APA style."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.cells import FIRST_OPTION, Cell, Doubt, passing
from puzzlebox.core.analysis.sample import Sample, difference
from puzzlebox.core.analysis.stats import Estimate, Test
from puzzlebox.core.analysis.summary import baseline_test
from puzzlebox.core.project.packed import CHANCE_LEVEL, FORMAT
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.trials.columns import REPEAT, STATUS
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.measures import CHANCE, Measure
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.trial import Phase
from puzzlebox.models.base.units import count_text, share_text, some_text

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


def p_text(p: float, adjusted: bool = False) -> str:
    if p < 0.001:
        text = "p < .001"
    elif p > 0.999:
        text = "p > .999"
    else:
        text = f"p = {decimal(p, 3)}"
    return f"Holm-adjusted {text}" if adjusted else text


def bare_p(p: float) -> str:
    """For a column that is headed p."""
    return p_text(p).removeprefix("p ").removeprefix("= ")


def signed(value: float, places: int = 2) -> str:
    """With its leading zero, for what can exceed 1."""
    return f"{round(value, places) + 0:,.{places}f}".replace("-", "−")


def unbroken(text: str) -> str:
    """With no-break spaces inside statistics, such as p = .443 and CI [.41, .59]."""
    return re.sub(r"\S+ [=<>] (?=\S)|CI \[\S+ ", lambda match: match[0].replace(" ", "\xa0"), text)


def estimate_text(estimate: Estimate) -> str:
    interval = estimate.interval
    between = f"95% CI [{decimal(interval[0])}, {decimal(interval[1])}], " if interval else ""
    return f"{decimal(estimate.mean)}, {between}n = {count_text(estimate.n, estimate.unit)}"


def test_text(test: Test) -> str:
    if test.p is None:
        return ""
    name = f"{test.method} test"
    if test.t is not None and test.method in ("t", "Welch's t"):
        name = f"{test.method}({test.df}) = {signed(test.t)}"
    text = f"{name}, {p_text(test.p, test.adjusted)}"
    if test.verdict == "equivalent" and test.p_equivalent is not None:
        text += f"; within ±{decimal(stats.MARGIN)}, {p_text(test.p_equivalent)}"
    return text


def cell_name(cell: Cell) -> str:
    return f"{cell.subject}, {cell.title}" if cell.title else cell.subject


def estimate_columns(estimate: Estimate) -> dict[str, Any]:
    low_high = estimate.interval and "[{}, {}]".format(*map(decimal, estimate.interval))
    return {"Mean": estimate.mean, "SD": estimate.sd, "95% CI": low_high, "n": estimate.n}


def against_baseline(cell: Cell, measure: Measure, sample: Sample, what: str = "") -> str:
    """`what` names the scores, if they are not the measure's own."""
    what = what or measure.quantity
    if not len(sample):
        return f"{cell_name(cell)}: there are no answered trials yet to give {what}."
    opening = f"{cell_name(cell)}: {what} was {estimate_text(stats.estimate(sample))}"
    test = baseline_test(cell, measure, sample)
    if test is stats.WITHHELD or cell.is_withheld(measure):
        return f"{opening}. {withheld_sentence(cell, measure)}"
    if test is None:
        return f"{opening}."
    if len(sample) == 1:
        were_copies = cell.copies and not measure.over_items
        why = "the sessions were copies, and one" if were_copies else f"one {sample.unit}"
        return f"{opening}; {why} allows no test."
    baseline = "chance" if measure.baseline == CHANCE else f"{measure.baseline:g}"
    if test.p is None:
        also = ", which a side bias also produces" if measure.is_accuracy else ""
        return f"{opening}: exactly at {baseline} in every {sample.unit}{also}."
    verdict = _verdict(test, baseline, measure.is_proportion)
    return f"{opening}: {verdict}, {test_text(test)}.{_scope(sample)}"


def _scope(sample: Sample) -> str:
    if sample.few_items:
        items = count_text(sample.few_items, "item")
        return f" Every session asked about the same {items}, so that may not hold for others."
    if sample.crossed and sample.unit == "session":
        return " Items recur between sessions, so the test is over items too."
    return ""


def withheld_sentence(cell: Cell, measure: Measure) -> str:
    doubt = cell.doubt(measure)
    if doubt is not Doubt.LOW_SHARE:
        return (
            f"The verdict is withheld: {doubt or 'the trials without an answer could overturn it'}."
        )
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
    what: str, differences: Sample, withheld: bool, margin: float | None = None
) -> str:
    opening = f"{what} was {estimate_text(stats.estimate(differences))}"
    if withheld:
        return f"{opening}; the verdict is withheld."
    test = stats.compare_with(differences, 0, margin)
    if test.p is not None:
        return f"{opening}: {_verdict(test, 'zero', margin is not None)}, {test_text(test)}."
    return f"{opening}, in every {differences.unit}." if len(differences) > 1 else f"{opening}."


def measure_sentence(cell: Cell) -> str:
    measure = cell.measure
    if measure.over_items and measure.is_accuracy and measure.baseline is None:
        return _solved_sentence(cell, measure)
    parts = [against_baseline(cell, measure, cell.sample(measure))]
    first = cell.sample(measure.narrowed(**{REPEAT.name: 1}))
    if cell.variables[REPEAT.name] == REPEAT and len(first) and cell.trials[REPEAT.name].max() > 1:
        parts.append(f"On each pair's first showing it was {estimate_text(stats.estimate(first))}.")
    return " ".join([*parts, *contrast_sentences(cell)])


def contrast_sentences(cell: Cell) -> list[str]:
    """Of the differences between measures that the design asks for."""
    sentences = []
    for one, other in cell.description.contrasts:
        if len(differences := difference(cell.sample(one), cell.sample(other))):
            margin = stats.MARGIN if one.is_proportion else None
            withheld = cell.is_withheld(one) or cell.is_withheld(other)
            what = f"{one.title} minus {other.phrase}"
            sentences.append(against_zero(what, differences, withheld, margin))
    return sentences


def side_sentence(cell: Cell) -> str:
    if not cell.sides_known:
        return f"{cell_name(cell)}: the file did not say which side each item was on."
    measures = first_option_measures([cell]).values() or [FIRST_OPTION]
    return " ".join(against_baseline(cell, one, cell.sample(one)) for one in measures)


def first_option_measures(cells: Sequence[Cell]) -> dict[int, Measure]:
    """One for each number of options, since chance differs between them."""
    chances = {
        float(chance)
        for cell in cells
        for chance in cell.trials[CHANCE_LEVEL][passing(cell.trials, FIRST_OPTION.where)].unique()
        if chance < 1
    }
    return {
        round(1 / chance): replace(
            FIRST_OPTION.narrowed(**{CHANCE_LEVEL: chance}),
            title=FIRST_OPTION.title + (f" among {round(1 / chance)}" if len(chances) > 1 else ""),
        )
        for chance in sorted(chances, reverse=True)
    }


def _solved_sentence(cell: Cell, measure: Measure) -> str:
    sample = cell.sample(measure)
    scores = sample.scores
    passes = cell.trials["session"].nunique()
    text = f"{cell_name(cell)}: solved {scores.sum():.4g} of {count_text(len(scores), measure.unit_name)}"
    if passes > 1:
        text += f" on average over {passes} sessions"
    if interval := stats.estimate(sample).interval:
        text += f", 95% CI [{interval[0]:.0%}, {interval[1]:.0%}]"
    if missing := cell.items_not_run(measure):
        text += f"; {missing:,} not run"
    return f"{text}. {measure.definition}".strip()


def _unscored(cell: Cell) -> list[str]:
    found = []
    thoughts = cell.unscored[passing(cell.unscored, {"phase": Phase.THOUGHT})]
    if lost := len(thoughts) - passing(thoughts, {"status": Status.ANSWERED}).sum():
        found.append(
            f"{lost:,} of the {len(thoughts):,} steps in its trees of thoughts gave no rule or no "
            "rating that could be read, and so did not guide the answer."
        )
    if examples := passing(cell.unscored, {"phase": Phase.EXAMPLE}).sum():
        replies = count_text(
            examples, "reply to a worked example is", "replies to worked examples are"
        )
        found.append(f"{replies} not counted.")
    return found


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
    own, counted_trials = cell.unanswered(measure)
    if not own:
        return [f"{text}, and are left out. None was among those of the main measure."]
    text += (
        f", and are left out. They include {own:,} of the {counted_trials:,} of the main measure"
    )
    if bounds := cell.bounds(measure):
        text += ", which could lie between {} and {} had they been answered".format(
            *map(decimal, bounds)
        )
    return [f"{text}."]


def cautions(cell: Cell) -> list[str]:
    """Limits of the apparatus that a reader of the result should know."""
    table = cell.trials
    found = _unanswered(cell) + _unscored(cell)
    sessions = table["session"].nunique()
    if not cell.measure.over_items and 0 < len(cell.copies) < sessions - 1:
        found.append(
            f"{len(cell.copies):,} of {sessions:,} sessions only repeated another's prompts and "
            "replies, and are left out."
        )
    if not cell.measure.over_items and 0 < len(cell.unfinished) < sessions:
        found.append(
            f"{len(cell.unfinished):,} of {sessions:,} sessions were not finished, and are left out."
        )
    if cell.half_done:
        found.append(
            "Tasks whose attempts are not all in are left out, with "
            f"{count_text(cell.half_done, 'saved trial')}."
        )
    reached = len({*cell.where(cell.measure.where)["session"].unique().tolist(), *cell.unfinished})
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


def side_warnings(cell: Cell) -> list[str]:
    if cell.is_withheld(FIRST_OPTION) or not cell.sides_known:
        return []
    found = []
    measures = first_option_measures([cell])
    for options, measure in measures.items():
        choices = cell.where({**measure.where, **cell.description.balanced})
        first = choices["chose_first"].dropna().astype(float)
        share = max(first.mean(), 1 - first.mean()) if options == 2 else first.mean()
        if (
            len(first) < (10 if share == 1 else 20)
            or share < ONE_SIDED
            or choices["correct"].astype(float).mean() >= ONE_SIDED  # that side was the right one
        ):
            continue
        side = "first" if first.mean() > 0.5 else "second"
        among = f" with {options} options" if len(measures) > 1 else ""
        found.append(f"It chose the {side} option on {share:.0%} of trials{among}: a side bias.")
    return found


def main_sentence(cell: Cell) -> str:
    return " ".join([measure_sentence(cell), *side_warnings(cell), *cautions(cell)])


def replies_sentence(cell: Cell) -> str:
    found = cautions(cell)
    if cell.is_withheld(cell.measure):
        found.append(withheld_sentence(cell, cell.measure))
    return f"{cell_name(cell)}: {' '.join(found) or 'Every trial was answered.'}"


def doubt_sentences(measured: Iterable[tuple[Cell, Measure]]) -> list[str]:
    """Whose verdicts are withheld, and why."""
    subjects: dict[Doubt, dict[str, None]] = defaultdict(dict)
    for cell, measure in measured:
        if doubt := cell.doubt(measure):
            subjects[doubt][cell.subject] = None
    return [
        f"{doubt[0].upper()}{doubt[1:]}, so verdicts are withheld, in at least one condition of: "
        f"{some_text(list(names), 8, '; ')}."
        for doubt, names in subjects.items()
    ]


def cell_text(value: object) -> str:
    """As a table shows it, on screen and in print."""
    if value is None:
        return ""
    return decimal(value) if isinstance(value, float) else str(value)
