"""Trials for a person to judge, in an order that says nothing of who gave them."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from puzzlebox.core.analysis.cells import Cell, passing
from puzzlebox.core.paradigms.arc.failures import FAILURES, assess_attempt
from puzzlebox.core.paradigms.arc.measures import ATTEMPT, BRANCH, LEVEL, RATE, STEP, TASK, TEST
from puzzlebox.core.project import ratings, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.packed import FORMAT
from puzzlebox.core.project.ratings import Rater
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.measures import Filter
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.recorded import Coder, RecordedTrial
from puzzlebox.models.protocol.request import Message
from puzzlebox.models.protocol.response import Response

UNREAD = [Status.UNREADABLE, Status.CUT_OFF]
SELECTIONS = {
    "all": "All attempts",
    "unrated": "Not yet rated",
    "awaiting": "Only the other has rated",
    "disputed": "The raters disagree",
    "commented": "With a comment",
    "right": "Right answers",
    "unread": "No grid was read",
}


@dataclass(frozen=True)
class ReviewFilter:
    selection: str = "all"
    rater: Rater = Rater.FIRST
    where: Filter = field(default_factory=dict)  # such as a task, a condition or a type of failure
    picked: Sequence[tuple[int, Filter]] = ()  # as a chart's `Target` has them; none for all


def _shuffled(tables: Iterable[pd.DataFrame]) -> list[int]:
    ids = [trial_id for table in tables for trial_id in table["id"].tolist()]
    return sorted(ids, key=lambda trial_id: zlib.crc32(b"%d" % (trial_id * 2654435761)))


def _selected(project: Project, wanted: ReviewFilter) -> Callable[[pd.DataFrame], Any]:
    both = {rater: ratings.all_ratings(project, rater) for rater in Rater}
    own = both.pop(wanted.rater)
    [other] = both.values()
    ids: dict[str, Callable[[], Iterable[int]]] = {
        "awaiting": lambda: other.keys() - own.keys(),
        "disputed": lambda: [one for one in own if other.get(one, own[one]) != own[one]],
        "commented": lambda: ratings.commented(project, wanted.rater),
    }
    if wanted.selection in ids:
        listed = set(ids[wanted.selection]())
        return lambda table: table["id"].isin(listed)
    if wanted.selection == "unrated":
        return lambda table: ~table["id"].isin(own.keys())
    filters: dict[str, Filter] = {
        "all": {},
        "right": {"correct": True},
        "unread": {"status": UNREAD},
    }
    return lambda table: passing(table, filters[wanted.selection])


def attempts(project: Project, cells: Sequence[Cell], wanted: ReviewFilter) -> list[int]:
    """The trials that asked for a grid."""
    selected = _selected(project, wanted)
    tables = []
    for cell in cells:
        table = cell.where({FORMAT: FormatKind.GRID, **wanted.where})
        for run_id, where in wanted.picked or [(cell.run.id, {})]:
            if run_id == cell.run.id:
                tables.append(table[selected(table) & passing(table, where)])
    return _shuffled(tables)


def tree_of(project: Project, recorded: RecordedTrial) -> list[Message]:
    """The steps that led to an attempt, each under a heading. There are none without a tree."""
    variables = recorded.trial.variables
    same = {one.name: variables[one.name] for one in (TASK, TEST, ATTEMPT) if one.name in variables}
    chosen = variables.get(LEVEL.name), variables.get(BRANCH.name)
    turns: dict[tuple[Any, ...], Message] = {}
    for step in trials.thoughts_before(project, recorded.id, same):
        own = step.trial.variables
        place = own[LEVEL.name], own[BRANCH.name]
        heading = "Level {}, rule {}".format(*place)
        if own[STEP.name] == RATE:
            answer = step.outcome.answer
            heading += f" was rated {answer:g} of 10" if answer is not None else " got no rating"
        elif place == chosen:
            heading += " (used for the answer)"
        if step.outcome.status is not Status.ANSWERED:
            heading += f": {step.outcome.status.label.lower()}"
        turns[*place, own[STEP.name]] = {"role": heading, "content": whole_reply(step.response)}
    return [turns[key] for key in sorted(turns)]


def whole_reply(response: Response) -> str:
    """With any reasoning that came apart from it."""
    is_apart = response.reasoning not in response.reply
    return (f"{response.reasoning}\n\n{response.reply}" if is_apart else response.reply).strip()


def unread_replies(cells: Sequence[Cell]) -> list[int]:
    """Other than grids, which are read on the Review page."""
    unread = {
        "status": UNREAD,
        FORMAT: [kind for kind in FormatKind if kind is not FormatKind.GRID],
    }
    tables = (cell.where(unread) for cell in cells)
    return _shuffled(table[table["recoded_by"] != Coder.PERSON] for table in tables)


def attempt_text(recorded: RecordedTrial) -> str:
    found = assess_attempt(recorded)
    parts = [FAILURES[found.failure]]
    if found.cell_accuracy is not None and not recorded.outcome.correct:
        parts.append(f"{found.cell_accuracy:.0%} of cells right")
        if found.copy_accuracy is not None:
            parts.append(f"copying the input gives {found.copy_accuracy:.0%}")
    if recorded.response.stop == "length" and recorded.outcome.status is Status.ANSWERED:
        parts.append("the reply reached the length limit")
    if recorded.recoded_by is Coder.PERSON:
        parts.append("read by a person")
    return "  ·  ".join(parts)
