"""The usual axes: of proportions, of a measure, of categories and of a heat map."""

from collections.abc import Sequence

from puzzlebox.core.charts import chart as c
from puzzlebox.core.trials.measures import Measure, Reducer

MOST_NAMED = 30  # levels along an axis


def proportion_axis(label: str = "Proportion correct") -> c.Axis:
    return c.Axis(label, (0, 1.04), [(n / 4, f"{n / 4:.2f}") for n in range(5)])


def measure_axis(measure: Measure, most: float, least: float) -> c.Axis:
    """With room for these values, if the measure has no scale of its own."""
    if measure.is_proportion:
        return proportion_axis(measure.axis_label)
    if not measure.scale:
        finest_power = 0 if measure.reducer is Reducer.SUM else -4
        return c.number_axis(
            measure.axis_label, max(most, 0) or int(not least), least, finest_power
        )
    low, high = measure.scale
    if high - min(low, 0) > 10:
        return c.number_axis(measure.axis_label, high, low)
    ticks = [(float(n), str(n).replace("-", "−")) for n in range(int(low), int(high) + 1)]
    return c.Axis(measure.axis_label, (min(low, 0) * 1.04, max(high, 0) * 1.04), ticks)


def category_axis(label: str, names: Sequence[object], first: int = 0) -> c.Axis:
    """Every level has its place, but of very many only some are named."""
    step = next((s for s in (1, 2, 5, 10, 20, 50) if len(names) <= 12 * s), 100)
    ticks = [
        (float(first + n), str(name))
        for n, name in enumerate(names)
        if (first + n) % step == 0 or (len(names) <= MOST_NAMED and not isinstance(name, int))
    ]
    limits = first - 0.6, first + max(len(names), 1) - 0.4
    return c.Axis(label, limits, ticks, _levels(label, names, first))


def _levels(label: str, names: Sequence[object], first: int = 0) -> dict[float, c.Level]:
    return {
        first + n: c.Level(label.lower() or "group", str(name), str(name), label or "Group")
        for n, name in enumerate(names)
    }


def heat_axes(
    across: str, columns: Sequence[str], down: str, rows: Sequence[str]
) -> tuple[c.Axis, c.Axis]:
    x, y = ([(float(n), name) for n, name in enumerate(names)] for names in (columns, rows))
    return (
        c.Axis(across, (-0.5, len(x) - 0.5), x, _levels(across, columns)),
        c.Axis(down, (len(y) - 0.5, -0.5), y, _levels(down, rows)),
    )
