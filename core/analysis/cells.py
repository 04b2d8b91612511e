"""A condition's trials, and the scores that statistics are computed from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from puzzlebox.core.analysis import scoring
from puzzlebox.core.analysis.copies import copied_sessions
from puzzlebox.core.analysis.further_columns import FurtherColumns
from puzzlebox.core.analysis.sample import NO_SAMPLE, Sample, Scores
from puzzlebox.core.analysis.scoring import SCORE, Sampling
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.paradigms.base import Description, ParadigmSettings
from puzzlebox.core.project.packed import CHANCE_LEVEL, FINISHED, FORMAT, ROLES
from puzzlebox.core.project.runs import Run
from puzzlebox.core.trials.columns import CHOSE_FIRST, CHOSEN_ROLE, SIDES_KNOWN, STANDARD
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.measures import CHANCE, Filter, Measure, Reducer
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.trial import Phase
from puzzlebox.core.trials.variables import Variable
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.protocol.response import LOW_SHARE

T = TypeVar("T")
NOTHING = pd.DataFrame()
NEED_AN_ANSWER = ("correct", "chosen_role", "chose_first", "response_value")
FIRST_OPTION = Measure(
    "chose_first",
    "The share of choices of the first option",
    {FORMAT: FormatKind.CHOICE},
    CHOSE_FIRST,
    axis="Proportion choosing the first",
)


class Doubt(StrEnum):
    """Why scores cannot be interpreted, so that verdicts on them are withheld."""

    LOW_SHARE = "the options held under half of the model's probability"
    UNANSWERED = "most trials gave no answer"
    UNFINISHED = "no session was finished"


@dataclass(frozen=True)
class Exclusions:
    sessions: int = 0  # of a cell's own
    # Among all the runs on show of its experiment:
    reasons: frozenset[str] = frozenset()
    emptied: tuple[str, ...] = ()  # the subjects and conditions that have no session left


@dataclass(frozen=True, eq=False)
class Cell:
    """One run's trials in one condition."""

    run: Run
    frozen: FrozenDesign
    path: Path  # of the project
    variables: Mapping[str, Variable]
    further: FurtherColumns
    condition: str
    trials: pd.DataFrame
    subject: str  # the run's label, numbered if another run on show has the same
    title: str = ""  # what tells it from the subject's other cells on show, if anything does
    exclusions: Exclusions = Exclusions()
    unscored: pd.DataFrame = field(default_factory=pd.DataFrame)  # such as the steps of a tree
    half_done: int = 0  # trials that are not among `trials`, since their items still lack others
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

    def having(self, columns: Iterable[str]) -> "Cell":
        """With those standard columns too that are not read at first."""
        missing = [
            name for name in columns if name not in self.trials and name in (*STANDARD, ROLES)
        ]
        if not missing:
            return self
        return replace(
            self, trials=self.trials.assign(**{name: self.further.whole(name) for name in missing})
        )

    def first_values(self, name: str) -> Sequence[Any]:
        return self.further.first(name)

    def has_values(self, name: str) -> bool:
        """Whether the run's first trials have any in a standard column, and not only zeros."""
        return any(self.further.first(name))

    def baseline(self, measure: Measure, sample: Sample | None = None) -> float | None:
        """What the measure's scores are tested against, if there is anything."""
        if measure.baseline != CHANCE:
            return measure.baseline
        if not measure.has_chance_level:
            return None
        sample = self.sample(measure) if sample is None else sample
        if sample.chance is not None:
            return sample.chance
        scored = self._scored(measure, [])
        counted = np.flatnonzero(passing(self.trials, measure.where))
        chances = (
            scored[CHANCE_LEVEL].to_numpy()
            if len(scored)
            else _chances(self.trials, counted, measure)
        )
        return None if not len(chances) or np.isnan(chances).any() else float(chances.mean())

    def option_share(self, measure: Measure) -> float | None:
        """How much of a model's probability the options held on the measure's median trial."""
        shares = self.trials["option_share"].to_numpy()[passing(self.trials, measure.where)]
        return None if np.isnan(shares).all() else float(np.nanmedian(shares))

    def unanswered(self, measure: Measure) -> tuple[int, int]:
        """How many of the measure's trials it leaves out for want of an answer, and how many it has."""
        counted = self._counted(measure)
        if measure.unanswered is not None or measure.variable.name not in NEED_AN_ANSWER:
            return 0, int(counted.sum())
        missing = counted & ~passing(self.trials, {"status": Status.ANSWERED})
        return int(missing.sum()), int(counted.sum())

    def answerable(self, measure: Measure) -> "Cell":
        """Without the trials on which even an answer gives the measure no value."""
        has_a_value = self.trials[measure.variable.name].notna()
        return replace(
            self, trials=self.trials[has_a_value | self.trials["status"].ne(Status.ANSWERED)]
        )

    def bounds(self, measure: Measure) -> tuple[float, float] | None:
        """Of a proportion, if the trials without an answer had all scored 0, or all 1."""
        if not (measure.is_proportion and self.unanswered(measure)[0]):
            return None
        possible = self.answerable(measure)
        low, high = (possible.sample(replace(measure, unanswered=score)).mean for score in (0, 1))
        return low, high

    def doubt(self, measure: Measure) -> Doubt | None:
        share = self.option_share(measure)
        if share is not None and share < LOW_SHARE:
            return Doubt.LOW_SHARE
        missing, counted = self.unanswered(measure)
        if 2 * missing > counted:
            return Doubt.UNANSWERED
        return Doubt.UNFINISHED if self._none_finished and not self.is_of_items(measure) else None

    def is_withheld(self, measure: Measure) -> bool:
        return self.doubt(measure) is not None

    @property
    def sides_known(self) -> bool:
        """Some labs' files list each pair in rank order, whichever side its items were on."""
        return not passing(self.trials, {SIDES_KNOWN.name: 0}).any()

    @property
    def copies(self) -> set[int]:
        """The sessions that were another over again, and so add nothing to the sample."""
        return self.once(_find_copies)

    @cached_property
    def unfinished(self) -> set[int]:
        """The sessions that are under way, were stopped, or outgrew the model's context."""
        return set(self.trials["session"][~self.trials[FINISHED]].unique().tolist())

    @cached_property
    def _none_finished(self) -> bool:
        return not self.trials[FINISHED].any()

    @property
    def left_out(self) -> set[int]:
        """Of the sessions' scores. Until one is finished, the others give a first look."""
        return self.copies if self._none_finished else self.copies | self.unfinished

    def with_every_session(self, trials: pd.DataFrame) -> "Cell":
        """Of these trials, with none left out as a copy or as unfinished."""
        return replace(
            self, trials=trials.assign(**{FINISHED: True}), _results={_find_copies: set()}
        )

    def is_of_items(self, measure: Measure) -> bool:
        """Whether the design makes items the units, so that a session is only a pass over them."""
        return measure.over_items and any(one.over_items for one in self.description.measures)

    def items_not_run(self, measure: Measure) -> int:
        """Of those that the run was planned to have, for a measure whose units are items."""
        given = self.trials[measure.item.name][self._counted(measure)].nunique()
        examples = self.unscored[passing(self.unscored, {"phase": Phase.EXAMPLE})]
        shown = examples[measure.item.name].nunique() if len(examples) else 0
        return max(self.run.plan[self.condition].items - given - shown, 0)

    def where(self, values: Filter) -> pd.DataFrame:
        return self.trials[passing(self.trials, values)] if values else self.trials

    def sample(self, measure: Measure) -> Sample:
        return self._samples(measure, []).get((), NO_SAMPLE)

    def scores(self, measure: Measure) -> Scores:
        """One score for each unit of analysis, indexed by it."""
        return self.sample(measure).scores

    def split(self, column: str, measure: Measure) -> dict[Any, Sample]:
        """Each value of a column, in order -> the sample there."""
        return {value: sample for (value,), sample in self._samples(measure, [column]).items()}

    def by_session(self, values: "pd.Series[Any]", reducer: Reducer = Reducer.MEAN) -> Sample:
        """For a score that is no declared measure. `values` are some of this cell's trials'."""
        known = values.astype(float).dropna()
        scores = known.groupby(self.trials["session"].loc[known.index]).agg(reducer.value)
        return Sample(scores[~scores.index.isin(self.left_out)])

    def observations(self, measure: Measure, by: Sequence[str]) -> pd.DataFrame:
        scored = self._scored(measure, by)
        if scored.empty:
            return scored
        items = [item.name for item in self.description.items if item.name in scored]
        return scoring.observations(scored, measure, by, items)

    def sampling(self, observed: pd.DataFrame, measure: Measure) -> Sampling:
        sessions_vary = not self.is_of_items(measure)
        return scoring.sampling_of(observed, measure, self.description.items, sessions_vary)

    @cached_property
    def _known_samples(self) -> dict[str, dict[tuple[Any, ...], Sample]]:
        return {}

    def _samples(self, measure: Measure, by: Sequence[str]) -> dict[tuple[Any, ...], Sample]:
        if (key := repr((measure, by))) not in self._known_samples:
            observed = self.observations(measure, by)
            self._known_samples[key] = (
                {}
                if observed.empty
                else scoring.samples(observed, by, self.sampling(observed, measure))
            )
        return self._known_samples[key]

    def _counted(self, measure: Measure) -> np.ndarray:
        left_out = set() if self.is_of_items(measure) else self.left_out
        if measure.needs_whole_sessions:
            left_out = left_out | self.unfinished
        counted = passing(self.trials, measure.where)
        return counted & ~self.trials["session"].isin(left_out).to_numpy() if left_out else counted

    def _scored(self, measure: Measure, by: Sequence[str]) -> pd.DataFrame:
        """The trials that count toward the measure, each with its score."""
        trials = self.trials
        if not all(name in trials.columns for name in (*measure.columns, *by)):
            return NOTHING
        scores = scoring.trial_scores(trials[measure.variable.name], measure)
        places = np.flatnonzero(self._counted(measure) & ~np.isnan(scores))
        if not len(places):
            return NOTHING
        needed = {
            *by,
            "session",
            measure.unit.name,
            *(item.name for item in self.description.items),
        }
        needed.update(variable.name for step in measure.steps for variable in step.by)
        columns = {
            name: trials[name].array.take(places) for name in needed if name in trials.columns
        }
        own = {SCORE: scores[places], CHANCE_LEVEL: _chances(trials, places, measure)}
        return pd.DataFrame({**columns, **own}, copy=False)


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


def _chances(trials: pd.DataFrame, places: np.ndarray, measure: Measure) -> np.ndarray:
    """What a guess would score on each of some trials."""
    chances = trials[CHANCE_LEVEL].to_numpy(float)[places]
    if measure.variable != CHOSEN_ROLE or ROLES not in trials:
        return np.asarray(chances)
    codes, offered = pd.factorize(trials[ROLES].to_numpy()[places])
    counts = [
        roles.count(measure.equals) for roles in offered
    ]  # several may have the role, or none
    return np.asarray(chances * np.array([*counts, np.nan])[codes])


def passing(table: pd.DataFrame, values: Filter) -> np.ndarray:
    """For each row, whether it has these values."""
    if not all(name in table.columns for name in values):
        return np.zeros(len(table), bool)
    wanted = np.ones(len(table), bool)
    for name, value in values.items():
        wanted &= _has(table[name], value)
    return wanted


def _has(column: "pd.Series[Any]", value: Any) -> np.ndarray:
    if isinstance(value, range) and value.step == 1:  # which may be very long
        return column.astype(float).between(value.start, value.stop - 1).to_numpy(bool)
    listed = value if isinstance(value, list | tuple | range) else [value]
    if isinstance(levels := column.array, pd.Categorical):  # its own `isin` is slow to start
        wanted = set(listed)
        is_wanted = [one in wanted for one in levels.categories.tolist()]
        return np.array([*is_wanted, False]).take(levels.codes)
    return column.isin(listed).to_numpy(bool)
