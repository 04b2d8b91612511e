"""What the transitive-inference paradigms share: a ranked series of items, and its pairs."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations
from random import Random
from string import ascii_uppercase

from puzzlebox.core.paradigms.base import Feedback, Measure, Trial
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import fill
from puzzlebox.models.protocol.subject import Shown

Ranks = tuple[int, int]  # the winner's rank, then the loser's; 0 is A, the highest

OPTIONS = {"first": True, "second": True}
ALL_PAIRS = Measure("all_pairs", "All pairs", {"phase": "probe"})
TRAINED_PAIRS = Measure(
    "trained_pairs", "Trained pairs", {"phase": "probe", "pair_type": "trained"}
)
END_PAIRS = Measure(
    "end_pairs",
    "End pairs",
    {"phase": "probe", "pair_type": "end"},
    definition="End pairs are new pairs with the top or bottom item.",
)
INNER_PAIRS = Measure(
    "inner_pairs",
    "Inner pairs",
    {"phase": "probe", "pair_type": "inner"},
    definition="Inner pairs are new pairs of items that have each both won and lost.",
)


def adjacent_pairs(length: int) -> list[Ranks]:
    return [(rank, rank + 1) for rank in range(length - 1)]


def all_pairs(length: int) -> list[Ranks]:
    return list(combinations(range(length), 2))


@cache
def pair_name(pair: Ranks) -> str:
    return "".join(ascii_uppercase[rank] for rank in pair)


def pair_type(pair: Ranks, trained: Collection[Ranks]) -> str:
    """Only inner pairs test inference: both of their items have won and have lost before."""
    if pair in trained:
        return "trained"
    in_the_middle = {winner for winner, _ in trained} & {loser for _, loser in trained}
    return "inner" if in_the_middle.issuperset(pair) else "end"


def draw_items(name: str, bank: Sequence[str], length: int, draw: Random) -> list[str]:
    """`length` of the bank's items in random order."""
    if len(bank) < length:
        raise PuzzleboxError(
            f"The series has {length} items, but the list “{name}” has only {len(bank)}. Add items "
            "to it on the Stimuli tab, or shorten the series."
        )
    seen = set()
    for item in bank:
        if item.casefold() in seen:
            raise PuzzleboxError(f"The list “{name}” has “{item}” twice. Remove one of them.")
        seen.add(item.casefold())
    return draw.sample(list(bank), length)


def choice_trial(
    phase: str,
    items: Sequence[str],
    pair: Ranks,
    side: int,
    trained: Collection[Ranks],
    template: str,
    *,
    text: dict[str, str] | None = None,
    shown: Shown | None = None,
    feedback: Feedback | None = None,
    factors: dict[str, int] | None = None,
) -> Trial:
    """A choice between two items, with the winner on `side` (0 is first)."""
    winner, loser = items[pair[0]], items[pair[1]]
    options = (loser, winner) if side else (winner, loser)
    return Trial(
        phase,
        fill(template, first=options[0], second=options[1], **(text or {})),
        winner,
        options,
        {
            "pair": pair_name(pair),
            "distance": abs(pair[1] - pair[0]),
            "pair_type": pair_type(pair, trained),
            "correct_side": side + 1,
            **(factors or {}),
        },
        shown or Shown(mentions=options),
        feedback,
    )


FIGURES = (
    "accuracy", "distance", "distance-effect", "inner-distance", "inner-pairs", "serial-position",
    "pairs", "replies", "side-bias",
)  # fmt: skip
STATED_SHORTCUTS = (
    "first-mentioned", "last-mentioned", "premise-role", "pair-memory", "end-anchor", "alphabet",
    "first-option", "last-option",
)  # fmt: skip
