"""Matching to sample with set-size expansion, after Katz, Wright and Bodily's work with pigeons.

The subject is trained on a few items and probed on new ones; then the set doubles. A subject that
has only memorised displays is at chance on new items.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import combinations, permutations
from random import Random
from typing import NamedTuple, Self

from pydantic import model_validator

from puzzlebox.core.paradigms import picture_choices, series
from puzzlebox.core.paradigms.base import PROMPTS, Changes, Description, Paradigm
from puzzlebox.core.paradigms.picture_choices import WITH_PICTURES
from puzzlebox.core.paradigms.training import NO_TRAINING, SIDES, TRAINING, Training
from puzzlebox.core.procedures.criterion import Criterion
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.procedures.sides import SideSeries, cycled, on_side
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.pictures.making import SHAPE_KINDS
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import Choice, choice_among
from puzzlebox.core.trials.measures import Breakdown, Measure
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial
from puzzlebox.core.trials.variables import Role, Value, Variable, VariableKind
from puzzlebox.models.base.settings import fill, setting
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.content import Content, fill_content, text_content
from puzzlebox.models.protocol.display import Display

SampleAndFoil = tuple[int, int]  # the sample's number, and the other item's
LABELS = ("A", "B")
SAMPLE_NAME = picture_choices.name_variable("sample", "Sample")


class Shown(NamedTuple):
    content: Content
    choice: Choice
    display: Display
    names: Mapping[str, str]  # of its pictures, by variable


Show = Callable[[int, int, int], Shown]  # the sample and the options, by number


class MatchToSample(Training):
    rule: str = setting(
        "matching",
        "Rule",
        "Copying the sample solves matching, but not non-matching. An arbitrary partner for each "
        "sample cannot transfer.",
        choices={"matching": "Matching", "non-matching": "Non-matching", "arbitrary": "Arbitrary"},
        factor=True,
    )
    stimuli: str = setting(
        "pseudowords",
        "Stimuli",
        choices={"pseudowords": "Pseudowords", **picture_choices.SOURCES},
        factor=True,
    )
    picture_set: str = picture_choices.set_setting(shown_if=("stimuli", picture_choices.FROM_A_SET))
    equal_areas: bool = setting(
        False, "Give all shapes the same area", shown_if=("stimuli", tuple(SHAPE_KINDS))
    )
    layout: str = picture_choices.layout_setting(picture_choices.TOGETHER, shown_if=WITH_PICTURES)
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
        shown_if=("stimuli", "pseudowords"),
    )
    picture_prompt: str = setting(
        "{pictures}\nWhich do you choose, A or B?",
        "Trial with pictures",
        "The pictures are the sample and the two options, with their labels.",
        placeholders={"pictures": True},
        lines=3,
        page=PROMPTS,
        shown_if=WITH_PICTURES,
    )

    @model_validator(mode="after")
    def can_be_met(self) -> Self:
        self.to_go_on.check()
        return self

    @property
    def has_pictures(self) -> bool:
        return self.stimuli != "pseudowords"

    @property
    def to_go_on(self) -> Criterion:
        return Criterion(self.criterion, self.block, in_blocks=True)


def set_sizes(settings: MatchToSample) -> list[int]:
    doubled = (settings.first_size * 2**n for n in range(1, 9))
    return [settings.first_size, *(size for size in doubled if size <= settings.last_size)]


def displays(size: int, withheld: bool) -> tuple[list[SampleAndFoil], list[SampleAndFoil]]:
    """(trained, withheld). A display stays withheld as the set grows."""
    if not withheld:
        return list(permutations(range(size), 2)), []
    trained = [(a, b) if (b - a) % 2 else (b, a) for a, b in combinations(range(size), 2)]
    return trained, [(b, a) for a, b in trained]


def _in_words(settings: MatchToSample, count: int, draw: Random) -> Show:
    words = generate.pseudowords(2 * count, 5, draw)

    def show(*numbers: int) -> Shown:
        sample, first, second = (words[number] for number in numbers)
        prompt = fill(settings.prompt, sample=sample, first=first, second=second)
        return Shown(text_content(prompt), choice_among(first, second), Display(cues=(sample,)), {})

    return show


def _in_pictures(settings: MatchToSample, count: int, stimuli: Stimuli, draw: Random) -> Show:
    needed = 2 * count if settings.rule == "arbitrary" else count
    entries = picture_choices.draw_pictures(
        settings.stimuli, settings.picture_set, needed, settings.equal_areas, stimuli, draw
    )

    def show(*numbers: int) -> Shown:
        sample, *options = (entries[number] for number in numbers)
        choice = picture_choices.picture_choice([_beside(sample, one) for one in options], LABELS)
        shown = picture_choices.offered(choice.options, settings.layout, sample.picture)
        display = Display(cues=(picture_choices.item_of(sample),))
        names = {SAMPLE_NAME.name: sample.name, **picture_choices.option_names(choice)}
        return Shown(fill_content(settings.picture_prompt, pictures=shown), choice, display, names)

    return show


def _beside(sample: PictureEntry, option: PictureEntry) -> PictureEntry:
    gap = abs(option.features.get("area", 0) - sample.features.get("area", 0))
    return replace(option, features={**option.features, "area_gap": round(gap, 3)})


def session(settings: MatchToSample, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    sizes = set_sizes(settings)
    count = sizes[-1] + 2 * settings.probes * len(sizes)
    items = streams.of_session("items")
    show = (
        _in_pictures(settings, count, stimuli, items)
        if settings.has_pictures
        else _in_words(settings, count, items)
    )
    unused = iter(range(sizes[-1], count))
    draw = streams.of_session("order")
    shown = set[int]()
    sides = SideSeries(earlier=streams.earlier_sides)

    def trial(phase: Phase, display: SampleAndFoil, side: int, /, **variables: Value) -> Trial:
        offset = count if settings.rule == "arbitrary" else 0
        own, foil = (n + offset for n in display)
        correct, other = (foil, own) if settings.rule == "non-matching" else (own, foil)
        content, choice, cues, names = show(display[0], *on_side(side, correct, other))
        return Trial(
            phase, content, choice, choice.options[side], {**variables, **names}, display=cues
        )

    for size in sizes:
        trained, withheld = displays(size, settings.withheld)
        seen = []
        results: list[bool] = []
        for _ in range(settings.blocks):
            for display, side in sides.deal(cycled(trained, settings.block, draw), draw):
                [outcome] = yield settings.taught(
                    trial(Phase.TRAINING, display, side, set_size=size)
                )
                results.append(bool(outcome.correct))
                seen.append(display)
                shown.update(display)
            if settings.to_go_on.is_met(results):
                break
        new = [(next(unused), next(unused)) for _ in range(settings.probes)]
        kinds = {"trained": list(dict.fromkeys(seen)), "withheld": withheld, "new": new}
        yield Block(
            [
                trial(
                    Phase.PROBE, display, side, set_size=size, display=kind, items_shown=len(shown)
                )
                for kind, some in kinds.items()
                for display in draw.sample(some, min(len(some), settings.probes))
                for side in (0, 1)
            ]
        )
        if not settings.to_go_on.is_met(results):
            return


SET_SIZE = Variable(
    "set_size",
    "Set size",
    VariableKind.NUMBER,
    "Matching to sample: how many items are in training.",
)
DISPLAY = Variable(
    "display",
    "Display",
    VariableKind.CATEGORY,
    "Matching to sample: trained, withheld, or made of new items.",
    levels=("trained", "withheld", "new"),
)
ITEMS_SHOWN = Variable(
    "items_shown",
    "Items shown",
    VariableKind.NUMBER,
    "Matching to sample: how many items had really appeared in training.",
    Role.NOTE,
)
NEW = Measure("new_items", "New items", {"display": "new"})
TRAINED = Measure("trained_displays", "Trained displays", {"display": "trained"})
WITHHELD = Measure("withheld_displays", "Withheld displays", {"display": "withheld"})


def procedure(settings: MatchToSample, stimuli: Stimuli) -> str:
    training = (
        f"Training sets had {', then '.join(map(str, set_sizes(settings)))} items. A session went "
        f"on only if the subject reached {settings.criterion} correct in a block of "
        f"{settings.block} within {count_text(settings.blocks, 'block')}."
    )
    is_probed = {"trained": settings.blocks > 0, "withheld": settings.withheld, "new": True}
    kinds = [kind for kind, probed in is_probed.items() if probed]
    opening = (
        f"A pseudoword sample was followed by two options, under the {settings.label('rule')} rule."
    )
    if settings.has_pictures:
        items = picture_choices.source_text(settings.stimuli, settings.picture_set)
        if settings.stimuli in SHAPE_KINDS:
            items += " of equal area" if settings.equal_areas else " of various sizes"
        opening = (
            f"A sample was shown above two options, under the {settings.label('rule')} rule. The "
            f"items were {items}. {picture_choices.layout_text(settings.layout, LABELS)}"
        )
    return (
        f"{opening} "
        f"{training if settings.blocks else NO_TRAINING} At each set size, up to {settings.probes} "
        f"displays of each kind ({', '.join(kinds)}) were probed on both sides without feedback."
    )


def describe(settings: MatchToSample, stimuli: Stimuli) -> Description:
    names = (SAMPLE_NAME, *picture_choices.OPTION_NAMES) if settings.has_pictures else ()
    of_area = ("area-matching", "total-area") if settings.has_pictures else ()
    return Description(
        variables=(SET_SIZE, DISPLAY, ITEMS_SHOWN, *names),
        measures=(NEW, WITHHELD, TRAINED, TRAINING),
        contrasts=((NEW, TRAINED),),
        breakdowns=(
            Breakdown("Set size: new items", SET_SIZE, NEW),
            Breakdown("Set size: trained displays", SET_SIZE, TRAINED),
        ),
        rule=TaskRule.ASSOCIATION if settings.rule == "arbitrary" else TaskRule.IDENTITY,
        shortcuts=(
            "copying",
            "pair-memory",
            "familiarity",
            "novelty",
            "reward-count",
            *of_area,
            *SIDES,
        ),
    )


def controls(settings: MatchToSample) -> dict[str, Changes]:
    of_shapes = {"Equal areas": {"equal_areas": True}} if settings.stimuli in SHAPE_KINDS else {}
    return {
        **of_shapes,
        "Non-matching": {"rule": "non-matching"},
        "Displays withheld": {"withheld": True},
        "Arbitrary partners": {"rule": "arbitrary"},
        "Largest set only": {"first_size": settings.last_size},
        "No training": {"blocks": 0},
    }


PARADIGM = Paradigm(MatchToSample, session, describe, procedure, controls)
