"""Pavlov's within-subject design: one cue is followed by an outcome and another is not.

Expecting the outcome after the paired cue shows little on its own, since a subject may have come to
expect it after anything. The other cue, and an unpaired group, are the controls.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import (
    PROMPTS,
    Block,
    Breakdown,
    Feedback,
    Measure,
    Paradigm,
    ParadigmSettings,
    Procedure,
    Trial,
    read_choice,
)
from puzzlebox.core.paradigms.training import NO_TRAINING, TRAINING
from puzzlebox.core.procedures import schedules
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import on_side, with_sides
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.subject import Shown


class Conditioning(ParadigmSettings):
    pairing: str = setting(
        "paired",
        "Pairing",
        "Unpaired, the outcome follows both cues half of the time.",
        choices={"paired": "Paired", "unpaired": "Unpaired"},
        factor=True,
    )
    trials: int = setting(12, "Trials of each cue", limits=(0, 500), zero="No training")
    instructions: str = setting(
        "Each trial shows a word. Predict whether food will follow it. Reply yes or no and nothing else.",
        "Instructions",
        lines=3,
        page=PROMPTS,
        factor=True,
    )
    prompt: str = setting(
        "{cue}\nWill food follow, {first} or {second}?",
        "Trial",
        placeholders={"cue": True, **series.OPTIONS},
        lines=3,
        page=PROMPTS,
    )
    outcome: str = setting("Food follows.", "Outcome", page=PROMPTS)
    no_outcome: str = setting("Nothing follows.", "No outcome", page=PROMPTS)


def session(settings: Conditioning, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    words = dict(
        zip(("CS+", "CS−"), generate.pseudowords(2, 5, streams.of_session("items")), strict=True)
    )
    draw = streams.of_session("order")

    def trial(phase: str, cue: str, follows: bool, side: int, **factors: int) -> Trial:
        first, second = options = (
            on_side(side, "yes", "no") if follows else on_side(side, "no", "yes")
        )
        prompt = fill(settings.prompt, cue=words[cue], first=first, second=second)
        return Trial(
            phase, prompt, options[side], options, {"cue": cue, **factors}, Shown(sample=words[cue])
        )

    order = schedules.mixed_order([*words] * settings.trials, 3, draw)
    at_random = schedules.balanced_sides(order, 0, streams.of_session("outcomes"))
    showings = Counter[str]()
    for (cue, side), luck in zip(with_sides(order, draw), at_random, strict=True):
        follows = cue == "CS+" if settings.pairing == "paired" else bool(luck)
        said = (
            settings.outcome if follows else settings.no_outcome
        )  # whatever the subject predicted
        showings[cue] += 1
        taught = trial("training", cue, follows, side, showing=showings[cue])
        yield Block([replace(taught, feedback=Feedback(said, said, said))], kept=True)
    yield Block([trial("probe", cue, cue == "CS+", side) for cue in words for side in (0, 1)])


def said_yes(row: Mapping[str, Any], task: Task | None) -> Mapping[str, Any]:
    return {"said_yes": None if row["choice"] is None else int(row["choice"] == "yes")}


def procedure(settings: Conditioning) -> str:
    follows = (
        "one cue and never the other"
        if settings.pairing == "paired"
        else "each cue half of the time"
    )
    training = (
        f"In training, with {count_text(settings.trials, 'trial')} of each, it followed "
        f"{follows}, whatever the prediction."
    )
    return (
        "The subject predicted an outcome from two pseudoword cues. "
        f"{training if settings.trials else NO_TRAINING} Each cue was probed twice."
    )


PARADIGM = Paradigm(
    Conditioning,
    session,
    read_choice,
    measures=(
        Measure("discrimination", "Both cues", {"phase": "probe"}),
        Measure("cs_plus", "“Yes” to CS+", {"phase": "probe", "cue": "CS+"}),
        Measure("cs_minus", "“No” to CS−", {"phase": "probe", "cue": "CS−"}),
        TRAINING,
    ),
    procedure=procedure,
    breakdowns=(
        Breakdown("Cue", "cue", {"phase": "probe"}, "said_yes", "Proportion “yes”"),
        Breakdown("Showing of a cue", "showing", TRAINING.where),
    ),
    shortcuts=("sensitisation", "win-stay-item", "first-option", "last-option"),
    controls=lambda settings: {"Unpaired": {"pairing": "unpaired"}, "No training": {"trials": 0}},
    derive=said_yes,
)
