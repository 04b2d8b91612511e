"""Rules of choice that need no learning rate. They go by the items shown, and answer with labels."""

import math
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import partial
from typing import Any

from puzzlebox.core.strategies.memory import Memory
from puzzlebox.models.protocol.display import Display
from puzzlebox.models.protocol.history import Exchange
from puzzlebox.models.protocol.request import Request

# An option's label; or several, to guess among; or None, to guess among them all.
Preference = str | tuple[str, ...] | None
ChoiceRule = Callable[[Memory, Request], Preference]


def best(request: Request, scores: Iterable[Any]) -> Preference:
    """The option with the highest score, or those that share it."""
    listed = list(scores)
    top = max(listed, default=None)
    if listed.count(top) == 1:
        return request.options[listed.index(top)]
    if listed.count(top) == len(listed):
        return None
    return tuple(
        option for option, score in zip(request.options, listed, strict=True) if score == top
    )


def showing(request: Request, item: str | None) -> Preference:
    """The option that shows this item."""
    return None if item is None else best(request, (shown == item for shown in request.items))


def chances_of(preference: Preference, options: Sequence[str]) -> list[float]:
    among = (preference,) if isinstance(preference, str) else preference or options
    return [(option in among) / len(among) for option in options]


def highest(score: Callable[[Memory, Display, str], Any]) -> ChoiceRule:
    return lambda memory, request: best(
        request, (score(memory, request.display, item) for item in request.items)
    )


def by_feature(name: str, sign: int = 1) -> ChoiceRule:
    """Takes the option with the most of a feature, or with a sign of -1 the least."""
    return lambda _, request: best(
        request, (sign * value for value in request.answer_format.feature(name))
    )


def either(*rules: ChoiceRule) -> ChoiceRule:
    """The first of the rules that decides."""
    return lambda memory, request: next(
        filter(None, (rule(memory, request) for rule in rules)), None
    )


def by_side(stay: Callable[[Exchange], bool | None]) -> ChoiceRule:
    def rule(memory: Memory, request: Request) -> Preference:
        if not (last := memory.last) or (staying := stay(last)) is None:
            return None
        side = last.options.index(last.choice)
        return best(request, ((n == side) == staying for n in range(len(request.options))))

    return rule


def mentioned(memory: Memory, request: Request, first: bool) -> Preference:
    stated = (item for one in request.display.statements for item in one.as_written)
    if named := [item for item in stated if item in request.items]:
        return showing(request, named[0 if first else -1])
    if first:
        return showing(
            request, min(request.items, key=lambda item: memory.first_seen.get(item, math.inf))
        )
    return best(request, (memory.last_seen.get(item, 0) for item in request.items))


def pair_memory(memory: Memory, request: Request) -> Preference:
    return showing(request, memory.winners.get((request.display.cues, frozenset(request.items))))


def win_stay(memory: Memory, request: Request) -> Preference:
    last = memory.last
    if not last or last.reinforced is None or last.chosen_item not in request.items:
        return None
    return best(request, ((item == last.chosen_item) == last.reinforced for item in request.items))


def list_position(memory: Memory, request: Request) -> Preference:
    return best(request, (len(memory.below(item, False)) for item in request.items))


def learned_size(name: str, memory: Memory, request: Request) -> Preference:
    sizes = request.answer_format.feature(name)
    return best(request, (size * memory.favoured[name] for size in sizes))


def amount_memory(memory: Memory, request: Request) -> Preference:
    amounts = request.answer_format.feature("amount")
    rewarded = memory.amounts.get(frozenset(amounts))
    return best(request, (amount == rewarded for amount in amounts))


def times_on_the_left(memory: Memory, display: Display, option: str) -> int:
    return sum(statement.as_written[0] == option for statement in display.statements)


def chaining(memory: Memory, request: Request) -> Preference:
    items = set(request.items)
    return best(request, (memory.below(item) >= items for item in request.items))


def identity(memory: Memory, request: Request) -> Preference:
    cues, sign = request.display.cues, memory.favoured["match"]
    return best(request, (sign if item in cues else 0 for item in request.items))


def association(memory: Memory, request: Request) -> Preference:
    return showing(request, memory.answers.get(request.display.cues))


class TaskRule(StrEnum):
    """What there is to learn in a task. A paradigm declares it, and Logical follows it."""

    NONE = ""
    OWN = "own"  # a built design's, which no simulated subject is told
    RANKING = "ranking"  # items win in a consistent order
    AMOUNT = "amount"  # more wins, or fewer
    IDENTITY = "identity"  # the option that matches the cue wins, or the one that does not
    ASSOCIATION = "association"  # each cue has its own answer


TASK_RULES: dict[str, ChoiceRule] = {
    TaskRule.NONE: lambda memory, request: None,
    TaskRule.OWN: lambda memory, request: None,
    TaskRule.RANKING: either(pair_memory, chaining),
    TaskRule.AMOUNT: partial(learned_size, "amount"),
    TaskRule.IDENTITY: identity,
    TaskRule.ASSOCIATION: association,
}


def logical(memory: Memory, request: Request) -> Preference:
    return TASK_RULES[request.task_rule](memory, request)
