"""Recorded sessions as the subject met them, for strategies to be played on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.trials import StructuredTrial
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.models.protocol.history import NO_HISTORY
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.responding import Responding

PLAIN = Responding()


@dataclass(frozen=True, slots=True)
class Seen:
    id: int
    request: Request
    expected: str
    choice: str | None
    taught: bool  # whether feedback followed it


def sessions_of(cell: Cell, most: int) -> Iterator[list[Seen]]:
    numbers = sorted(set(cell.trials["session"].tolist()) - cell.left_out)[:most]
    with Project(cell.path) as project:
        for number in numbers:
            stored = trials.as_structure(project, cell.run.id, cell.condition, int(number))
            yield list(_as_met(stored, cell.description.rule))


def _as_met(session: Iterable[StructuredTrial], rule: TaskRule) -> Iterator[Seen]:
    """Its choices that had a right answer, each with the history before it."""
    history = after_the_last = NO_HISTORY
    for trial in session:
        shown = trial.exchange
        in_view = after_the_last if trial.continues else history
        if shown.options and trial.expected is not None:
            request = Request("", in_view, (), shown.answer_format, 0, PLAIN, shown.display, rule)
            yield Seen(
                trial.id, request, trial.expected, trial.choice, shown.reinforced is not None
            )
        after_the_last = in_view.followed_by(shown)
        if trial.kept:
            history = after_the_last
