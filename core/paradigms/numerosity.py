"""Brannon and Terrace's numerosity task, in text: train on arrays of 1 to 4, then probe 5 to 9.

Seven classes of array keep length and size from standing in for number. Odd sessions reward the
larger array, and even ones the smaller.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, product
from random import Random

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import PROBES, PROMPTS, Changes, Description, Paradigm
from puzzlebox.core.paradigms.training import ALL_PROBES, NO_TRAINING, SIDES, TRAINING, Training
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, cycled, on_side
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.generate import CONSONANTS
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.measures import Breakdown, Measure
from puzzlebox.core.trials.options import word_option
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial, choice_trial
from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text

CLASSES = {
    "equal-size": "Equal size",
    "equal-area": "Equal area",
    "random-size": "Random size",
    "clip-art": "One word",
    "mixed-clip-art": "Mixed words",
    "size-shape": "Size and shape",
    "size-shape-colour": "Size, shape and case",
}
GROUPS = {"all": tuple(CLASSES), "uncued": ("equal-area", "random-size")}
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
ARRAY_CLASS = Variable(
    "array_class",
    "Class of array",
    VariableKind.CATEGORY,
    "Numerosity: how the arrays were made.",
    levels=tuple(CLASSES.values()),
)
LENGTH_CUE = Variable(
    "length_cue",
    "Line length",
    VariableKind.CATEGORY,
    "Numerosity: whether the larger array's line is longer (agrees), equal or shorter.",
    levels=("agrees", "equal", "opposed"),
)
REWARDED = Variable(
    "rewarded",
    "Rewarded",
    VariableKind.CATEGORY,
    "Numerosity: whether more or fewer was rewarded in this session.",
)


class Numerosity(Training):
    arrays: str = setting(
        "all",
        "Arrays",
        choices={"all": "All seven classes", "uncued": "Equal area and random size", **CLASSES},
        factor=True,
    )
    trials: int = setting(60, "Training trials", limits=(0, 2000), zero="No training")
    largest: int = setting(9, "Largest number probed", limits=(6, 12))
    padded: bool = setting(False, "Pad the two lines to one length", advanced=True)
    uneven: bool = setting(False, "Vary the spaces between elements", advanced=True)
    prompt: str = setting(
        "{first}: {first_array}\n{second}: {second_array}",
        "Trial",
        placeholders={**series.OPTIONS, "first_array": True, "second_array": True},
        lines=3,
        page=PROMPTS,
    )


def elements(kind: str, amounts: tuple[int, int], draw: Random) -> list[list[str]]:
    """The elements of each of the two arrays."""
    letter = draw.choice(CONSONANTS)

    def filling(amount: int, length: int) -> list[str]:
        letters = length - (amount - 1)
        return [letter * (letters // amount + (n < letters % amount)) for n in range(amount)]

    def varied(alphabet: str) -> str:
        return "".join(draw.choices(alphabet, k=draw.randint(1, 6)))

    if kind in GROUPS["uncued"]:
        short = 2 * max(amounts) - 1 + draw.randint(0, 4)
        difference = draw.randint(3, 8)  # drawn for both classes, so that later draws stay in step
        if kind == "equal-area":
            difference = 0
        lengths = [short, short + difference]
        return list(map(filling, amounts, draw.sample(lengths, 2)))
    words = iter(generate.pseudowords(sum(amounts), 3, draw))
    makers: dict[str, Callable[[int], list[str]]] = {
        "equal-size": lambda amount: [letter * 2] * amount,
        "clip-art": lambda amount: [next(words)] * amount,
        "mixed-clip-art": lambda amount: list(islice(words, amount)),
        "size-shape": lambda amount: [varied(CONSONANTS) for _ in range(amount)],
        "size-shape-colour": lambda amount: [
            varied(CONSONANTS + CONSONANTS.upper()) for _ in range(amount)
        ],
    }
    return [makers[kind](amount) for amount in amounts]


def session(settings: Numerosity, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    draw = streams.of_session("order")
    arrays = streams.of_session("arrays")
    classes = GROUPS.get(settings.arrays, (settings.arrays,))
    more = streams.session % 2 == 1

    def trials(phase: Phase, order: Sequence[tuple[tuple[int, int], int]]) -> Iterator[Trial]:
        for ((few, many), side), kind in zip(
            order, cycled(classes, len(order), arrays), strict=True
        ):
            amounts = on_side(side, many, few) if more else on_side(side, few, many)
            lines = [
                "".join(e + " " * arrays.randint(1, 1 + 2 * settings.uneven) for e in array).strip()
                for array in elements(kind, amounts, arrays)
            ]
            if settings.padded:
                lines = [line.ljust(max(map(len, lines)) + 1, ".") for line in lines]
            first, second = labels = tuple(generate.pseudowords(2, 5, arrays))
            lengths = tuple(map(len, lines))
            agreement = (lengths[0] - lengths[1]) * (amounts[0] - amounts[1])
            variables = {
                "numbers": f"{few} vs {many}",
                "novelty": NOVELTY.levels[(few > LARGEST_TRAINED) + (many > LARGEST_TRAINED)],
                "ratio": f"up to {math.ceil(5 * few / many) / 5:.1f}",
                "array_class": CLASSES[kind],
                "length_cue": "agrees" if agreement > 0 else "opposed" if agreement else "equal",
                "rewarded": "more" if more else "fewer",
            }
            text = {"first_array": lines[0], "second_array": lines[1]}
            prompt = fill(settings.prompt, first=first, second=second, **text)
            options = tuple(
                word_option(label, amount=amount, length=length)
                for label, amount, length in zip(labels, amounts, lengths, strict=True)
            )
            yield choice_trial(phase, prompt, Choice(options), side, variables)

    familiar = list(combinations(range(1, LARGEST_TRAINED + 1), 2))
    sides = SideSeries(earlier=streams.earlier_sides)
    training = list(sides.deal(cycled(familiar, settings.trials, draw), draw))
    for trial in trials(Phase.TRAINING, training):
        yield settings.taught(trial)
    probes = list(product(combinations(range(1, settings.largest + 1), 2), (0, 1)))
    yield Block(list(trials(Phase.PROBE, draw.sample(probes, len(probes)))))


def procedure(settings: Numerosity, stimuli: Stimuli) -> str:
    training = (
        f"Training had {count_text(settings.trials, 'trial')} on arrays of 1 to {LARGEST_TRAINED} "
        "elements."
    )
    return (
        f"The subject chose between two lines of text ({settings.label('arrays')}). The one with more "
        "elements was correct in odd sessions, and the one with fewer in even ones. "
        f"{training if settings.trials else NO_TRAINING} Every pair of numbers up to "
        f"{settings.largest} was probed in both orders without feedback."
    )


def describe(settings: Numerosity, stimuli: Stimuli) -> Description:
    return Description(
        variables=(NUMBERS, NOVELTY, RATIO, ARRAY_CLASS, LENGTH_CUE, REWARDED),
        measures=(
            Measure("new_pairs", "New pairs", {**PROBES, "novelty": "new"}),
            Measure("mixed_pairs", "Mixed pairs", {**PROBES, "novelty": "mixed"}),
            Measure("familiar_pairs", "Familiar pairs", {**PROBES, "novelty": "familiar"}),
            Measure("length_opposed", "Length opposed", {**PROBES, "length_cue": "opposed"}),
            TRAINING,
        ),
        breakdowns=(
            Breakdown("Smaller number over larger", RATIO, ALL_PROBES),
            Breakdown("Line length and number", LENGTH_CUE, ALL_PROBES),
            Breakdown("Class of array", ARRAY_CLASS, ALL_PROBES),
        ),
        rule=TaskRule.AMOUNT,
        shortcuts=("line-length", "number-memory", "alphabet", *SIDES),
    )


def controls(settings: Numerosity) -> dict[str, Changes]:
    return {"Lines padded": {"padded": True, "uneven": True}, "No training": {"trials": 0}}


PARADIGM = Paradigm(Numerosity, session, describe, procedure, controls)
