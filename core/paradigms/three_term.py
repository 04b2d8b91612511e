"""The short query of Rane et al. (Figure 1A): a few premises about letters, and one question."""

from string import ascii_uppercase

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import PROMPTS, Description, Paradigm, ParadigmSettings
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.trial import Block, Phase, Procedure
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.display import Display, Statement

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
    display = Display(tuple(Statement(*premise) for premise in premises))
    yield Block(
        [
            series.pair_trial(
                Phase.PROBE, items, pair, side, stated, settings.prompt, text=text, display=display
            )
            for side in (0, 1)
        ]
    )


def describe(settings: ThreeTerm, stimuli: Stimuli) -> Description:
    return Description(
        variables=series.VARIABLES,
        measures=(series.ALL_PAIRS,),
        views=("accuracy", "replies", "side-bias"),
        balance=series.balance,
        rule=TaskRule.RANKING,
        shortcuts=series.STATED_SHORTCUTS,
    )


def procedure(settings: ThreeTerm, stimuli: Stimuli) -> str:
    length, _ = QUERIES[settings.query]
    return (
        f"The subject read {length - 1} premises that ranked {length} letters, and was asked which "
        f"of two was greater ({settings.query}), once in each order."
    )


PARADIGM = Paradigm(
    ThreeTerm,
    session,
    describe,
    procedure,
    controls=lambda settings: {"Random letters": {"letters": "random"}},
)
