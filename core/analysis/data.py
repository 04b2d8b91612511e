"""A run's trials as a table, and the scores that statistics are computed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from puzzlebox.core.paradigms.base import Measure
from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run

COLUMNS = (
    "id", "condition", "session", "excluded", "trial", "phase", "status", "correct",
    "p_correct", "option_share", "factors",
)  # fmt: skip
NUMBERS = {"correct": "float64", "p_correct": "float32", "option_share": "float32"}


@dataclass(frozen=True)
class Cell:
    """One run's trials in one condition."""

    run: Run
    condition: str
    trials: pd.DataFrame

    @property
    def copies(self) -> bool:
        """Whether its sessions were the same requests again, which add nothing to the sample."""
        run = self.run
        planned = run.plan.get(self.condition)
        repeated = planned is not None and planned.same_prompts and run.sessions > 1
        return repeated and not run.design.responding.temperature and not run.simulated

    def where(self, values: Mapping[str, Any]) -> pd.DataFrame:
        return select(self.trials, values)

    def scores(self, measure: Measure, **more: Any) -> "pd.Series[float]":
        """One score for each unit of analysis, indexed by it."""
        chosen = self.where({**measure.where, **more})
        if chosen.empty:
            return pd.Series(dtype=float)
        if measure.unit == "task":  # a reply that is no answer solves nothing, and still counts
            solved = chosen.assign(correct=chosen["correct"].fillna(0))
            tests = solved.groupby(["task_id", "session", "test"], observed=True)["correct"].max()
            return (
                tests.groupby(level=[0, 1], observed=True)
                .min()
                .groupby(level=0, observed=True)
                .mean()
            )
        scores = chosen.groupby("session")["correct"].mean().dropna()
        return scores.iloc[:1] if self.copies else scores


@dataclass(frozen=True)
class RunData:
    run: Run
    trials: pd.DataFrame  # excluded sessions too

    def cells(self) -> list[Cell]:
        """In the design's order, without excluded sessions."""
        if self.trials.empty:
            return []
        kept = self.trials[self.trials["excluded"] == 0]
        groups = dict(iter(kept.groupby("condition", observed=True)))
        return [Cell(self.run, name, groups[name]) for name in self.run.plan if name in groups]


def select(table: pd.DataFrame, values: Mapping[str, Any]) -> pd.DataFrame:
    """The rows with these values. A list stands for any of its members."""
    if not set(values) <= set(table.columns):
        return table.iloc[:0]
    for column, value in values.items():
        table = table[
            table[column].isin(value) if isinstance(value, list) else table[column] == value
        ]
    return table


def load(project: Project, run: Run, earlier: RunData | None = None) -> RunData:
    """Read a run's trials. Given an earlier reading, only those recorded since."""
    parts = [] if earlier is None or earlier.trials.empty else [earlier.trials]
    after = int(parts[0]["id"].iloc[-1]) if parts else 0
    for rows in trials.chunks(project, run.id, COLUMNS, after):
        part = pd.DataFrame(rows).astype(NUMBERS)
        codes, kinds = pd.factorize(part.pop("factors"))
        factors = pd.DataFrame([trials.parse_factors(text) for text in kinds]).iloc[codes]
        parts.append(pd.concat([part, factors.reset_index(drop=True)], axis=1))
    if not parts:
        return RunData(run, pd.DataFrame())
    table = pd.concat(parts, ignore_index=True)
    text_columns = table.select_dtypes(["object", "string"]).columns
    return RunData(run, table.astype(dict.fromkeys(text_columns, "category")))


def all_cells(runs: Sequence[RunData]) -> list[Cell]:
    return [cell for data in runs for cell in data.cells()]
