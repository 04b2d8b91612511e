"""The form that an answer must take."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class AnswerFormat:
    """As much of a trial's response format as a subject may know. As it stands, any text will do."""

    @property
    def labels(self) -> tuple[str, ...]:
        """What each option is answered with, in the order shown, if there is a choice."""
        return ()

    @property
    def items(self) -> tuple[str, ...]:
        """What each option shows. That is its label, unless it is answered by its position."""
        return self.labels

    @property
    def scale(self) -> tuple[int, int] | None:
        """The least and the most that can be answered, if a number is asked for."""
        return None

    def feature(self, name: str) -> tuple[float, ...]:
        """Each option's value of a feature, or nothing unless they all have it."""
        return ()

    def guess(self, draw: Random) -> str:
        """The reply of a subject that knows the format and nothing else."""
        return ""


ANY_TEXT = AnswerFormat()
