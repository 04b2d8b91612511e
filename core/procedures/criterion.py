"""The learning criterion."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Criterion:
    """So many right out of the last so many trials."""

    correct: int
    window: int
    in_blocks: bool = (
        False  # judged at the end of each block of `window`, and not after every trial
    )

    def check(self, most_trials: int | None = None) -> None:
        """For a validator of settings: raise ValueError if it cannot be met."""
        wanted = f"{self.correct} correct out of {self.window}"
        if most_trials is not None and self.window > most_trials:
            raise ValueError(f"{wanted}, within {most_trials} trials, can never happen.")
        if self.correct > self.window:
            raise ValueError(f"{wanted} can never happen.")

    def is_met(self, results: Sequence[bool]) -> bool:
        """`results` say of each trial so far whether it was right."""
        if len(results) < self.window or (self.in_blocks and len(results) % self.window):
            return False
        return sum(results[-self.window :]) >= self.correct
