"""Experiment 1 of Rane et al.: a list of premises, then a question about two of its items.

A session is one list. Every pair is asked about in both orders, each in a conversation of its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from puzzlebox.core.paradigms import series
from puzzlebox.core.paradigms.base import PROMPTS, Changes, Description, Paradigm, ParadigmSettings
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.checks import list_warnings
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.core.strategies.rules import TaskRule
from puzzlebox.core.trials.formats import Choice
from puzzlebox.core.trials.options import word_option
from puzzlebox.core.trials.trial import Block, Phase, Procedure, Trial
from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.display import NO_DISPLAY, Display, Statement

# operator -> (how it is written, how its inverse is, the question's word)
WORDING = {
    "bigger than": ("is bigger than", "is smaller than", "bigger"),
    ">": (">", "<", "greater"),
}
FROM_A_LIST = ("ranked", "reversed")


class Premises(ParadigmSettings):
    operator: str = setting(
        "bigger than",
        "Operator",
        choices={"bigger than": "“bigger than”", ">": "“>”"},
        factor=True,
    )
    stimuli: str = setting(
        "ranked",
        "Stimuli",
        "Reversed premises contradict the list's own ranking. The premises decide what is correct.",
        choices={
            "ranked": "Ranked",
            "reversed": "Reversed",
            "strings": "Random strings",
            "pseudowords": "Pseudowords",
        },
        factor=True,
    )
    word_list: str = setting("Animals by size", "Ranked list", source="list")
    length: int = setting(7, "Series length", limits=(3, 15), unit="items")
    order: str = setting(
        "rank",
        "Premise order",
        "In rank order, the item mentioned first is always correct. Shuffled premises are also "
        "worded backwards half the time.",
        choices={"rank": "Rank order", "shuffled": "Shuffled", "none": "No premises"},
        factor=True,
    )
    layout: str = setting(
        "paper",
        "Layout",
        choices={
            "paper": "A sentence for words, a list for “>”",
            "sentence": "One sentence",
            "list": "A bulleted list",
        },
        advanced=True,
        ours=True,
    )
    bank_size: int = setting(
        10,
        "Bank of random strings",
        "Every session draws its series from the same bank.",
        limits=(3, 500),
        unit="strings",
        advanced=True,
    )
    string_length: int = setting(8, "String length", limits=(3, 30), unit="letters", advanced=True)
    instructions: str = setting(
        "Reply with the name of one element and nothing else.",
        "Instructions",
        lines=2,
        page=PROMPTS,
    )
    prompt: str = setting(
        "Consider some abstract elements.\n{premises}\nWhich is {comparative}, {first} or {second}?",
        "Question",
        placeholders={"premises": True, "comparative": False, **series.OPTIONS},
        lines=4,
        page=PROMPTS,
        factor=True,
    )


def choose_items(settings: Premises, stimuli: Stimuli, streams: RandomStreams) -> list[str]:
    """The session's series, highest first."""
    draw = streams.of_session("items")
    if settings.stimuli == "pseudowords":
        return generate.pseudowords(settings.length, 5, draw)
    if settings.stimuli == "strings":
        size = max(settings.bank_size, settings.length)
        strings = generate.random_strings(
            size, settings.string_length, streams.of_experiment("bank")
        )
        return draw.sample(strings, settings.length)
    bank = stimuli.lists[settings.word_list]
    items = series.draw_items(settings.word_list, bank, settings.length, draw)
    return sorted(items, key=bank.index, reverse=settings.stimuli == "reversed")


def _is_listed(settings: Premises) -> bool:
    return settings.layout == "list" or (settings.layout == "paper" and settings.operator == ">")


def state_premises(
    settings: Premises, items: list[str], streams: RandomStreams
) -> tuple[str, Display]:
    if settings.order == "none":
        return "", NO_DISPLAY
    premises = [(items[high], items[low]) for high, low in series.adjacent_pairs(len(items))]
    inverted = []
    if settings.order == "shuffled":
        draw = streams.of_session("premises")
        draw.shuffle(premises)
        inverted = draw.sample(premises, (len(premises) + draw.getrandbits(1)) // 2)
    more, less, _ = WORDING[settings.operator]
    statements = tuple(Statement(*premise, premise in inverted) for premise in premises)
    clauses = [f" {less if one.backwards else more} ".join(one.as_written) for one in statements]
    if _is_listed(settings):
        text = "\n".join(f"- {clause}" for clause in clauses)
    else:
        text = f"{', '.join(clauses[:-1])}, and {clauses[-1]}."
    return text, Display(statements)


def with_known_ranks(trial: Trial, ranks: Mapping[str, int]) -> Trial:
    """The options as general knowledge ranks them, whatever the premises say."""
    labels = trial.response_format.labels
    options = tuple(word_option(label, known_rank=ranks[label]) for label in labels)
    return replace(trial, response_format=Choice(options, asks_for="bigger"))


def session(settings: Premises, stimuli: Stimuli, streams: RandomStreams) -> Procedure:
    items = choose_items(settings, stimuli, streams)
    premises, display = state_premises(settings, items, streams)
    text = {"premises": premises, "comparative": WORDING[settings.operator][2]}
    stated = series.adjacent_pairs(settings.length)
    questions = [
        series.pair_trial(
            Phase.PROBE, items, pair, side, stated, settings.prompt, text=text, display=display
        )
        for pair in series.all_pairs(settings.length)
        for side in (0, 1)
    ]
    if settings.stimuli in FROM_A_LIST:
        ranks = {item: stimuli.lists[settings.word_list].index(item) for item in items}
        questions = [with_known_ranks(question, ranks) for question in questions]
    streams.of_session("order").shuffle(questions)
    yield Block(questions)


def warnings(settings: Premises, stimuli: Stimuli) -> list[str]:
    if settings.stimuli not in FROM_A_LIST:
        return []
    return list_warnings(stimuli.lists[settings.word_list], ranked=True, brief=True)


def procedure(settings: Premises, stimuli: Stimuli) -> str:
    premises = {
        "rank": "The premises on adjacent items were stated in rank order",
        "shuffled": "The premises on adjacent items were shuffled, and half were worded backwards",
        "none": "No premises were stated",
    }[settings.order]
    items = {
        "ranked": f"drawn from “{settings.word_list}”, and kept its order",
        "reversed": f"drawn from “{settings.word_list}”, and put in the reverse of its order",
        "strings": f"random strings of {settings.string_length} letters",
        "pseudowords": "pseudowords",
    }[settings.stimuli]
    form = "a list" if _is_listed(settings) else "one sentence"
    relation = f" The premises used {settings.label('operator')}, and formed {form}."
    return (
        f"Each session had a series of {settings.length} items. The items were {items}. {premises}."
        f"{'' if settings.order == 'none' else relation} The subject was asked about every pair, once "
        "in each order, without feedback."
    )


WORDS = (
    Variable("_winner", "Right word", VariableKind.CATEGORY, role=Role.ITEM),
    Variable("_loser", "Wrong word", VariableKind.CATEGORY, role=Role.ITEM),
)


def _words(prompt: str, options: Sequence[str], right: str) -> tuple[str, ...]:
    return right, options[options[0] == right]


def describe(settings: Premises, stimuli: Stimuli) -> Description:
    keeps_ranks = settings.stimuli in FROM_A_LIST
    stated = replace(series.TRAINED_PAIRS, title="Stated pairs")
    return Description(
        variables=series.VARIABLES,
        measures=(series.INNER_PAIRS, series.END_PAIRS, stated, series.ALL_PAIRS),
        views=series.VIEWS,
        balance=series.balance,
        items=WORDS if keeps_ranks else (),
        identify=_words if keeps_ranks else None,
        rule=TaskRule.RANKING,
        shortcuts=(*series.STATED_SHORTCUTS, "length", "prior-knowledge"),
    )


def controls(settings: Premises) -> dict[str, Changes]:
    return {
        "Shuffled premises": {"order": "shuffled"},
        "Pseudowords": {"stimuli": "pseudowords"},
        "No premises": {"order": "none"},
    }


PARADIGM = Paradigm(Premises, session, describe, procedure, controls, warnings)
