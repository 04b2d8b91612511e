"""How slow work tells its caller how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    text: str
    done: int = 0
    total: int = 0  # 0 when the amount of work is unknown


# Slow work calls this as it goes. The caller cancels the work by raising CancelledError from it.
OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """For callers who do not watch."""
