"""The symbolic distance effect and the serial position effect."""

from collections.abc import Mapping, Sequence

import numpy as np

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.sample import Sample, combine, slope_weights
from puzzlebox.core.analysis.wording import against_zero, cell_name
from puzzlebox.core.paradigms.series import ALL_PAIRS, INNER_PAIRS, TRAINED_PAIRS
from puzzlebox.core.trials.measures import Measure


def gain_line(by_distance: Mapping[int, Sample], at: Sequence[float]) -> list[Sample]:
    """Each session's least-squares line through distances 2 and up, less its accuracy at 1."""
    distances = np.array([distance for distance in by_distance if distance > 1])
    lines = []
    for x in at:
        weights = 1 / len(distances) + slope_weights(distances) * (x - distances.mean())
        weighted = zip(weights, (by_distance[distance] for distance in distances), strict=True)
        lines.append(combine([(-1, by_distance[1]), *weighted]))
    return lines


def _slope(cell: Cell, pairs: Measure, least: int = 1) -> str:
    by_distance = {d: sample for d, sample in cell.split("distance", pairs).items() if d >= least}
    if len(by_distance) < 2:
        return f"a distance effect needs {pairs.phrase} at two or more distances."
    slopes = combine(list(zip(slope_weights(list(by_distance)), by_distance.values(), strict=True)))
    if not len(slopes):
        return f"no session has answered {pairs.phrase} at every distance."
    span = f"from {min(by_distance)} to {max(by_distance)}"
    what = f"{pairs.when}, the gain in accuracy for each step of distance {span}"
    return against_zero(what, slopes, cell.is_withheld(pairs))


def inner_slope_sentence(cell: Cell) -> str:
    return f"{cell_name(cell)}: {_slope(cell, INNER_PAIRS)}"


def slopes_sentence(cell: Cell, least: int = 1) -> str:
    """`least` is the shortest distance that the chart's line takes in."""
    return (
        f"{cell_name(cell)}: {_slope(cell, ALL_PAIRS, least)} Without the end items, "
        f"{_slope(cell, INNER_PAIRS)}"
    )


def serial_position_sentence(cell: Cell) -> str:
    """The two trained pairs with an end item, against those between them."""
    pairs = cell.split("pair", TRAINED_PAIRS)
    if len(pairs) < 3:
        return f"{cell_name(cell)}: a serial position effect needs three or more trained pairs."
    first, *middle, last = pairs
    weighted = [(1 / 2, pairs[first]), (1 / 2, pairs[last])]
    effect = combine(weighted + [(-1 / len(middle), pairs[pair]) for pair in middle])
    if not len(effect):
        return f"{cell_name(cell)}: no session has answered every trained pair."
    what = (
        f"the serial position effect (accuracy on {first} and {last} minus that on the pairs "
        "between them)"
    )
    return f"{cell_name(cell)}: {against_zero(what, effect, cell.is_withheld(TRAINED_PAIRS))}"
