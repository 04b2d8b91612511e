"""The errors that Puzzlebox shows to its users, and the progress reports that can be cancelled."""

from collections.abc import Callable
from dataclasses import dataclass


class PuzzleboxError(Exception):
    """A refusal whose text is written for the user: what happened and what to do about it."""


class PauseError(PuzzleboxError):
    """Nothing is wrong with the run itself, and it can be resumed later."""


class CancelledError(Exception):
    """The user asked for the work to stop."""


@dataclass(frozen=True)
class Progress:
    text: str
    done: int = 0
    total: int = 0  # 0 when the amount of work is unknown


# Slow work calls this as it goes. The caller cancels the work by raising CancelledError from it.
Report = Callable[[Progress], None]


def no_report(progress: Progress) -> None:
    """For callers who do not watch."""
