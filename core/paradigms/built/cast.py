"""The items that fill a session's roles. No two roles ever have the same item at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from puzzlebox.core.paradigms.built.placeholders import Item, as_text
from puzzlebox.core.paradigms.built.protocol import TYPED, Protocol, RoleSettings
from puzzlebox.core.procedures.randomness import RandomStreams
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.pictures.sets import PictureSet
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.errors import PuzzleboxError

MOST_PSEUDOWORDS = 10_000  # in one session, of the 14,700 that there are
FROM_A_BANK = ("list", "pictures")
BATCH = len(generate.CONSONANTS)  # whose initials all differ


class Cast:
    def __init__(self, protocol: Protocol, stimuli: Stimuli, streams: RandomStreams) -> None:
        self._roles = {role.name: role for role in protocol.roles}
        self._stimuli = stimuli
        self._literals = literal_options(protocol)
        self._items: dict[str, Item] = {
            role.name: bank_of(role, stimuli)[0] if role.is_pictured else role.word.strip()
            for role in protocol.roles
            if role.is_chosen
        }
        self._made: set[str] = set()
        self._draw_from(streams.of_experiment("roles"))
        self._fill(self._lasting("experiment", "rotated"))
        self._rotate(streams.session - 1)
        self._draw_from(streams.of_session("roles"))
        self._fill(self._lasting("session"))

    def item(self, name: str) -> Item | None:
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
        self._decks: dict[object, Iterator[Item]] = {
            role.pool: _shuffled_again_and_again(bank_of(role, self._stimuli), draw)
            if role.source in FROM_A_BANK
            else self._pseudowords(draw)
            for role in self._roles.values()
        }

    def _fill(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._items:
                taken = self._literals | set(map(_identity, self._items.values()))
                deck = islice(self._decks[self._roles[name].pool], 2 * len(taken) + 1)  # two passes
                item = next((item for item in deck if _identity(item) not in taken), None)
                if item is None:
                    raise PuzzleboxError(
                        f"Other roles have every item that {{{name}}} could be given."
                    )
                self._items[name] = item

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


def _identity(item: Item) -> str:
    return as_text(item).casefold()


def bank_of(role: RoleSettings, stimuli: Stimuli) -> Sequence[Item]:
    """What a role can be filled with, from a word list or a picture set."""
    if not role.is_pictured:
        return stimuli.lists.get(role.word_list, ())
    return stimuli.pictures.get(role.picture_set, PictureSet()).selected(role.selection)


def _shuffled_again_and_again(items: Sequence[Item], draw: Random) -> Iterator[Item]:
    while True:
        yield from draw.sample(items, len(items))


def literal_options(protocol: Protocol) -> set[str]:
    """Options such as “yes”, which no role may be filled with."""
    steps = (step for phase in protocol.phases for step in phase.steps)
    return {option.text.strip().casefold() for step in steps for option in step.options}


def spare_items(role: RoleSettings, protocol: Protocol, stimuli: Stimuli) -> int:
    """How many of its set's items are left for a role, if every other role takes one that it can."""

    def items_of(one: RoleSettings) -> set[str]:
        if one.source in FROM_A_BANK:
            return set(map(_identity, bank_of(one, stimuli)))
        return {one.word.strip().casefold()} if one.source in TYPED else set()

    own = items_of(role) - literal_options(protocol)
    rivals = (one for one in protocol.roles if one.is_chosen or not role.is_chosen)
    return len(own) - sum(one is not role and not own.isdisjoint(items_of(one)) for one in rivals)
