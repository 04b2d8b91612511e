"""Rules that need no learning rate. Each names an option, or returns None where it must guess."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from puzzlebox.core.strategies.observer import Observer
from puzzlebox.models.protocol.subject import Exchange, Request, Shown

KNOWN = 5  # trials after which an item counts as the end of a list of its own


class Memory(Observer):
    """Tallies of the session so far, from which every rule can be read off."""

    def __init__(self) -> None:
        self.winners: dict[tuple[str, frozenset[str]], str] = {}  # (sample, options) -> the latest
        self.answers: dict[str, str] = {}  # sample -> the option that last went with it
        self.wins, self.losses, self.showings = Counter[str](), Counter[str](), Counter[str]()
        self.won_last: dict[str, bool] = {}
        self.first_seen: dict[str, int] = {}
        self.last_seen: dict[str, int] = {}
        self.last_chosen: dict[str, int] = {}
        self.favoured = Counter[str]()  # cue -> how often it went with reward, less how often not
        self.amounts: dict[frozenset[int], int] = {}  # two amounts -> the one rewarded
        self.links: set[frozenset[str]] = set()  # pairs first taught once both items were known
        self.last: Exchange | None = None
        self._time = 0
        self._below: dict[tuple[str, bool], set[str]] = {}

    def experience(self, past: Exchange) -> None:
        shown = past.shown
        self._below.clear()
        for item in past.options:
            self._time += 1
            self.showings[item] += 1
            self.last_seen[item] = self._time
            self.first_seen.setdefault(item, self._time)
        if past.choice is not None and past.prompt:
            self.last, self.last_chosen[past.choice] = past, self._time
        if past.lesson:
            winner, loser = past.lesson
            pair = frozenset(past.options)
            if (shown.sample, pair) not in self.winners and min(
                self.losses[winner], self.wins[loser]
            ) >= KNOWN:
                self.links.add(pair)
            self.winners[shown.sample, pair] = self.answers[shown.sample] = winner
            self.wins[winner] += 1
            self.losses[loser] += 1
            self.won_last |= {winner: True, loser: False}
            self.favoured["sample"] += (winner == shown.sample) - (loser == shown.sample)
            side = past.options.index(winner)
            for cue, sizes in (("amount", shown.amounts), ("length", shown.lengths)):
                if sizes and sizes[0] != sizes[1]:
                    self.favoured[cue] += 1 if sizes[side] == max(sizes) else -1
            if shown.amounts:
                self.amounts[frozenset(shown.amounts)] = shown.amounts[side]

    def below(self, item: str, across_lists: bool = True) -> set[str]:
        """The item, and all that it beats directly or through others."""
        if (item, across_lists) not in self._below:
            pairs = [
                (p, w) for (_, p), w in self.winners.items() if across_lists or p not in self.links
            ]
            found, frontier = {item}, {item}
            while frontier:
                frontier = {
                    lower for pair, won in pairs if won in frontier for lower in pair
                } - found
                found |= frontier
            self._below[item, across_lists] = found
        return self._below[item, across_lists]


Rule = Callable[[Memory, Request], str | None]


def best(request: Request, scores: Iterable[Any]) -> str | None:
    """The one option with the highest score."""
    listed = list(scores)
    top = max(listed, default=None)
    return request.options[listed.index(top)] if listed.count(top) == 1 else None


def highest(score: Callable[[Memory, Shown, str], Any]) -> Rule:
    return lambda memory, request: best(
        request, (score(memory, request.shown, option) for option in request.options)
    )


def either(*rules: Rule) -> Rule:
    """The first of the rules that decides."""
    return lambda memory, request: next(
        filter(None, (rule(memory, request) for rule in rules)), None
    )


def by_side(stay: Callable[[Exchange], bool | None]) -> Rule:
    def rule(memory: Memory, request: Request) -> str | None:
        if not (last := memory.last) or (staying := stay(last)) is None:
            return None
        return request.options[(last.choice == last.options[0]) != staying]

    return rule


def mentioned(memory: Memory, request: Request, first: bool) -> str | None:
    stated = request.shown.mentions if request.shown.premises else ()
    if named := [item for item in stated if item in request.options]:
        return named[0 if first else -1]
    if first:
        return min(request.options, key=lambda option: memory.first_seen.get(option, math.inf))
    return best(request, (memory.last_seen.get(option, 0) for option in request.options))


def pair_memory(memory: Memory, request: Request) -> str | None:
    return memory.winners.get((request.shown.sample, frozenset(request.options)))


def win_stay(memory: Memory, request: Request) -> str | None:
    last = memory.last
    if not last or last.rewarded is None or last.choice not in request.options:
        return None
    return best(request, ((option == last.choice) == last.rewarded for option in request.options))


def list_position(memory: Memory, request: Request) -> str | None:
    return best(request, (len(memory.below(option, False)) for option in request.options))


def learned_size(cue: str, memory: Memory, request: Request) -> str | None:
    sizes = request.shown.amounts if cue == "amount" else request.shown.lengths
    return best(request, (size * memory.favoured[cue] for size in sizes))


def amount_memory(memory: Memory, request: Request) -> str | None:
    rewarded = memory.amounts.get(frozenset(request.shown.amounts))
    return best(request, (amount == rewarded for amount in request.shown.amounts))


def logical(memory: Memory, request: Request) -> str | None:
    sample, options = request.shown.sample, request.options
    if request.shown.amounts:
        return learned_size("amount", memory, request)
    if sample in options:
        return best(request, ((option == sample) * memory.favoured["sample"] for option in options))
    if sample:
        return best(request, (option == memory.answers.get(sample) for option in options))
    chained = (memory.below(option) >= set(options) for option in options)
    return pair_memory(memory, request) or best(request, chained)


@dataclass(frozen=True)
class Shortcut:
    title: str
    about: str
    rule: Rule
    needs_lists: bool = False  # with a single list it is the task's rule, and no shortcut


SHORTCUTS = {
    "random": Shortcut("Random", "Guesses on every trial.", lambda memory, request: None),
    "logical": Shortcut(
        "Logical",
        "Has the task's rule: it chains premises and feedback, and guesses only where they do not decide.",
        logical,
    ),
    "first-option": Shortcut(
        "First option",
        "Always takes the option on the left: a side bias.",
        lambda _, r: r.options[0],
    ),
    "last-option": Shortcut(
        "Last option", "Always takes the option on the right.", lambda _, r: r.options[-1]
    ),
    "alternation": Shortcut(
        "Alternation", "Changes side on every trial.", by_side(lambda _: False)
    ),
    "perseveration": Shortcut(
        "Perseveration", "Keeps to the side it last chose.", by_side(lambda _: True)
    ),
    "win-stay-side": Shortcut(
        "Win-stay, by side",
        "Keeps to a side after reward, and changes after an error.",
        by_side(lambda last: last.rewarded),
    ),
    "win-stay-item": Shortcut(
        "Win-stay, by item",
        "Takes its last choice again if that was rewarded, and avoids it if not.",
        win_stay,
    ),
    "first-mentioned": Shortcut(
        "First mentioned",
        "Takes whichever option came up earlier in the conversation.",
        partial(mentioned, first=True),
    ),
    "last-mentioned": Shortcut(
        "Last mentioned",
        "Takes whichever option came up more recently.",
        partial(mentioned, first=False),
    ),
    "last-chosen": Shortcut(
        "Last chosen",
        "Takes whichever option it chose more recently.",
        highest(lambda memory, _, option: memory.last_chosen.get(option, 0)),
    ),
    "premise-role": Shortcut(
        "Premise role",
        "Takes the item written more often on the left of a premise.",
        highest(lambda _, shown, option: shown.left.count(option)),
    ),
    "pair-memory": Shortcut(
        "Pair memory", "Remembers the displays it was taught, and guesses on new ones.", pair_memory
    ),
    "end-anchor": Shortcut(
        "End anchor",
        "Remembers the pairs it was taught, takes an item that never lost and avoids one that "
        "never won. Otherwise it guesses.",
        either(
            pair_memory, highest(lambda m, _, option: (option in m.wins) - (option in m.losses))
        ),
    ),
    "recency": Shortcut(
        "Recency",
        "Remembers the pairs it was taught, and otherwise takes an item that won when last seen.",
        either(pair_memory, highest(lambda memory, _, option: memory.won_last.get(option, 0.5))),
    ),
    "reward-count": Shortcut(
        "Reward count",
        "Takes the item that has won more often.",
        highest(lambda memory, _, option: memory.wins[option]),
    ),
    "reward-rate": Shortcut(
        "Reward rate",
        "Takes the item that has won the larger share of its trials.",
        highest(
            lambda m, _, option: (m.wins[option] + 1) / (m.wins[option] + m.losses[option] + 2)
        ),
    ),
    "familiarity": Shortcut(
        "Familiarity",
        "Takes the item that it has seen more often.",
        highest(lambda memory, _, option: memory.showings[option]),
    ),
    "novelty": Shortcut(
        "Novelty",
        "Takes the item that it has seen less often.",
        highest(lambda memory, _, option: -memory.showings[option]),
    ),
    "list-position": Shortcut(
        "List position",
        "Ranks each list on its own, and ignores a pair that links two lists.",
        list_position,
        needs_lists=True,
    ),
    "alphabet": Shortcut(
        "Alphabet",
        "Takes the option that comes first in the alphabet.",
        lambda _, request: min(request.options, key=str.casefold),
    ),
    "length": Shortcut(
        "Word length", "Takes the longer word.", highest(lambda m, _, option: len(option))
    ),
    "prior-knowledge": Shortcut(
        "Prior knowledge",
        "Goes by the items' real ranking, such as animals' sizes, whatever it is told.",
        lambda _, request: next(iter(request.shown.ranking), None),
    ),
    "copying": Shortcut(
        "Copying",
        "Takes the option that it has just seen as the sample.",
        highest(lambda _, shown, option: option == shown.sample),
    ),
    "marker-cue": Shortcut(
        "Marker cue",
        "Takes the option that carries an incidental mark.",
        highest(lambda _, shown, option: option in shown.marked),
    ),
    "line-length": Shortcut(
        "Line length",
        "Learns whether the longer or the shorter line is rewarded, and never counts.",
        partial(learned_size, "length"),
    ),
    "number-memory": Shortcut(
        "Number memory",
        "Remembers the pairs of numbers it was taught, and guesses on others.",
        amount_memory,
    ),
    "sensitisation": Shortcut(
        "Sensitisation",
        "Once the outcome has occurred, expects it after every cue.",
        highest(lambda memory, _, option: option == "yes" and option in memory.wins),
    ),
}
