"""Train on arrays of 1 to 4, then probe larger ones, whatever the arrays are made of.

Odd sessions reward the larger array, and even ones the smaller.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, product
from random import Random
from typing import NamedTuple

from puzzlebox.core.paradigms.base import PROBES
from puzzlebox.core.paradigms.training import NO_TRAINING, Training
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, cycled, on_side
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial
from puzzlebox.core.trials.variables import Role, Value, Variable, VariableKind
from puzzlebox.models.base.units import count_text

LARGEST_TRAINED = 4

NUMBERS = Variable(
    "numbers", "Numbers", VariableKind.CATEGORY, "Numerosity: the two numbers.", Role.ITEM
)
NOVELTY = Variable(
    "novelty",
    "Novelty",
    VariableKind.ORDERED,
    "Numerosity: familiar (both from 1 to 4), mixed or new.",
    levels=("familiar", "mixed", "new"),
)
RATIO = Variable(
    "ratio",
    "Ratio",
    VariableKind.ORDERED,
    "Numerosity: the smaller number over the larger, in fifths.",
)
REWARDED = Variable(
    "rewarded",
    "Rewarded",
    VariableKind.CATEGORY,
    "Numerosity: whether more or fewer was rewarded in this session.",
)
MEASURES = (
    Measure("new_pairs", "New pairs", {**PROBES, "novelty": "new"}),
    Measure("mixed_pairs", "Mixed pairs", {**PROBES, "novelty": "mixed"}),
    Measure("familiar_pairs", "Familiar pairs", {**PROBES, "novelty": "familiar"}),
)


class Comparison(NamedTuple):
    """A trial, before its arrays are made."""

    phase: Phase
    array_class: str
    amounts: tuple[int, int]  # in the order shown
    side: int  # of the right one
    variables: Mapping[str, Value]


def class_variable(classes: Mapping[str, str]) -> Variable:
    meaning = "Numerosity: how the arrays were made."
    return Variable(
        "array_class",
        "Class of array",
        VariableKind.CATEGORY,
        meaning,
        levels=tuple(classes.values()),
    )


def give(
    settings: Training,
    trials: int,
    probed: range,
    classes: Mapping[str, str],
    show: Callable[[Comparison, Random], Trial],
    streams: RandomStreams,
) -> Procedure:
    """So many training trials, and then every pair of the `probed` numbers in both orders."""
    draw = streams.of_session("order")
    arrays = streams.of_session("arrays")
    more = streams.session % 2 == 1

    def shown(phase: Phase, order: Sequence[tuple[tuple[int, int], int]]) -> Iterator[Trial]:
        kinds = cycled(tuple(classes), len(order), arrays)
        for ((few, many), side), kind in zip(order, kinds, strict=True):
            amounts = on_side(side, many, few) if more else on_side(side, few, many)
            variables = {
                "numbers": f"{few} vs {many}",
                "novelty": NOVELTY.levels[(few > LARGEST_TRAINED) + (many > LARGEST_TRAINED)],
                "ratio": f"up to {math.ceil(5 * few / many) / 5:.1f}",
                "array_class": classes[kind],
                "rewarded": "more" if more else "fewer",
            }
            yield show(Comparison(phase, kind, amounts, side, variables), arrays)

    familiar = list(combinations(range(1, LARGEST_TRAINED + 1), 2))
    sides = SideSeries(earlier=streams.earlier_sides)
    training = list(sides.deal(cycled(familiar, trials, draw), draw))
    for trial in shown(Phase.TRAINING, training):
        yield settings.taught(trial)
    probes = list(product(combinations(probed, 2), (0, 1)))
    yield Block(list(shown(Phase.PROBE, draw.sample(probes, len(probes)))))


def training_text(trials: int) -> str:
    rule = "The one with more elements was correct in odd sessions, and the one with fewer in even ones."
    training = (
        f"Training had {count_text(trials, 'trial')} on arrays of 1 to {LARGEST_TRAINED} elements."
    )
    return f"{rule} {training if trials else NO_TRAINING}"
