"""A run under the five principles of Rane et al."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

import pandas as pd

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.audit.claims import claim, named
from puzzlebox.core.analysis.audit.verdicts import VERDICT_NAMES, Explanation, audit
from puzzlebox.core.analysis.caveats import cautions
from puzzlebox.core.analysis.cells import Cell, passing
from puzzlebox.core.analysis.comparisons import compare, sample_on
from puzzlebox.core.analysis.variant_scores import has_variants, robustness_sentence
from puzzlebox.core.trials.outcome import Status
from puzzlebox.models.base.units import count_text


def _robustness(group: Sequence[Cell]) -> str:
    if len(group) == 1 and has_variants(group[0]):
        return "Only one condition was run, so robustness to other wordings is untested."
    if len(group) == 1:
        return (
            "Only one condition was run, so robustness to other stimuli and wordings is untested."
        )
    means = {
        cell.condition: sample.mean
        for cell in group
        if len(sample := sample_on(cell, group[0].measure))
    }
    if not means:
        return "No condition has answered trials yet."
    if len(means) == 1:
        return f"Only one condition ({next(iter(means))}) has a score on the main measure."
    low, high = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    if means[low] == means[high]:
        where = "every condition" if len(means) == len(group) else "the conditions that have one"
        return f"The main score was {decimal(means[low])} in {where}."
    verdicts = Counter(one.test.verdict for one in compare(group))
    tests = f"{count_text(verdicts['above'] + verdicts['below'], 'pair')} of conditions differed reliably"
    if verdicts["withheld"]:
        withheld = (
            f"the verdict on {count_text(verdicts['withheld'], 'pair')} of conditions is withheld"
        )
        tests = withheld if verdicts["withheld"] == verdicts.total() else f"{tests}, and {withheld}"
    return (
        f"Over {len(means)} conditions the main score ran from {decimal(means[low])} ({low}) to "
        f"{decimal(means[high])} ({high}); {tests}."
    )


def _failure_types(cell: Cell) -> str:
    if failures := cell.description.failures:
        counts = cell.trials[failures.name].value_counts()
        kinds = (
            f"{failures.level_labels[str(kind)].lower()} {n:,}" for kind, n in counts.items() if n
        )
        return f"Of {count_text(len(cell.trials), 'attempt')}: {', '.join(kinds)}."
    if not passing(cell.trials, {"status": Status.ANSWERED}).any():
        return "No trial was answered."
    errors = [
        f"{1 - scores.mean():.0%} {measure.when}"
        for measure in cell.description.measures
        if measure.is_accuracy and len(scores := cell.scores(measure))
    ]
    text = f"Errors were {', '.join(errors)}" if errors else "No measure counts errors"
    first = cell.trials["chose_first"].mean()
    if cell.sides_known and pd.notna(first):
        text += f"; the first option was chosen on {first:.0%} of trials"
    return f"{text}."


def findings(group: Sequence[Cell]) -> dict[str, list[str]]:
    """One run under Rane et al.'s five principles."""
    run = group[0].run

    def each(describe: Callable[[Cell], str]) -> list[str]:
        said = defaultdict(list)
        for cell in group:
            said[describe(cell)].append(cell.condition)
        if len(said) == 1:
            return [f"In each condition: {text}" if len(group) > 1 else text for text in said]
        return [f"{'; '.join(conditions)}: {text}" for text, conditions in said.items()]

    def ruled_out(cell: Cell) -> str:
        if cell.is_withheld(cell.measure):
            return "The verdicts on the shortcuts are withheld."
        counts = Counter(found.verdict for found in audit(cell))
        left = [
            f" {VERDICT_NAMES[v]}: {named(cell, v)}."
            for v in (Explanation.CONSISTENT, Explanation.CANNOT_TELL)
            if counts[v]
        ]
        return (
            f"{counts[Explanation.RULED_OUT]} of {counts.total()} shortcuts were ruled out."
            + "".join(left)
        )

    varied = [run.design.name_of_factor(path).lower() for path in run.design.factors]
    controls = (
        "Controls run: "
        f"{', '.join(control.name for control in run.design.controls) or 'none added'}."
    )
    if varied:
        controls += f" Crossed: {', '.join(varied)}."
    over_variants = [
        f"{cell.condition}: {robustness_sentence(cell)}"
        if len(group) > 1
        else robustness_sentence(cell)
        for cell in filter(has_variants, group)
    ]
    is_audited = any(cell.description.shortcuts for cell in group)
    return {
        "1. Controls": [controls, *(each(ruled_out) if is_audited else ())],
        "2. Robustness": [_robustness(group), *over_variants],
        "3. Failure types": each(_failure_types),
        "4. What may be claimed": each(claim),
        "5. Limits of the apparatus": each(
            lambda cell: " ".join(cautions(cell)) or "Every trial was answered."
        ),
    }


def by_run(cells: Sequence[Cell]) -> list[list[Cell]]:
    return [list(group) for _, group in groupby(cells, lambda cell: cell.run.id)]
