"""A condition's trials, and the scores that statistics are computed from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from puzzlebox.core.analysis.copies import copied_sessions
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.session import EndReason
from puzzlebox.core.paradigms.base import Description, ParadigmSettings
from puzzlebox.core.project import session_log
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.packed import CHANCE_LEVEL, FORMAT, ROLES
from puzzlebox.core.project.runs import Run
from puzzlebox.core.trials.columns import CHOSE_FIRST, CHOSEN_ROLE, SIDES_KNOWN
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.measures import CHANCE, Filter, Measure, Reducer
from puzzlebox.core.trials.variables import Variable
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.protocol.response import LOW_SHARE

T = TypeVar("T")
Scores: TypeAlias = "pd.Series[float]"
NO_SCORES = pd.Series(dtype=float)
FIRST_OPTION = Measure(
    "chose_first",
    "The share of choices of the first option",
    {FORMAT: FormatKind.CHOICE},
    CHOSE_FIRST,
    axis="Proportion choosing the first",
)


@dataclass(frozen=True, eq=False)
class Cell:
    """One run's trials in one condition."""

    run: Run
    frozen: FrozenDesign
    path: Path  # of the project
    variables: Mapping[str, Variable]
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
    def description(self) -> Description:
        return self.frozen.descriptions[self.condition]

    @property
    def settings(self) -> ParadigmSettings:
        return self.frozen.conditions[self.condition].settings

    @property
    def responding(self) -> Responding:
        return self.frozen.conditions[self.condition].responding

    @cached_property
    def measure(self) -> Measure:
        """The main test: the paradigm's first measure that this design has trials for."""
        measures = self.description.measures
        return next((m for m in measures if passing(self.trials, m.where).any()), measures[0])

    def has(self, kind: FormatKind) -> bool:
        """Whether any of its trials have that response format."""
        return bool(self.trials[FORMAT].eq(kind).any())

    def baseline(self, measure: Measure) -> float | None:
        """What the measure's scores are tested against, if there is anything."""
        if measure.baseline != CHANCE:
            return measure.baseline
        if not measure.has_chance_level:
            return None
        scored = self._scored(measure, [])
        counted = scored.index if len(scored) else passing(self.trials, measure.where)
        chances = self.trials[CHANCE_LEVEL][counted]
        if measure.variable == CHOSEN_ROLE:  # several options may have the role, or none
            chances = chances * [
                roles.count(measure.equals) for roles in self.trials[ROLES][counted]
            ]
        return None if chances.empty or chances.isna().any() else float(chances.mean())

    def option_share(self, measure: Measure) -> float | None:
        """How much of a model's probability the options held on the measure's median trial."""
        shares = self.trials["option_share"][passing(self.trials, measure.where)].dropna()
        return float(shares.median()) if len(shares) else None

    def is_withheld(self, measure: Measure) -> bool:
        """Whether the model would mostly have written something else, so that no test is given."""
        share = self.option_share(measure)
        return share is not None and share < LOW_SHARE

    @property
    def sides_known(self) -> bool:
        """Some labs' files list each pair in rank order, whichever side its items were on."""
        return not passing(self.trials, {SIDES_KNOWN.name: 0}).any()

    @property
    def copies(self) -> set[int]:
        """The sessions that were another over again, and so add nothing to the sample."""
        return self.once(_find_copies)

    @property
    def unfinished(self) -> set[int]:
        return self.once(_find_unfinished)

    def where(self, values: Filter) -> pd.DataFrame:
        return self.trials[passing(self.trials, values)] if values else self.trials

    def scores(self, measure: Measure) -> Scores:
        """One score for each unit of analysis, indexed by it."""
        return self._independent(self._reduced(measure, []), measure)

    def split(self, column: str, measure: Measure) -> dict[Any, Scores]:
        """Each value of a column, in order -> the units' scores there."""
        scores = self._reduced(measure, [column])
        if scores.empty:
            return {}
        return {
            plain(value): self._independent(part.droplevel(0), measure)
            for value, part in scores.groupby(level=0, observed=True)
        }

    def by_session(self, values: "pd.Series[Any]", reducer: Reducer = Reducer.MEAN) -> Scores:
        """For a score that is no declared measure. `values` are some of this cell's trials'."""
        known = values.astype(float).dropna()
        scores = known.groupby(self.trials["session"].loc[known.index]).agg(reducer.value)
        return scores[~scores.index.isin(self.copies)]

    def _independent(self, scores: Scores, measure: Measure) -> Scores:
        return scores if measure.over_items else scores[~scores.index.isin(self.copies)]

    def _scored(self, measure: Measure, by: list[str]) -> pd.DataFrame:
        """The trials that count toward the measure, each with its `_score`."""
        needed = {*measure.columns, *by}
        if not needed <= set(self.trials.columns):
            return pd.DataFrame()
        counted = passing(self.trials, measure.where)
        if measure.needs_whole_sessions:
            counted &= ~self.trials["session"].isin(self.unfinished).to_numpy()
        rows = self.trials.loc[counted, list(needed)]
        return rows.assign(_score=_trial_scores(rows, measure)).dropna(subset="_score")

    def _reduced(self, measure: Measure, by: list[str]) -> Scores:
        """Indexed by the columns `by`, and then by the unit."""
        rows = self._scored(measure, by)
        if rows.empty:
            return NO_SCORES
        units = [*by, measure.unit.name]
        for step in measure.steps:
            groups = dict.fromkeys([*units, *(variable.name for variable in step.by)])
            reduced = rows.groupby(list(groups), observed=True)["_score"].agg(step.reducer.value)
            rows = reduced.reset_index()
        scores = rows.groupby(units, observed=True)["_score"].agg(measure.reducer.value)
        return cast(Scores, scores)


def _find_copies(cell: Cell) -> set[int]:
    """Sessions that are sampled, left to luck, or sat may come out alike and still be independent."""
    run = cell.run
    is_sampled = cell.responding.temperature or not getattr(run.spec, "send_sampling", True)
    if (
        is_sampled
        or cell.description.has_luck
        or run.simulated
        or run.by_person
        or not run.can_go_on
    ):
        return set()
    return copied_sessions(cell.path, run.id, cell.condition)


def _find_unfinished(cell: Cell) -> set[int]:
    with Project(cell.path) as project:
        return {
            session.number
            for session in session_log.sessions(project, cell.run.id)
            if session.condition == cell.condition and session.end_reason != EndReason.COMPLETED
        }


def _trial_scores(rows: pd.DataFrame, measure: Measure) -> Scores:
    values = rows[measure.variable.name]
    if measure.equals is None:
        scores = values.astype(float)
    else:
        scores = values.isin([measure.equals]).astype(float).where(values.notna())
    return scores if measure.unanswered is None else scores.fillna(measure.unanswered)


def plain(value: Any) -> Any:
    """Python's own number in place of numpy's."""
    return value.item() if isinstance(value, np.generic) else value


def passing(table: pd.DataFrame, values: Filter) -> np.ndarray:
    """For each row, whether it has these values."""
    if not set(values) <= set(table.columns):
        return np.zeros(len(table), bool)
    wanted = np.ones(len(table), bool)
    for column, value in values.items():
        if isinstance(value, range) and value.step == 1:  # which may be very long
            found = table[column].astype(float).between(value.start, value.stop - 1)
        else:
            found = table[column].isin(
                value if isinstance(value, list | tuple | range) else [value]
            )
        wanted &= found.to_numpy(bool)
    return wanted
