"""Results as tables: every measure, and comparisons between subjects and conditions."""

from collections.abc import Sequence

from puzzlebox.core.analysis.apa import bare_p
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.comparisons import compare, outcome_of_test
from puzzlebox.core.analysis.session_scores import measures_of, session_rows
from puzzlebox.core.analysis.stats import ALPHA, WITHHELD, Test
from puzzlebox.core.analysis.summary import summarise
from puzzlebox.core.analysis.wording import cell_name, estimate_columns
from puzzlebox.core.charts import chart as c
from puzzlebox.core.trials.measures import CHANCE

SHORT_TITLES = {"chose_first": "Chose the first", "answered": "Answered"}


def _verdict(test: Test | None) -> str:
    if test is None:
        return "No test"
    if test.verdict == "inconclusive" and test.p is not None and test.p < ALPHA:
        return "Inconclusive after Holm's correction"
    return test.verdict.capitalize()


def measures(cells: Sequence[Cell], published: bool = False, only_main: bool = False) -> c.Chart:
    summaries = [
        (cell, summary)
        for cell in cells
        for summary in summarise(cell)
        if not only_main or summary.measure == cell.measure
    ]
    of_accuracy = all(summary.measure.is_accuracy for _, summary in summaries)
    of_chance = all(summary.measure.baseline in (CHANCE, None) for _, summary in summaries)
    rows = []
    for cell, summary in summaries:
        test = summary.test if summary.estimate.n > 1 or summary.test is WITHHELD else None
        p = (summary.p_holm or test.p) if test else None
        rows.append(
            {
                "Subject": cell.subject,
                "Condition": cell.title or cell.condition,
                "Trials" if of_accuracy else "Measure": summary.measure.title,
                **estimate_columns(summary.estimate),
                "p": None if p is None else bare_p(p),
                "Against chance" if of_chance else "Against the baseline": _verdict(test),
            }
        )
    units = " or ".join(dict.fromkeys(f"{summary.estimate.unit}s" for _, summary in summaries))
    note = (
        f"n counts {units or 'sessions'}. The first row of each is the main test; the others have "
        "Holm's correction."
    )
    caption = "Accuracy on each kind of trial." if of_accuracy else "The score on each measure."
    if only_main:
        note, caption = f"n counts {units}.", "The main measure."
    return c.Chart("Measures", [], caption=caption, note=note, data=rows)


def comparisons(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = [
        {
            "First": cell_name(one.first),
            "Second": cell_name(one.second),
            "Difference": one.difference.mean if one.difference.n > 1 else None,
            "95% CI": estimate_columns(one.difference)["95% CI"],
            "n": one.difference.n,
            "Test": outcome_of_test(one),
        }
        for one in compare(cells)
    ]
    caption = (
        "Differences on the main measure, first minus second."
        if rows
        else "Tick runs with two subjects or two conditions to compare."
    )
    note = (
        "Sessions of one experiment with one seed are paired, as are items and ARC tasks; n counts "
        "pairs. Others are compared as groups. Holm's correction covers this table's p values, and "
        "not its intervals."
    )
    return c.Chart("Comparisons", [], caption=caption, note=note if rows else "", data=rows)


def _session_note(is_copy: bool, is_finished: bool) -> str:
    if is_copy:
        return "A copy"
    return "" if is_finished else "Not finished"


def sessions(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = []
    for cell in cells:
        titles = {one.name: one.title for one in measures_of(cell)} | SHORT_TITLES
        rows += [
            {
                "Subject": cell.subject,
                "Condition": cell.title or cell.condition,
                "Session": one.number,
                "Trials": one.trials,
                **{titles[name]: float(score) for name, score in one.scores.items()},
                "Note": _session_note(one.copy, one.finished),
            }
            for one in session_rows(cell)
        ]
    note = "The Run tab's session log and the export also list any excluded sessions."
    return c.Chart(
        "Sessions", [], caption="Each session's score on each measure.", note=note, data=rows
    )
