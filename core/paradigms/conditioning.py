"""Pavlov's within-subject design: one cue is followed by an outcome and another is not.

Expecting the outcome after the paired cue shows little on its own, since a subject may have come to
expect it after anything. The other cue, and an unpaired group, are the controls.
"""

from collections import Counter

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import (
    PROBES,
    PROMPTS,
    Changes,
    Description,
    Paradigm,
    ParadigmSettings,
)
from puzzlebox.core.paradigms.training import NO_TRAINING, TRAINING
from puzzlebox.core.procedures import schedules
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, on_side
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.contingency import Consequence, regardless
from puzzlebox.core.trials.formats import choice_among
from puzzlebox.core.trials.measures import Breakdown, Measure
from puzzlebox.core.trials.options import Option
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial, choice_trial
from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.display import Display

CUES = ("CS+", "CS−")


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
    words = dict(zip(CUES, generate.pseudowords(2, 5, streams.of_session("items")), strict=True))
    draw = streams.of_session("order")
    outcome = regardless(Consequence(settings.outcome, confirms="yes"))
    no_outcome = regardless(Consequence(settings.no_outcome, confirms="no"))

    def trial(phase: Phase, cue: str, follows: bool, side: int) -> Trial:
        """The right answer is the prediction that would come true."""
        first, second = on_side(side, "yes", "no") if follows else on_side(side, "no", "yes")
        prompt = fill(settings.prompt, cue=words[cue], first=first, second=second)
        display = Display(cues=(words[cue],))
        return choice_trial(phase, prompt, choice_among(first, second), side, {"cue": cue}, display)

    order = schedules.mixed_order(CUES * settings.trials, 3, draw)
    at_random = schedules.balanced_sides(order, 0, streams.of_session("outcomes"))
    showings = Counter[str]()
    sides = SideSeries(earlier=streams.earlier_sides)
    for (cue, side), luck in zip(sides.deal(order, draw), at_random, strict=True):
        follows = cue == "CS+" if settings.pairing == "paired" else bool(luck)
        showings[cue] += 1
        taught = trial(Phase.TRAINING, cue, follows, side).with_variables(showing=showings[cue])
        yield Block([taught.followed_by(outcome if follows else no_outcome)], kept=True)
    yield Block([trial(Phase.PROBE, cue, cue == "CS+", side) for cue in CUES for side in (0, 1)])


CUE = Variable("cue", "Cue", VariableKind.CATEGORY, "Conditioning: CS+ or CS−.", levels=CUES)
SAID_YES = Variable(
    "said_yes",
    "Said yes",
    VariableKind.YES_NO,
    "Conditioning: 1 if the subject predicted the outcome.",
    Role.MEASURE,
)


def said_yes(recorded: RecordedTrial) -> dict[str, int | None]:
    answer = recorded.outcome.answer
    return {"said_yes": int(answer.id == "yes") if isinstance(answer, Option) else None}


def describe(settings: Conditioning, stimuli: Stimuli) -> Description:
    predicted = Measure("predicted", "Predictions", PROBES, SAID_YES, axis="Proportion “yes”")
    return Description(
        variables=(CUE, series.SHOWING, SAID_YES),
        measures=(
            Measure("discrimination", "Both cues", PROBES),
            Measure("cs_plus", "“Yes” to CS+", {**PROBES, "cue": "CS+"}),
            Measure("cs_minus", "“No” to CS−", {**PROBES, "cue": "CS−"}),
            TRAINING,
        ),
        breakdowns=(
            Breakdown("Cue", CUE, predicted),
            Breakdown("Showing of a cue", series.SHOWING, TRAINING),
        ),
        rule=TaskRule.ASSOCIATION,
        shortcuts=("sensitisation", "win-stay-item", "first-option", "last-option"),
        derive=said_yes,
    )


def procedure(settings: Conditioning, stimuli: Stimuli) -> str:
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


def controls(settings: Conditioning) -> dict[str, Changes]:
    return {"Unpaired": {"pairing": "unpaired"}, "No training": {"trials": 0}}


PARADIGM = Paradigm(Conditioning, session, describe, procedure, controls)
