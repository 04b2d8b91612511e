"""Give charts the limits and ticks that the user set, and one scale to those that share an axis."""

from collections.abc import Mapping
from dataclasses import replace

from puzzlebox.core.charts.chart import Axis
from puzzlebox.core.publish.figures import scales
from puzzlebox.core.publish.figures.recipe import Scale
from puzzlebox.core.publish.figures.styling import StyledChart, axis_slot


def _axes(chart: StyledChart, name: str, wanted: str) -> dict[int, Axis]:
    """Those with numbers that show what is wanted, or else what the first does; by their plots' places."""
    axes = {n: getattr(plot, name) for n, plot in enumerate(chart.plots)}
    slots = {n: axis_slot(name, axis) for n, axis in axes.items() if not axis.levels}
    slot = wanted if wanted in slots.values() else next(iter(slots.values()), None)
    return {n: axes[n] for n, own in slots.items() if own == slot}


def _leader(panel: int, chosen: Mapping[int, Scale]) -> int:
    """The panel whose limits it has."""
    seen = [panel]
    while (other := chosen[seen[-1]].same_as) in chosen and other not in seen:
        seen.append(other)
    return min(seen[seen.index(other) :]) if other in seen else seen[-1]


def with_scales(
    charts: Mapping[int, StyledChart], chosen: Mapping[int, Scale], name: str
) -> dict[int, StyledChart]:
    """`name` is x or y. Charts and their scales are by the ids of their panels."""
    chosen = {panel: scale for panel, scale in chosen.items() if _axes(charts[panel], name, "")}
    found = dict(charts)
    for leader in {_leader(panel, chosen) for panel in chosen}:
        scale = chosen[leader]
        followers = [one for one in chosen if one != leader and _leader(one, chosen) == leader]
        group = [leader, *followers]
        axes = {panel: _axes(charts[panel], name, scale.of) for panel in group}
        shared = scales.joined([axis for own in axes.values() for axis in own.values()])
        if scale.of not in ("", axis_slot(name, shared)):
            scale = Scale()
        for panel, own in axes.items():
            plots = list(charts[panel].plots)
            for n, axis in own.items():
                if len(group) > 1:
                    axis = replace(axis, limits=shared.limits, ticks=shared.ticks)
                axis = scales.scaled(axis, scale)
                plots[n] = replace(plots[n], x=axis) if name == "x" else replace(plots[n], y=axis)
            found[panel] = replace(charts[panel], plots=plots)
    return found
