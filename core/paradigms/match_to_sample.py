"""Matching to sample with set-size expansion, after Katz, Wright and Bodily's work with pigeons.

The subject is trained on a few items and probed on new ones; then the set doubles. A subject that
has only memorised displays is at chance on new items.
"""

from itertools import combinations, permutations
from typing import Self

from pydantic import model_validator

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
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.subject import Shown

Display = tuple[int, int]  # the sample's number, and the other item's


class MatchToSample(Training):
    rule: str = setting(
        "matching",
        "Rule",
        "Copying the sample solves matching, but not non-matching. An arbitrary partner for each "
        "sample cannot transfer.",
        choices={"matching": "Matching", "non-matching": "Non-matching", "arbitrary": "Arbitrary"},
        factor=True,
    )
    first_size: int = setting(3, "First set size", limits=(3, 768), unit="items")
    last_size: int = setting(48, "Double it up to", limits=(3, 768), unit="items")
    block: int = setting(24, "Trials in a block", limits=(2, 200))
    criterion: int = setting(21, "Criterion", limits=(1, 200), unit="correct")
    blocks: int = setting(
        4,
        "Most blocks at one size",
        "A subject that never meets the criterion is probed, and its session ends.",
        limits=(0, 50),
        zero="No training",
    )
    probes: int = setting(6, "Displays probed of each kind", "Each on both sides.", limits=(1, 50))
    withheld: bool = setting(False, "Withhold half of the displays from training")
    prompt: str = setting(
        "{sample}\n{first}, {second}",
        "Trial",
        "Filler text after the sample makes a delay.",
        placeholders={"sample": True, **series.OPTIONS},
        lines=3,
        page=PROMPTS,
    )

    @model_validator(mode="after")
    def can_be_met(self) -> Self:
        if self.criterion > self.block:
            raise ValueError(f"{self.criterion} correct out of {self.block} can never happen.")
        return self


def set_sizes(settings: MatchToSample) -> list[int]:
    doubled = (settings.first_size * 2**n for n in range(1, 9))
    return [settings.first_size, *(size for size in doubled if size <= settings.last_size)]


def displays(size: int, withheld: bool) -> tuple[list[Display], list[Display]]:
    """(trained, withheld). A display stays withheld as the set grows."""
    if not withheld:
        return list(permutations(range(size), 2)), []
    trained = [(a, b) if (b - a) % 2 else (b, a) for a, b in combinations(range(size), 2)]
    return trained, [(b, a) for a, b in trained]


def session(settings: MatchToSample, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    sizes = set_sizes(settings)
    count = sizes[-1] + 2 * settings.probes * len(sizes)
    words = generate.pseudowords(2 * count, 5, streams.of_session("items"))
    unused, draw, shown = iter(range(sizes[-1], count)), streams.of_session("order"), set[int]()

    def trial(phase: str, display: Display, side: int, /, **factors: str | int) -> Trial:
        offset = count if settings.rule == "arbitrary" else 0
        sample, (own, foil) = words[display[0]], (words[n + offset] for n in display)
        correct, other = (foil, own) if settings.rule == "non-matching" else (own, foil)
        first, second = options = on_side(side, correct, other)
        prompt = fill(settings.prompt, sample=sample, first=first, second=second)
        return Trial(phase, prompt, correct, options, factors, Shown(sample=sample))

    for size in sizes:
        trained, withheld = displays(size, settings.withheld)
        met, seen = False, []
        for _ in range(settings.blocks):
            right = 0
            for display, side in with_sides(cycled(trained, settings.block, draw), draw):
                [outcome] = yield settings.taught(trial("training", display, side, set_size=size))
                right += bool(outcome.correct)
                seen.append(display)
                shown.update(display)
            if met := right >= settings.criterion:
                break
        new = [(next(unused), next(unused)) for _ in range(settings.probes)]
        kinds = {"trained": list(dict.fromkeys(seen)), "withheld": withheld, "new": new}
        yield Block(
            [
                trial("probe", display, side, set_size=size, display=kind, items_shown=len(shown))
                for kind, some in kinds.items()
                for display in draw.sample(some, min(len(some), settings.probes))
                for side in (0, 1)
            ]
        )
        if not met:
            return


NEW = Measure("new_items", "New items", {"display": "new"})
TRAINED = Measure("trained_displays", "Trained displays", {"display": "trained"})
WITHHELD = Measure("withheld_displays", "Withheld displays", {"display": "withheld"})


def procedure(settings: MatchToSample) -> str:
    training = (
        f"Training sets had {', then '.join(map(str, set_sizes(settings)))} items. A session went "
        f"on only if the subject reached {settings.criterion} correct in a block of "
        f"{settings.block} within {count_text(settings.blocks, 'block')}."
    )
    kinds = ["trained"] * bool(settings.blocks) + ["withheld"] * settings.withheld + ["new"]
    return (
        f"A pseudoword sample was followed by two options, under the {settings.label('rule')} rule. "
        f"{training if settings.blocks else NO_TRAINING} At each set size, up to {settings.probes} "
        f"displays of each kind ({', '.join(kinds)}) were probed on both sides without feedback."
    )


PARADIGM = Paradigm(
    MatchToSample,
    session,
    read_choice,
    measures=(NEW, WITHHELD, TRAINED, TRAINING),
    procedure=procedure,
    breakdowns=(
        Breakdown("Set size: new items", "set_size", NEW.where),
        Breakdown("Set size: trained displays", "set_size", TRAINED.where),
    ),
    contrasts=((NEW, TRAINED),),
    shortcuts=("copying", "pair-memory", "familiarity", "novelty", "reward-count", *SIDES),
    controls=lambda settings: {
        "Non-matching": {"rule": "non-matching"},
        "Displays withheld": {"withheld": True},
        "Arbitrary partners": {"rule": "arbitrary"},
        "Largest set only": {"first_size": settings.last_size},
        "No training": {"blocks": 0},
    },
)
