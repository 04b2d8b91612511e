"""Results as tables: every measure, and comparisons between subjects and conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.wording import (
    cell_name,
    decimal,
    estimate_columns,
    p_text,
    test_text,
)
from puzzlebox.core.figures import chart as c
from puzzlebox.core.paradigms.base import Measure
from puzzlebox.models.units import count_text

ALL_PAIRINGS = 6  # with more conditions than this, each is compared with the first only


def summary_rows(cell: Cell) -> list[dict[str, Any]]:
    run, rows = cell.run, list[dict[str, Any]]()
    for measure in cell.kind.measures:
        if (scores := cell.scores(measure)).empty:
            continue
        estimate, by_session = stats.estimate(scores), measure.unit == "session"
        low, high = estimate.interval or (None, None)
        test = stats.compare_with(scores, cell.chance_on(measure.where)) if by_session else None
        rows.append({
            "run": run.id, "experiment": run.experiment, "subject": run.subject,
            "simulated": run.simulated, "pilot": run.pilot, "condition": cell.condition,
            "measure": measure.name,
            "n_sessions": estimate.n if by_session else int(cell.trials["session"].nunique()),
            "unit": measure.unit, "n": estimate.n, "mean": estimate.mean, "sd": estimate.sd,
            "ci_low": low, "ci_high": high, "t": test and test.t, "df": (test and test.df) or None,
            "p": test and test.p, "p_holm": None, "verdict": test and test.verdict,
        })  # fmt: skip
    further = [row for row in rows[1:] if row["p"] is not None]  # the first is the main test
    for row, p in zip(further, stats.holm([row["p"] for row in further]), strict=True):
        row["p_holm"] = p
        if p >= stats.ALPHA and row["verdict"] in ("above", "below"):
            row["verdict"] = "inconclusive"
    return rows


def _p(value: float | None) -> str | None:
    return None if value is None else p_text(value)[2:].removeprefix("= ")


def measures(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = []
    for cell in cells:
        titles = {measure.name: measure.title for measure in cell.kind.measures}
        for row in summary_rows(cell):
            interval = None if row["ci_low"] is None else (row["ci_low"], row["ci_high"])
            estimate = stats.Estimate(row["mean"], row["n"], interval, row["sd"])
            rows.append(
                {
                    "Subject": cell.subject,
                    "Condition": cell.title or cell.condition,
                    "Trials": titles[row["measure"]],
                    **estimate_columns(estimate),
                    "p": _p(row["p_holm"] or row["p"]),
                    "Against chance": row["verdict"].capitalize() if row["n"] > 1 else "No test",
                }
            )
    note = "n counts sessions. The first row of each is the main test; the others have Holm's correction."
    return c.Chart("Measures", [], caption="Accuracy on each kind of trial.", note=note, data=rows)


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
        return self.difference.n > 1 and (self.test.p is not None or not self.difference.mean)


def _comparable(one: Cell, other: Cell) -> bool:
    if one.run == other.run:
        return len(one.run.plan) <= ALL_PAIRINGS or one.condition == next(iter(one.run.plan))
    return one.kind is other.kind and one.condition == other.condition


def compare(cells: Sequence[Cell]) -> list[Comparison]:
    """Conditions within each run, and runs within each condition."""
    found: list[Comparison] = []
    scores = {cell: {m.name: cell.scores(m) for m in cell.kind.measures} for cell in cells}
    for one, other in (pair for pair in combinations(cells, 2) if _comparable(*pair)):
        measure = one.measure
        a, b = scores[one][measure.name], scores[other][measure.name]
        same_sessions = (
            one.run.can_go_on
            and other.run.can_go_on
            and one.run.design.seed == other.run.design.seed
        )
        paired = measure.unit == "task" or same_sessions
        differences = (a - b).dropna()
        if min(len(a), len(b)) == 0 or (paired and differences.empty):
            continue
        if not paired:
            estimate = stats.Estimate(a.mean() - b.mean(), len(a) + len(b), None)
            test = stats.compare_groups(a, b)
        else:
            estimate = stats.estimate(differences, proportions=False)
            test = (
                stats.sign_test(differences)
                if measure.unit == "task"
                else stats.compare_with(differences, 0, None)
            )
        found.append(Comparison(one, other, measure, estimate, paired, test))
    tested = {n: one.test.p for n, one in enumerate(found) if one.test.p is not None}
    for n, p in zip(tested, stats.holm(list(tested.values())), strict=True):
        verdict = found[n].test.verdict if p < stats.ALPHA else "inconclusive"
        found[n] = replace(found[n], test=replace(found[n].test, p=p, verdict=verdict))
    return found


def _test_words(one: Comparison) -> str:
    if not one.is_tested:
        return "no test is possible"
    if one.test.p is None:
        return "the same in every session"
    text = test_text(one.test).replace(
        "sign-flip", "sign" if one.measure.unit == "task" else "sign-flip"
    )
    return text if one.paired else f"Welch's {text}"


def comparisons(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = [
        {
            "First": cell_name(one.first),
            "Second": cell_name(one.second),
            "Difference": one.difference.mean if one.difference.n > 1 else None,
            "95% CI": estimate_columns(one.difference)["95% CI"],
            "n": one.difference.n,
            "Test": _test_words(one),
        }
        for one in compare(cells)
    ]
    caption = (
        "Differences on the main measure, first minus second."
        if rows
        else "Tick runs with two subjects or two conditions to compare."
    )
    note = (
        "Sessions with one seed are paired, as are ARC tasks; n counts pairs. Others are "
        "compared as groups. Holm's correction covers this table."
    )
    return c.Chart("Comparisons", [], caption=caption, note=note * bool(rows), data=rows)


def comparison_sentences(cells: Sequence[Cell]) -> list[str]:
    found = compare(cells)
    sentences = [
        f"{cell_name(one.first)} scored {decimal(abs(one.difference.mean))} {one.test.verdict} "
        f"{cell_name(one.second)} {one.measure.when}, {_test_words(one)}."
        for one in found
        if one.test.verdict != "inconclusive"
    ]
    untested = sum(not one.is_tested for one in found)
    if rest := len(found) - len(sentences) - untested:
        sentences.append(
            f"{count_text(rest, 'comparison')} showed no reliable difference, which does not show "
            "that there is none."
        )
    if untested:
        sentences.append(f"{count_text(untested, 'comparison')} could not be tested.")
    return sentences
