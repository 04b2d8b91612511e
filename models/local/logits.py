"""From a model's logits to probabilities and sampled tokens."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from puzzlebox.models.base.errors import PuzzleboxError

Values = NDArray[np.float32]
NOT_A_NUMBER = "The model's output is not a number. Its file may be damaged."
COLDEST = 1e-6  # a lower temperature counts as none
GROUP = 512  # tokens that enter the first race as one


class Logits:
    """What the model gives each token of its vocabulary, at one position."""

    def __init__(self, values: Values) -> None:
        self.values = values

    @cached_property
    def _log_total(self) -> float:
        return log_sum_exp(self.values)

    def log_probability(self, token: int) -> float:
        return float(self.values[token]) - self._log_total

    def log_share(self, tokens: Sequence[int]) -> float:
        """The log of the probability that these tokens hold together."""
        return log_sum_exp(self.values[list(tokens)]) - self._log_total


def _peak(values: Values) -> float:
    peak = float(values.max())
    if not math.isfinite(peak):
        raise PuzzleboxError(NOT_A_NUMBER)
    return peak


def log_sum_exp(values: Values) -> float:
    """Most models' logits are small enough to need no shifting, which saves a third of the time."""
    with np.errstate(over="ignore"):
        total = float(np.einsum("i->", np.exp(values)))  # quicker than sum
    if 1 <= total < math.inf:
        return math.log(total)
    peak = _peak(values)
    return peak + log_sum_exp(values - peak)


def sample(values: Values, temperature: float, top_p: float, draw: np.random.Generator) -> int:
    """Temperature, then top-p, as in transformers. No top-k, min-p or repetition penalty.

    A group of tokens is drawn first, and then one of them, so that few random numbers are needed.
    Top-p needs no sorting: the token stands if the likelier ones hold less than top-p, and if not,
    another is drawn from among those.
    """
    if temperature < COLDEST:
        _peak(values)  # which refuses NaN
        return int(values.argmax())
    groups, totals = _grouped_weights(values, temperature)
    nucleus = top_p * totals.sum()
    while True:
        group = _race(totals, draw)
        place = _race(groups[group], draw)
        if top_p == 1:
            return group * GROUP + place
        weight = groups[group, place]
        heavy = totals > weight
        candidates = groups[heavy]
        likelier = candidates * (candidates > weight)
        if likelier.sum() < nucleus or not likelier.any():
            return group * GROUP + place
        groups[heavy] = likelier
        totals[heavy] = likelier.sum(axis=1)
        totals[~heavy] = 0


def _grouped_weights(values: Values, temperature: float) -> tuple[Values, Values]:
    """A row for each group, padded with zeros, and the rows' totals. Shifted only if need be."""
    padded = np.empty(-(-len(values) // GROUP) * GROUP, np.float32)
    padded[len(values) :] = 0
    weights, groups = padded[: len(values)], padded.reshape(-1, GROUP)
    with np.errstate(over="ignore"):
        np.exp(np.multiply(values, 1 / temperature, out=weights), out=weights)
        totals = np.einsum("ij->i", groups)
        if 1 <= totals.sum() < math.inf:
            return groups, totals
    return _grouped_weights(values - _peak(values), temperature)


def _race(weights: Values, draw: np.random.Generator) -> int:
    """A draw in proportion to the weights, which race each other on exponential clocks.

    Unlike a point on the cumulative distribution, the winner seldom changes when the shape of a
    batch moves the last digits of the logits.
    """
    return int((weights / draw.standard_exponential(len(weights))).argmax())
