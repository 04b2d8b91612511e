"""What the transitive-inference paradigms share: a ranked series of items, and its pairs."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import combinations
from random import Random
from string import ascii_uppercase

from puzzlebox.core.paradigms.base import PROBES, Balance
from puzzlebox.core.procedures.sides import on_side
from puzzlebox.core.trials.formats import Choice, choice_among
from puzzlebox.core.trials.measures import Measure
from puzzlebox.core.trials.trial import Phase, Trial, choice_trial
from puzzlebox.core.trials.variables import Role, Value, Variable, VariableKind
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import fill
from puzzlebox.models.protocol.display import NO_DISPLAY, Display

Ranks = tuple[int, int]  # the winner's rank, then the loser's; 0 is A, the highest

OPTIONS = {"first": True, "second": True}
PAIR = Variable(
    "pair",
    "Pair",
    VariableKind.CATEGORY,
    "The two items' ranks as letters, the correct one first. A is the highest.",
    Role.ITEM,
)
DISTANCE = Variable(
    "distance", "Symbolic distance", VariableKind.NUMBER, "The difference between the two ranks."
)
PAIR_TYPE = Variable(
    "pair_type",
    "Type of pair",
    VariableKind.CATEGORY,
    "trained (or stated), end (one item never lost or never won), or inner.",
    levels=("trained", "end", "inner"),
)
CORRECT_SIDE = Variable(
    "correct_side",
    "Correct side",
    VariableKind.NUMBER,
    "1 if the correct option was shown first, 2 if second.",
)
STAGE = Variable(
    "stage", "Stage", VariableKind.NUMBER, "The phase's position in the session, from 1."
)
SHOWING = Variable(
    "showing",
    "Showing of a pair",
    VariableKind.NUMBER,
    "How many times this pair has been trained, this trial included.",
)
VARIABLES = (PAIR, DISTANCE, PAIR_TYPE, CORRECT_SIDE)

ALL_PAIRS = Measure("all_pairs", "All pairs", PROBES)
TRAINED_PAIRS = Measure("trained_pairs", "Trained pairs", {**PROBES, "pair_type": "trained"})
END_PAIRS = Measure(
    "end_pairs",
    "End pairs",
    {**PROBES, "pair_type": "end"},
    definition="End pairs are new pairs with the top or bottom item.",
)
INNER_PAIRS = Measure(
    "inner_pairs",
    "Inner pairs",
    {**PROBES, "pair_type": "inner"},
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


def pair_variables(pair: Ranks, side: int, trained: Collection[Ranks]) -> dict[str, Value]:
    return {
        "pair": pair_name(pair),
        "distance": abs(pair[1] - pair[0]),
        "pair_type": pair_type(pair, trained),
        "correct_side": side + 1,
    }


def pair_trial(
    phase: Phase,
    items: Sequence[str],
    pair: Ranks,
    side: int,
    trained: Collection[Ranks],
    template: str,
    *,
    text: Mapping[str, str] | None = None,
    display: Display = NO_DISPLAY,
    variables: Mapping[str, Value] | None = None,
) -> Trial:
    """A choice between two items, with the winner on `side` (0 is first)."""
    first, second = on_side(side, items[pair[0]], items[pair[1]])
    prompt = fill(template, first=first, second=second, **(text or {}))
    values = {**pair_variables(pair, side, trained), **(variables or {})}
    return choice_trial(phase, prompt, choice_among(first, second), side, values, display)


def balance(trials: Sequence[Trial]) -> Balance:
    """How often each pair has its winner on each side, phase by phase."""
    sides: dict[tuple[Value, str, str], list[int]] = defaultdict(lambda: [0, 0])
    for trial in trials:
        side = trial.right_position or 0
        assert isinstance(trial.response_format, Choice)
        winner, loser = on_side(side, *trial.response_format.ids)
        pair = f"{trial.variables['pair']}: {winner} > {loser}"
        sides[trial.variables.get("stage", 1), trial.phase, pair][side] += 1
    rows: list[list[object]] = [
        [phase, pair, *counts] for (_, phase, pair), counts in sorted(sides.items())
    ]
    return Balance(["Phase", "Pair", "Left", "Right"], rows)


VIEWS = (
    "accuracy",
    "distance",
    "distance-effect",
    "inner-distance",
    "inner-pairs",
    "serial-position",
    "pairs",
    "replies",
    "side-bias",
)
STATED_SHORTCUTS = (
    "first-mentioned",
    "last-mentioned",
    "premise-role",
    "pair-memory",
    "end-anchor",
    "alphabet",
    "first-option",
    "last-option",
)
