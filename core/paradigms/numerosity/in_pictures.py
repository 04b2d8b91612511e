"""Numerosity in pictures of dots, which are new on every trial."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random

from puzzlebox.core.paradigms import picture_choices
from puzzlebox.core.paradigms.base import PROMPTS, Balance, Changes, Description, Paradigm
from puzzlebox.core.paradigms.numerosity import task
from puzzlebox.core.paradigms.training import ALL_PROBES, SIDES, TRAINING, Training
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.pictures import cues
from puzzlebox.core.stimuli.pictures.arrays import CLASSES, MOST_ELEMENTS, arrays
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.measures import Breakdown
from puzzlebox.core.trials.trial import Procedure, Trial
from puzzlebox.core.trials.variables import Variable, VariableKind
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.content import fill_content

LABELS = ("A", "B")  # not numbers, which could be taken for counts
ARRAY_CLASS = task.class_variable(CLASSES)
CUE_VARIABLES = {
    cue: Variable(
        f"{cue}_cue",
        f"{title} of the larger number",
        VariableKind.CATEGORY,
        f"Numerosity in pictures: whether the larger number has more {title.lower()}, the same or less.",
        levels=("more", "same", "less"),
    )
    for cue, title in cues.CUES.items()
}


class NumerosityInPictures(Training):
    arrays: str = setting(
        "all",
        "Arrays",
        "With equal size, total area gives the number away. Balance, beside the Preview, shows "
        "which cues each class leaves.",
        choices={**CLASSES, "all": "All six, mixed"},
        factor=True,
    )
    layout: str = picture_choices.layout_setting(picture_choices.TOGETHER)
    trials: int = setting(24, "Training trials", limits=(0, 2000), zero="No training")
    smallest: int = setting(5, "Smallest number probed", "Training has 1 to 4.", limits=(1, 5))
    largest: int = setting(9, "Largest number probed", limits=(6, MOST_ELEMENTS))
    instructions: str = setting(
        "You are a learner in an experiment. Each trial shows two pictures, labelled A and B. Use "
        "the feedback to work out which to choose. Reply with A or B and nothing else.",
        "Instructions",
        lines=4,
        page=PROMPTS,
        factor=True,
    )
    prompt: str = setting(
        "{pictures}\nWhich do you choose, A or B?",
        "Trial",
        placeholders={"pictures": True},
        lines=3,
        page=PROMPTS,
    )


def session(settings: NumerosityInPictures, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    classes = {kind: title for kind, title in CLASSES.items() if settings.arrays in (kind, "all")}
    probed = range(settings.smallest, settings.largest + 1)
    return task.give(settings, settings.trials, probed, classes, partial(_trial, settings), streams)


def _trial(settings: NumerosityInPictures, comparison: task.Comparison, draw: Random) -> Trial:
    pair = arrays(comparison.array_class, comparison.amounts, draw)
    few, many = sorted(pair, key=lambda entry: entry.features["amount"])
    named = [replace(entry, name="fewer" if entry is few else "more") for entry in pair]
    choice = picture_choices.picture_choice(named, LABELS)
    shown = picture_choices.offered(choice.options, settings.layout)
    relations = {
        variable.name: cues.relation(few.features[cue], many.features[cue])
        for cue, variable in CUE_VARIABLES.items()
    }
    return Trial(
        comparison.phase,
        fill_content(settings.prompt, pictures=shown),
        choice,
        choice.options[comparison.side],
        {**comparison.variables, **relations},
    )


def balance(trials: Sequence[Trial]) -> Balance:
    choices = (trial.response_format for trial in trials)
    pairs = ([one.features for one in c.options] for c in choices if isinstance(c, Choice))
    return Balance(cues.HEADINGS, cues.table_rows(cues.in_pairs(pairs)), cues.ABOUT)


def procedure(settings: NumerosityInPictures, stimuli: Stimuli) -> str:
    return (
        f"The subject chose between two arrays of elements on white ({settings.label('arrays')}), "
        f"drawn anew for every trial. {picture_choices.layout_text(settings.layout, LABELS)} "
        f"{task.training_text(settings.trials)} Every pair of numbers from {settings.smallest} to "
        f"{settings.largest} was probed in both orders without feedback."
    )


def describe(settings: NumerosityInPictures, stimuli: Stimuli) -> Description:
    breakdowns = [Breakdown("Smaller number over larger", task.RATIO, ALL_PROBES)]
    if settings.arrays == "all":
        breakdowns.append(Breakdown("Class of array", ARRAY_CLASS, ALL_PROBES))
    return Description(
        variables=(
            task.NUMBERS,
            task.NOVELTY,
            task.RATIO,
            ARRAY_CLASS,
            task.REWARDED,
            *CUE_VARIABLES.values(),
        ),
        measures=(*task.MEASURES, TRAINING),
        breakdowns=(
            *breakdowns,
            Breakdown("Total area and number", CUE_VARIABLES["area"], ALL_PROBES),
        ),
        balance=balance,
        rule=TaskRule.AMOUNT,
        shortcuts=(
            "total-area",
            "element-size",
            "contour-length",
            "spread",
            "density",
            "number-memory",
            *SIDES,
        ),
    )


def controls(settings: NumerosityInPictures) -> dict[str, Changes]:
    by_class: dict[str, Changes] = {title: {"arrays": kind} for kind, title in CLASSES.items()}
    return by_class | {"No training": {"trials": 0}}


PARADIGM = Paradigm(NumerosityInPictures, session, describe, procedure, controls)
