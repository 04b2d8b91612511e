"""Comparisons between subjects, and between conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.cells import NO_SCORES, Cell, Scores
from puzzlebox.core.analysis.wording import (
    cell_name,
    decimal,
    test_text,
)
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.measures import Measure
from puzzlebox.models.base.units import count_text

ALL_PAIRINGS = 6  # with more conditions than this, each is compared with the first only


@dataclass(frozen=True)
class Comparison:
    first: Cell
    second: Cell
    measure: Measure
    difference: stats.Estimate
    paired: bool
    test: stats.Test  # with Holm's correction

    @property
    def is_tested(self) -> bool:
        """Sessions that never differ need no test."""
        if self.test is stats.WITHHELD:
            return False
        return self.difference.n > 1 and (self.test.p is not None or not self.difference.mean)


def _comparable(one: Cell, other: Cell) -> bool:
    if one.run == other.run:
        return len(one.run.plan) <= ALL_PAIRINGS or one.condition == next(iter(one.run.plan))
    if one.run.design.paradigm != other.run.design.paradigm or one.condition != other.condition:
        return False
    is_the_same_task = one.run.experiment == other.run.experiment or one.settings == other.settings
    return is_the_same_task or one.description.rule is not TaskRule.OWN


def scores_on(cell: Cell, measure: Measure) -> Scores:
    """On its own version of another cell's measure, if it has one."""
    for own in cell.description.measures:
        if (own.name, own.variable, own.steps, own.unit) == (
            measure.name,
            measure.variable,
            measure.steps,
            measure.unit,
        ):
            return cell.scores(own)
    return NO_SCORES


def compare(cells: Sequence[Cell]) -> list[Comparison]:
    """Conditions within each run, and runs within each condition."""
    found: list[Comparison] = []
    main_scores = {cell: cell.scores(cell.measure) for cell in cells}
    for one, other in (pair for pair in combinations(cells, 2) if _comparable(*pair)):
        measure = one.measure
        a = main_scores[one]
        b = main_scores[other] if other.measure == measure else scores_on(other, measure)
        same_sessions = (
            one.run.can_go_on
            and other.run.can_go_on
            and one.run.design.seed == other.run.design.seed
        )
        differences = (a - b).dropna()
        paired = same_sessions
        if measure.over_items:  # built conditions may each have a table of their own
            paired = not (differences.empty and one.description.rule is TaskRule.OWN)
        if min(len(a), len(b)) == 0 or (paired and differences.empty):
            continue
        if not paired:
            estimate = stats.Estimate(a.mean() - b.mean(), len(a) + len(b), None)
            test = stats.compare_groups(a, b)
        else:
            estimate = stats.estimate(differences, proportions=False)
            test = (
                stats.sign_test(differences)
                if measure.over_items and measure.is_proportion
                else stats.compare_with(differences, 0, None)
            )
        if one.is_withheld(measure) or other.is_withheld(measure):
            test = stats.WITHHELD
        found.append(Comparison(one, other, measure, estimate, paired, test))
    tested = {n: one.test.p for n, one in enumerate(found) if one.test.p is not None}
    for n, p in zip(tested, stats.holm(list(tested.values())), strict=True):
        verdict = found[n].test.verdict if p < stats.ALPHA else "inconclusive"
        found[n] = replace(found[n], test=replace(found[n].test, p=p, verdict=verdict))
    return found


def outcome_of_test(one: Comparison) -> str:
    if one.test is stats.WITHHELD:
        return "withheld"
    if not one.is_tested:
        return "no test is possible"
    if one.test.p is None:
        return "the same in every session"
    text = test_text(one.test)
    if one.measure.over_items:
        text = text.replace("sign-flip", "sign")
    return text if one.paired else f"Welch's {text}"


def comparison_sentences(cells: Sequence[Cell]) -> list[str]:
    found = compare(cells)
    sentences = [
        f"{cell_name(one.first)} scored {decimal(abs(one.difference.mean))} {one.test.verdict} "
        f"{cell_name(one.second)} {one.measure.when}, {outcome_of_test(one)}."
        for one in found
        if one.test.verdict in ("above", "below")
    ]
    withheld = sum(one.test is stats.WITHHELD for one in found)
    untested = sum(not one.is_tested for one in found) - withheld
    if rest := len(found) - len(sentences) - untested - withheld:
        sentences.append(
            f"{count_text(rest, 'comparison')} showed no reliable difference, which does not show "
            "that there is none."
        )
    if untested:
        sentences.append(f"{count_text(untested, 'comparison')} could not be tested.")
    if withheld:
        sentences.append(
            f"The verdict on {count_text(withheld, 'comparison')} is withheld, because the options "
            "held little of a model's probability."
        )
    return sentences
