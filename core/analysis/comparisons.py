"""Comparisons between subjects, and between conditions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.apa import decimal, test_text
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.sample import NO_SAMPLE, Sample, difference
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.project.runs import Run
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
    if one.condition != other.condition:
        return False
    if one.run.design.paradigm != other.run.design.paradigm:  # choices imported beside a design
        return (
            one.run.experiment == other.run.experiment and one.run.can_go_on != other.run.can_go_on
        )
    is_the_same_task = one.run.experiment == other.run.experiment or one.settings == other.settings
    return is_the_same_task or one.description.rule is not TaskRule.OWN


def sample_on(cell: Cell, measure: Measure) -> Sample:
    """On its own version of another cell's measure, if it has one."""
    for own in cell.description.measures:
        is_alike = (own.name, own.variable, own.item) == (
            measure.name,
            measure.variable,
            measure.item,
        )
        if is_alike and (own.steps == measure.steps or own.member or measure.member):
            return cell.sample(own)
    return NO_SAMPLE


def session_family(run: Run) -> Hashable:
    """Runs for which this is equal gave the same stimuli and order in sessions of the same number."""
    return (run.experiment, run.design.paradigm, run.design.seed) if run.can_go_on else run.id


def _difference(
    one: Cell, other: Cell, a: Sample, b: Sample
) -> tuple[stats.Estimate, stats.Test, bool]:
    """With whether the samples were paired."""
    same_trials = one.run.can_go_on and one.run.fingerprint == other.run.fingerprint
    are_fellows = same_trials or session_family(one.run) == session_family(other.run)
    differences = difference(a, b) if are_fellows or a.unit != "session" else NO_SAMPLE
    if not len(differences):
        return *stats.compare_groups(a, b), False
    is_binary = a.questions and np.isin([*a.values, *b.values], (0, 1)).all()
    if a.unit != "session" and is_binary:
        return *stats.sign_test(differences), True
    return stats.estimate(differences), stats.compare_with(differences, 0, None), True


def _over_items(cell: Cell, measure: Measure) -> Sample:
    return cell.sample(replace(measure, unit=cell.description.items[0]))


def _could_be_reversed(one: Cell, other: Cell, measure: Measure, test: stats.Test) -> bool:
    """By the trials without an answer."""
    if test.verdict not in ("above", "below") or not (one.bounds(measure) or other.bounds(measure)):
        return False
    (a_low, a_high), (b_low, b_high) = (
        cell.bounds(measure) or (sample_on(cell, measure).mean,) * 2 for cell in (one, other)
    )
    return a_low <= b_high and b_low <= a_high


def compare(cells: Sequence[Cell]) -> list[Comparison]:
    """Conditions within each run, and runs within each condition."""
    found: list[Comparison] = []
    main = {cell: cell.sample(cell.measure) for cell in cells}
    withheld = {cell for cell in cells if cell.is_withheld(cell.measure)}
    for one, other in (pair for pair in combinations(cells, 2) if _comparable(*pair)):
        measure = one.measure
        a = main[one]
        b = main[other] if other.measure == measure else sample_on(other, measure)
        if not (len(a) and len(b)):
            continue
        if a.unit != b.unit:  # one of them has a single session, and so is tested over items
            a, b = _over_items(one, measure), _over_items(other, measure)
        estimate, test, paired = _difference(one, other, a, b)
        if {one, other} & withheld or _could_be_reversed(one, other, measure, test):
            test = stats.WITHHELD
        found.append(Comparison(one, other, measure, estimate, paired, test))
    tests = stats.with_holm([one.test for one in found])
    return [replace(one, test=test) for one, test in zip(found, tests, strict=True)]


def outcome_of_test(one: Comparison) -> str:
    if one.test is stats.WITHHELD:
        return "withheld"
    if not one.is_tested:
        return "no test is possible"
    return test_text(one.test) or f"the same in every {one.difference.unit}"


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
            f"The verdict on {count_text(withheld, 'comparison')} is withheld, because a subject's "
            "scores cannot be interpreted."
        )
    return sentences
