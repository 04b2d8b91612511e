"""From a model's logits to probabilities and sampled tokens."""

import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float32]


def log_sum_exp(values: Logits) -> float:
    peak = values.max()
    return float(peak + np.log(np.exp(values - peak).sum()))


def sample(logits: Logits, temperature: float, top_p: float, draw: np.random.Generator) -> int:
    """Temperature, then top-p, as in transformers. No top-k, min-p or repetition penalty.

    The tokens race each other on exponential clocks. Unlike a point on the cumulative distribution,
    the winner seldom changes when the shape of a batch moves the last digits of the logits.
    """
    if not temperature:
        return int(logits.argmax())
    weights = np.exp((logits - logits.max()) / np.float32(temperature))
    if top_p < 1:
        # Lighter tokens together hold less than top-p leaves out, so they need no sorting.
        heavy = np.sort(weights[weights >= (1 - top_p) / len(weights)])[::-1]
        last = np.searchsorted(heavy.cumsum(), top_p * weights.sum())
        weights[weights < heavy[min(last, len(heavy) - 1)]] = 0
    clocks = draw.standard_exponential(len(weights), np.float32)
    return int((weights / np.maximum(clocks, 1e-30)).argmax())
