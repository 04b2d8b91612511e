"""Rules of choice that need no learning rate. Each names an option, or None where it must guess."""

import math
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import partial
from typing import Any

from puzzlebox.core.strategies.memory import Memory
from puzzlebox.models.protocol.display import Display
from puzzlebox.models.protocol.history import Exchange
from puzzlebox.models.protocol.request import Request

ChoiceRule = Callable[[Memory, Request], str | None]


def best(request: Request, scores: Iterable[Any]) -> str | None:
    """The one option with the highest score."""
    listed = list(scores)
    top = max(listed, default=None)
    return request.options[listed.index(top)] if listed.count(top) == 1 else None


def highest(score: Callable[[Memory, Display, str], Any]) -> ChoiceRule:
    return lambda memory, request: best(
        request, (score(memory, request.display, option) for option in request.options)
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
    def rule(memory: Memory, request: Request) -> str | None:
        if not (last := memory.last) or (staying := stay(last)) is None:
            return None
        if len(request.options) < 2:
            return None
        chose_first = last.choice == last.options[0]
        takes_first = chose_first if staying else not chose_first
        return request.options[0 if takes_first else 1]

    return rule


def mentioned(memory: Memory, request: Request, first: bool) -> str | None:
    stated = (item for one in request.display.statements for item in one.as_written)
    if named := [item for item in stated if item in request.options]:
        return named[0 if first else -1]
    if first:
        return min(request.options, key=lambda option: memory.first_seen.get(option, math.inf))
    return best(request, (memory.last_seen.get(option, 0) for option in request.options))


def pair_memory(memory: Memory, request: Request) -> str | None:
    return memory.winners.get((request.display.cues, frozenset(request.options)))


def win_stay(memory: Memory, request: Request) -> str | None:
    last = memory.last
    if not last or last.reinforced is None or last.choice not in request.options:
        return None
    return best(request, ((option == last.choice) == last.reinforced for option in request.options))


def list_position(memory: Memory, request: Request) -> str | None:
    return best(request, (len(memory.below(option, False)) for option in request.options))


def learned_size(name: str, memory: Memory, request: Request) -> str | None:
    sizes = request.answer_format.feature(name)
    return best(request, (size * memory.favoured[name] for size in sizes))


def amount_memory(memory: Memory, request: Request) -> str | None:
    amounts = request.answer_format.feature("amount")
    rewarded = memory.amounts.get(frozenset(amounts))
    return best(request, (amount == rewarded for amount in amounts))


def times_on_the_left(memory: Memory, display: Display, option: str) -> int:
    return sum(statement.as_written[0] == option for statement in display.statements)


def chaining(memory: Memory, request: Request) -> str | None:
    options = set(request.options)
    return best(request, (memory.below(option) >= options for option in request.options))


def identity(memory: Memory, request: Request) -> str | None:
    cues, sign = request.display.cues, memory.favoured["match"]
    return best(request, (sign if option in cues else 0 for option in request.options))


def association(memory: Memory, request: Request) -> str | None:
    partner = memory.answers.get(request.display.cues)
    return partner if partner in request.options else None


class TaskRule(StrEnum):
    """What there is to learn in a task. A paradigm declares it, and Logical follows it."""

    NONE = ""
    RANKING = "ranking"  # items win in a consistent order
    AMOUNT = "amount"  # more wins, or fewer
    IDENTITY = "identity"  # the option that matches the cue wins, or the one that does not
    ASSOCIATION = "association"  # each cue has its own answer


TASK_RULES: dict[str, ChoiceRule] = {
    TaskRule.NONE: lambda memory, request: None,
    TaskRule.RANKING: either(pair_memory, chaining),
    TaskRule.AMOUNT: partial(learned_size, "amount"),
    TaskRule.IDENTITY: identity,
    TaskRule.ASSOCIATION: association,
}


def logical(memory: Memory, request: Request) -> str | None:
    return TASK_RULES[request.task_rule](memory, request)
