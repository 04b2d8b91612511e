"""What the paradigms that train by feedback on two options share."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from typing import TypeVar

from puzzlebox.core.paradigms import schedules
from puzzlebox.core.paradigms.base import PROMPTS, Block, Feedback, Measure, ParadigmSettings, Trial
from puzzlebox.models.settings import setting

INSTRUCTIONS = (
    "You are a learner in an experiment. Each trial offers two options. Use the feedback to work "
    "out which to choose. Reply with one of the two options and nothing else."
)
SIDES = ("first-option", "last-option", "alternation", "perseveration", "win-stay-side")
NO_TRAINING = "There was no training."
TRAINING = Measure("training", "During training", {"phase": "training"})


class Training(ParadigmSettings):
    instructions: str = setting(INSTRUCTIONS, "Instructions", lines=4, page=PROMPTS, factor=True)
    right: str = setting("Correct", "Feedback when right", page=PROMPTS)
    wrong: str = setting("Incorrect", "Feedback when wrong", page=PROMPTS)
    unreadable: str = setting("Invalid", "Feedback when unreadable", page=PROMPTS)

    def taught(self, trial: Trial) -> Block:
        """The trial with feedback, staying in the subject's history."""
        feedback = Feedback(self.right, self.wrong, self.unreadable)
        return Block([replace(trial, feedback=feedback)], kept=True)


T = TypeVar("T")


def on_side(side: int, correct: T, other: T) -> tuple[T, T]:
    """The two in the order shown, with the correct one on `side` (0 is first)."""
    return (other, correct) if side else (correct, other)


def with_sides(order: Sequence[T], draw: Random) -> list[tuple[T, int]]:
    """Each kind of trial as often on one side as the other, and at most three on a side in a row."""
    return list(zip(order, schedules.balanced_sides(order, 3, draw), strict=True))


def cycled(kinds: Sequence[T], count: int, draw: Random) -> list[T]:
    """`count` trials, in shuffled rounds of every kind."""
    rounds = (draw.sample(kinds, len(kinds)) for _ in range(-(-count // len(kinds))))
    return list(chain.from_iterable(rounds))[:count]
