"""Recorded sessions as the subject met them, for strategies to be played on."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.values import read_shown
from puzzlebox.models.protocol.subject import Exchange, Request, Responding

PLAIN = Responding()


@dataclass(frozen=True, slots=True)
class Seen:
    id: int
    request: Request
    expected: str
    choice: str | None


@lru_cache(maxsize=4096)
def _options(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def sessions_of(cell: Cell, most: int) -> Iterator[list[Seen]]:
    numbers = sorted(cell.trials["session"].unique())[: 1 if cell.copies else most]
    with Project(cell.path) as project:
        for number in numbers:
            history: tuple[Exchange, ...] = ()
            session = []
            for row in trials.of_session(project, cell.run.id, cell.condition, int(number)):
                trial_id, listed, structure, expected, said, right, feedback, kept, choice = row
                options, shown = _options(listed), read_shown(structure)
                session.append(
                    Seen(
                        trial_id,
                        Request("", history, "", options, 0, PLAIN, shown),
                        expected,
                        choice,
                    )
                )
                if kept:  # with the reading that decided its feedback, whatever a coder said later
                    rewarded = bool(right) if feedback and right is not None else None
                    history += (
                        Exchange(listed, "", feedback, None, options, said, rewarded, shown),
                    )
            yield session
