"""One of the options of a choice."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from puzzlebox.models.protocol.content import Content


@dataclass(frozen=True, slots=True)
class Option:
    id: str  # the role or item that analysis counts. No subject is told it
    label: str  # what the subject answers with
    content: Content = field(default=(), compare=False)  # what it shows, if not just its label
    # What simulated subjects may see of it, such as its amount.
    features: Mapping[str, float] = field(default_factory=dict, compare=False)


def word_option(word: str, **features: float) -> Option:
    """An option that is shown, answered and counted as one and the same word."""
    return Option(word, word, (), features)
