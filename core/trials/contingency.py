"""What follows a response. It is a separate matter from whether the response was right."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

from puzzlebox.core.trials.formats import Answer
from puzzlebox.core.trials.options import Option
from puzzlebox.models.base.errors import PuzzleboxError


@dataclass(frozen=True, slots=True)
class Consequence:
    feedback: str = ""
    points: float | None = None
    reinforces: bool | None = None  # what a simulated learner is to make of it
    # For an event that was to be predicted: the id of the option that it bears out.
    confirms: str | None = None
    probability: float = 1.0

    def is_reinforcing(self, answer: Answer | None) -> bool | None:
        if self.confirms is not None and self.feedback and isinstance(answer, Option):
            return answer.id == self.confirms
        return self.reinforces


NOTHING = Consequence()
Consequences = Sequence[Consequence]  # one of them follows, each with its probability


@dataclass(frozen=True)
class Contingency:
    """The first of these that applies to a response decides what follows it."""

    if_unanswered: Consequence = NOTHING
    by_option: Mapping[str, Consequences] = field(default_factory=dict)  # by the option's id
    if_right: Consequences = ()
    otherwise: Consequences = (NOTHING,)
    acknowledgement: str | None = None  # the subject's turn after the feedback, if it gets one
    asks_acknowledgement: bool = False  # whether the subject really writes that turn

    def __post_init__(self) -> None:
        for possible in (*self.by_option.values(), self.if_right or [NOTHING], self.otherwise):
            shares = [consequence.probability for consequence in possible]
            if not math.isclose(sum(shares), 1) or min(shares) < 0:
                raise PuzzleboxError("The probabilities of what follows a response must sum to 1.")

    def consequence(
        self, answer: Answer | None, correct: bool | None, stream: Callable[[], Random]
    ) -> Consequence:
        """`stream` is asked for only where there is something to draw."""
        if answer is None:
            return self.if_unanswered
        if isinstance(answer, Option) and answer.id in self.by_option:
            possible = self.by_option[answer.id]
        elif correct and self.if_right:
            possible = self.if_right
        else:
            possible = self.otherwise
        if len(possible) == 1:
            return possible[0]
        return stream().choices(possible, [one.probability for one in possible])[0]


@lru_cache(maxsize=64)
def right_or_wrong(right: str, wrong: str, unanswered: str) -> Contingency:
    """Feedback that says whether the answer was right. An empty text teaches nothing."""
    return Contingency(
        if_unanswered=Consequence(unanswered),
        if_right=[Consequence(right, reinforces=True if right else None)],
        otherwise=[Consequence(wrong, reinforces=False if wrong else None)],
    )


def regardless(consequence: Consequence) -> Contingency:
    """The same follows whatever the subject does, as in Pavlovian conditioning."""
    return Contingency(if_unanswered=consequence, otherwise=[consequence])
