"""How well each cue other than number tells the larger of two arrays from the smaller."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

Features = Mapping[str, float]
# Of the pairs in which the larger number has "more" of a cue, the "same" or "less".
Tally = Counter[str]
CUES = {
    "area": "Total area",
    "element_size": "Element size",
    "contour": "Contour length",
    "spread": "Spread",
    "density": "Density",
}
HEADINGS = ["Cue", "More", "Same", "Less", "Score"]
ABOUT = (
    "In what share of the pairs the larger number has more of each cue, the same, or less, and what "
    "a subject would score by that cue alone. Chance is 50%."
)


def in_pairs(pairs: Iterable[Sequence[Features]]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Counter)
    for pair in pairs:
        few, many = sorted(pair, key=lambda features: features["amount"])
        for cue in CUES:
            tallies[cue][relation(few[cue], many[cue])] += 1
    return tallies


def relation(of_few: float, of_many: float) -> str:
    return "same" if of_many == of_few else "more" if of_many > of_few else "less"


def in_all_pairs(arrays: Iterable[Features]) -> dict[str, Tally]:
    """Of every two that differ in number. Pictures that are not arrays are passed over."""
    by_amount = defaultdict(list)
    for features in arrays:
        if features.keys() >= {"amount", *CUES}:
            by_amount[features["amount"]].append(features)
    tallies: dict[str, Tally] = defaultdict(Counter)
    for cue in CUES:
        values = [sorted(one[cue] for one in by_amount[amount]) for amount in sorted(by_amount)]
        for few, many in combinations(values, 2):
            for value in many:
                below, up_to = bisect_left(few, value), bisect_right(few, value)
                tallies[cue].update(more=below, same=up_to - below, less=len(few) - up_to)
    return tallies


def best_score(tally: Tally) -> float:
    """Of a subject that has learned which way the cue points, and guesses where it is the same."""
    return (max(tally["more"], tally["less"]) + tally["same"] / 2) / tally.total()


def table_rows(tallies: Mapping[str, Tally]) -> list[list[object]]:
    return [
        [
            CUES[cue],
            *(f"{tally[way] / tally.total():.0%}" for way in ("more", "same", "less")),
            f"{best_score(tally):.0%}",
        ]
        for cue, tally in tallies.items()
    ]
