"""Discrimination and serial reversal, within one subject.

Three pairs are mixed: one whose winner changes without warning each time it has been learned, one
that never changes, and a control pair that is rewarded at random. A subject that has the learning
set is right from the second trial after each reversal.
"""

import math
from typing import Self

from pydantic import model_validator

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import PROMPTS, Description, Paradigm
from puzzlebox.core.paradigms.training import SIDES, Training
from puzzlebox.core.procedures import schedules
from puzzlebox.core.procedures.criterion import Criterion
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, on_side
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import choice_among
from puzzlebox.core.trials.measures import Breakdown, Measure, Reducer
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial, choice_trial
from puzzlebox.core.trials.variables import Value, Variable, VariableKind
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text


class Reversal(Training):
    reversals: int = setting(4, "Reversals", limits=(0, 50))
    criterion: int = setting(9, "Criterion", limits=(1, 100), unit="correct")
    window: int = setting(10, "Out of the last", limits=(2, 100), unit="trials")
    cap: int = setting(
        40,
        "Most trials of the reversing pair",
        "In each stage. A guesser meets a sliding criterion now and then: run Random to see how often.",
        limits=(4, 1000),
    )
    linked: bool = setting(
        False,
        "Reverse the second pair too",
        "It is then probed after each reversal before it has been seen again, which tests "
        "whether the reversal is inferred.",
    )
    prompt: str = setting(
        "{first}, {second}", "Trial", placeholders=series.OPTIONS, lines=2, page=PROMPTS
    )

    @model_validator(mode="after")
    def can_be_met(self) -> Self:
        Criterion(self.criterion, self.window).check(most_trials=self.cap)
        return self


def session(settings: Reversal, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    words = generate.pseudowords(6, 5, streams.of_session("items"))
    pairs = {"main": words[:2], "second": words[2:4], "random": words[4:]}

    criterion = Criterion(settings.criterion, settings.window)
    others = math.ceil(settings.cap / 4)
    sides = SideSeries(earlier=streams.earlier_sides)

    def trial(phase: Phase, pair: str, side: int, role: str, **counts: int) -> Trial:
        first, second = on_side(side, *pairs[pair])
        prompt = fill(settings.prompt, first=first, second=second)
        variables: dict[str, Value] = {"role": role, "reversal": stage, **counts}
        return choice_trial(phase, prompt, choice_among(first, second), side, variables)

    for stage in range(settings.reversals + 1):
        draw = streams.of_session(f"stage {stage}")
        roles = {
            "main": "reversed" if stage else "first learned",
            "second": "linked" if settings.linked else "unreversed",
            "random": "random",
        }
        order = schedules.mixed_order(
            ["main"] * settings.cap + ["second", "random"] * others, 3, draw
        )
        if settings.linked and not streams.earlier_sides:
            order = _without_early_seconds(order)
        results: list[bool] = []
        for pair, side in sides.deal(order, draw):
            draw.shuffle(pairs["random"])
            if pair == "main":
                counts = {"showing": len(results) + 1, "switched": int(any(results))}
                [outcome] = yield settings.taught(
                    trial(Phase.TRAINING, pair, side, roles[pair], **counts)
                )
                results.append(bool(outcome.correct))
                if settings.linked and stage and len(results) == 2:
                    yield Block([trial(Phase.PROBE, "second", s, "inferred") for s in (0, 1)])
                if criterion.is_met(results):
                    break
            elif roles[pair] != "linked" or len(results) >= 2:
                yield settings.taught(trial(Phase.TRAINING, pair, side, roles[pair]))
        for pair in ("main", "second") if settings.linked else ("main",):
            pairs[pair].reverse()


def _without_early_seconds(order: list[str]) -> list[str]:
    """The linked pair is held back until it has been probed, and so must take up no side till then."""
    probed_after = [n for n, pair in enumerate(order) if pair == "main"][1]
    return [pair for n, pair in enumerate(order) if pair != "second" or n > probed_after]


ROLE = Variable(
    "role",
    "Role of the pair",
    VariableKind.CATEGORY,
    "Reversal: first learned, reversed, unreversed, random, linked or inferred.",
)
REVERSAL = Variable(
    "reversal", "Reversal", VariableKind.NUMBER, "Reversal: how many reversals there have been."
)
SWITCHED = Variable(
    "switched",
    "Switched",
    VariableKind.YES_NO,
    "Reversal: 1 once the subject has been right in this stage.",
)
REVERSED = {"role": "reversed"}
FIRST = Measure("first_learning", "First learning", {"role": "first learned"})
RANDOM = Measure("random_pair", "Random pair", {"role": "random"})


def procedure(settings: Reversal, stimuli: Stimuli) -> str:
    linked = "reversed with it, and was probed without feedback two trials after each reversal"
    second = linked if settings.linked else "never changed"
    return (
        "Three pairs of pseudowords were mixed, with feedback. The first pair's winner changed "
        f"without warning after {settings.criterion} correct of its last {settings.window} trials, or "
        f"after {settings.cap} trials, for {count_text(settings.reversals, 'reversal')}. The second "
        f"{second}. The third was rewarded at random."
    )


def describe(settings: Reversal, stimuli: Stimuli) -> Description:
    accuracy = Measure("reversed", "Reversed pair", REVERSED)
    errors = Measure("errors", "Errors", REVERSED, equals=False, reducer=Reducer.SUM, axis="Errors")
    return Description(
        variables=(ROLE, REVERSAL, series.SHOWING, SWITCHED),
        measures=(
            Measure("second_trial", "Second trials after a reversal", {**REVERSED, "showing": 2}),
            FIRST,
            Measure("unreversed_pair", "Unreversed pair", {"role": "unreversed"}),
            Measure("inferred", "Inferred reversals", {"role": "inferred"}),
            RANDOM,
        ),
        contrasts=((FIRST, RANDOM),),
        breakdowns=(
            Breakdown("Reversal: errors to criterion", REVERSAL, errors),
            Breakdown("Reversal: errors before switching", REVERSAL, errors.narrowed(switched=0)),
            Breakdown("Trial after a reversal", series.SHOWING, accuracy),
        ),
        rule=TaskRule.RANKING,
        shortcuts=("reward-count", "reward-rate", "last-chosen", "alphabet", *SIDES),
        audited=REVERSED,
    )


PARADIGM = Paradigm(
    Reversal,
    session,
    describe,
    procedure,
    controls=lambda settings: {"Inferred reversal": {"linked": True}},
)
