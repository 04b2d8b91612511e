"""Means as bars, dots, lines or boxes, with their error bars and the scores behind them."""

import math
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from puzzlebox.core.charts import chart as c

MOST_INTERVALS = 15  # on one curve; more are drawn as a band
MOST_MARKERS = 30  # on one curve
SPREADS = {"ci": " with 95% CIs", "sem": " ± 1 SEM", "sd": " ± 1 SD", "none": ""}
BOXES = "Boxes are medians and quartiles, and whiskers reach the furthest score within 1.5 IQR"


def jitter(count: int, width: float) -> list[float]:
    """The same offsets every time, so that a figure can be redrawn exactly."""
    draw = Random(count)
    return [draw.uniform(-width, width) for _ in range(count)]


def span_of(mean: c.Mean) -> tuple[float, float] | None:
    """The ends of its error bar."""
    estimate = mean.estimate
    if mean.mark == "boxes" or mean.spread == "none":
        return None
    if mean.spread == "ci":
        return estimate.interval
    if not estimate.sd:
        return None
    reach = estimate.sd / math.sqrt(estimate.n) if mean.spread == "sem" else estimate.sd
    return estimate.mean - reach, estimate.mean + reach


def heights_of(marks: Sequence[c.Mark]) -> list[float]:
    """Every place on the y axis that the marks name."""
    return [
        y
        for mark in marks
        for name in ("y", "height", "low", "high")
        for y in np.atleast_1d(getattr(mark, name, ()))
    ]


def reach_of(mean: c.Mean) -> tuple[float, float]:
    """The lowest and the highest point that is drawn for it."""
    heights = [mean.estimate.mean, *(span_of(mean) or ())]
    if mean.has_dots:
        heights += [mean.sample.values.min(), mean.sample.values.max()]
    elif mean.mark == "boxes":
        heights += five_numbers(mean.sample.values)
    return float(min(heights)), float(max(heights))


def five_numbers(values: np.ndarray) -> tuple[float, ...]:
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    near = values[np.abs(values - (lower + upper) / 2) <= 2 * (upper - lower) + 1e-12]
    return tuple(map(float, (min(near.min(), lower), lower, median, upper, max(near.max(), upper))))


def series_marks(means: Sequence[c.Mean], is_number_line: bool) -> Iterator[c.Mark]:
    """For the means of one series, in order along the axis."""
    mark, width, appearance = means[0].mark, means[0].width, means[0].appearance
    xs, ys = [one.x for one in means], [one.estimate.mean for one in means]
    if mark == "bars":
        yield c.Bars(xs, ys, width * 0.92, appearance)
    elif mark == "boxes":
        yield c.Boxes(
            xs, [five_numbers(one.sample.values) for one in means], width * 0.8, appearance
        )
    else:
        has_markers = mark == "dots" or len(xs) <= MOST_MARKERS
        yield c.Line(xs, ys, appearance, has_markers, joined=mark == "lines")
    if spans := [(one.x, *span) for one in means if (span := span_of(one))]:
        is_band = is_number_line and mark == "lines" and len(spans) > MOST_INTERVALS
        at, lows, highs = zip(*spans, strict=True)
        kind = c.Band if is_band else c.Intervals
        yield kind(at, lows, highs, c.Appearance() if mark == "bars" else appearance)
    if dotted := [one for one in means if one.has_dots and len(one.sample) > 1]:
        xs = [one.x + dx for one in dotted for dx in jitter(len(one.sample), width / 3)]
        scores = np.concatenate([one.sample.values for one in dotted]).tolist()
        yield c.Points(xs, scores, appearance if mark in ("dots", "lines") else c.Appearance())


def marks_text(means: Sequence[c.Mean]) -> str:
    """What the marks are, for a note."""
    if means[0].mark == "boxes":
        text = BOXES
    else:
        text = "Large marks are means" if means[0].mark == "dots" else "Means"
        if spanned := next((one for one in means if span_of(one)), None):
            text += SPREADS[spanned.spread]
            if spanned.spread == "ci" and any(one.sample.crossed for one in means):
                text += " over both sessions and items"
    if dotted := next((one for one in means if one.has_dots and len(one.sample) > 1), None):
        text += f"; dots are {dotted.sample.unit}s"
    return text
