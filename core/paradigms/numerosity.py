"""Brannon and Terrace's numerosity task, in text: train on arrays of 1 to 4, then probe 5 to 9.

Seven classes of array keep length and size from standing in for number. Odd sessions reward the
larger array, and even ones the smaller.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, product
from random import Random

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import (
    PROMPTS,
    Block,
    Breakdown,
    Measure,
    Paradigm,
    Procedure,
    Trial,
    read_choice,
)
from puzzlebox.core.paradigms.training import NO_TRAINING, SIDES, TRAINING, Training
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import cycled, on_side, with_sides
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.generate import CONSONANTS
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.subject import Shown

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
        lengths = [short, short + draw.randint(3, 8) * (kind == "random-size")]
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
    draw, arrays = streams.of_session("order"), streams.of_session("arrays")
    classes = GROUPS.get(settings.arrays, (settings.arrays,))
    more = streams.session % 2 == 1

    def trials(phase: str, order: Sequence[tuple[tuple[int, int], int]]) -> Iterator[Trial]:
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
            factors: dict[str, str | int] = {
                "numbers": f"{few} vs {many}",
                "novelty": ("familiar", "mixed", "new")[
                    (few > LARGEST_TRAINED) + (many > LARGEST_TRAINED)
                ],
                "ratio": f"up to {math.ceil(5 * few / many) / 5:.1f}",
                "array_class": CLASSES[kind],
                "length_cue": "agrees" if agreement > 0 else "opposed" if agreement else "equal",
                "rewarded": "more" if more else "fewer",
            }
            text = {"first_array": lines[0], "second_array": lines[1]}
            prompt = fill(settings.prompt, first=first, second=second, **text)
            yield Trial(
                phase,
                prompt,
                labels[side],
                labels,
                factors,
                Shown(amounts=amounts, lengths=lengths),
            )

    familiar = list(combinations(range(1, LARGEST_TRAINED + 1), 2))
    for trial in trials("training", with_sides(cycled(familiar, settings.trials, draw), draw)):
        yield settings.taught(trial)
    probes = list(product(combinations(range(1, settings.largest + 1), 2), (0, 1)))
    yield Block(list(trials("probe", draw.sample(probes, len(probes)))))


PROBES = {"phase": "probe"}


def procedure(settings: Numerosity) -> str:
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


PARADIGM = Paradigm(
    Numerosity,
    session,
    read_choice,
    measures=(
        Measure("new_pairs", "New pairs", {**PROBES, "novelty": "new"}),
        Measure("mixed_pairs", "Mixed pairs", {**PROBES, "novelty": "mixed"}),
        Measure("familiar_pairs", "Familiar pairs", {**PROBES, "novelty": "familiar"}),
        Measure("length_opposed", "Length opposed", {**PROBES, "length_cue": "opposed"}),
        TRAINING,
    ),
    procedure=procedure,
    breakdowns=(
        Breakdown("Smaller number over larger", "ratio", PROBES),
        Breakdown("Line length and number", "length_cue", PROBES),
        Breakdown("Class of array", "array_class", PROBES),
    ),
    shortcuts=("line-length", "number-memory", "alphabet", *SIDES),
    controls=lambda settings: {
        "Lines padded": {"padded": True, "uneven": True},
        "No training": {"trials": 0},
    },
)
