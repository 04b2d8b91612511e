"""How far the two raters of the reasoning agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.project import ratings
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.ratings import Rater
from puzzlebox.core.trials.recorded import Soundness
from puzzlebox.models.base.units import count_text


@dataclass(frozen=True)
class Agreement:
    rated: int  # by both
    agreed: int
    kappa: float | None  # Cohen's, with linear weights. None if a rater gave one rating throughout


def agreement(pairs: Sequence[tuple[str, str]]) -> Agreement:
    """Of (first rater's, second rater's) ratings."""
    from statsmodels.stats.inter_rater import cohens_kappa

    levels = [level.value for level in Soundness]
    counts = np.zeros((len(levels), len(levels)))
    for first, second in pairs:
        counts[levels.index(first), levels.index(second)] += 1
    kappa = None
    if min(np.count_nonzero(counts.sum(axis)) for axis in (0, 1)) > 1:
        kappa = float(cohens_kappa(counts, wt="linear", return_results=False))
    return Agreement(len(pairs), int(counts.trace()), kappa)


def agreement_sentences(cells: Sequence[Cell]) -> list[str]:
    """Over all of these attempts together, and none until both raters have rated one."""
    if not cells:
        return []
    with Project(cells[0].path) as project:
        first, second = (ratings.all_ratings(project, rater) for rater in Rater)
    both = first.keys() & second.keys()
    ids = [
        one
        for cell in cells
        for one in both.intersection(cell.trials["id"].tolist() if both else ())
    ]
    if not ids:
        return []
    found = agreement([(first[one], second[one]) for one in ids])
    text = (
        f"Two raters judged the reasoning of {count_text(found.rated, 'attempt')}, and agreed on "
        f"{found.agreed:,} ({found.agreed / found.rated:.0%})"
    )
    if found.kappa is None:
        return [f"{text}. Cohen's κ cannot be given, since a rater used only one rating."]
    return [f"{text}; Cohen's κ with linear weights was {decimal(found.kappa)}."]
