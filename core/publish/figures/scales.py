"""The limits and ticks of axes with numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from puzzlebox.core.charts import chart as c
from puzzlebox.core.publish.figures.recipe import Scale
from puzzlebox.models.base.errors import PuzzleboxError

MOST_TICKS = 100


def check(scale: Scale) -> None:
    if scale.low is not None and scale.high is not None and scale.low >= scale.high:
        raise PuzzleboxError("“From” must be less than “To”.")
    if scale.step is not None and scale.step <= 0:
        raise PuzzleboxError("The step must be more than 0.")
    if max(abs(one or 0) for one in (scale.low, scale.high, scale.step)) > 1e12:
        raise PuzzleboxError("That number is too large for an axis.")


def _round_step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span / 5))
    return next(size * power for size in (1, 2, 5, 10) if span / (size * power) <= 5 + 1e-9)


def _ticks(low: float, high: float, step: float, start: float = 0) -> list[tuple[float, str]]:
    """A step that would give too many gives way to a round one."""
    if (high - low) / step > MOST_TICKS:
        step, start = _round_step(high - low), 0
    first, last = math.ceil((low - start) / step - 1e-9), math.floor((high - start) / step + 1e-9)
    values = [round(start + n * step, 12) + 0 for n in range(first, last + 1)]
    places = next((n for n in range(12) if all(abs(round(v, n) - v) < 1e-11 for v in values)), 12)
    return [(value, f"{value:,.{places}f}".replace("-", "−")) for value in values]


def covering(axis: c.Axis, low: float, high: float) -> c.Axis:
    """With room for these values too."""
    least, most = axis.limits
    if low >= least and high <= most:
        return axis
    limits = min(low, least), max(high, most)
    span = limits[1] - limits[0]
    if span < 1.3 * (most - least):
        return replace(axis, limits=limits)
    return replace(axis, limits=limits, ticks=_ticks(*limits, _round_step(span)))


def joined(axes: Sequence[c.Axis]) -> c.Axis:
    """The first, with room for the others."""
    lows, highs = zip(*(axis.limits for axis in axes), strict=True)
    return covering(axes[0], min(lows), max(highs))


def scaled(axis: c.Axis, scale: Scale) -> c.Axis:
    low = axis.limits[0] if scale.low is None else scale.low
    high = axis.limits[1] if scale.high is None else scale.high
    if high - low < 1e-9 or not scale.has_limits:
        return axis
    if scale.step:
        ticks = _ticks(low, high, scale.step, scale.low or 0)
    else:
        ticks = _ticks(low, high, _round_step(high - low))
    return replace(axis, limits=(low, high), ticks=ticks)
