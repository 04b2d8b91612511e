"""A session's random numbers."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class RandomStreams:
    """All of a session's randomness.

    It depends on the seed and the session number alone, so subjects and conditions can be compared
    session by session. Each purpose has its own stream: other words leave the trial order alone.
    """

    seed: int
    session: int
    earlier_sides: bool = False  # whether sides are drawn as they were in format 1

    def of_session(self, purpose: str) -> Random:
        return Random(f"{self.seed}/{self.session}/{purpose}")

    def of_experiment(self, purpose: str) -> Random:
        return Random(f"{self.seed}/{purpose}")
