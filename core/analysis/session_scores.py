"""A row for each session, and the rules by which sessions are excluded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from puzzlebox.core.analysis.cells import FIRST_OPTION, Cell
from puzzlebox.core.analysis.explore.measures import with_unit
from puzzlebox.core.analysis.sample import Scores
from puzzlebox.core.analysis.scoring import COUNT, SCORE
from puzzlebox.core.analysis.wording import decimal
from puzzlebox.core.project.packed import CHANCE_LEVEL, FINISHED
from puzzlebox.core.trials.measures import ANSWERED, Measure
from puzzlebox.core.trials.trial import Phase

BY_RULE = "by rule, "  # begins the reason for such an exclusion


def session_scores(cell: Cell, measure: Measure) -> Scores:
    """Of every session, even one that the analyses leave out."""
    whole = cell.trials[FINISHED] | (not measure.needs_whole_sessions)
    everyone = cell.with_every_session(cell.trials[whole])
    observed = everyone.observations(with_unit(cell, measure, "session"), [])
    if observed.empty:
        return pd.Series(dtype=float)
    sums = observed.assign(**{SCORE: observed[SCORE] * observed[COUNT]}).groupby("session")
    return sums[SCORE].sum() / sums[COUNT].sum()


def measures_of(cell: Cell) -> list[Measure]:
    general = (FIRST_OPTION, ANSWERED) if cell.sides_known else (ANSWERED,)
    return list({one.name: one for one in (*cell.description.measures, *general)}.values())


@dataclass(frozen=True)
class SessionRow:
    number: int
    trials: int
    finished: bool
    copy: bool
    excluded: bool
    scores: dict[str, float]  # by the measure's name


def session_rows(cell: Cell) -> Iterator[SessionRow]:
    scores = {one.name: session_scores(cell, one).to_dict() for one in measures_of(cell)}
    facts = cell.trials.groupby("session").agg(
        trials=("id", "size"), finished=(FINISHED, "first"), excluded=("excluded", "first")
    )
    records: dict[Any, Any] = facts.to_dict("index")
    for number, known in records.items():
        own = {name: values[number] for name, values in scores.items() if number in values}
        yield SessionRow(number, copy=number in cell.copies, scores=own, **known)


@dataclass(frozen=True)
class ExclusionRule:
    kind: Literal["learning", "side", "unanswered"]
    limit: float  # a proportion
    last: int = 20  # training trials, for the learning criterion

    @property
    def reason(self) -> str:
        limit = decimal(self.limit)
        return (
            BY_RULE
            + {
                "learning": f"accuracy below {limit} over the last {self.last:,} training trials",
                "side": f"the same side on more than {limit} of choices between two options",
                "unanswered": f"no answer on more than {limit} of trials",
            }[self.kind]
        )

    def sessions_in(self, cell: Cell) -> list[int]:
        """The numbers of those that it excludes. One that is not finished cannot be judged yet."""
        trials = cell.trials[cell.trials[FINISHED]]
        if self.kind == "learning":
            has_right_answer = trials["correct"].notna() | trials["status"].ne("answered")
            training = trials[trials["phase"].eq(Phase.TRAINING) & has_right_answer]
            last = training.sort_values("trial").groupby("session").tail(self.last)
            accuracy = last["correct"].astype(float).groupby(last["session"]).mean()
            failing = accuracy < self.limit - 1e-9
        elif self.kind == "side":
            choices = replace(cell, trials=trials).where(
                {CHANCE_LEVEL: 1 / 2, **cell.description.balanced}
            )
            first = choices["chose_first"].astype(float).groupby(choices["session"]).mean()
            failing = ((first - 1 / 2).abs() + 1 / 2 > self.limit + 1e-9) & cell.sides_known
        else:
            failing = (
                trials["status"].ne("answered").groupby(trials["session"]).mean()
                > self.limit + 1e-9
            )
        return [int(number) for number in failing.index[failing]]


def excluded_by(rule: ExclusionRule, cells: Sequence[Cell]) -> list[tuple[int, str, int]]:
    """Each session's run, condition and number."""
    return [
        (cell.run.id, cell.condition, number) for cell in cells for number in rule.sessions_in(cell)
    ]
