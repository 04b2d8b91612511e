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


class Pairing(NamedTuple):
    """Cues that were only shown, and whether a reward followed them."""

    cues: tuple[str, ...]
    rewarded: bool


@dataclass(frozen=True, slots=True)
class Display:
    """All but the options, which have features of their own."""

    statements: tuple[Statement, ...] = ()  # in the order stated
    cues: tuple[str, ...] = ()  # the stimuli that the response is about, such as a sample
    pairings: tuple[Pairing, ...] = ()  # in the order shown

    @property
    def told(self) -> tuple[Statement | Pairing, ...]:
        """What can be learned from the prompt itself."""
        return self.statements + self.pairings


NO_DISPLAY = Display()
