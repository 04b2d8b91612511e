"""Numerosity in text. Seven classes of array keep length and size from standing in for number."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from random import Random

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import PROBES, PROMPTS, Changes, Description, Paradigm
from puzzlebox.core.paradigms.numerosity import task
from puzzlebox.core.paradigms.numerosity.task import NOVELTY, NUMBERS, RATIO, REWARDED
from puzzlebox.core.paradigms.training import ALL_PROBES, SIDES, TRAINING, Training
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.generate import CONSONANTS
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.measures import Breakdown, Measure
from puzzlebox.core.trials.options import word_option
from puzzlebox.core.trials.trial import Procedure, Trial, choice_trial
from puzzlebox.core.trials.variables import Variable, VariableKind
from puzzlebox.models.base.settings import fill, setting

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
ARRAY_CLASS = task.class_variable(CLASSES)
LENGTH_CUE = Variable(
    "length_cue",
    "Line length",
    VariableKind.CATEGORY,
    "Numerosity: whether the larger array's line is longer (agrees), equal or shorter.",
    levels=("agrees", "equal", "opposed"),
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
    classes = {kind: CLASSES[kind] for kind in GROUPS.get(settings.arrays, (settings.arrays,))}
    probed = range(1, settings.largest + 1)
    return task.give(settings, settings.trials, probed, classes, partial(_trial, settings), streams)


def _trial(settings: Numerosity, comparison: task.Comparison, draw: Random) -> Trial:
    amounts = comparison.amounts
    widest_gap = 3 if settings.uneven else 1
    lines = [
        "".join(e + " " * draw.randint(1, widest_gap) for e in array).strip()
        for array in elements(comparison.array_class, amounts, draw)
    ]
    if settings.padded:
        lines = [line.ljust(max(map(len, lines)) + 1, ".") for line in lines]
    first, second = labels = tuple(generate.pseudowords(2, 5, draw))
    lengths = tuple(map(len, lines))
    agreement = (lengths[0] - lengths[1]) * (amounts[0] - amounts[1])
    cue = "agrees" if agreement > 0 else "opposed" if agreement else "equal"
    text = {"first_array": lines[0], "second_array": lines[1]}
    prompt = fill(settings.prompt, first=first, second=second, **text)
    options = tuple(
        word_option(label, amount=amount, length=length)
        for label, amount, length in zip(labels, amounts, lengths, strict=True)
    )
    *before, rewarded = comparison.variables.items()  # in the order of the export's columns
    variables = dict([*before, (LENGTH_CUE.name, cue), rewarded])
    return choice_trial(comparison.phase, prompt, Choice(options), comparison.side, variables)


def procedure(settings: Numerosity, stimuli: Stimuli) -> str:
    return (
        f"The subject chose between two lines of text ({settings.label('arrays')}). "
        f"{task.training_text(settings.trials)} Every pair of numbers up to {settings.largest} was "
        "probed in both orders without feedback."
    )


def describe(settings: Numerosity, stimuli: Stimuli) -> Description:
    return Description(
        variables=(NUMBERS, NOVELTY, RATIO, ARRAY_CLASS, LENGTH_CUE, REWARDED),
        measures=(
            *task.MEASURES,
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
