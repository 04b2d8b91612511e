"""Features of a list that would let a subject choose without learning anything."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from puzzlebox.models.base.units import some_text

MOST_COMPARED = 200  # pairwise checks look at this many items, to stay instant while typing
TELLING = 0.85  # the share of pairs that a cue must get right, or wrong, to be worth a warning


def list_warnings(items: Sequence[str], ranked: bool, brief: bool = False) -> list[str]:
    """`brief` leaves out what is only worth knowing while the list is being written."""
    folded = [item.casefold() for item in items]
    found = []
    if repeats := [f"“{item}”" for item, count in Counter(folded).items() if count > 1]:
        found.append(
            f"Listed more than once: {some_text(repeats)}. Replies could not be told apart."
        )
    compared = list(dict.fromkeys(folded))[:MOST_COMPARED]
    if inside := [
        f"“{a}” in “{b}”"
        for a in compared
        for b in compared
        if a != b and f" {a}" in f" {b}" and not brief
    ]:
        found.append(f"One item is part of another: {some_text(inside)}. They are easily confused.")
    if ranked and len(compared) >= 4:
        pairs = list(combinations(compared, 2))
        cues = {
            "earlier in the alphabet": sum(high < low for high, low in pairs),
            "later in the alphabet": sum(high > low for high, low in pairs),
            "longer": sum((len(a) > len(b)) + (len(a) == len(b)) / 2 for a, b in pairs),
            "shorter": sum((len(a) < len(b)) + (len(a) == len(b)) / 2 for a, b in pairs),
        }
        found += [
            f"Choosing the item that is {cue} would be right on {right / len(pairs):.0%} of pairs."
            for cue, right in cues.items()
            if right / len(pairs) >= TELLING
        ]
    return found
