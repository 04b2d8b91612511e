"""Tallies of a session so far, from which every shortcut can be read off."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from puzzlebox.core.stimuli.pictures.cues import CUES
from puzzlebox.core.strategies.observer import Observer
from puzzlebox.models.protocol.answer_format import AnswerFormat
from puzzlebox.models.protocol.display import Pairing
from puzzlebox.models.protocol.history import Exchange

KNOWN = 5  # trials after which an item counts as the end of a list of its own
# Features of which more, or less, can come to be preferred.
SIZES = ("amount", "length", *CUES, "brightness", "area_gap")
Cues = tuple[str, ...]
ItemPair = frozenset[str]


class Memory(Observer):
    def __init__(self) -> None:
        self.winners: dict[tuple[Cues, ItemPair], str] = {}  # the latest
        self.answers: dict[Cues, str] = {}  # the option that last went with them
        self.wins = Counter[str]()
        self.losses = Counter[str]()
        self.showings = Counter[str]()
        self.won_last: dict[str, bool] = {}
        self.first_seen: dict[str, int] = {}
        self.last_seen: dict[str, int] = {}
        self.last_chosen: dict[str, int] = {}
        # "match" or a size -> how often it went with reward, less how often it did not
        self.favoured = Counter[str]()
        self.amounts: dict[frozenset[float], float] = {}  # two amounts -> the one rewarded
        self.links: set[ItemPair] = set()  # pairs first taught once both items were known
        self.last: Exchange | None = None
        self._time = 0
        self._has_won: dict[str, set[tuple[Cues, ItemPair]]] = defaultdict(set)  # ever
        self._below: dict[tuple[str, bool], set[str]] = {}

    def experience(self, past: Exchange) -> None:
        self.be_told(past)
        if (chosen := past.chosen_item) is not None:
            self.last = past
            self.last_chosen[chosen] = self._time
            if len(past.options) > 2 and past.reinforced is not None:
                self._learn_among_several(past, chosen)

    def be_told(self, premise: Exchange) -> None:
        self._see(premise.items)
        if lesson := premise.lesson:
            self._learn_pair(premise.display.cues, *lesson)
            self._learn_sizes(premise.answer_format, premise.items.index(lesson[0]))

    def watch(self, pairing: Pairing) -> None:
        self._see(pairing.cues)

    def _see(self, items: Sequence[str]) -> None:
        for item in items:
            self._time += 1
            self.showings[item] += 1
            self.last_seen[item] = self._time
            self.first_seen.setdefault(item, self._time)

    def _learn_among_several(self, past: Exchange, chosen: str) -> None:
        """With more than two options, an error does not tell which would have won."""
        display = past.display.cues, frozenset(past.items)
        self.won_last[chosen] = bool(past.reinforced)
        if past.reinforced:
            self.wins[chosen] += 1
            self.winners[display] = self.answers[past.display.cues] = chosen
        else:
            self.losses[chosen] += 1
            if self.winners.get(display) == chosen and len(display[1]) > 2:
                del self.winners[display]

    def _learn_pair(self, cues: Cues, winner: str, loser: str) -> None:
        self._below.clear()
        pair = frozenset((winner, loser))
        both_known = self.losses[winner] >= KNOWN and self.wins[loser] >= KNOWN
        if both_known and (cues, pair) not in self.winners:
            self.links.add(pair)
        self.winners[cues, pair] = winner
        self.answers[cues] = winner
        self._has_won[winner].add((cues, pair))
        self.wins[winner] += 1
        self.losses[loser] += 1
        self.won_last[winner] = True
        self.won_last[loser] = False
        if cues:
            self.favoured["match"] += (winner in cues) - (loser in cues)

    def _learn_sizes(self, options: AnswerFormat, winner: int) -> None:
        for name in SIZES:
            sizes = options.feature(name)
            if sizes and sizes[0] != sizes[1]:
                self.favoured[name] += 1 if sizes[winner] == max(sizes) else -1
            if sizes and name == "amount":
                self.amounts[frozenset(sizes)] = sizes[winner]

    def below(self, item: str, across_lists: bool = True) -> set[str]:
        """The item, and all that it beats directly or through others."""
        if (item, across_lists) not in self._below:
            found = {item}
            unexplored = [item]
            while unexplored:
                higher = unexplored.pop()
                for cues, pair in self._has_won[higher]:
                    if self.winners.get((cues, pair)) == higher and (
                        across_lists or pair not in self.links
                    ):
                        unexplored += pair - found
                        found |= pair
            self._below[item, across_lists] = found
        return self._below[item, across_lists]
