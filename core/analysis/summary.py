"""Every measure of a condition, with its test against the baseline."""

from typing import Any

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.data import Cell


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
