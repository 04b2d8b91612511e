"""Every measure of a condition, with its test against the baseline."""

from dataclasses import dataclass, replace

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.cells import Cell, Scores
from puzzlebox.core.trials.measures import Measure


@dataclass(frozen=True)
class Summary:
    measure: Measure
    estimate: stats.Estimate
    test: stats.Test | None  # None where there is no baseline. Its verdict follows `p_holm`
    p_holm: float | None = None


def baseline_test(cell: Cell, measure: Measure, scores: Scores) -> stats.Test | None:
    """Equivalence needs a margin, and only proportions have an agreed one."""
    baseline = cell.baseline(measure)
    if baseline is None:
        return None
    if cell.is_withheld(measure):
        return stats.WITHHELD
    return stats.compare_with(scores, baseline, stats.MARGIN if measure.is_proportion else None)


def summarise(cell: Cell) -> list[Summary]:
    """The first is the main test, and the others have Holm's correction."""
    found = [
        Summary(
            measure,
            stats.estimate(scores, measure.is_proportion),
            baseline_test(cell, measure, scores),
        )
        for measure in cell.description.measures
        if len(scores := cell.scores(measure))
    ]
    further = {
        n: (one.test, one.test.p)
        for n, one in enumerate(found)
        if n and one.test and one.test.p is not None
    }
    corrected = stats.holm([p for _, p in further.values()])
    for (n, (test, _)), p in zip(further.items(), corrected, strict=True):
        if p >= stats.ALPHA and test.verdict in ("above", "below"):
            test = replace(test, verdict="inconclusive")
        found[n] = replace(found[n], test=test, p_holm=p)
    return found
