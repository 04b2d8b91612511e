"""Every measure of a condition, with its test against the baseline."""

from dataclasses import dataclass, replace

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.sample import Sample
from puzzlebox.core.trials.measures import Measure


@dataclass(frozen=True)
class Summary:
    measure: Measure
    estimate: stats.Estimate
    test: stats.Test | None  # None where there is no baseline. Its verdict follows `p_holm`
    p_holm: float | None = None


def baseline_test(cell: Cell, measure: Measure, sample: Sample) -> stats.Test | None:
    """Equivalence needs a margin, and only proportions have an agreed one."""
    baseline = cell.baseline(measure, sample)
    if baseline is None:
        return None
    if cell.is_withheld(measure):
        return stats.WITHHELD
    test = stats.compare_with(sample, baseline, stats.MARGIN if measure.is_proportion else None)
    bounds = cell.bounds(measure)
    return stats.WITHHELD if bounds and could_overturn(bounds, test, baseline) else test


def could_overturn(bounds: tuple[float, float], test: stats.Test, baseline: float) -> bool:
    """Whether the trials without an answer leave room for a mean that contradicts the verdict."""
    low, high = bounds
    if test.verdict == "equivalent":
        return max(baseline - low, high - baseline) > stats.MARGIN
    return test.verdict in ("above", "below") and low <= baseline <= high


def summarise(cell: Cell) -> list[Summary]:
    """The first is the main test, and the others have Holm's correction."""
    found = [
        Summary(measure, stats.estimate(sample), baseline_test(cell, measure, sample))
        for measure in cell.description.measures
        if len(sample := cell.sample(measure))
    ]
    further = {n: one.test for n, one in enumerate(found) if n and one.test}
    for (n, test), held in zip(further.items(), stats.with_holm([*further.values()]), strict=True):
        found[n] = replace(found[n], test=replace(test, verdict=held.verdict), p_holm=held.p)
    return found
