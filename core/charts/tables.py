"""Results as tables: every measure, and comparisons between subjects and conditions."""

from collections.abc import Sequence

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.comparisons import compare, outcome_of_test
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.summary import summary_rows
from puzzlebox.core.analysis.wording import (
    cell_name,
    estimate_columns,
    p_text,
)
from puzzlebox.core.charts import chart as c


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
        "Sessions with one seed are paired, as are ARC tasks; n counts pairs. Others are "
        "compared as groups. Holm's correction covers this table."
    )
    return c.Chart("Comparisons", [], caption=caption, note=note * bool(rows), data=rows)
