"""A run under the five principles of Rane et al."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

import pandas as pd

from puzzlebox.core.analysis.audit.claims import claim, named
from puzzlebox.core.analysis.audit.verdicts import VERDICT_NAMES, audit
from puzzlebox.core.analysis.comparisons import compare
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.wording import (
    cautions,
    decimal,
)
from puzzlebox.core.paradigms.arc.failures import FAILURES
from puzzlebox.models.base.units import count_text


def _robustness(group: Sequence[Cell]) -> str:
    if len(group) == 1:
        return (
            "Only one condition was run, so robustness to other stimuli and wordings is untested."
        )
    means = {cell.condition: s.mean() for cell in group if len(s := cell.scores(cell.measure))}
    if not means:
        return "No condition has answered trials yet."
    low, high = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    if means[low] == means[high]:
        return f"The main score was {decimal(means[low])} in every condition."
    differing = sum(one.test.verdict != "inconclusive" for one in compare(group))
    return (
        f"Over {len(group)} conditions the main score ran from {decimal(means[low])} ({low}) to "
        f"{decimal(means[high])} ({high}); {count_text(differing, 'pair')} of conditions differed reliably."
    )


def _failure_types(cell: Cell) -> str:
    if "failure" in cell.trials:
        counts = cell.trials["failure"].value_counts()
        kinds = (f"{FAILURES[str(kind)].lower()} {n:,}" for kind, n in counts.items() if n)
        return f"Of {count_text(len(cell.trials), 'attempt')}: {', '.join(kinds)}."
    scores = [
        f"{1 - s.mean():.0%} {m.when}" for m in cell.kind.measures if len(s := cell.scores(m))
    ]
    first = cell.trials["chose_first"].mean()
    side = (
        f"; the first option was chosen on {first:.0%} of trials"
        if cell.sides_known and pd.notna(first)
        else ""
    )
    return f"Errors were {', '.join(scores)}{side}." if scores else "No trial was answered."


def findings(group: Sequence[Cell]) -> dict[str, list[str]]:
    """One run under Rane et al.'s five principles."""
    run = group[0].run

    def each(describe: Callable[[Cell], str]) -> list[str]:
        said = defaultdict(list)
        for cell in group:
            said[describe(cell)].append(cell.condition)
        if len(said) == 1:
            return ["In each condition: " * (len(group) > 1) + text for text in said]
        return [f"{'; '.join(conditions)}: {text}" for text, conditions in said.items()]

    def ruled_out(cell: Cell) -> str:
        counts = Counter(found.verdict for found in audit(cell))
        left = [
            f" {VERDICT_NAMES[v]}: {named(cell, v)}."
            for v in ("consistent", "cannot_tell")
            if counts[v]
        ]
        return f"{counts['ruled_out']} of {counts.total()} shortcuts were ruled out.{''.join(left)}"

    varied = [run.design.kind.settings.title_of(name).lower() for name in run.design.factors]
    controls = (
        "Controls run: "
        f"{', '.join(control.name for control in run.design.controls) or 'none added'}."
    )
    return {
        "1. Controls": [
            controls + f" Crossed: {', '.join(varied)}." * bool(varied),
            *(each(ruled_out) if run.design.kind.shortcuts else ()),
        ],
        "2. Robustness": [_robustness(group)],
        "3. Failure types": each(_failure_types),
        "4. What may be claimed": each(claim),
        "5. Limits of the apparatus": each(
            lambda cell: " ".join(cautions(cell)) or "Every trial was answered."
        ),
    }


def by_run(cells: Sequence[Cell]) -> list[list[Cell]]:
    return [list(group) for _, group in groupby(cells, lambda cell: cell.run.id)]
