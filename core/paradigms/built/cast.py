"""The items that fill a session's roles. No two roles ever have the same item at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from puzzlebox.core.paradigms.built.protocol import TYPED, Protocol, RoleSettings
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.errors import PuzzleboxError

MOST_PSEUDOWORDS = 10_000  # in one session, of the 14,700 that there are
BATCH = len(generate.CONSONANTS)  # whose initials all differ


class Cast:
    def __init__(self, protocol: Protocol, stimuli: Stimuli, streams: RandomStreams) -> None:
        self._roles = {role.name: role for role in protocol.roles}
        self._lists = stimuli.lists
        self._literals = literal_options(protocol)
        self._items = {
            role.name: role.word.strip() for role in protocol.roles if role.source in TYPED
        }
        self._made: set[str] = set()
        self._draw_from(streams.of_experiment("roles"))
        self._fill(self._lasting("experiment", "rotated"))
        self._rotate(streams.session - 1)
        self._draw_from(streams.of_session("roles"))
        self._fill(self._lasting("session"))

    def item(self, name: str) -> str | None:
        """None if there is no such role."""
        if name in self._roles and name not in self._items:
            self._fill([name])
        return self._items.get(name)

    def end(self, *spans: str) -> None:
        """Of a block, a trial or a step. The roles that lasted that long will get new items."""
        for name in self._lasting(*spans):
            self._items.pop(name, None)

    def redraw(self, names: Sequence[str]) -> None:
        for name in names:
            del self._items[name]
        self._fill(names)

    def swap(self, names: Sequence[str]) -> None:
        for one, other in zip(names[::2], names[1::2], strict=True):
            self._items[one], self._items[other] = self._items[other], self._items[one]

    def _lasting(self, *spans: str) -> list[str]:
        return [name for name, role in self._roles.items() if role.lasts in spans]

    def _draw_from(self, draw: Random) -> None:
        self._decks = {
            role.pool: _shuffled_again_and_again(self._lists[role.word_list], draw)
            if role.source == "list"
            else self._pseudowords(draw)
            for role in self._roles.values()
        }

    def _fill(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._items:
                taken = self._literals | {item.casefold() for item in self._items.values()}
                deck = self._decks[self._roles[name].pool]
                self._items[name] = next(item for item in deck if item.casefold() not in taken)

    def _rotate(self, turns: int) -> None:
        """Roles with the same source pass their items along, one place in each session."""
        circles = defaultdict(list)
        for name in self._lasting("rotated"):
            circles[self._roles[name].pool].append(name)
        for names in circles.values():
            items = [self._items[name] for name in names]
            self._items.update(
                {name: items[(n + turns) % len(items)] for n, name in enumerate(names)}
            )

    def _pseudowords(self, draw: Random) -> Iterator[str]:
        """None comes twice in a session."""
        while len(self._made) < MOST_PSEUDOWORDS:
            for word in generate.pseudowords(BATCH, 5, draw):
                if word not in self._made:
                    self._made.add(word)
                    yield word
        raise PuzzleboxError(
            f"A session needs more than {MOST_PSEUDOWORDS:,} pseudowords, which is the limit. "
            "Draw roles less often."
        )


def _shuffled_again_and_again(items: Sequence[str], draw: Random) -> Iterator[str]:
    while True:
        yield from draw.sample(items, len(items))


def literal_options(protocol: Protocol) -> set[str]:
    """Options such as “yes”, which no role may be filled with."""
    steps = (step for phase in protocol.phases for step in phase.steps)
    return {option.text.strip().casefold() for step in steps for option in step.options}


def spare_items(role: RoleSettings, protocol: Protocol, stimuli: Stimuli) -> int:
    """How many of its list's items are left for a role, if every other role takes one that it can."""

    def items_of(one: RoleSettings) -> set[str]:
        if one.source == "list":
            return {item.casefold() for item in stimuli.lists.get(one.word_list, ())}
        return {one.word.strip().casefold()} if one.source in TYPED else set()

    own = items_of(role) - literal_options(protocol)
    return len(own) - sum(
        other is not role and not own.isdisjoint(items_of(other)) for other in protocol.roles
    )
