"""Results as sentences."""

from typing import Any

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.apa import decimal, estimate_text, test_text
from puzzlebox.core.analysis.caveats import cautions, first_option_measures, side_warnings
from puzzlebox.core.analysis.cells import FIRST_OPTION, Cell, Doubt
from puzzlebox.core.analysis.sample import Sample, difference
from puzzlebox.core.analysis.stats import Estimate, Test
from puzzlebox.core.analysis.summary import baseline_test
from puzzlebox.core.trials.columns import REPEAT
from puzzlebox.core.trials.measures import CHANCE, Measure
from puzzlebox.models.base.units import count_text, share_text

VERDICTS = {
    "above": "above {}",
    "below": "below {}",
    "equivalent": "equivalent to {}",
    "inconclusive": "neither different from {} nor equivalent to it",
}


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


def main_sentence(cell: Cell) -> str:
    return " ".join([measure_sentence(cell), *side_warnings(cell), *cautions(cell)])


def replies_sentence(cell: Cell) -> str:
    found = cautions(cell)
    if cell.is_withheld(cell.measure):
        found.append(withheld_sentence(cell, cell.measure))
    return f"{cell_name(cell)}: {' '.join(found) or 'Every trial was answered.'}"
