"""A row for each session, with its score on each measure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from puzzlebox.core.analysis.cells import FIRST_OPTION, Cell
from puzzlebox.core.analysis.explore.measures import with_unit
from puzzlebox.core.analysis.sample import Scores
from puzzlebox.core.analysis.scoring import COUNT, SCORE
from puzzlebox.core.project.packed import FINISHED
from puzzlebox.core.trials.measures import ANSWERED, Measure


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
