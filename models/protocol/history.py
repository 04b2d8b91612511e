"""The earlier trials that a subject has in view."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from puzzlebox.models.protocol.answer_format import ANY_TEXT, AnswerFormat
from puzzlebox.models.protocol.content import Content, plain_text
from puzzlebox.models.protocol.display import NO_DISPLAY, Display


class Exchange(NamedTuple):
    """One earlier trial."""

    content: Content
    reply: str
    feedback: str = ""
    acknowledgement: str | None = None  # the subject's turn after feedback, if it has one
    # The same again as structure, for simulated subjects:
    answer_format: AnswerFormat = ANY_TEXT
    display: Display = NO_DISPLAY
    choice: str | None = None  # the label of the option chosen
    reinforced: bool | None = None  # None where the feedback did not say

    @property
    def prompt(self) -> str:
        return plain_text(self.content)

    @property
    def options(self) -> tuple[str, ...]:
        return self.answer_format.labels

    @property
    def items(self) -> tuple[str, ...]:
        return self.answer_format.items

    @property
    def chosen_item(self) -> str | None:
        return None if self.choice is None else self.items[self.options.index(self.choice)]

    @property
    def lesson(self) -> tuple[str, str] | None:
        """(winner, loser), where the feedback on a choice between two items has revealed them."""
        if self.reinforced is None or self.choice is None or len(self.options) != 2:
            return None
        first, second = self.items
        if first == second:
            return None
        chose_first = self.choice == self.options[0]
        return (first, second) if chose_first == self.reinforced else (second, first)


class History:
    """Exchanges in order. It never changes, and a longer one shares all of a shorter one.

    So every request of a session can hold its own history, and together they take no more memory
    than the last of them.
    """

    __slots__ = ("_before", "_last", "_length")

    def __init__(self) -> None:
        self._before: History | None = None
        self._last: Exchange | None = None
        self._length = 0

    @classmethod
    def of(cls, exchanges: Iterable[Exchange]) -> "History":
        history = NO_HISTORY
        for exchange in exchanges:
            history = history.followed_by(exchange)
        return history

    def followed_by(self, exchange: Exchange) -> "History":
        longer = History()
        longer._before = self
        longer._last = exchange
        longer._length = self._length + 1
        return longer

    def since(self, earlier: "History") -> list[Exchange] | None:
        """What has been added to an earlier history. None if this one did not grow from it."""
        added = []
        link = self
        while link._length > earlier._length:
            assert link._before is not None
            assert link._last is not None
            added.append(link._last)
            link = link._before
        if link is not earlier and len(earlier):
            return None
        return added[::-1]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Exchange]:
        return iter(self.since(NO_HISTORY) or ())

    def __reduce__(self) -> tuple[object, ...]:
        """Pickled link by link, a long history would pass Python's limit on recursion."""
        return History.of, (list(self),)


NO_HISTORY = History()
