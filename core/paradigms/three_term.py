"""The short query of Rane et al. (Figure 1A): a few premises about letters, and one question."""

from string import ascii_uppercase

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import (
    PROMPTS,
    Block,
    Paradigm,
    ParadigmSettings,
    Procedure,
    read_choice,
)
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.subject import Shown

QUERIES = {"A vs C": (3, (0, 2)), "B vs D": (5, (1, 3))}  # series length, and the pair asked about


class ThreeTerm(ParadigmSettings):
    query: str = setting(
        "A vs C",
        "Query",
        "A vs C has three items. B vs D has five, so that neither is at an end.",
        choices={name: name for name in QUERIES},
        factor=True,
    )
    letters: str = setting(
        "alphabet",
        "Letters",
        "In alphabetical order the question can be answered without reading the premises.",
        choices={"alphabet": "A, B, C in order", "random": "New random letters each session"},
        factor=True,
    )
    instructions: str = setting(
        "Reply with one letter and nothing else.", "Instructions", lines=2, page=PROMPTS
    )
    prompt: str = setting(
        "Consider these abstract elements: {elements}.\n{premises}\n"
        "Which is greater, {first} or {second}?",
        "Question",
        placeholders={"elements": False, "premises": True, **series.OPTIONS},
        lines=4,
        page=PROMPTS,
    )


def session(settings: ThreeTerm, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    length, pair = QUERIES[settings.query]
    items = list(ascii_uppercase[:length])
    if settings.letters == "random":
        items = streams.of_session("items").sample(ascii_uppercase, length)
    stated = series.adjacent_pairs(length)
    premises = tuple((items[high], items[low]) for high, low in stated)
    text = {
        "elements": ", ".join(items),
        "premises": "\n".join(f"- {high} > {low}" for high, low in premises),
    }
    shown = Shown(premises, tuple(items), tuple(items[:-1]))
    yield Block(
        [
            series.choice_trial(
                "probe", items, pair, side, stated, settings.prompt, text=text, shown=shown
            )
            for side in (0, 1)
        ]
    )


def procedure(settings: ThreeTerm) -> str:
    length, _ = QUERIES[settings.query]
    return (
        f"The subject read {length - 1} premises that ranked {length} letters, and was asked which "
        f"of two was greater ({settings.query}), once in each order."
    )


PARADIGM = Paradigm(
    ThreeTerm,
    session,
    read_choice,
    measures=(series.ALL_PAIRS,),
    procedure=procedure,
    figures=("accuracy", "replies", "side-bias"),
    shortcuts=series.STATED_SHORTCUTS,
    controls=lambda settings: {"Random letters": {"letters": "random"}},
)
