"""Measures: how trials become one score for each unit of analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal

from puzzlebox.core.trials.columns import (
    CHOSE_FIRST,
    CHOSEN_ROLE,
    CORRECT,
    RESPONSE_VALUE,
    SESSION,
    STATUS,
)
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.trial import Trial
from puzzlebox.core.trials.variables import Role, Value, Variable, VariableKind

Filter = Mapping[
    str, Any
]  # variable -> the value that a trial must have, or a list or range of them
CHANCE: Literal["chance"] = "chance"  # as a baseline: whatever a guess would score


class Reducer(StrEnum):
    MEAN = "mean"
    SUM = "sum"
    MAX = "max"
    MIN = "min"
    COUNT = "count"
    D_PRIME = "d_prime"  # of answers of yes or no
    D_PRIME_FORCED = "d_prime_forced"  # of choices between two alternatives


@dataclass(frozen=True)
class Reduction:
    """A step on the way to a unit's score. It leaves one value for each combination of `by`."""

    reducer: Reducer
    by: tuple[Variable, ...]


@dataclass(frozen=True)
class Measure:
    """As it stands, each session's accuracy on the trials that pass the filter."""

    name: str
    title: str
    where: Filter
    variable: Variable = CORRECT
    equals: Value | None = None  # if given, a trial scores 1 where the variable has this value
    unanswered: float | None = None  # what a trial with no value scores. None leaves it out
    steps: tuple[Reduction, ...] = ()  # within a unit, before `reducer`
    reducer: Reducer = Reducer.MEAN
    unit: Variable = SESSION
    member: Variable | None = None  # where a unit pools several items, what its trials name
    baseline: float | Literal["chance"] | None = CHANCE  # what the scores are tested against
    needs_whole_sessions: bool = False  # a total, which an unfinished session would understate
    scale: tuple[float, float] | None = None  # the ends of a rating scale, for its axis
    axis: str = ""  # the label of a chart's axis, if not the usual one
    definition: str = ""  # for captions, where the title does not say enough

    def counts(self, trial: Trial) -> bool:
        """Whether a planned trial passes the filter."""
        values = {"phase": trial.phase, **trial.variables}
        return all(
            values.get(name) in (wanted if isinstance(wanted, list | tuple | range) else [wanted])
            for name, wanted in self.where.items()
        )

    def narrowed(self, **more: Any) -> "Measure":
        return replace(self, where={**self.where, **more})

    @property
    def columns(self) -> set[str]:
        """All that it needs of the table of trials."""
        grouping = (variable.name for step in self.steps for variable in step.by)
        return {*self.where, self.variable.name, self.unit.name, *grouping}

    @property
    def is_proportion(self) -> bool:
        yes_or_no = self.equals is not None or self.variable.kind is VariableKind.YES_NO
        reducers = {self.reducer, *(step.reducer for step in self.steps)}
        return yes_or_no and reducers.isdisjoint((Reducer.SUM, Reducer.COUNT))

    @property
    def is_plain_mean(self) -> bool:
        return self.reducer is Reducer.MEAN and not self.steps

    @property
    def has_chance_level(self) -> bool:
        """Whether a guess scores 1 in n: it is a plain mean of how often one answer was given."""
        reducers = {self.reducer, *(step.reducer for step in self.steps)}
        if self.variable in (CORRECT, CHOSE_FIRST):
            one_answer = self.equals in (None, True)
        else:
            one_answer = self.variable in (CHOSEN_ROLE, RESPONSE_VALUE) and self.equals is not None
        return one_answer and reducers == {Reducer.MEAN}

    @property
    def is_accuracy(self) -> bool:
        return self.variable == CORRECT and self.equals is None and self.is_proportion

    @property
    def over_items(self) -> bool:
        """Whether its units are items, which every subject meets, and not sessions."""
        return self.unit.role is Role.ITEM

    @property
    def item(self) -> Variable:
        """What a run's plan counts, if its units are items."""
        return self.member or self.unit

    @property
    def unit_name(self) -> str:
        return self.unit.label.lower()

    @property
    def axis_label(self) -> str:
        if self.axis:
            return self.axis
        if self.is_proportion:
            return "Proportion correct" if self.is_accuracy else "Proportion of trials"
        return self.variable.label

    @property
    def phrase(self) -> str:
        """The title within a sentence."""
        first_word = self.title.split()[0]
        is_a_word = (
            first_word[1:].islower()
            and first_word.replace("-", "").isalpha()
            and first_word[1].isalpha()
        )
        return self.title[0].lower() + self.title[1:] if is_a_word else self.title

    @property
    def when(self) -> str:
        """What follows the word “accuracy” or “scored”."""
        if "accuracy" in self.title.lower():
            return f"(“{self.title}”)"
        return self.phrase if self.title.startswith("During") else f"on {self.phrase}"

    @property
    def quantity(self) -> str:
        """The subject of a sentence that reports it."""
        needs_the_word = self.is_accuracy and "accuracy" not in self.title.lower()
        return f"accuracy {self.when}" if needs_the_word else self.phrase


ANSWERED = Measure(
    "answered", "The share of trials answered", {}, STATUS, Status.ANSWERED, baseline=None
)


@dataclass(frozen=True)
class Breakdown:
    """A chart of a measure at each level of a variable."""

    title: str
    by: Variable
    measure: Measure
    cap: int = 0  # of a learning curve whose phase a criterion can end: its most trials
