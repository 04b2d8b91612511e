"""Tokens are drawn by the usual rule, whatever short cuts are taken."""

import numpy as np
import pytest
from scipy import stats

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.local.logits import log_sum_exp, sample


def drawn(logits, temperature, top_p, times):
    draw = np.random.default_rng(1)
    tokens = [sample(logits, temperature, top_p, draw) for _ in range(times)]
    return np.bincount(tokens, minlength=len(logits))


def by_sorting(logits, temperature, top_p):
    chances = np.exp((logits.astype(float) - logits.max()) / temperature)
    order = np.argsort(-chances)
    likelier = (chances[order].cumsum() - chances[order]) / chances.sum()
    chances[order[likelier >= top_p]] = 0
    return chances / chances.sum()


@pytest.mark.parametrize(
    ("temperature", "top_p", "wanted"),
    [
        (1, 1, [0.5, 0.3, 0.15, 0.05]),
        (1, 0.7, [0.625, 0.375, 0, 0]),
        (0.5, 1, [0.685, 0.247, 0.062, 0.007]),
        (0, 1, [1, 0, 0, 0]),
    ],
)
def test_tokens_are_drawn_by_temperature_and_top_p(temperature, top_p, wanted):
    counts = drawn(np.log(np.float32([0.5, 0.3, 0.15, 0.05])), temperature, top_p, 5000)
    assert counts / 5000 == pytest.approx(wanted, abs=0.02)


@pytest.mark.parametrize(("temperature", "top_p"), [(1, 1), (0.3, 0.9), (1, 0.5), (2, 0.1)])
def test_a_large_vocabulary_gives_what_sorting_would(temperature, top_p):
    logits = np.random.default_rng(0).standard_normal(1300, np.float32) * 2
    logits[[5, 700]] = -np.inf
    expected, counts = (
        6000 * by_sorting(logits, temperature, top_p),
        drawn(logits, temperature, top_p, 6000),
    )
    assert not counts[expected == 0].any()
    common = expected >= 5
    pooled = [[*one[common], one[~common].sum() + 1] for one in (counts, expected)]
    assert stats.chisquare(*pooled).pvalue > 0.001


def test_the_last_digits_of_the_logits_seldom_change_a_draw():
    noise = np.random.default_rng(0)
    logits = noise.standard_normal(50_000, np.float32)
    moved = logits + noise.standard_normal(50_000, np.float32) / 1000
    pairs = [
        {sample(one, 1, 0.9, np.random.default_rng(seed)) for one in (logits, moved)}
        for seed in range(200)
    ]
    assert sum(len(pair) > 1 for pair in pairs) <= 2


def test_the_total_of_a_large_vocabulary_is_accurate():
    logits = np.random.default_rng(0).standard_normal(262_144, np.float32) * 3 + 100
    logits[0] = 118
    assert log_sum_exp(logits) == pytest.approx(np.logaddexp.reduce(logits.astype(float)), abs=1e-4)


@pytest.mark.parametrize("temperature", [0, 1])
def test_output_that_is_no_number_is_never_taken_for_a_token(temperature):
    with pytest.raises(PuzzleboxError, match="not a number"):
        sample(np.float32([1, np.nan]), temperature, 0.9, np.random.default_rng(0))


@pytest.mark.parametrize(("shift", "temperature"), [(500, 1), (-500, 1), (0, 1e-3), (0, 1e-45)])
def test_neither_huge_logits_nor_a_tiny_temperature_overflows(shift, temperature):
    assert drawn(np.float32([0, 30, 1]) + shift, temperature, 0.9, 20).tolist() == [0, 20, 0]
