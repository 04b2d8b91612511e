"""A condition's trials as a table, and the scores that statistics are computed from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from puzzlebox.core.paradigms.base import Measure, Paradigm, ParadigmSettings
from puzzlebox.core.project.runs import Run

T = TypeVar("T")
Scores: TypeAlias = "pd.Series[float]"
COLUMNS = (  # any others are the paradigm's factors
    "id", "condition", "session", "excluded", "trial", "phase", "status", "correct", "chose_first",
    "stop_reason", "option_share", "rating", "recoded_by",
)  # fmt: skip
NO_SCORES = pd.Series(dtype=float)


@dataclass(frozen=True, eq=False)
class Cell:
    """One run's trials in one condition."""

    path: Path  # of the project
    run: Run
    condition: str
    trials: pd.DataFrame
    subject: str  # the run's label, numbered if another run on show has the same
    title: str = ""  # what tells it from the subject's other cells on show, if anything does
    _results: dict[object, Any] = field(default_factory=dict)

    def once(self, analyse: Callable[..., T], *arguments: Any) -> T:
        """A slow analysis, remembered until there are more trials."""
        if analyse not in self._results:
            self._results[analyse] = analyse(self, *arguments)
        return cast(T, self._results[analyse])

    def knows(self, analyse: Callable[..., object]) -> bool:
        return analyse in self._results

    @property
    def kind(self) -> Paradigm[Any]:
        return self.run.design.kind

    @property
    def settings(self) -> ParadigmSettings | None:
        """None for an imported condition that the design does not have."""
        return self.run.condition_settings.get(self.condition)

    def chance_on(self, where: Mapping[str, Any]) -> float:
        if "choices" not in self.trials or (chosen := self.where(where)).empty:
            return 0.5
        return float((1 / chosen["choices"]).mean())

    @cached_property
    def measure(self) -> Measure:
        """The main test: the paradigm's first measure that this design has trials for."""
        measures = self.kind.measures
        return next((m for m in measures if len(self.where(m.where))), measures[0])

    @property
    def chance(self) -> float:
        return self.chance_on(self.measure.where)

    @property
    def sides_known(self) -> bool:
        """Some labs' files list each pair in rank order, whichever side its items were on."""
        return "sides_known" not in self.trials or bool(self.trials["sides_known"].all())

    @property
    def copies(self) -> bool:
        """Whether its sessions were the same requests again, which add nothing to the sample."""
        run = self.run
        repeated = run.plan[self.condition].same_prompts and run.sessions > 1
        sampled = run.design.responding.temperature or not getattr(run.spec, "send_sampling", True)
        return repeated and not (sampled or run.simulated or run.by_person)

    def where(self, values: Mapping[str, Any]) -> pd.DataFrame:
        return select(self.trials, values)

    def scores(self, measure: Measure, **more: Any) -> Scores:
        """One score for each unit of analysis, indexed by it."""
        chosen = self.where({**measure.where, **more})
        if chosen.empty:
            return NO_SCORES
        if measure.unit == "task":  # a reply that is no answer solves nothing, and still counts
            solved = chosen.assign(correct=chosen["correct"].fillna(0))
            tests = solved.groupby(["task_id", "session", "test"], observed=True)["correct"].max()
            return (
                tests.groupby(level=[0, 1], observed=True)
                .min()
                .groupby(level=0, observed=True)
                .mean()
            )
        return self.by_session(chosen["correct"])

    def by_session(self, values: "pd.Series[Any]", how: str = "mean") -> Scores:
        """`values` are some of this cell's trials'."""
        scores = values.groupby(self.trials["session"].loc[values.index]).agg(how).dropna()
        return scores.iloc[:1] if self.copies else scores

    def split(
        self, column: str, where: Mapping[str, Any], score: str = "correct"
    ) -> dict[Any, Scores]:
        """Each value of a column -> the sessions' mean scores there, or their counts of errors."""
        chosen = self.where(where)
        if chosen.empty or column not in chosen:
            return {}
        values = 1 - chosen["correct"] if score == "errors" else chosen[score].astype(float)
        groups = values.groupby([chosen[column], chosen["session"]], observed=True)
        table = (groups.sum(min_count=1) if score == "errors" else groups.mean()).dropna()
        return {
            int(value) if isinstance(value, float) else value: part.droplevel(0).iloc[
                : 1 if self.copies else None
            ]
            for value, part in table.groupby(level=0, observed=True)
        }


def select(table: pd.DataFrame, values: Mapping[str, Any]) -> pd.DataFrame:
    """The rows with these values. A list stands for any of its members."""
    if not set(values) <= set(table.columns):
        return table.iloc[:0]
    wanted = np.ones(len(table), bool)
    for column, value in values.items():
        wanted &= table[column].isin(value if isinstance(value, list) else [value]).to_numpy()
    return table[wanted] if values else table
