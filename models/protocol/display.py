"""What a prompt shows, as structure, for simulated subjects, who cannot read."""

from dataclasses import dataclass
from typing import NamedTuple


class Statement(NamedTuple):
    """That one item ranks above another."""

    greater: str
    lesser: str
    backwards: bool = False  # worded with the lesser item first

    @property
    def as_written(self) -> tuple[str, str]:
        return (self.lesser, self.greater) if self.backwards else (self.greater, self.lesser)


@dataclass(frozen=True, slots=True)
class Display:
    """All but the options, which have features of their own."""

    statements: tuple[Statement, ...] = ()  # in the order stated
    cues: tuple[str, ...] = ()  # the stimuli that the response is about, such as a sample


NO_DISPLAY = Display()
